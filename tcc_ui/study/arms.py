"""Did the arms differ?"""

import streamlit as st

from tcc_core.cohorts.visit_order import baseline_of, visit_names
from tcc_core.records.scales import Scale
from tcc_core.reporting import study_figures, study_tables, study_text
from tcc_core.study.arms import (
    Trial,
    compare_arms,
    lay_out_trial,
    possible_arm_columns,
    usual_arm_column,
)
from tcc_core.study.outcomes import Study
from tcc_ui import show
from tcc_ui.study import parts

_READING = (
    "A mixed model compares the arms at each follow-up, as if they had begun alike. It uses everyone with a baseline "
    "and any follow-up. q is the p-value corrected for the number of comparisons."
)


def _trial(study: "Study") -> "Trial":
    """The controls show what was taken from the cohort, until the user chooses otherwise."""

    left, middle, right = st.columns(3)
    columns, usual = possible_arm_columns(study), usual_arm_column(study)
    column = left.selectbox(
        "Column of the arms", columns, None, placeholder=usual or "Choose", **parts.key(study, "arm")
    )
    visits = visit_names(study.cohort)
    baseline = right.selectbox(
        "Baseline", visits, None, placeholder=baseline_of(study.cohort), **parts.key(study, "baseline")
    )
    usual_trial = lay_out_trial(study, column, baseline=baseline)
    arms = [usual_trial.control, *usual_trial.treated]
    control = middle.selectbox(
        "Compare with", arms, None, placeholder=usual_trial.control, **parts.key(study, f"control-{usual_trial.column}")
    )
    return lay_out_trial(study, column, control, baseline)


def chosen_options(study: "Study") -> dict[str, str | None]:
    column = parts.chosen(study, "arm") or usual_arm_column(study)
    return {
        "arm": column,
        "control": parts.chosen(study, f"control-{column}"),
        "baseline": parts.chosen(study, "baseline"),
    }


def show_arms(study: "Study", scale: "Scale | None") -> None:
    found = compare_arms(study, _trial(study))
    parts.answer(study_text.about_arms(found))
    if not found.differences:
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        parts.forest(study, "outcome", study_figures.arms_forest(study, found))
    with right:
        outcome = parts.choose_outcome(
            study, "outcome", list(dict.fromkeys(each.outcome for each in found.differences))
        )
        parts.chart(study_figures.arms_over_time(study, found.trial, outcome), "over-time")
        st.caption("Observed means with 95% intervals, and the numbers remaining. The model's differences:")
        own = [each for each in found.differences if each.outcome is outcome]
        st.markdown(show.bullets(f"{each.arm} at {each.visit}: {study_text.difference(each)}" for each in own))
    parts.numbers(study, "arms", study_tables.arms(found), _READING)
