"""What the analysis table works out for itself: its rows, the arms, and the items."""

import re
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from tcc_core import names
from tcc_core.cohorts.columns import item_name
from tcc_core.cohorts.identifiers import EXCLUSION
from tcc_core.importers.spreadsheet.exports import ARM_COLUMN
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit
from tcc_core.study.outcomes import Column, Place

DAYS = "days_from_baseline"
"""The own column that a de-identified cohort has in place of its dates."""
MISSING = EXCLUSION
ITEM_ENDING = re.compile(r"_(item_\d+|prorated|corrected)(_tcc)*$")


def day_name(days: int | str) -> str:
    """What a de-identified cohort calls a visit that was named by its date."""
    return f"day {int(days):+}"


def occasion(visit: Visit) -> str | None:
    """Visits that are named by their dates are all of one kind."""
    is_day = not visit.date and DAYS in visit.info and re.fullmatch(r"day [+-]\d+", visit.visit)
    return None if is_day or visit.visit == visit.date else visit.visit


def places(cohort: Cohort) -> list[Place]:
    """Each visit with its own tasks, excluded or not, and those that anyone else recorded at that visit."""
    usual: dict[str | None, set[str]] = defaultdict(set)
    for visit in cohort.visits:
        usual[occasion(visit)].update(filter(None, visit.tasks))
    found = []
    for visit in cohort.visits:
        tasks = usual[occasion(visit)] | {file.task for file in visit.files}
        found += [(visit, task) for task in sorted(tasks) or [""]]
    return found


def _why_missing(visit: Visit, task: str) -> str | None:
    if task in visit.tasks:
        return None
    reasons = dict.fromkeys(file.exclusion for file in visit.files if file.task == task and file.exclusion)
    return f"Excluded: {'; '.join(reasons)}" if reasons else "No recording"


def why_missing(rows: Sequence[Place]) -> Column:
    values = pd.Series([_why_missing(visit, task) for visit, task in rows], dtype="str")
    return Column(values, "", "Why the row has no recording: there is none, or it is excluded. Empty if it has one.")


def arm_columns(cohort: Cohort) -> list[str]:
    planned = names.find(str((cohort.plan or {}).get("arm") or ""), cohort.own_columns)
    return [name for name in cohort.own_columns if ARM_COLUMN.fullmatch(name) or name in ("REDCap arm", planned)]


def with_arms_filled(cohort: Cohort) -> Cohort:
    """An arm is often typed at one visit only. A person who has two different ones is left as typed."""
    visits = list(cohort.visits)
    for column in arm_columns(cohort):
        typed: dict[str, dict[str, str]] = defaultdict(dict)
        for visit in visits:
            if arm := visit.info.get(column):
                typed[visit.participant].setdefault(names.name_key(arm), arm)
        for number, visit in enumerate(visits):
            arms = list(typed[visit.participant].values())
            if len(arms) == 1 and not visit.info.get(column):
                visits[number] = visit.but(info=visit.info | {column: arms[0]})
    return cohort.but(visits=visits)


def item_columns(cohort: Cohort, rows: Sequence[Place]) -> dict[str, Column]:
    """Of the scales that were read from their items."""
    columns, visits = {}, [visit for visit, _ in rows]
    for name in (scale.name for scale in cohort.scales):
        items = pd.DataFrame([dict(enumerate(visit.items.get(name, []))) for visit in visits], dtype=float)
        if items.empty and not any(name in visit.prorated for visit in visits):
            continue
        marks = [int(name in visit.prorated) if name in visit.scores else None for visit in visits]
        meaning = f"1 if the {name} total was scaled up from the items that were answered, else 0."
        columns[f"{name}_prorated"] = Column(pd.Series(marks, dtype="Int64"), "", meaning)
        if any(name in visit.corrected for visit in visits):
            meaning = f"1 if the {name} total was corrected by hand, so that its items need not give it, else 0."
            corrected = pd.Series([int(name in visit.corrected) for visit in visits], dtype="Int64")
            columns[f"{name}_corrected"] = Column(corrected, "", meaning)
        for number, (_, values) in enumerate(items.items(), 1):
            meaning = f"Item {number} of {name} as it was scored, after any reversal. Empty if it was not answered."
            columns[item_name(name, number)] = Column(values, "points", meaning)
    return columns
