"""The preview's table of files, in which the user confirms or corrects whose each recording is."""

import pandas as pd
import streamlit as st

from tcc_core.importers.draft import Match
from tcc_core.importers.plain_table import plain_table
from tcc_core.importers.previews import Preview
from tcc_core.records.importing import Assignment
from tcc_core.reporting.exports import to_csv
from tcc_ui import frame, once, show
from tcc_ui.files import download

Assignments = dict[str, Assignment]
_EDITABLE = {"Participant": "participant", "Visit": "visit", "Task": "task"}


def _changed() -> None:
    """The table gets a new key, since its edits are by row number and its rows are about to change."""
    st.session_state["match-edits"] = st.session_state.get("match-edits", 0) + 1


def _take_edits(key: str, matches: list[Match], assignments: Assignments) -> None:
    for number, edit in st.session_state[key]["edited_rows"].items():
        match = matches[int(number)]
        values = {name: str(edit.get(title, getattr(match, name)) or "").strip() for title, name in _EDITABLE.items()}
        if edit.get("Import") is False:
            assignments[match.file] = Assignment()
        elif values["participant"]:
            assignments[match.file] = Assignment(**values)
        else:
            assignments.pop(match.file, None)
    _changed()


def _confirm(assignments: Assignments, proposals: Assignments) -> None:
    assignments.update(proposals)
    _changed()


def _undo(assignments: Assignments) -> None:
    assignments.clear()
    _changed()


def show_matches(preview: Preview, assignments: Assignments) -> None:
    """Edits go into `assignments`."""
    matches, proposals = preview.matches(), preview.proposals()
    if not matches:
        st.info(
            "No recording was found. You can import the table now and add them later. "
            "If they lie elsewhere, give their folder under “Options”."
        )
        return
    if waiting := sum(not match.is_settled for match in preview.doubtful):
        show.warnings(
            [
                f"{waiting} file(s) are doubtful, and will be left out unless you settle them. "
                "Tick “Import” to confirm "
                "a proposal, or type the right participant or visit."
            ]
        )
    rows = [
        (
            not match.doubt,
            match.file,
            match.participant,
            match.visit,
            match.task,
            match.doubt or ("Settled by you." if match.file in assignments else ""),
        )
        for match in matches
    ]
    key = f"matches-{st.session_state.get('match-edits', 0)}"
    st.data_editor(
        pd.DataFrame(rows, columns=["Import", "File", *_EDITABLE, "Remark"]),
        key=key,
        hide_index=True,
        height=min(38 + 35 * len(rows), 388),
        disabled=["File", "Remark"] if preview.cohort.source_format == "table" else True,
        column_config={
            "Import": st.column_config.CheckboxColumn(width=70),
            "File": st.column_config.TextColumn(width=260),
            **{title: st.column_config.TextColumn(width=110) for title in _EDITABLE},
        },
        on_change=frame.callback(_take_edits, key, matches, assignments),
    )
    with st.container(horizontal=True):
        if proposals:
            once.button(
                f"Confirm all {len(proposals)} proposals",
                key,
                on_click=frame.callback(_confirm, assignments, proposals),
            )
        if assignments:
            once.button("Undo my changes", key, on_click=frame.callback(_undo, assignments))
        if preview.cohort.source_format == "table":
            download("This preview, as a table to import", lambda: to_csv(plain_table(preview)), "preview.csv")
