"""Bringing a wide table, which has columns for each visit, into one row for each visit."""

import dataclasses
import re
from collections import defaultdict

from tcc_core.cohorts.visit_order import named_baselines
from tcc_core.cohorts.visit_words import abbreviation_key
from tcc_core.errors import TccError
from tcc_core.importers.remarks import listed
from tcc_core.importers.spreadsheet import columns
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.endings import Split, split_columns
from tcc_core.importers.spreadsheet.scale_names import is_scale_column
from tcc_core.names import vocabulary, words
from tcc_core.tables.table import Table

_VISIT = "visit"
_FIRST_VISIT = "baseline"
"""Of a column that names no visit, beside its like that do."""


def _holds_scores(table: Table, column: str) -> bool:
    """Or nothing yet. A form's time of starting is no score."""
    return not any(re.search(r"\d[-/:.]\d+[-/:.]\d|\d:\d\d", text) for text in table.texts(column)[:20])


def _by_visit(table: Table, split: Split) -> dict[str, dict[str, str]]:
    """For each visit, its column for each stem. One stem with both “day-7” and “day7” shows that they are two."""
    signs = defaultdict(set)
    for stem, visit in split.values():
        signs[vocabulary(stem), abbreviation_key(" ".join(words(visit)))].add(abbreviation_key(visit))
    signed = {key for (_, key), own in signs.items() if len(own) > 1}
    stems: dict[str, str] = {}
    names: dict[str, str] = {}
    visits: dict[str, dict[str, str]] = defaultdict(dict)
    for column, (stem, visit) in split.items():
        key = abbreviation_key(" ".join(words(visit)))
        name = names.setdefault(abbreviation_key(visit) if key in signed else key, visit)
        if visits[name].setdefault(stems.setdefault(vocabulary(stem), stem), column) != column:
            raise TccError(f"{table.name} has two columns for “{stem}” at {visit}: rename or remove one.")
    return visits


def _with_unnamed_first(table: Table, visits: dict[str, dict[str, str]], context: Context) -> dict[str, dict[str, str]]:
    """A column that names no visit, beside its like that do, is the baseline's."""
    placed = {column for own in visits.values() for column in own.values()}
    stems = {vocabulary(stem): stem for own in visits.values() for stem in own}
    named = named_baselines(list(visits)) or [name for name in visits if words(name)[-1] == "0"]
    first = next((name for name in visits if vocabulary(name) == _FIRST_VISIT), _FIRST_VISIT)
    own = dict(visits.get(first, {}))
    for column in (column for column in table.columns if column not in placed):
        is_a_score = is_scale_column(column, context.catalogue) and _holds_scores(table, column)
        if vocabulary(column) in stems or (is_a_score and not named):
            if own.setdefault(stems.get(vocabulary(column), column), column) != column:
                raise TccError(f"In {table.name}, “{column}” names no visit: add its visit to its name.")
        elif is_a_score:
            raise TccError(
                f"In {table.name}, “{column}” names no visit, while other scores do: add its visit to its name."
            )
    if own and first not in visits:
        return {first: own} | visits
    return visits | ({first: own} if own else {})


def _has_a_row_for_each_date(table: Table, context: Context) -> bool:
    roles = columns.recognise(table, context.options.columns)
    days = {(row[roles["participant"]], row[roles.get("date")]) for row in table.sound_rows}
    return len(days) > len({person for person, _ in days})


def lengthened(table: Table, context: Context) -> Table:
    """Of a table that has no visit column. It is wide if a scale's column names a visit."""
    split, options = split_columns(table, context), context.options
    chosen = {vocabulary(column) for column in [options.columns.get("score", ""), *options.scales.values()] if column}

    def is_outcome(column: str, stem: str) -> bool:
        is_a_score = is_scale_column(stem, context.catalogue) and _holds_scores(table, column)
        return is_a_score or bool({vocabulary(stem), vocabulary(column)} & chosen)

    if not any(is_outcome(column, stem) for column, (stem, _) in split.items()):
        return table
    if _has_a_row_for_each_date(table, context) and all(named_baselines([visit]) for _, visit in split.values()):
        return table  # its baseline stands in a column of its own
    visits = _with_unnamed_first(table, _by_visit(table, split), context)
    placed = {column: stem for own in visits.values() for stem, column in own.items()}
    shared = [column for column in table.columns if column not in placed]
    rows = []
    for row in table.rows:
        common = {column: text for column in shared if (text := row[column])}
        for visit, own in list(visits.items())[: 1 if row.fault else None]:
            rows.append(row.with_cells(common | {stem: row[column] for stem, column in own.items()} | {_VISIT: visit}))
    context.remarks.note(f"The table is wide, and was read as the visits {listed(list(visits), 30)}.")
    code_words = {stem: table.code_words[column] for column, stem in placed.items() if column in table.code_words}
    long = table.with_rows(rows, [*shared, _VISIT, *dict.fromkeys(placed.values())])
    long = dataclasses.replace(long, code_words=table.code_words | code_words)
    context.rename_columns({column: stem for column, (stem, _) in split.items()})
    for role in ("path", "date"):  # one for the whole row cannot be every visit's
        if len(visits) > 1 and (context.options.columns.get(role) or long.find(*columns.ROLES[role])) in shared:
            context.set_role(role, "")
    return long
