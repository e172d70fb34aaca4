"""Choosing columns as measures and to adjust for, and saying how they are read."""

from collections.abc import Sequence

import streamlit as st

from tcc_core.cohorts import columns
from tcc_core.cohorts.column_reading import HOW, Doubt
from tcc_core.records.cohorts import Cohort
from tcc_core.study.covariates import VISIT
from tcc_ui import frame, stored
from tcc_ui.study.desk import key
from tcc_ui.text import plain


def _on_offer(cohort: Cohort) -> tuple[list[str], list[str]]:
    """As measures, and to adjust for. A column with a value for each task is a measure whole, and adjusts by task."""
    by_task = {name for column in cohort.uneven_columns for name in cohort.columns_by_task(column).values()}
    has_digits = {name for visit in cohort.visits for name, text in visit.info.items() if text[-1:].isdigit()}
    own, ratings = cohort.own_columns, list(columns.ratings(cohort))
    measures = [name for name in own if name in has_digits and name not in {*by_task, "sex", "site", "fold"}]
    covariates = [name for name in own if not cohort.columns_by_task(name)]
    return list(dict.fromkeys(measures + ratings)), list(dict.fromkeys([VISIT, *covariates, *ratings]))


def choose(cohort: Cohort) -> tuple[list[str], list[str]]:
    """The measures, and what to adjust for."""
    measures, covariates = stored.about_cohort("columns", cohort.name, lambda: _on_offer(cohort))
    left, right = st.columns(2)
    chosen_measures = left.multiselect(
        "Your own columns as measures",
        measures,
        placeholder="None",
        help="Numbers from your table, such as steps from a wristband, or an item of a scale. They need no recordings.",
        **key(cohort, "measure"),
    )
    chosen_covariates = right.multiselect(
        "Adjust for",
        covariates,
        placeholder="Nothing",
        help="Anything else that could explain a result: sex, a sedative, the microphone. It may change from visit to "
        "visit. Choose “visit” to take away what everyone shares as time passes, such as practice.",
        **key(cohort, "adjust"),
    )
    return chosen_measures, chosen_covariates


def _stated(cohort: Cohort) -> dict[tuple[str, str], str]:
    """By column and kind of doubt."""
    return st.session_state.setdefault(f"study-read-{cohort.name}", {})


def readings(cohort: Cohort) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for (column, _), word in _stated(cohort).items():
        if column in cohort.own_columns:
            found.setdefault(column, []).append(word)
    return found


def _state(cohort: Cohort, doubt: Doubt, control: str) -> None:
    _stated(cohort)[doubt.column, doubt.about] = st.session_state[control]


def ask(cohort: Cohort, doubts: Sequence[Doubt]) -> None:
    """Each with the likelier reading filled in."""
    if not doubts:
        return
    with st.container(border=True, height=260 if len(doubts) > 4 else "content"):
        for doubt in {(each.column, each.about): each for each in doubts}.values():
            control, choices = f"study-doubt-{doubt.about}-{doubt.column}-{cohort.name}", HOW[doubt.about]
            st.session_state[control] = doubt.taken
            st.radio(
                plain(doubt.question),
                choices,
                format_func=choices.__getitem__,
                horizontal=True,
                key=control,
                on_change=frame.callback(_state, cohort, doubt, control),
            )
