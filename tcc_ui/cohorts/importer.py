"""Importing a cohort: say where it lies, check what was understood, and confirm."""

import dataclasses
import functools
import re
from collections import Counter
from pathlib import Path

import pandas as pd
import streamlit as st

from tcc_core.cohorts.changes import Change
from tcc_core.cohorts.summary import visit_table
from tcc_core.errors import Question, TccError
from tcc_core.importers import importing, previews
from tcc_core.importers.formats import TABLE_SUFFIXES
from tcc_core.importers.previews import Preview
from tcc_core.importers.requests import ImportRequest, Mode
from tcc_core.progress import Progress
from tcc_core.records.cohorts import Cohort
from tcc_core.storage import cohort_store
from tcc_ui import background, browsing, example, once, show, stored
from tcc_ui.cohorts import conflicts, import_options, matches, overview, questions
from tcc_ui.text import plain

_MODES: dict[Mode, str] = {
    "new": "Make a new cohort",
    "add": "Add to a cohort",
    "replace": "Replace a cohort",
}
_BUTTONS = {"new": "Import", "add": "Add these", "replace": "Replace it"}
_READINGS = ("recognised", "sheets", "table", "preview")


def _readmit_key(name: str) -> str:
    return f"readmit-{name}"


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
        cohort, st.session_state["cohort-message"] = work.value
        for key in ("assignments", "import-answers", "import-sides", _readmit_key(cohort.name)):
            st.session_state.pop(key, None)
        import_options.start_afresh()
        return cohort.name
    return None


def _destination() -> tuple[Mode, str]:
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
            "What is new or changed in the source is taken in, with the options that the cohort has. "
            "Your corrections stay, and you are asked where the two disagree."
        )
    return mode, name


def _counted(changes: list[Change]) -> str:
    counts = Counter(change.kind for change in changes)
    return ", ".join(f"{counts[kind]} {kind}" for kind in ("added", "changed", "dropped"))


def _show_changes(preview: Preview) -> None:
    show.heading(f"What this does to {plain(preview.cohort.name)}", f"{_counted(preview.changes)}.")
    if preview.changes:
        rows = [(change.kind, change.item, change.detail) for change in preview.changes]
        overview.findings(pd.DataFrame(rows, columns=["Will be", "What", "Detail"]), "changes.csv")


def _show_preview(preview: Preview, assignments: matches.Assignments, answers: questions.Answers) -> None:
    cohort = preview.cohort
    show.heading(
        "What was understood", "No new recording has been checked yet. Nothing is stored until you confirm below."
    )
    overview.counts(cohort)
    notes = [note for note in cohort.notes if note not in cohort.assumed]
    st.markdown(show.bullets([f"Format: {cohort.source_format}.", *notes[:30]]))
    if cohort.source_format == "table":
        questions.show_visits(cohort, answers)
    questions.show_assumed(preview.assumed, answers)
    questions.show_identifiers(preview.identifiers, answers)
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


def _readmitted(preview: Preview, chosen: list[str]) -> None:
    if preview.erased:
        ids = ", ".join(preview.erased)
        show.warnings(
            [
                f"{ids}: erased from this cohort, or come with the recording of someone who was. "
                "They are kept out unless you let them back in."
            ]
        )
    if offered := sorted({*preview.erased, *preview.removed, *chosen}):
        explanation = "Someone who was erased, or the visits and recordings of theirs that were removed by hand."
        st.multiselect(
            "Let back in", offered, key=_readmit_key(preview.request.name), placeholder="Nobody", help=explanation
        )


def _understood(preview: Preview) -> object:
    return preview.cohort.model_dump(exclude={"created", "history"}), preview.doubtful


def _carry_out(shown: Preview, name: str, progress: Progress) -> tuple[Cohort, str]:
    """Stores the very preview that the user saw. Returns the cohort, and what to say of it."""
    if _understood(previews.preview(shown.request)) != _understood(shown):
        raise TccError("The files have changed since the preview, so nothing was imported. Check it again above.")
    current = {conflict.key: conflict.answer for conflict in shown.conflicts if conflict.answer}
    request = dataclasses.replace(shown.request, name=name, prefer=current)
    cohort = importing.carry_out(dataclasses.replace(shown, request=request), progress)
    message = f"Cohort {name}: {_counted(shown.changes_to(cohort))}." if shown.stored else f"Imported {name}."
    if unusable := len(shown.cohort.file_names - cohort.file_names):
        message += f" {unusable} recording(s) proved unusable when they were opened, and are listed under Contents."
    return cohort, message


def _submit(request: ImportRequest, preview: Preview, source: Path) -> None:
    # The press of the button reruns the page, which may read a table that was saved since the user looked.
    shown, st.session_state["import-shown"] = st.session_state.get("import-shown", preview), preview
    with st.form("import", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = request.name
        if request.mode == "new":
            name = st.text_input("Name for the cohort", re.sub(r"[\W_]+", "-", source.stem)[:40].strip("-")).strip()
        is_possible = preview.may_store(preview.cohort) and not preview.open_conflicts
        asked = st.form_submit_button(
            _BUTTONS[request.mode], type="primary", disabled=not is_possible, key=once.key("Import", request.mode)
        )
        if preview.open_conflicts:
            st.caption(f"First answer the {len(preview.open_conflicts)} disagreement(s) above.")
    if asked and is_possible:
        cohort_store.check_free(name, request.mode != "new")
        if shown.request != request:
            raise TccError("A choice was changed just now, so nothing was imported. Check the preview again above.")
        st.session_state["importing"] = background.Work(functools.partial(_carry_out, shown, name)).start()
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
    readmit = st.session_state.get(_readmit_key(name), [])
    answers = st.session_state.setdefault("import-answers", {}).setdefault((source, mode, name), {})
    sides = st.session_state.setdefault("import-sides", {}).setdefault((source, mode, name), {})
    with st.container():  # above the next question, which so moves from under a double click
        questions.show_answers(answers)
    problem = st.empty()
    try:
        with st.expander("Options", icon=":material/tune:"):
            added_to, answered = stored.cohort(name) if mode == "add" else None, questions.as_options(answers)
            options, forget, path = import_options.choose_options(source, added_to, answered)
        options = options.but(assignments=dict(assignments))
        request = ImportRequest(source, name, options, mode, readmit=tuple(readmit), prefer=dict(sides), forget=forget)
        inputs = stored.stamp(path) if path.is_file() else path, name and stored.cohort_stamp(name), repr(request)
        preview = background.latest("preview", inputs, lambda _: _preview_or_question(request))
    except TccError as error:
        problem.error(plain(error.sentence), icon=":material/error:")
        return
    if isinstance(preview, Question):
        with problem.container():
            questions.ask(preview, answers)
        return
    _show_preview(preview, assignments, answers)
    _readmitted(preview, readmit)
    with st.container():
        conflicts.show_conflicts(preview.conflicts, sides)
    with st.container():
        if preview.stored:
            _show_changes(preview)
    _submit(request, preview, source)
