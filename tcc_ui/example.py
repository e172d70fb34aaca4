"""The way to the example study, for Home and every page that has nothing to show."""

import streamlit as st

from tcc_core.progress import Progress
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import NOTICES
from tcc_core.reporting.exports import to_csv
from tcc_ui import background, frame, show
from tcc_ui.files import download


def _make(progress: Progress) -> Cohort:
    from tcc_core.importers.example import make_example  # Home must not wait for the importers

    return make_example(progress)


def _template() -> bytes:
    from tcc_core.importers.example import spreadsheet

    return to_csv(spreadsheet())


def button(then_open: str | None = None) -> None:
    """Once it is made, it is the chosen cohort, here or on the page `then_open`."""

    if st.button("Open the example study", icon=":material/science:", help=NOTICES["invented"]):
        st.session_state.setdefault("making-example", background.Work(_make).start())
    if work := st.session_state.get("making-example"):
        background.wait_for([work])
        del st.session_state["making-example"]
        with frame.guarded():
            st.session_state["chosen-cohort"] = work.wait().name
            if then_open:
                frame.go_to(then_open)
            st.rerun()


def template() -> None:
    download("A template table", _template, "invented-template.csv", small=True)


def mark(cohort: Cohort) -> None:
    if cohort.invented:
        show.notices([NOTICES["invented"]])
