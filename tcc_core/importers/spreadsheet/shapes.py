"""Bringing a wide table, or a workbook with a sheet for each visit, into one row for each visit."""

import dataclasses
import re
from collections import Counter
from pathlib import Path

from tcc_core.cohorts.visit_order import is_visit_name
from tcc_core.errors import TccError
from tcc_core.importers.spreadsheet import columns
from tcc_core.importers.spreadsheet.scales import is_scale_column
from tcc_core.names import column_key, find, name_key, vocabulary
from tcc_core.records.importing import ImportOptions
from tcc_core.tables.reading import read_tables
from tcc_core.tables.table import Row, Table

ALL_SHEETS = "all"
_VISIT = "visit"
_FIRST_VISIT = "baseline"
"""Of a column that names no visit, beside its like that do."""


def _chosen_columns(options: ImportOptions) -> list[str]:
    items = [column for columns_ in options.items.values() for column in columns_]
    return [*filter(None, options.columns.values()), *options.scales.values(), *items]


def _has_visit_column(table: Table, options: ImportOptions) -> bool:
    return bool(options.columns.get("visit") or table.find(*columns.ROLES["visit"]))


def _stacked(sheets: dict[str, Table], options: ImportOptions) -> Table:
    """Columns are matched by name, whatever their order and letter case."""
    first = next(iter(sheets.values()))
    spelling: dict[str, str] = {}
    counts = [Counter(map(vocabulary, sheet.columns)) for sheet in sheets.values()]
    twins = {key for count in counts for key in count if count[key] > 1}  # such as “dose 2.5” and “dose 25”

    def key(column: str) -> str:
        return column_key(column) if vocabulary(column) in twins else vocabulary(column)

    rows = []
    for title, sheet in sheets.items():
        spelled = {column: spelling.setdefault(key(column), column) for column in sheet.columns}
        visit = {} if _has_visit_column(sheet, options) else {spelling.setdefault(_VISIT, _VISIT): title}
        for row in sheet.rows:
            rows.append(
                Row(row.number, {spelled[column]: cell for column, cell in row.cells.items()} | visit, sheet=title)
            )
    note = f"The sheets {', '.join(sheets)} were read as one table, each as a visit unless it has a visit column."
    return dataclasses.replace(first, columns=list(spelling.values()), rows=rows, notes=[note])


def _one_table(sheets: dict[str, Table], options: ImportOptions) -> Table:
    title, best = next(iter(sheets.items()))
    if options.sheet and options.sheet != ALL_SHEETS:
        if not (named := find(options.sheet, sheets)):
            raise TccError(f"{best.name} has no sheet “{options.sheet}”: its sheets are {', '.join(sheets)}.")
        return sheets[named]
    if len(sheets) == 1:
        return best
    id_names = [options.columns.get("participant") or "id", *columns.ROLES["participant"]]
    of_people = {name: sheet for name, sheet in sheets.items() if sheet.find(*id_names)}
    scored = {name: sheet for name, sheet in of_people.items() if any(map(is_scale_column, sheet.columns))}
    if options.sheet and of_people:
        return _stacked(of_people, options)
    if len(scored) > 1 and all(map(is_visit_name, scored)):
        table = _stacked(scored, options)
        unread = [f"The sheet “{name}” was not read." for name in sheets if name not in scored]
        return dataclasses.replace(table, notes=table.notes + unread)
    if len(scored) > 1:
        raise TccError(
            f"{best.name} has scores on several sheets ({', '.join(scored)}): choose one, or all if each is a visit",
            option=f"--sheet NAME or {ALL_SHEETS}",
        )
    title, best = next(iter(scored.items()), (title, best))
    return dataclasses.replace(best, notes=[f"Of the {len(sheets)} sheets in {best.name}, “{title}” was read."])


