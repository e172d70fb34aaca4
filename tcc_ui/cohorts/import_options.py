"""The options of an import. Only those that the source has a use for are shown."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from tcc_core.audio.folders import storable
from tcc_core.cohorts import known_scales
from tcc_core.cohorts.changes import value_text
from tcc_core.errors import TccError
from tcc_core.importers import formats
from tcc_core.importers.corpora import androids
from tcc_core.importers.own_instruments import read_instruments
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.outline import Outline, outline
from tcc_core.importers.spreadsheet.sheets import ALL_SHEETS, open_sheets
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import FORMATS, ImportOptions
from tcc_core.records.scales import Scale
from tcc_core.tables.cells import DATE_ORDERS
from tcc_core.tables.table import Table
from tcc_core.turns.formats import FORMAT_NAMES
from tcc_ui import background, browsing, show, stored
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


_REMEMBERED = {
    "wide": "Endings that name visits",
    "main_scale": "Main scale",
    "omitted_items": "Items that were not asked",
    "answers": "What answers are worth",
    "codes_from": "Codes of the lowest answers",
    "repeats": "Repeating forms",
    "interviewers": "Other speakers",
    "leave_out": "Columns that are left out",
    "words": "Words in files' names",
}
"""The options that were answers to questions, and have no control here."""


class Chosen(NamedTuple):
    options: ImportOptions
    """Those that differ from the cohort's."""
    forget: tuple[str, ...]
    """The cohort's options that were changed or cleared."""
    path: Path
    """Of the table, or of the corpus's folder."""


class _Form:
    """An option belongs to its source and cohort, and stays while the user is on other pages."""

    def __init__(self, source: Path, cohort: str, stored: ImportOptions) -> None:
        self.stored, self._about = stored, f"{storable(str(source))}-{cohort}-{st.session_state.get('imports', 0)}"
        self.given: dict[str, Any] = {}

    def key(self, name: str, start: object = None) -> dict[str, Any]:
        """A box can be emptied only if its own default is empty, so what it starts with goes in through its key."""
        key = f"import-{name}-{self._about}"
        if start is not None:
            st.session_state.setdefault(key, start)
        return {"key": key, "persist_state": "session"}

    def ask(self, widget: Callable[..., Any], name: str, title: str, **more: Any) -> None:
        start = getattr(self.stored, name)
        if "options" in more and start is not None and start not in more["options"]:
            more["options"] = [*more["options"], start]
        value = widget(title, **self.key(name, start), **more)
        self.given[name] = (value.strip() or None) if isinstance(value, str) else value


def start_afresh() -> None:
    """After an import, the controls show what the cohort has stored."""
    st.session_state["imports"] = st.session_state.get("imports", 0) + 1


def _roles(form: _Form, table: Table, recognised: dict[str, str]) -> dict[str, str]:
    """The column of each role, whether it was chosen or recognised."""
    st.markdown("**Which column is which**")
    places, chosen = st.columns(5), {}
    shows_all = st.toggle("Show rarer roles", **form.key("rare"))
    rare = {role: title for role, title in _RARE_ROLES.items() if shows_all or role in recognised}
    stored_roles = form.stored.columns
    for number, (role, title) in enumerate((_ROLES | rare).items()):
        column = places[number % len(places)].selectbox(
            title,
            dict.fromkeys(["", *table.columns, stored_roles.get(role, "")]),
            None,
            lambda name: name or "(none)",
            placeholder=recognised.get(role, "(recognise it)" if role == "score" else "(none found)"),
            **form.key(f"role-{role}", stored_roles.get(role)),
        )
        if column is not None:
            chosen[role] = column
    form.given["columns"] = {role: name for role, name in stored_roles.items() if role not in _ROLES | rare} | chosen
    return {role: column for role, column in (recognised | chosen).items() if column}


def _range(form: _Form, name: str) -> Scale | None:
    stored = next((scale.model_dump() for scale in form.stored.ranges if scale.name == name), {"lowest": 0.0})
    titles = {"lowest": "Lowest total", "highest": "Highest total", "cutoff": "Its cut-off (optional)"}
    lowest, highest, cutoff = (
        column.number_input(title, **_TOTAL, **form.key(f"{part}-{name}", stored.get(part)))
        for column, (part, title) in zip(st.columns(3), titles.items(), strict=True)
    )
    if highest is None:
        return None
    return Scale.from_range(name, [lowest or 0, highest] if cutoff is None else [lowest or 0, highest, cutoff])


