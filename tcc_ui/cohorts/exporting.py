"""One table for the statistician, and the list of segments."""

import streamlit as st

from tcc_core.cohorts.segment_lists import segment_list
from tcc_core.records.cohorts import Cohort
from tcc_core.reporting.analysis_files import to_xlsx
from tcc_core.reporting.exports import to_csv
from tcc_core.study.sources import usual_sources
from tcc_core.study.table import analysis_table
from tcc_ui import background, measuring, show, stored
from tcc_ui.files import download


def _analysis_table(cohort: Cohort) -> None:
    show.heading(
        "One table for the statistician",
        "A row for each participant, visit and task, with your own columns, "
        "the voice measures and their quality flags.",
    )
    if not (measured := measuring.measured(cohort)):
        return
    infos = stored.held_out_runs(cohort.name)
    chosen = (
        st.multiselect(
            "Add the held-out predictions of",
            infos,
            format_func=stored.run_titles(infos).__getitem__,
            placeholder="No run",
        )
        if infos
        else []
    )
    table = analysis_table(cohort, usual_sources(measured, [stored.run(name) for name in chosen]))
    show.grid(table.rows.dropna(axis=1, how="all"))
    with st.container(horizontal=True):
        download("CSV", lambda: to_csv(table.rows), f"{cohort.name}.csv")
        download("Its data dictionary", lambda: to_csv(table.dictionary), f"{cohort.name}-dictionary.csv")
        download("Both, as xlsx", lambda: to_xlsx(table), f"{cohort.name}.xlsx")


def _segment_list(cohort: Cohort) -> None:
    show.heading("Segments", "One row for each piece of each 9 s segment, with its times in the original file.")
    if st.toggle("Make the list"):
        data = background.latest(
            "segment-list", stored.cohort_stamp(cohort.name), lambda _: to_csv(segment_list(cohort))
        )
        download("Segment list (CSV)", lambda: data, f"{cohort.name}-segments.csv")


def show_exports(cohort: Cohort) -> None:
    with st.container():
        _analysis_table(cohort)
    _segment_list(cohort)
