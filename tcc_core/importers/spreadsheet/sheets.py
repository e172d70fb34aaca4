"""Opening a table, and choosing among a workbook's sheets or joining them."""

import functools
from collections import Counter
from pathlib import Path

from tcc_core.cohorts.visit_words import is_visit_name
from tcc_core.errors import Choice, Question, TccError
from tcc_core.importers.spreadsheet import columns
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.endings import split_visit
from tcc_core.importers.spreadsheet.scale_names import is_scale_column
from tcc_core.names import column_key, find, vocabulary
from tcc_core.tables import cells
from tcc_core.tables.reading import read_tables
from tcc_core.tables.table import Row, Table

ALL_SHEETS = "all"
_VISIT = "visit"
_LONGEST_NAME = 200
"""A longer cell is a question's text, or a whole line that was split at the wrong separator."""


def open_sheets(path: Path, context: Context) -> dict[str, Table]:
    options = context.options
    items = [column for own in options.items.values() for column in own]
    chosen = {vocabulary(column) for column in [*options.columns.values(), *options.scales.values(), *items] if column}

    @functools.cache
    def is_known(column: str) -> bool:
        if len(column) > _LONGEST_NAME or cells.number(column) is not None:
            return vocabulary(column) in chosen
        stem = (split_visit(column, context.catalogue) or [column])[0]
        return any(columns.is_known(name, context.catalogue) for name in (column, stem)) or vocabulary(column) in chosen

    return read_tables(path, is_known)


def _joined(sheets: dict[str, Table], context: Context) -> Table:
    """Columns are matched by name, whatever their order and letter case."""
    spelling: dict[str, str] = {}
    counts = [Counter(map(vocabulary, sheet.columns)) for sheet in sheets.values()]
    twins = {key for count in counts for key in count if count[key] > 1}  # such as “dose 2.5” and “dose 25”

    def key(column: str) -> str:
        return column_key(column) if vocabulary(column) in twins else vocabulary(column)

    rows = []
    for title, sheet in sheets.items():
        spelled = {column: spelling.setdefault(key(column), column) for column in sheet.columns}
        visit = (
            {}
            if columns.has_visit_column(sheet, context.options.columns)
            else {spelling.setdefault(_VISIT, _VISIT): title}
        )
        for row in sheet.rows:
            own = {spelled[column]: cell for column, cell in row.cells.items()}
            rows.append(Row(row.number, own | visit, sheet=title))
    context.remarks.note(
        f"The sheets {', '.join(sheets)} were read as one table, each as a visit unless it has a visit column."
    )
    return next(iter(sheets.values())).with_rows(rows, list(spelling.values()))


def _has_scores(sheet: Table, context: Context) -> bool:
    return any(context.catalogue.mention(column) or is_scale_column(column) for column in sheet.columns)


def one_table(sheets: dict[str, Table], context: Context) -> Table:
    options, (title, best) = context.options, next(iter(sheets.items()))
    if options.sheet and options.sheet != ALL_SHEETS:
        if not (named := find(options.sheet, sheets)):
            raise TccError(f"{best.name} has no sheet “{options.sheet}”: its sheets are {', '.join(sheets)}.")
        return sheets[named]
    if len(sheets) == 1:
        return best
    stated = options.columns.get("participant")
    of_people = {
        name: sheet
        for name, sheet in sheets.items()
        if (stated and sheet.find(stated)) or columns.named_for(sheet, "participant")
    }
    scored = {name: sheet for name, sheet in of_people.items() if _has_scores(sheet, context)}
    if not scored and len({tuple(map(vocabulary, sheet.columns)) for sheet in of_people.values()}) == 1:
        scored = of_people  # they are alike, so no one of them is the table
    if options.sheet and of_people:
        return _joined(of_people, context)
    if len(scored) > 1 and all(map(is_visit_name, scored)):
        for name in (name for name in sheets if name not in scored):
            context.remarks.note(f"The sheet “{name}” was not read.")
        return _joined(scored, context)
    if len(scored) > 1:
        raise Question(
            f"{best.name} has scores on several sheets ({', '.join(scored)}): choose one, or all if each is a visit",
            f"--sheet NAME or {ALL_SHEETS}",
            [
                Choice("All: each is a visit", {"sheet": ALL_SHEETS}),
                *(Choice(name, {"sheet": name}) for name in scored),
            ],
        )
    title, best = next(iter(scored.items()), (title, best))
    context.remarks.note(f"Of the {len(sheets)} sheets in {best.name}, “{title}” was read.")
    return best
