"""The way to the example study, for Home and every page that has nothing to show."""

import streamlit as st

from tcc_core.importers import example
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import NOTICES
from tcc_core.reporting.exports import to_csv
from tcc_ui import background, frame, show
from tcc_ui.files import download


def button(then_open: str | None = None) -> None:
    """Once it is made, it is the chosen cohort, here or on the page `then_open`."""

    if st.button("Open the example study", icon=":material/science:", help=NOTICES["invented"]):
        st.session_state.setdefault(
            "making-example", background.Work(lambda progress: example.make_example(progress)).start()
        )
    if work := st.session_state.get("making-example"):
        background.wait_for([work])
        del st.session_state["making-example"]
        with frame.guarded():
            st.session_state["chosen-cohort"] = work.wait().name
            if then_open:
                frame.go_to(then_open)
            st.rerun()


def template() -> None:
    download("A template table", lambda: to_csv(example.spreadsheet()), "invented-template.csv", small=True)


def mark(cohort: Cohort) -> None:
    if cohort.invented:
        show.notices([NOTICES["invented"]])
