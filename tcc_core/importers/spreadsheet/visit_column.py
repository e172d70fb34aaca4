"""Finding the visits in a column that is not called after them, such as “week” or “Assessment”."""

import re
from collections import Counter, defaultdict

from tcc_core.cohorts.visit_words import is_unscheduled, is_visit_name
from tcc_core.errors import Choice
from tcc_core.importers.spreadsheet import columns
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.names import id_key, name_key, vocabulary
from tcc_core.records.visits import UNNAMED, Visit
from tcc_core.tables import cells
from tcc_core.tables.table import Row, Table

_MOST_NUMBER = 400
"""A higher one is a year, or a time of day."""


def is_unnamed(visit: Visit) -> bool:
    return visit.visit in (UNNAMED, visit.date)


def visit_name(column: str, text: str) -> str:
    """A 6 under “weeks” is “week 6”."""
    number = cells.number(text)
    return text if number is None or not is_visit_name(f"{column} 1") else f"{column.removesuffix('s')} {number:g}"


def possible_visit_columns(table: Table) -> list[str]:
    """Those that hold nothing but visits' names, or numbers under a name such as week. Fewer values come first."""
    found = {}
    for column in table.columns:
        first = next((row[column] for row in table.sound_rows if row[column]), "")
        if first and not columns.is_role_name(column) and (is_visit_name(first) or is_visit_name(f"{column} 1")):
            values = {text for text in table.texts(column) if not cells.is_missing(text)}
            are_small = all(abs(cells.number(text) or 0) <= _MOST_NUMBER for text in values)
            if values and are_small and all(is_visit_name(visit_name(column, text)) for text in values):
                found[column] = len(values)
    return sorted(found, key=found.__getitem__)


def _by_person(table: Table, context: Context) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for row in table.sound_rows:
        rows[id_key(row[context.options.columns["participant"]])].append(row)
    return rows


def _names_the_dates(people: list[list[Row]], column: str, date: str) -> bool:
    """Each of a person's dates has its own value, and nearly everyone has one value, as at a baseline."""
    for rows in people:
        pairs = {(row[column], row[date]) for row in rows if row[column] and row[date]}
        if not len(pairs) == len({value for value, _ in pairs}) == len({day for _, day in pairs}):
            return False
    shared = Counter(value for rows in people for value in {row[column] for row in rows})
    is_the_calendars = all(
        row[column].lstrip("0") in re.findall(r"[1-9]\d*", row[date]) for rows in people for row in rows
    )
    return max(shared.values()) >= 0.8 * len(people) and not is_the_calendars


def _is_needed(table: Table, people: list[list[Row]], roles: dict[str, str], context: Context) -> bool:
    """Whether someone's rows would otherwise be one visit with different scores, or one task twice."""
    rated = [column for column in table.columns if context.catalogue.mention(column) or vocabulary(column) == "score"]
    for rows in people:
        if any(len({row[column] for row in rows} - {""}) > 1 for column in rated):
            return True
        if "path" not in roles and len({row[roles.get("task")] for row in rows}) < len(rows):
            return True
    return False


def _goes_on_from(earlier: list[Visit], people: dict[str, list[Row]], column: str) -> bool:
    """Whether the cohort's visits were named by it, or most of its people come back with another value."""
    if named := [visit.visit for visit in earlier if not is_unnamed(visit)]:
        own = [row[column] for rows in people.values() for row in rows if row[column]]
        is_its_series = any(name_key(name).startswith(name_key(column).removesuffix("s")) for name in named)
        says_the_same = all(visit.info.get(column, visit.visit) == visit.visit for visit in earlier)
        return is_its_series or (says_the_same and all(map(is_visit_name, own)))
    back = [visit for visit in earlier if column in visit.info and id_key(visit.participant) in people]
    moved_on = [
        each for each in back if all(row[column] != each.info[column] for row in people[id_key(each.participant)])
    ]
    return 2 * len(moved_on) > len(back)


def with_visit_column(table: Table, context: Context) -> Table:
    """Of a table that has no column called visit or the like."""
    if "visit" in context.options.columns or columns.instance_column(table):
        return table
    roles, by_person = columns.recognise(table, context.options.columns), _by_person(table, context)
    people = list(by_person.values())
    for column in (column for column in possible_visit_columns(table) if column not in roles.values()):
        differs = any(len({row[column] for row in rows}) > 1 for rows in people)
        fits = (
            _names_the_dates(people, column, roles["date"])
            if "date" in roles
            else _is_needed(table, people, roles, context)
        )
        if (differs and fits) or ((fits or not differs) and _goes_on_from(context.earlier, by_person, column)):
            context.remarks.assume(
                f"“{column}” is taken to name the visits",
                "--column visit=NAME, or visit= for none",
                [Choice("It names the visits", {}), Choice("It does not", {"columns": {"visit": ""}})],
            )
            context.set_role("visit", column)
            return table.with_rows(
                [row.with_cells(row.cells | {column: visit_name(column, row[column])}) for row in table.rows]
            )
    return table


def numbered_order(table: Table, roles: dict[str, str]) -> list[str]:
    """The visits by a column of their numbers, as CDISC's VISITNUM. Empty unless each has one of its own."""
    numbers, names = table.find("avisitn", "visitnum", "visitnumber", "visitno"), roles.get("visit")
    if not numbers or not names or numbers == names:
        return []
    rows = [row for row in table.sound_rows if row[names] and not is_unscheduled(row[names])]
    pairs = {(cells.number(row[numbers]), name_key(row[names])): row[names] for row in rows}
    by_number = {number: name for (number, _), name in pairs.items() if number is not None}
    is_one_each = len(pairs) == len(by_number) == len({key for _, key in pairs})
    return [by_number[number] for number in sorted(by_number)] if is_one_each else []
