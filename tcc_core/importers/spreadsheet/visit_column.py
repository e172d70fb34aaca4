"""Finding the visits in a column that is not called after them, such as “week” or “Assessment”."""

import re
from collections import Counter, defaultdict

from tcc_core.cohorts.visit_words import is_visit_name
from tcc_core.errors import Choice
from tcc_core.importers.spreadsheet import columns
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.names import id_key, name_key
from tcc_core.tables.table import Table


def possible_visit_columns(table: Table) -> list[str]:
    """Those that hold nothing but visits' names, or whole numbers under a name such as week."""
    found = []
    for column in table.columns:
        first = next((row[column] for row in table.sound_rows if row[column]), "")
        if first and not columns.is_role_name(column) and (is_visit_name(first) or is_visit_name(f"{column} 1")):
            values = set(table.texts(column))
            if all(map(is_visit_name, values)) or all(re.fullmatch(r"-?\d+", value) for value in values):
                found.append(column)
    return found


def _tells_rows_apart(table: Table, column: str, context: Context, has_dates: bool) -> bool:
    """Beside dates, nearly everyone must also begin at one value, which a calendar's month would not show."""
    person = context.options.columns["participant"]
    values: dict[str, list[str]] = defaultdict(list)
    for visit in context.earlier:
        values[id_key(visit.participant)] += filter(None, [name_key(visit.cell(column))])
    for row in table.sound_rows:
        values[id_key(row[person])] += filter(None, [name_key(row[column])])
    shared = Counter(value for own in values.values() for value in set(own))
    has_a_common_visit = max(shared.values()) >= 0.8 * len(values)
    return any(len(set(own)) > 1 for own in values.values()) and (has_a_common_visit or not has_dates)


def settle_visit_column(table: Table, context: Context) -> None:
    """Of a table that has no column called visit or the like. The cohort remembers what is found."""
    if "visit" in context.options.columns or columns.instance_column(table):
        return
    roles = columns.recognise(table, context.options.columns)
    for column in possible_visit_columns(table):
        if column not in roles.values() and _tells_rows_apart(table, column, context, "date" in roles):
            context.remarks.assume(
                f"“{column}” is taken to name the visits",
                "--column visit=NAME, or visit= for none",
                [Choice("It names the visits", {}), Choice("It does not", {"columns": {"visit": ""}})],
            )
            context.set_role("visit", column)
            context.remember(columns={"visit": column})
            return
