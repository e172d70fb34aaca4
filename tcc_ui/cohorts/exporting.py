"""One table for the statistician, and the list of segments."""

from collections.abc import Callable

import streamlit as st

from tcc_core.cohorts.segment_lists import segment_list
from tcc_core.features.voice import egemaps
from tcc_core.handing.codes import give_key
from tcc_core.handing.exporting import make_export
from tcc_core.handing.releasing import release
from tcc_core.records.cohorts import Cohort
from tcc_core.reporting.analysis_files import to_xlsx, xlsx_warnings
from tcc_core.reporting.exports import to_csv
from tcc_ui import background, measuring, out_of_date, show, stored
from tcc_ui.cohorts import disclosure
from tcc_ui.files import download


def _entered(cohort: Cohort, what: str, detail: str, make: Callable[[], bytes]) -> Callable[[], bytes]:
    """The file, unless someone was erased while it was made. The history gets an entry."""

    def released() -> bytes:
        content = make()
        release(cohort, what, detail)
        return content

    return released


def offer_key(cohort: Cohort) -> None:
    with st.expander("The key to the codes"):
        st.markdown(
            "It stays in this workspace, and a person keeps their code from one export to the next. If you download "
            "it, keep it apart from whatever you hand on."
        )
        download("The key", lambda: to_csv(give_key(cohort)), f"{cohort.name}-key.csv", counts_once=True)


def _wants_egemaps(cohort: Cohort) -> bool:
    is_installed = egemaps.is_installed()
    about = egemaps.LICENCE if is_installed else egemaps.not_installed().sentence
    return st.checkbox(
        "Add the 88 eGeMAPS features", key=f"egemaps-{cohort.name}", disabled=not is_installed, help=about
    )


def _analysis_table(cohort: Cohort) -> None:
    show.heading(
        "One table for the statistician",
        "A row for each participant, visit and task, with your own columns, the items, "
        "the voice measures and their quality flags, and the language measures of any transcripts.",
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
            key=f"export-runs-{cohort.name}",
        )
        if infos
        else []
    )
    with st.container():
        out_of_date.show(chosen, f"export-runs-{cohort.name}")
    with st.container():
        if _wants_egemaps(cohort):
            measured = measuring.with_egemaps(measured)
    with st.container():
        asked = disclosure.choose(cohort, "export", can_leave_out=True)
    made = make_export(measured, [stored.run(name) for name in chosen], asked, disclosure.suspects_of(cohort))
    table, stem = made.table, f"{cohort.name}-deidentified" if asked.deidentify else cohort.name
    with st.container():
        said = [stale.sentence for stale in stored.stale_runs(chosen).values()]
        show.warnings([each for each in made.warnings if each not in said] + xlsx_warnings(table))
    show.grid(table.rows.dropna(axis=1, how="all"))
    as_csv = _entered(cohort, "table", f"CSV: {made.description}", lambda: to_csv(table.rows))
    as_xlsx = _entered(cohort, "table", f"xlsx: {made.description}", lambda: to_xlsx(table))
    with st.container(horizontal=True):
        download("CSV", as_csv, f"{stem}.csv", counts_once=True)
        download("Its data dictionary", lambda: to_csv(table.dictionary), f"{stem}-dictionary.csv")
        download("Both, as xlsx", as_xlsx, f"{stem}.xlsx", counts_once=True)
    if asked.deidentify:
        offer_key(cohort)


def _segment_list(cohort: Cohort) -> None:
    show.heading(
        "Segments",
        "One row for each piece of each 9 s segment, with its times in the original file. It names ids and files.",
    )
    if st.toggle("Make the list"):
        data = background.latest(
            "segment-list", stored.cohort_stamp(cohort.name), lambda _: to_csv(segment_list(cohort))
        )
        entered = _entered(cohort, "segments", "The list of segments", lambda: data)
        download("Segment list (CSV)", entered, f"{cohort.name}-segments.csv", counts_once=True)


def show_exports(cohort: Cohort) -> None:
    with st.container():
        _analysis_table(cohort)
    _segment_list(cohort)
