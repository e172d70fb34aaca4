"""What data systems add to their exports: previews, imputed rows, statuses, and arms in events' names."""

import re
from collections import defaultdict
from collections.abc import Collection

from tcc_core.cohorts.visit_words import without_arm
from tcc_core.importers.remarks import Remarks
from tcc_core.names import id_key, name_key, vocabulary
from tcc_core.tables import cells
from tcc_core.tables.table import Row, Table

ARM_COLUMN = re.compile(r"((trial|study|treatment)[\W_]*)?arm|treatment([\W_]*group)?|allocation", re.IGNORECASE)
_SURVEY_SIGNS = ("submitdate", "lastpage", "startlanguage", "_uuid", "_submission_time", "completion time")
_NOT_REAL = 1 | 2 | 8
"""The bits of Qualtrics' Status for a preview, a test and spam."""
_ARM = re.compile(r"_arm_(?P<number>\d+)(?P<twin>[a-z]?)$| \(arm (?P<labelled>\d+):? ?(?P<name>.*)\)$", re.IGNORECASE)


def numbers_responses(table: Table, column: str) -> bool:
    """As KoBo's _id does, and the id of LimeSurvey and Microsoft Forms."""
    return vocabulary(column) == "id" and (column.startswith("_") or bool(table.find(*_SURVEY_SIGNS)))


def without_unreal_rows(table: Table) -> Table:
    """Marks Qualtrics' previews, tests and spam, and the values that an ADaM table has imputed."""
    status = table.find("Status") if table.find("ResponseId") else None
    channel = table.find("DistributionChannel") if table.find("ResponseId") else None
    derived = table.find("DTYPE") if table.find("PARAMCD") else None

    def fault(row: Row) -> str | None:
        is_marked = int(cells.number(row[status]) or 0) & _NOT_REAL
        if is_marked or re.search("preview|test|spam", f"{row[status]} {row[channel]}", re.IGNORECASE):
            return "Qualtrics marks it as a preview, a test or spam."
        return None if cells.is_missing(row[derived]) else f"Its value was not observed, but derived ({row[derived]})."

    return table.with_faults(fault) if status or channel or derived else table


def status_column(table: Table, scale: str, columns: list[str]) -> str | None:
    """REDCap ends each form with a status of 0, 1 or 2. Qualtrics has one for the whole response."""
    if table.wording and table.find("ResponseId"):
        return table.find("Finished")
    family = re.split("[^a-z]", vocabulary(scale))[0]
    statuses = [column for column in table.columns if re.search(r"complete\d*$", vocabulary(column))]
    for column in sorted(statuses, key=len):  # madrs_complete, before madrs_s_complete
        if family and vocabulary(column).startswith((family, "patienthealthq" if family == "phq" else family)):
            return column
    later = set(table.columns[max(map(table.columns.index, columns)) :])
    following = next((column for column in statuses if column in later), None)
    values = {vocabulary(row[following]) for row in table.rows}
    return following if values & {"2", "complete", "incomplete", "unverified"} else None


def arm_of(event: str) -> tuple[int, str] | None:
    """Its number, and its name."""
    if found := _ARM.search(event):
        number = found["number"] or found["labelled"]
        return int(number), found["name"] or f"arm {number}"
    return None


def event_of(event: str) -> str:
    """REDCap ends a name with a letter where two would be the same."""
    found = _ARM.search(event)
    return f"{without_arm(event)} {found['twin'] or ''}".strip() if found else event


def with_arms_apart(table: Table, roles: dict[str, str], stored: Collection[str], remarks: Remarks) -> Table:
    """REDCap's baseline_arm_1 and baseline_arm_2 are one visit and two arms. The arms' column then comes last."""
    person, visit = roles["participant"], roles.get("visit", "")
    events = set(table.texts(visit))
    is_stored_bare = any(event_of(event) != event and event_of(event) in stored for event in events)
    if len({arm[0] for event in [*events, *stored] if (arm := arm_of(event))}) < 2 and not is_stored_bare:
        return table
    arms, seen = defaultdict(set), defaultdict(set)
    for row in table.sound_rows:
        if arm := arm_of(row[visit]):
            arms[id_key(row[person])].add(arm)
            seen[id_key(row[person]), name_key(event_of(row[visit]))].add(arm)
    if any(len(own) > 1 for own in seen.values()):
        remarks.note("Some people have one event in several of REDCap's arms, so each arm's events are kept apart.")
        return table
    column = "REDCap arm" if any(map(ARM_COLUMN.fullmatch, table.columns)) else "arm"
    remarks.note(f"The arms in the events' names were put in the column “{column}”.")
    if any(len(own) > 1 for own in arms.values()):
        remarks.note("Some people have events in several of REDCap's arms. The last of those is taken for theirs.")
    rows = []
    for row in table.rows:
        arm = max(arms[id_key(row[person])], default=None)
        rows.append(row.with_cells(row.cells | {visit: event_of(row[visit]), column: arm[1] if arm else ""}))
    return table.with_rows(rows, [*table.columns, column])
