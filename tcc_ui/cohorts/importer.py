"""Importing a cohort: say where it lies, check what was understood, and go."""

import contextlib
import re
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from tcc_core.cohorts import androids, cells, clinic, columns, importing, store
from tcc_core.cohorts.manifest import Cohort
from tcc_core.cohorts.options import FORMATS, ImportOptions
from tcc_core.cohorts.tables import Table
from tcc_core.errors import TccError
from tcc_ui import background, show, stored
from tcc_ui.cohorts import overview
from tcc_ui.show import plain

_ROLES = {
    "participant": "Participant id",
    "path": "Recording's path",
    "label": "Class label",
    "score": "Questionnaire total",
    "visit": "Visit",
    "date": "Date",
    "sex": "Sex",
    "age": "Age",
    "site": "Site",
    "split": "Train/test split",
    "fold": "Fold",
    "turns": "Turns file",
    "speaker": "Speaker in the turns",
    "channel": "Channel",
}
_DATES = dict(zip(cells.DATE_ORDERS, ("day, month, year", "month, day, year", "year, month, day"), strict=True))
_CUTOFF_HELP = "The lowest total that counts as positive (`--cutoff`). It is 10 for the PHQ unless you say otherwise."


def just_imported() -> str | None:
    """Waits for an import that is under way, also one begun before the user left the page."""
    if (work := st.session_state.get("importing")) is None:
        return None
    remark = st.caption("Each recording is listened to once. You may use the other pages meanwhile.")
    background.wait_for([work])
    remark.empty()
    st.session_state["import-error"] = work.error
    del st.session_state["importing"]
    return work.value and work.value.name


def _column_choices(table: Table, scope: str) -> dict[str, str]:
    recognised: dict[str, str] = {}
    with contextlib.suppress(TccError):  # the preview says what is wrong
        recognised = columns.recognise(table, {})
    st.markdown("**Which column is which** (`--column`)")
    chosen, places = {}, st.columns(4)
    for number, (role, title) in enumerate(_ROLES.items()):
        column = places[number % 4].selectbox(
            title,
            ["", *table.columns],
            None,
            lambda name: name or "(none)",
            f"role-{role}-{scope}",
            placeholder=recognised.get(role, "(none found)"),
        )
        if column is not None:
            chosen[role] = column
    return chosen


def _table_options(path: Path) -> dict[str, Any]:
    table = background.latest("table", stored.stamp(path), lambda _: clinic.open_table(path, ImportOptions()))
    given: dict[str, Any] = {"columns": _column_choices(table, str(path))}
    st.markdown("**Labels**")
    a, b, c, d, e = st.columns(5, vertical_alignment="bottom")
    given["positive"] = (
        a.text_input("Positive class", help="Its value in the class column (`--positive`).").strip() or None
    )
    given["negative"] = (
        b.text_input("Negative class", help="Its value in the class column (`--negative`).").strip() or None
    )
    given["cutoff"] = c.number_input("Cut-off", value=None, step=1.0, format="%g", help=_CUTOFF_HELP)
    given["highest"] = d.number_input(
        "Highest total", value=None, step=1.0, format="%g", help="For a questionnaire other than the PHQ (`--highest`)."
    )
    given["missing_items"] = e.number_input(
        "Items that may be missing", 0, 8, 1, help="Each is replaced by the mean of the others."
    )
    st.markdown("**Recordings**")
    given["audio"] = show.path_input("Folder of recordings, if it is not the table's", "import-audio")
    a, b, c = st.columns(3)
    given["speaker"] = (
        a.text_input(
            "Participant's name in the turns", help="Removes the interviewer, using the turns files (`--speaker`)."
        ).strip()
        or None
    )
    given["channel"] = b.number_input(
        "Participant's channel", 1, 32, None, help="1 is left and 2 is right (`--channel`)."
    )
    given["dates"] = c.selectbox(
        "Order in dates", _DATES, None, _DATES.__getitem__, help="`--dates`", placeholder="From the dates themselves"
    )
    return given


def _options(source: Path) -> ImportOptions:
    given: dict[str, Any] = {
        "format": st.selectbox("Format", FORMATS, None, placeholder="Recognise it", help="`--format`")
    }
    kind, path = background.latest(
        "recognised", (source, given["format"]), lambda _: importing.recognise(source.resolve(), given["format"])
    )
    if kind == "table":
        given |= _table_options(path)
    elif kind == "androids":
        given["task"] = st.selectbox("Task", androids.TASKS)
    elif importing.own_option(kind):
        given["cutoff"] = st.number_input("Cut-off", value=None, step=1.0, format="%g", help=_CUTOFF_HELP)
    return ImportOptions(**given)


def _preview(draft: Cohort) -> None:
    show.heading("What was understood", "No recording has been opened yet. Nothing is stored until you import.")
    overview.counts(draft, "Visits with a recording")
    st.markdown(show.bullets([f"Format: {draft.source_format}.", *draft.notes[:30]]))
    rows = [
        {
            "Participant": v.participant,
            "Visit": v.visit,
            "Label": draft.labels[v.label],
            "Files": ", ".join(f.name for f in v.files[:3]) + "…" * (len(v.files) > 3),
        }
        | {name.capitalize(): v.info.get(name, "") for name in ("score", "sex", "age", "site", "date")}
        for v in draft.visits
    ]
    show.grid(pd.DataFrame(rows).replace("", None).dropna(axis=1, how="all"))
    overview.exclusions(draft)


def _submit(draft: Cohort, source: Path) -> None:
    with st.form("import", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name for the cohort", re.sub(r"[\W_]+", "-", source.stem)[:40].strip("-")).strip()
        replace = st.checkbox("Replace a cohort of this name")
        asked = st.form_submit_button("Import", type="primary", disabled=not draft.visits)
    if asked:
        store.check_free(name, replace)
        work = background.Work(lambda progress: importing.import_cohort(draft, name, replace, progress))
        st.session_state["importing"] = work.start()
        st.rerun()
    if error := st.session_state.pop("import-error", None):
        raise TccError(error)


def show_import() -> None:
    st.markdown(
        "Point at a corpus as it was downloaded (**DAIC-WOZ, E-DAIC, MODMA, EATD, Androids**), or at your own table "
        "(**CSV, TSV or xlsx**). A table needs a participant id and a class or PHQ score. "
        "Your files are read where they "
        "lie, and never changed."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        source = show.path_input(
            "Path of the folder or table",
            "import-source",
            persist_state="session",
            help="On the machine that runs this app. In a file manager, use “Copy as path” or “Copy as Pathname”.",
        )
        if st.button("Read it", help="Again, if you have changed the files."):
            background.forget("recognised", "table", "preview")
    if not source:
        return
    try:
        with st.expander("Columns, labels and other options", icon=":material/tune:"):
            options = _options(source)
        inputs = stored.stamp(source) if source.is_file() else source, options.model_dump_json()
        draft = background.latest("preview", inputs, lambda _: importing.preview(source, options))
    except TccError as error:
        st.error(plain(error), icon=":material/error:")
        if "--" in str(error):
            st.caption("You can set that under “Columns, labels and other options”, above.")
        return
    _preview(draft)
    _submit(draft, source)
