"""Choosing a cohort, and what to do with it."""

import streamlit as st

from tcc_core.cohorts import planning
from tcc_core.records.cohorts import Cohort
from tcc_core.storage import cohort_store
from tcc_ui import address, example, frame, stored
from tcc_ui.study import explore, paper, sample_size
from tcc_ui.study.desk import key

_VIEWS = {"plan": "Plan and paper", "explore": "Explore", "size": "Sample size"}


def _choose_view(cohort: Cohort) -> str:
    """A cohort whose results nobody has seen opens on its plan, so that opening the page does not reveal them."""
    control = key(cohort, f"view-{cohort.created}")
    address.hold(view=address.among(control["key"], list(_VIEWS)))
    is_explored = not cohort.plan and planning.may_have_shown_results(cohort)
    st.session_state.setdefault(control["key"], "explore" if is_explored else "plan")
    view = st.segmented_control(
        "View", _VIEWS, format_func=_VIEWS.__getitem__, required=True, label_visibility="collapsed", **control
    )
    return view or "plan"


def _without_a_cohort() -> None:
    st.markdown(
        "This page takes a study from its plan to the tables of its paper, and explores severity, change over visits, "
        "and arm against arm. That needs a cohort."
    )
    frame.link("Cohorts", "Import a cohort", view="import")
    example.button()
    st.subheader("How many people does a study need?", anchor=False)
    sample_size.show_sample_size()


def show_study() -> None:
    if not (names := cohort_store.names()):
        _without_a_cohort()
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cohort = stored.cohort(stored.choose_cohort(names))
        view = _choose_view(cohort)
    if view == "size":
        sample_size.show_sample_size(cohort)
        return
    with st.container():
        example.mark(cohort)
    if view == "plan":
        paper.show_paper(cohort)
    else:
        explore.show_exploring(cohort)
