"""Importing a cohort: say where it lies, check what was understood, and confirm."""

import dataclasses
import re
from pathlib import Path

import pandas as pd
import streamlit as st

from tcc_core.cohorts.summary import visit_table
from tcc_core.errors import Question, TccError
from tcc_core.importers import previews
from tcc_core.importers.formats import TABLE_SUFFIXES
from tcc_core.importers.importing import import_cohort
from tcc_core.importers.previews import ImportRequest, Preview
from tcc_core.progress import Progress
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import ImportOptions
from tcc_core.storage import cohort_store
from tcc_ui import background, browsing, example, show, stored
from tcc_ui.cohorts import import_options, matches, overview, questions
from tcc_ui.text import plain

_MODES: dict[previews.Mode, str] = {
    "new": "Make a new cohort",
    "add": "Add to a cohort",
    "replace": "Replace a cohort",
}
_BUTTONS = {"new": "Import", "add": "Add these", "replace": "Replace it"}
_READINGS = ("recognised", "sheets", "table", "preview")


def just_imported() -> str | None:
    """Waits for an import that is under way, also one begun before the user left the page."""
    if (work := st.session_state.get("importing")) is None:
        return None
    remark = st.caption("Each new recording is opened once. You may use the other pages meanwhile.")
    background.wait_for([work])
    remark.empty()
    st.session_state["import-error"] = work.error
    del st.session_state["importing"]
    background.forget(*_READINGS)
    if work.value:
        st.session_state.pop("assignments", None)
        st.session_state.pop("import-answers", None)
    return work.value and work.value.name


def _destination() -> tuple[previews.Mode, str]:
    if not (names := cohort_store.names()):
        return "new", ""
    st.session_state.setdefault("import-mode", "new")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        mode = (
            st.segmented_control(
                "What to do",
                _MODES,
                required=True,
                format_func=_MODES.__getitem__,
                key="import-mode",
                persist_state="session",
            )
            or "new"
        )
        name = "" if mode == "new" else st.selectbox("Cohort", names, key="import-into", persist_state="session")
    if mode == "add":
        st.caption(
            "New rows and files are read with the options that the cohort was imported with. Nothing is dropped."
        )
    return mode, name


def _show_changes(preview: Preview) -> None:
    counts = pd.Series([change.kind for change in preview.changes]).value_counts()
    summary = ", ".join(f"{counts.get(kind, 0)} {kind}" for kind in ("added", "changed", "dropped"))
    show.heading(f"What this does to {plain(preview.cohort.name)}", f"{summary.capitalize()}.")
    if preview.changes:
        rows = [(change.kind, change.item, change.detail) for change in preview.changes]
        overview.findings(pd.DataFrame(rows, columns=["Will be", "What", "Detail"]), "changes.csv")


def _show_preview(preview: Preview, assignments: matches.Assignments, answers: questions.Answers) -> None:
    cohort = preview.cohort
    show.heading("What was understood", "No recording has been opened yet. Nothing is stored until you confirm below.")
    overview.counts(cohort)
    notes = [note for note in cohort.notes if note not in cohort.assumed]
    st.markdown(show.bullets([f"Format: {cohort.source_format}.", *notes[:30]]))
    if cohort.source_format == "table":
        questions.show_visits(cohort, answers)
    questions.show_assumed(preview.assumed, answers)
    questions.show_words(preview.unknown_words, cohort, answers)
    matches.show_matches(preview, assignments)
    doubtful = {match.file for match in preview.doubtful}
    others = [each for each in cohort.excluded if each.item not in doubtful]
    with st.expander(f"The visits and their scores ({len(cohort.visits):,})"):
        show.grid(visit_table(cohort).drop(columns="speech_s").dropna(axis=1, how="all"))
    if preview.column_uses:
        with st.expander("What became of each column"):
            overview.findings(pd.DataFrame(preview.column_uses.items(), columns=["Column", "Read as"]), "columns.csv")
    overview.exclusions(others)
    if preview.stored:
        _show_changes(preview)


def _readmitted(preview: Preview, chosen: list[str]) -> None:
    if ids := sorted({*preview.erased, *chosen}):
        show.warnings([f"{', '.join(ids)}: erased from this cohort earlier, and kept out unless you let them back in."])
        st.multiselect("Let back in", ids, key="readmit", placeholder="Nobody")


def _understood(preview: Preview) -> object:
    return preview.cohort.model_dump(exclude={"created"}), preview.doubtful, preview.changes


def _submit(request: ImportRequest, preview: Preview, source: Path) -> None:
    # The press of the button reruns the page, which may read a table that was saved since the user looked.

    shown, st.session_state["import-shown"] = st.session_state.get("import-shown", preview), preview
    with st.form("import", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = request.name
        if request.mode == "new":
            name = st.text_input("Name for the cohort", re.sub(r"[\W_]+", "-", source.stem)[:40].strip("-")).strip()
        is_possible = preview.may_store(preview.cohort)
        asked = st.form_submit_button(_BUTTONS[request.mode], type="primary", disabled=not is_possible)
    if asked:
        cohort_store.check_free(name, request.mode != "new")

        def carry_out(progress: Progress) -> Cohort:
            if _understood(previews.preview(request)) != _understood(shown):
                raise TccError(
                    "The files have changed since the preview, so nothing was imported. Check it again above."
                )
            return import_cohort(dataclasses.replace(request, name=name), progress)

        st.session_state["importing"] = background.Work(carry_out).start()
        st.rerun()
    if error := st.session_state.pop("import-error", None):
        raise TccError(error)


def _preview_or_question(request: ImportRequest) -> Preview | Question:
    try:
        return previews.preview(request)
    except Question as question:
        return question.with_traceback(None)


def show_import() -> None:
    st.markdown(
        "Point at your own table (**CSV, xlsx, SPSS or Stata**) with a participant id in it, or at a corpus as it was "
        "downloaded (**DAIC-WOZ, E-DAIC, MODMA, EATD, Androids**). Your files are read where they lie, "
        "and never changed."
    )
    mode, name = _destination()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        source = browsing.path_field(
            "Path of the folder or table", "import-source", TABLE_SUFFIXES, "On the machine that runs this app."
        )
        if st.button("Read it", help="Again, if you have changed the files."):
            background.forget(*_READINGS)
    if not source:
        example.template()
        if not cohort_store.names():
            example.button()
        return
    assignments = st.session_state.setdefault("assignments", {}).setdefault((source, mode, name), {})
    readmit = st.session_state.get("readmit", [])
    answers = st.session_state.setdefault("import-answers", {}).setdefault((source, mode, name), {})
    with st.container():  # above the next question, which so moves from under a double click
        questions.show_answers(answers)
    problem = st.container()
    try:
        with st.expander("Options", icon=":material/tune:"):
            stored_options = stored.cohort(name).options if mode == "add" else None
            answered = questions.as_options(answers)
            options, path = import_options.choose_options(source, stored_options or ImportOptions(), answered)
        options = options.but(assignments=dict(assignments))
        request = ImportRequest(source, name, options, mode, readmit=tuple(readmit))
        inputs = stored.stamp(path) if path.is_file() else path, name and stored.cohort_stamp(name), repr(request)
        preview = background.latest("preview", inputs, lambda _: _preview_or_question(request))
    except TccError as error:
        problem.error(plain(error.sentence), icon=":material/error:")
        return
    if isinstance(preview, Question):
        with problem:
            questions.ask(preview, answers)
        return
    _show_preview(preview, assignments, answers)
    _readmitted(preview, readmit)
    _submit(request, preview, source)