def split_visit(column: str) -> tuple[str, str] | None:
    """ "phq9_week6" is ("phq9", "week6"), and so is "week6 phq9"."""
    cuts = [found.span() for found in re.finditer(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[A-Za-z])", column)]
    pairs = [(column[:start], column[end:].rstrip(")]")) for start, end in cuts]
    pairs += [(column[end:], column[:start]) for start, end in reversed(cuts)]
    fitting = [(stem, visit) for stem, visit in pairs if vocabulary(stem) and is_visit_name(visit)]
    return next((pair for pair in fitting if columns.is_known(pair[0])), fitting[0] if fitting else None)


def _long(table: Table, options: ImportOptions) -> tuple[Table, ImportOptions]:
    """A table is wide if it has no visit column, and a scale's or a class's column names a visit."""
    split = {column: found for column in table.columns if (found := split_visit(column))}
    chosen = {vocabulary(column) for column in [options.columns.get("score", ""), *options.scales.values()]}

    def is_outcome(column: str, stem: str) -> bool:
        return is_scale_column(stem) or bool({vocabulary(stem), vocabulary(column)} & chosen)

    if _has_visit_column(table, options) or not any(is_outcome(column, stem) for column, (stem, _) in split.items()):
        return table, options
    stems: dict[str, str] = {}
    visits: dict[str, tuple[str, dict[str, str]]] = {}
    for column, (stem, visit) in split.items():
        own = visits.setdefault(name_key(visit), (visit, {}))[1]
        if own.setdefault(stems.setdefault(vocabulary(stem), stem), column) != column:
            raise TccError(f"{table.name} has two columns for “{stem}” at {visit}: rename or remove one.")
    shared = []
    is_first_named = any(vocabulary(name) in ("baseline", "bl", "pre", "t0") for name in visits)
    for column in (column for column in table.columns if column not in split):
        if vocabulary(column) in stems or (is_scale_column(column) and not is_first_named):
            first = visits.setdefault(_FIRST_VISIT, (_FIRST_VISIT, {}))[1]
            if first.setdefault(stems.setdefault(vocabulary(column), column), column) != column:
                raise TccError(f"In {table.name}, “{column}” names no visit: add its visit to its name.")
        elif is_scale_column(column):
            raise TccError(
                f"In {table.name}, “{column}” names no visit, while other scores do: add its visit to its name."
            )
        else:
            shared.append(column)
    rows = [
        Row(
            row.number,
            {column: row[column] for column in shared}
            | {stem: row[column] for stem, column in own.items()}
            | {_VISIT: visit},
            row.fault,
        )
        for row in table.rows
        for visit, own in visits.values()
    ]
    names = ", ".join(visit for visit, _ in visits.values())
    notes = [*table.notes, f"The table is wide, and was read as the visits {names}."]
    labels = {
        stem: table.code_words[column]
        for _, own in visits.values()
        for stem, column in own.items()
        if column in table.code_words
    }
    long = dataclasses.replace(
        table,
        columns=[*shared, _VISIT, *stems.values()],
        rows=rows,
        notes=notes,
        code_words=table.code_words | labels,
    )

    def stem_of(column: str) -> str:
        return next((stem for name, (stem, _) in split.items() if vocabulary(name) == vocabulary(column)), column)

    roles = {role: stem_of(column) for role, column in options.columns.items()}
    for role in ("path", "date"):  # one for the whole row cannot be every visit's
        if len(visits) > 1 and (roles.get(role) or long.find(*columns.ROLES[role])) in shared:
            roles[role] = ""
    scales = {name: stem_of(column) for name, column in options.scales.items()}
    return long, options.but(columns=roles, scales=scales)


def open_sheets(path: Path, options: ImportOptions) -> dict[str, Table]:
    chosen = {vocabulary(column) for column in _chosen_columns(options)}

    def is_known(column: str) -> bool:
        stem = (split_visit(column) or [column])[0]
        return columns.is_known(column) or columns.is_known(stem) or vocabulary(column) in chosen

    return read_tables(path, is_known)


def long_table(sheets: dict[str, Table], options: ImportOptions) -> tuple[Table, ImportOptions]:
    """One table with a row for each visit, and the options with their columns named as that table has them."""
    return _long(_one_table(sheets, options), options)
