"""Reviewing a cohort's recordings: a grid of what is there, missing and doubtful. It shows no arms and no scores."""

import pandas as pd
import streamlit as st

from tcc_core.audio import sources
from tcc_core.features.overwritten import overwritten_files
from tcc_core.records.cohorts import Cohort
from tcc_core.reporting.exports import to_csv
from tcc_core.review.findings import Review, short_name, stored_review
from tcc_core.review.grid import Cell, Grid, grid_of
from tcc_ui import cohort_jobs, frame, once, show, stored
from tcc_ui.cohorts import deciding
from tcc_ui.files import download

Place = tuple[str, str, str]
_WORDS = {"missing": "missing", "excluded": "✕ excluded", "unchecked": "not checked", "kept": "✓ kept", "fine": "✓"}
_STYLES = {
    "doubtful": "background-color: rgba(255, 164, 33, 0.3)",
    "missing": "background-color: rgba(128, 128, 128, 0.15)",
    "excluded": "background-color: rgba(255, 75, 75, 0.15)",
}
_MOST_ROWS = 10


def _text(cell: Cell | None) -> str:
    if cell is None:
        return ""
    if cell.doubts:
        more = f" +{len(cell.doubts) - 1}" if len(cell.doubts) > 1 else ""
        return f"{'⚠' if cell.state == 'doubtful' else '✓'} {cell.doubts[0].title}{more}"
    return _WORDS[cell.state]


def _new_grid(chooser: str) -> None:
    """A grid keeps its outlined cell, which would then not be the recording that is shown."""
    st.session_state[f"{chooser}-grids"] = st.session_state.get(f"{chooser}-grids", 0) + 1


def _draw(grid: Grid, chooser: str) -> None:
    key = f"{chooser}-grid-{st.session_state.get(f'{chooser}-grids', 0)}"

    def choose_clicked() -> None:
        for row, column in st.session_state[key].selection.cells:
            if column in names and (cell := rows[row][names.index(column)]):
                st.session_state[chooser] = cell.place

    rows = [[grid.cells.get((participant, column)) for column in grid.columns] for participant in grid.participants]
    names = [f"column-{number}" for number in range(len(grid.columns))]
    table = pd.DataFrame(
        [list(map(_text, row)) for row in rows], pd.Index(grid.participants, name="Participant"), names
    )
    styles = [[_STYLES.get(cell.state, "") if cell else "" for cell in row] for row in rows]
    st.dataframe(
        table.style.apply(lambda _: pd.DataFrame(styles, table.index, names), axis=None),
        column_config={name: ", ".join(filter(None, column)) for name, column in zip(names, grid.columns, strict=True)},
        height=38 + 35 * min(len(rows), _MOST_ROWS),
        key=key,
        on_select=frame.callback(choose_clicked),
        selection_mode="single-cell",
    )


def _choose(grid: Grid, chooser: str) -> Cell | None:
    """The same choice as a click on the grid, for the keyboard, and to go through the doubts in turn."""
    by_gravity = sorted(grid.cells.values(), key=lambda cell: cell.findings[0].rank if cell.findings else 99)
    cells = {cell.place: cell for cell in by_gravity}
    # Setting it anew also makes the browser show its present title.
    st.session_state[chooser] = st.session_state.get(chooser) if st.session_state.get(chooser) in cells else None

    def title(place: Place) -> str:
        return f"{', '.join(filter(None, place))}: {_text(cells[place])}"

    place = st.selectbox(
        "Recording, the most doubtful first",
        cells,
        None,
        title,
        key=chooser,
        placeholder="Or click it in the grid",
        on_change=frame.callback(_new_grid, chooser),
    )
    return cells.get(place) if place else None


def _offer_check(review: Review) -> None:
    name = review.cohort.name
    st.markdown(
        f"**{len(review.unchecked):,}** recording(s) have yet to be checked. That takes about a second for each, is "
        "done once, and goes on if you leave this page."
    )
    once.button(
        "Check the recordings",
        name,
        type="primary",
        icon=":material/fact_check:",
        on_click=frame.callback(cohort_jobs.start, "check", name),
    )


def show_review(cohort: Cohort) -> None:
    show.heading(
        "Review of the recordings",
        "A finding is a reason to listen, and no proof. Arms and scores are hidden here, so that they cannot steer "
        "what you exclude.",
    )
    job = cohort_jobs.latest("check", cohort.name)
    if job and job.is_active:
        cohort_jobs.watch("check", cohort.name)
        return
    deciding.finish_the_last()
    cohort = stored.cohort(cohort.name)
    faults = job.status.warnings if job else []
    state = (
        job and (job.status.asked_at, job.status.state),
        sorted(overwritten_files(cohort)),
        len(sources.missing(cohort)),
    )
    review = stored.about_cohort(("review", state), cohort.name, lambda: stored_review(cohort, faults))
    with st.container():
        if job and job.status.state == "failed":
            cohort_jobs.show_problems(job)
        if review.unchecked:
            _offer_check(review)
        else:
            st.markdown(review.summary())
    grid, chooser = grid_of(review), f"reviewed-{cohort.name}"
    _draw(grid, chooser)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cell = _choose(grid, chooser)
        deciding.offer_undo(cohort)
        findings = pd.DataFrame([each.document() | {"file": short_name(each.file or "")} for each in review.findings])
        if review.findings:
            download("Findings (CSV)", lambda: to_csv(findings), f"{cohort.name}-findings.csv")
    if cell:
        with st.container(border=True), frame.guarded():
            deciding.show_cell(review, cell)
