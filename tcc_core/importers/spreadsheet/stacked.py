"""A table with a row for each instrument or for each item, as CDISC's QS has, gets a column for each instead."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable

from tcc_core.cohorts.visit_words import is_visit_name
from tcc_core.importers.spreadsheet import columns
from tcc_core.importers.spreadsheet.baselines import BASELINE_NAMES
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.names import Spellings, id_key, name_key, vocabulary
from tcc_core.tables.table import Row, Table

_INSTRUMENT = ("instrument", "scale", "questionnaire", "measure", "assessment", "qscat", "rscat")
_ITEM = (
    "qstestcd",
    "rstestcd",
    "paramcd",
    "item",
    "itemnumber",
    "itemno",
    "itemid",
    "question",
    "variable",
    "fieldname",
)
_WORDING = ("qstest", "rstest", "param")
_VALUE = ("qsstresn", "rsstresn", "aval", "score", "total", "totalscore", "value", "result", "answer", "response")
_AS_COLLECTED = ("qsorres", "rsorres", "qsstresc", "rsstresc")


def _value_column(table: Table) -> str | None:
    return table.find(*_VALUE, *_AS_COLLECTED)


def naming_columns(table: Table) -> list[str]:
    """Those that say what each row's value is of. A table of another shape has none."""
    found = [column for column in (table.find(*_INSTRUMENT), table.find(*_ITEM)) if column and table.texts(column)]
    return [column for column in found if _value_column(table) and not all(map(is_visit_name, table.texts(column)))]


def _column_name(instrument: str, item: str, wording: str, context: Context) -> str:
    """As a table with a column for each would call it."""
    mention = context.catalogue.mention(item)
    if "total" in wording.casefold() and (mention or context.catalogue.mention(instrument)):
        is_coded = re.fullmatch(r"[a-z]+\d{3,4}", item, re.IGNORECASE)
        return item if mention and not is_coded else f"{instrument or item.rstrip('0123456789')} total"
    if mention and not (context.catalogue.named(instrument) and re.search(r"\d{3}", item)):
        return item
    return f"{instrument} {item}".strip()


def _varying(table: Table, occasions: list[list[Row]]) -> set[str]:
    """The columns that describe an item, and not its visit."""
    return {column for rows in occasions for column in table.columns if len({row[column] for row in rows} - {""}) > 1}


def _names(table: Table, naming: list[str], context: Context) -> Callable[[Row], str]:
    """What each row's value is of, in the first spelling that the table has for it."""
    instrument = next((column for column in naming if vocabulary(column) in _INSTRUMENT), None)
    item = next((column for column in naming if vocabulary(column) in _ITEM), None)
    wording, spelled = table.find(*_WORDING), Spellings()

    @functools.cache
    def name_of(instrument: str, item: str, wording: str) -> str:
        return spelled(_column_name(instrument, item, wording, context))

    return lambda row: name_of(row[instrument], row[item], row[wording])


def _occasions(table: Table, roles: dict[str, str]) -> list[list[Row]]:
    apart_by, groups = [roles.get("visit"), columns.instance_column(table)], defaultdict(list)
    for row in table.sound_rows:
        day = re.sub(r"[ T]\d+:\d.*", "", row[roles.get("date")])
        groups[id_key(row[roles["participant"]]), day, *(name_key(row[column]) for column in apart_by)].append(row)
    return list(groups.values())


def _put(name: str, text: str, rows: list[dict[str, str]]) -> None:
    """A second value of the same thing goes to a later row, where it is seen to conflict."""
    free = [cells for cells in rows if cells.get(name, "") in (text, "")]
    (free or rows)[0][name] = text


def _forget(context: Context, gone: set[str]) -> None:
    """Options that named a column of values, which now has each value under its own name."""
    options = context.options
    context.options = options.but(
        scales={name: column for name, column in options.scales.items() if vocabulary(column) not in gone},
        columns={role: column for role, column in options.columns.items() if vocabulary(column) not in gone},
    )


def unstacked(table: Table, context: Context) -> Table:
    """One occasion's values all go to its first row. The other rows stay, since they may name recordings."""
    if not (naming := naming_columns(table)):
        return table
    name_of, catalogue = _names(table, naming, context), context.catalogue
    stated = {vocabulary(column) for own in context.options.items.values() for column in own}
    has_items = vocabulary(naming[-1]) in _ITEM
    is_a_scales = [
        catalogue.mention(name) or vocabulary(name) in stated for name in set(map(name_of, table.sound_rows))
    ]
    if vocabulary(naming[0]) not in _INSTRUMENT and not any(is_a_scales):
        return table
    if "visit" not in context.options.columns and (analysed := table.find("AVISIT")):  # ADaM's own
        context.set_role("visit", analysed)
    roles = columns.recognise(table, context.options.columns)
    if (time := table.find("QSTPT", "RSTPT", "ATPT")) and (visit := roles.get("visit")):  # several in one visit
        table = table.with_rows(
            [row.with_cells(row.cells | {visit: f"{row[visit]} {row[time]}".strip()}) for row in table.rows]
        )
    value, collected = _value_column(table), table.find(*_AS_COLLECTED)
    baseline = roles.get("baseline") or (None if "baseline" in context.options.columns else table.find(*BASELINE_NAMES))
    occasions = _occasions(table, roles)
    dropped = {*naming, value, collected, baseline, table.find(*_WORDING)}
    dropped |= _varying(table, occasions) - set(roles.values()) if has_items else set()
    kept = [column for column in table.columns if column not in dropped]
    rows = [row for row in table.rows if row.fault]
    added: dict[str, str] = {}
    for own in occasions:
        cells = [{column: row[column] for column in kept} for row in own]
        for row in (row for row in own if name_of(row)):
            values = {name_of(row): row[value] or row[collected]}
            if row[baseline] and catalogue.named(name_of(row)):  # it is of the row's own scale
                values[f"{name_of(row)} baseline"] = row[baseline]
            added |= values
            for name in filter(values.get, values):
                _put(name, values[name], cells)
        rows += [row.with_cells(each) for row, each in zip(own, cells, strict=True)]
    context.remarks.note(f"The table has a row for each value of “{naming[-1]}”, and each was read as a column.")
    _forget(context, {vocabulary(column) for column in (value, baseline) if column})
    return table.with_rows(sorted(rows, key=lambda row: (row.sheet, row.number)), list(dict.fromkeys([*kept, *added])))
