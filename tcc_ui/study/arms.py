"""Did the arms differ?"""

import contextlib

import streamlit as st

from tcc_core.cohorts.visit_order import baseline_of, visit_names
from tcc_core.errors import Unanswerable
from tcc_core.reporting.study import arms, sections
from tcc_core.study.trial import lay_out_trial, possible_arm_columns, usual_arm_column
from tcc_ui import show, stored
from tcc_ui.study import parts
from tcc_ui.study.desk import Desk, chosen, key


def _choose_trial(desk: Desk) -> None:
    """The controls show what was taken from the cohort, until the user chooses otherwise."""
    cohort, study = desk.cohort, desk.study()
    left, middle, right = st.columns(3)
    columns = stored.about_cohort("arm columns", cohort.name, lambda: possible_arm_columns(study))
    column = left.selectbox(
        "Column of the arms", columns, None, placeholder=usual_arm_column(cohort) or "Choose", **key(cohort, "arm")
    )
    baseline = right.selectbox(
        "Baseline", visit_names(cohort), None, placeholder=baseline_of(cohort), **key(cohort, "baseline")
    )
    with contextlib.suppress(Unanswerable):  # the answer says why
        usual = lay_out_trial(study, column, baseline=baseline)
        middle.selectbox(
            "Compare with", usual.arms, None, placeholder=usual.control, **key(cohort, f"control-{usual.column}")
        )


def _choose_visit(desk: Desk, visits: list[str]) -> str:
    if chosen(desk.cohort, "visit") not in visits:
        st.session_state[key(desk.cohort, "visit")["key"]] = visits[-1]
    return st.selectbox("At the visit", visits, **key(desk.cohort, "visit"))


def show_arms(desk: Desk) -> None:
    _choose_trial(desk)
    answers = desk.answers()
    with st.spinner("Fitting the models"):
        section = sections.of_arms(answers)
    parts.answer(section)
    study, found = answers.study, answers.arms
    if isinstance(found, str) or not found.differences:
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        parts.forest(desk, "outcome", arms.forest(study, found, _choose_visit(desk, arms.compared_visits(found))))
    with right:
        outcome = parts.choose_outcome(desk, "outcome", list(dict.fromkeys(each.outcome for each in found.differences)))
        picture = arms.over_time(study, found, outcome)
        parts.chart(picture.figure, "over-time")
        st.caption(f"{picture.caption} The model's differences:")
        own = [each for each in found.differences if each.outcome is outcome]
        st.markdown(show.bullets(f"{each.arm} at {each.visit}: {arms.difference(each)}" for each in own))
    parts.numbers(desk, section)
