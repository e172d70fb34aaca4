"""The options of an import. Only those that the source has a use for are shown."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from tcc_core.audio.folders import storable
from tcc_core.cohorts import known_scales
from tcc_core.errors import TccError
from tcc_core.importers import formats
from tcc_core.importers.corpora import androids
from tcc_core.importers.own_instruments import read_instruments
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.outline import Outline, outline
from tcc_core.importers.spreadsheet.sheets import ALL_SHEETS, open_sheets
from tcc_core.records.importing import FORMATS, ImportOptions
from tcc_core.records.scales import Scale
from tcc_core.tables.cells import DATE_ORDERS
from tcc_core.tables.table import Table
from tcc_core.turns.formats import FORMAT_NAMES
from tcc_ui import background, browsing, stored
from tcc_ui.files import download
from tcc_ui.text import plain

_ROLES = {
    "participant": "Participant id",
    "visit": "Visit",
    "date": "Date",
    "task": "Task",
    "path": "Recording's path",
    "label": "Class label",
    "score": "Total that gives the label",
    "sex": "Sex",
    "age": "Age",
    "site": "Site",
}
_RARE_ROLES = {
    "baseline": "Baseline total",
    "turns": "Turns file",
    "speaker": "Speaker in the turns",
    "channel": "Channel",
    "split": "Train/test split",
    "fold": "Fold",
}
_TOTAL: dict[str, Any] = {"value": None, "step": 1.0, "format": "%g"}


class _Form:
    """An option belongs to its source, and stays while the user is on other pages."""

    def __init__(self, source: Path) -> None:
        self.source = source
        self.given: dict[str, Any] = {}

    def key(self, name: str) -> dict[str, Any]:
        return {"key": f"import-{name}-{storable(str(self.source))}", "persist_state": "session"}

    def ask(self, widget: Callable[..., Any], name: str, title: str, **more: Any) -> None:
        value = widget(title, **self.key(name), **more)
        self.given[name] = (value.strip() or None) if isinstance(value, str) else value


def _roles(form: _Form, table: Table, recognised: dict[str, str]) -> dict[str, str]:
    """The column of each role, whether it was chosen or recognised."""
    st.markdown("**Which column is which**")
    places, chosen = st.columns(5), {}
    shows_all = st.toggle("Show rarer roles", **form.key("rare"))
    rare = {role: title for role, title in _RARE_ROLES.items() if shows_all or role in recognised}
    for number, (role, title) in enumerate((_ROLES | rare).items()):
        column = places[number % len(places)].selectbox(
            title,
            ["", *table.columns],
            None,
            lambda name: name or "(none)",
            placeholder=recognised.get(role, "(recognise it)" if role == "score" else "(none found)"),
            **form.key(f"role-{role}"),
        )
        if column is not None:
            chosen[role] = column
    form.given["columns"] = chosen
    return {role: column for role, column in (recognised | chosen).items() if column}


def _other_scales(form: _Form, table: Table) -> None:
    st.markdown("**Other scales**")
    names = st.multiselect(
        "Scales that were not recognised",
        list(known_scales.KNOWN),
        accept_new_options=True,
        placeholder="Choose one, or type its name",
        **form.key("scales"),
    )
    totals, items, ranges = {}, {}, []
    for name in names:
        left, right = st.columns([1, 2])
        if total := left.selectbox(f"Total of {plain(name)}", table.columns, None, **form.key(f"total-{name}")):
            totals[name] = total
        if columns := right.multiselect("Or its items, in order", table.columns, **form.key(f"items-{name}")):
            items[name] = columns
        if name not in known_scales.KNOWN:
            a, b, c = st.columns(3)
            lowest = a.number_input("Lowest total", value=0.0, step=1.0, format="%g", **form.key(f"lowest-{name}"))
            highest = b.number_input("Highest total", **_TOTAL, **form.key(f"highest-{name}"))
            cutoff = c.number_input("Its cut-off", **_TOTAL, placeholder="Optional", **form.key(f"cutoff-{name}"))
            if highest is not None:
                ranges.append(
                    Scale.from_range(name, [lowest, highest] if cutoff is None else [lowest, highest, cutoff])
                )
    form.given |= {"scales": totals, "items": items, "ranges": ranges}


def _own_instruments(form: _Form) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        path = browsing.path_field(
            "Table of your own instruments",
            form.key("instruments")["key"],
            formats.TABLE_SUFFIXES,
            "A row for each group of like items, with their range, answers and rule. Start from the known ones.",
        )
        download("The known instruments", known_scales.TABLE.read_bytes, "instruments.csv")
    form.given["instruments"] = read_instruments(path) if path else []


def _item_coding(form: _Form, names: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        form.ask(
            st.selectbox,
            "items_from",
            "Code of the lowest answer",
            options=[0, 1],
            index=None,
            placeholder="Work it out",
        )
        form.ask(st.number_input, "missing_items", "Items that may be missing", min_value=0, value=1)
        form.given["reverse"] = {}
        for name in names:
            known = known_scales.KNOWN.get(name)
            if known and known.reversed_items:
                answers = {"Already reversed": [], "As answered: reverse them": list(known.reversed_items)}
                if answer := st.selectbox(
                    f"Reversed items of the {name}", answers, None, **form.key(f"reverse-{name}")
                ):
                    form.given["reverse"][name] = answers[answer]
            elif not known and name in form.given["items"]:
                numbers = range(1, len(form.given["items"][name]) + 1)
                form.given["reverse"][name] = st.multiselect(
                    f"Reversed items of {plain(name)}", numbers, **form.key(f"reverse-{name}")
                )


def _outline(path: Path, sheets: dict[str, Table], options: ImportOptions) -> Outline | None:
    try:
        return background.latest("table", (stored.stamp(path), repr(options)), lambda _: outline(sheets, options))
    except TccError:  # the preview says what is wrong
        return None


def _table_options(form: _Form, path: Path, settled: ImportOptions) -> None:
    sheets = background.latest("sheets", stored.stamp(path), lambda _: open_sheets(path, Context()))
    if len(sheets) > 1:
        titles = {ALL_SHEETS: "All: each is a visit"} | {title: title for title in sheets}
        form.ask(
            st.selectbox,
            "sheet",
            "Sheet",
            options=titles,
            index=None,
            format_func=titles.get,
            placeholder="Work it out",
        )
    if (found := _outline(path, sheets, settled.overruled_by(ImportOptions(sheet=form.given.get("sheet"))))) is None:
        return
    table = found.table
    roles = _roles(form, table, found.roles)
    _other_scales(form, table)
    _own_instruments(form)
    if with_items := list(dict.fromkeys([*found.scales_with_items, *form.given["items"]])):
        _item_coding(form, with_items)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if "label" in roles:
            form.ask(st.text_input, "positive", "Positive class", help="Its value in the class column.")
            form.ask(st.text_input, "negative", "Negative class", help="Its value in the class column.")
        form.ask(
            st.number_input,
            "cutoff",
            "Cut-off",
            placeholder="The usual one",
            help="The lowest positive total.",
            **_TOTAL,
        )
        if any("date" in column.casefold() for column in table.columns) or "date" in roles:
            form.ask(
                st.selectbox,
                "dates",
                "Order in dates",
                options=DATE_ORDERS,
                index=None,
                format_func=DATE_ORDERS.get,
                placeholder="Work it out",
            )
    if any(word in column.casefold() for column in table.columns for word in ("complete", "finished")):
        form.ask(st.checkbox, "keep_unfinished", "Use the totals of forms that are marked incomplete")
    st.markdown("**Recordings**")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        folder = browsing.path_field("Folder of recordings, if not the table's", form.key("audio")["key"])
        form.given["audio"] = folder and storable(str(folder))
    if st.toggle("They also hold an interviewer, or several sound tracks", **form.key("interviewer")):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            form.ask(
                st.text_input,
                "speaker",
                "Participant's name in the turns",
                help=f"Turns may be {FORMAT_NAMES}.",
            )
            form.ask(
                st.number_input,
                "channel",
                "Participant's channel",
                help="1 is left and 2 is right.",
                min_value=1,
                value=None,
            )
            form.ask(st.number_input, "track", "Sound track", min_value=1, value=None)


def choose_options(source: Path, earlier: ImportOptions, answered: ImportOptions) -> tuple[ImportOptions, Path]:
    """The options, and the path of the table or of the corpus's folder.

    `earlier` are those of the cohort that is added to. The controls overrule the questions that were `answered`.
    """
    form = _Form(source)
    if source.is_dir():
        form.ask(st.selectbox, "format", "Format", options=FORMATS, index=None, placeholder="Recognise it")
    chosen = form.given.get("format") or earlier.format
    kind, path = background.latest(
        "recognised", (source, chosen), lambda _: formats.recognise(source.resolve(), chosen)
    )
    if kind == "table":
        _table_options(form, path, earlier.overruled_by(answered))
    elif formats.own_option(kind) == "task":
        form.ask(st.selectbox, "task", "Task", options=androids.TASKS)
    elif formats.own_option(kind) == "cutoff":
        form.ask(st.number_input, "cutoff", "Cut-off", placeholder="The usual one", **_TOTAL)
    return answered.overruled_by(ImportOptions(**form.given)), path
