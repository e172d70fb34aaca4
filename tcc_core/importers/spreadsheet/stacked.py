"""A table with a row for each instrument or for each item, as CDISC's QS has, gets a column for each instead."""

import re
from collections import defaultdict

from tcc_core.cohorts.visit_words import is_visit_name
from tcc_core.importers.spreadsheet import columns
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.names import id_key, name_key, vocabulary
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


def _varying(table: Table, groups: dict[tuple[str, ...], list[Row]]) -> set[str]:
    """The columns that describe an item, and not its visit."""
    return {
        column for rows in groups.values() for column in table.columns if len({row[column] for row in rows} - {""}) > 1
    }


def unstacked(table: Table, context: Context) -> Table:
    """One occasion's values all go to its first row. The other rows stay, since they may name recordings."""
    if not (naming := naming_columns(table)):
        return table
    instrument, item = (
        next((each for each in naming if vocabulary(each) in names), None) for names in (_INSTRUMENT, _ITEM)
    )
    value, wording, collected = _value_column(table), table.find(*_WORDING), table.find(*_AS_COLLECTED)
    said = dict.fromkeys((row[instrument], row[item], row[wording]) for row in table.sound_rows)
    spelled: dict[str, str] = {}
    names = {key: spelled.setdefault(name_key(name := _column_name(*key, context)), name) for key in said}
    stated = {vocabulary(column) for own in context.options.items.values() for column in own}
    if not instrument and not any(
        context.catalogue.mention(name) or vocabulary(name) in stated for name in names.values()
    ):
        return table
    roles = columns.recognise(table, context.options.columns)
    apart_by = [roles.get("visit"), columns.instance_column(table)]
    groups = defaultdict(list)
    for row in table.sound_rows:
        day = re.sub(r"[ T]\d+:\d.*", "", row[roles.get("date")])
        groups[id_key(row[roles["participant"]]), day, *(name_key(row[column]) for column in apart_by)].append(row)
    dropped = {*naming, value, wording, collected} | (
        (_varying(table, groups) - set(roles.values())) if item else set()
    )
    kept = [column for column in table.columns if column not in dropped]
    rows = [row for row in table.rows if row.fault]
    for own in groups.values():
        cells = [{column: row[column] for column in kept} for row in own]
        for row in own:
            name, text = names[row[instrument], row[item], row[wording]], row[value] or row[collected]
            if name and text:  # a second value of the same thing goes to a later row, where it is seen to conflict
                next(each for each in cells if each.get(name, text) in (text, "") or each is cells[-1])[name] = text
        rows += [row.with_cells(each) for row, each in zip(own, cells, strict=True)]
    context.remarks.note(f"The table has a row for each value of “{naming[-1]}”, and each was read as a column.")
    scales = {
        name: column for name, column in context.options.scales.items() if not column or table.find(column) != value
    }
    chosen = {
        role: column for role, column in context.options.columns.items() if not column or table.find(column) != value
    }
    context.options = context.options.but(scales=scales, columns=chosen)
    return table.with_rows(
        sorted(rows, key=lambda row: (row.sheet, row.number)),
        list(dict.fromkeys([*kept, *filter(None, spelled.values())])),
    )