def _other_scales(form: _Form, table: Table) -> None:
    st.markdown("**Other scales**")
    stored = form.stored
    named = [name for name in stored.scales | stored.items if stored.scales.get(name) or stored.items.get(name)]
    names = st.multiselect(
        "Scales that were not recognised",
        dict.fromkeys([*known_scales.KNOWN, *named]),
        accept_new_options=True,
        placeholder="Choose one, or type its name",
        **form.key("scales", named),
    )
    totals: dict[str, str] = {name: column for name, column in stored.scales.items() if not column}
    items = {name: columns for name, columns in stored.items.items() if not columns}
    ranges = {scale.name: scale for scale in stored.ranges}
    for name in names:
        left, right = st.columns([1, 2])
        old_total, old_items = stored.scales.get(name) or None, stored.items.get(name) or []
        offered = dict.fromkeys(filter(None, [*table.columns, old_total, *old_items]))
        if total := left.selectbox(f"Total of {plain(name)}", offered, None, **form.key(f"total-{name}", old_total)):
            totals[name] = total
        if columns := right.multiselect("Or its items, in order", offered, **form.key(f"items-{name}", old_items)):
            items[name] = columns
        if name not in known_scales.KNOWN and (scale := _range(form, name)):
            ranges[name] = scale
    form.given |= {"scales": totals, "items": items, "ranges": list(ranges.values())}


def _own_instruments(form: _Form) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        path = browsing.path_field(
            "Table of your own instruments",
            form.key("instruments")["key"],
            formats.TABLE_SUFFIXES,
            "A row for each group of like items, with their range, answers and rule. Start from the known ones.",
        )
        download("The known instruments", known_scales.TABLE.read_bytes, "instruments.csv")
    form.given["instruments"] = read_instruments(path) if path else form.stored.instruments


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
        form.ask(st.number_input, "missing_items", "Items that may be missing", min_value=0)
        form.given["reverse"] = dict(form.stored.reverse)
        for name in names:
            known, stored = known_scales.KNOWN.get(name), form.stored.reverse.get(name)
            if known and known.reversed_items:
                answers = {"Already reversed": [], "As answered: reverse them": list(known.reversed_items)}
                start = next((title for title, numbers in answers.items() if numbers == stored), None)
                if answer := st.selectbox(
                    f"Reversed items of the {name}", answers, None, **form.key(f"reverse-{name}", start)
                ):
                    form.given["reverse"][name] = answers[answer]
            elif not known and name in form.given["items"]:
                numbers = range(1, len(form.given["items"][name]) + 1)
                form.given["reverse"][name] = st.multiselect(
                    f"Reversed items of {plain(name)}", numbers, **form.key(f"reverse-{name}", stored)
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
            format_func=lambda title: titles.get(title, title),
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
        folder = browsing.path_field(
            "Folder of recordings, if not the table's", form.key("audio", form.stored.audio)["key"]
        )
        form.given["audio"] = folder and storable(str(folder))
    picks_a_voice = bool(form.stored.speaker or form.stored.channel or form.stored.track)
    if st.toggle("They also hold an interviewer, or several sound tracks", **form.key("interviewer", picks_a_voice)):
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


def _remembered(stored: ImportOptions) -> None:
    lines = [
        f"{title}: {value_text(getattr(stored, name))}" for name, title in _REMEMBERED.items() if getattr(stored, name)
    ]
    if stored.instruments:
        lines.append(f"Your own instruments: {', '.join(each.name for each in stored.instruments)}")
    if lines:
        st.markdown(f"**Also remembered**\n{show.bullets(lines)}")


def choose_options(source: Path, cohort: Cohort | None, answered: ImportOptions) -> Chosen:
    """The controls start from the options of the `cohort` that is added to, and overrule what was `answered`."""
    earlier = (cohort.options if cohort else None) or ImportOptions()
    form = _Form(source, cohort.name if cohort else "", earlier)
    if source.is_dir():
        form.ask(st.selectbox, "format", "Format", options=FORMATS, index=None, placeholder="Recognise it")
    chosen = form.given.get("format", earlier.format)
    kind, path = background.latest(
        "recognised", (source, chosen), lambda _: formats.recognise(source.resolve(), chosen)
    )
    if kind == "table":
        _table_options(form, path, earlier.overruled_by(answered))
    elif formats.own_option(kind) == "task":
        form.ask(st.selectbox, "task", "Task", options=androids.TASKS)
    elif formats.own_option(kind) == "cutoff":
        form.ask(st.number_input, "cutoff", "Cut-off", placeholder="The usual one", **_TOTAL)
    _remembered(earlier)
    changed = {name: value for name, value in form.given.items() if value != getattr(earlier, name)}
    return Chosen(answered.overruled_by(ImportOptions(**changed)), tuple(changed), path)
