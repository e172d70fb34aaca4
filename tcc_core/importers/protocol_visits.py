"""A clinic's sheet may have its own names for the protocol's visits. Its ratings must still meet the recordings."""

from collections import Counter

from tcc_core import names
from tcc_core.cohorts.adding.conflicts import Conflict, Conflicts
from tcc_core.cohorts.visit_order import order_visits
from tcc_core.cohorts.visit_words import find_visit, is_unscheduled
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import UNNAMED, Visit


def _by_dates(rows: list[Visit], stored: Cohort, free: list[str]) -> str | None:
    """The visit that most of these rows' people had on their days."""
    days = {(row.participant, row.date) for row in rows if row.date}
    counts = Counter(each.visit for each in stored.visits if (each.participant, each.date) in days)
    return next((name for name, _ in counts.most_common() if name in free), None)


def _proposals(unknown: dict[str, list[Visit]], stored: Cohort, free: list[str]) -> dict[str, str]:
    """By dates, then by abbreviations, and for what is left by the order, if the counts allow that."""
    found: dict[str, str] = {}

    def left() -> list[str]:
        return [name for name in free if name not in found.values()]

    for name, rows in unknown.items():
        if planned := _by_dates(rows, stored, left()):
            found[name] = planned
    for name in unknown:
        if name not in found and (planned := find_visit(name, left())):
            found[name] = planned
    rest = [name for name in unknown if name not in found and not is_unscheduled(name)]
    if len(rest) == len(left()) or len(left()) == len(stored.planned_visits):
        found |= dict(zip(rest, left(), strict=False))
    return found


def _is_the_protocols(row: Visit, planned: str, conflicts: Conflicts) -> bool:
    if row.visit == UNNAMED:
        sentence = f"The table's visit is unnamed, or “1”. Is it the protocol's “{planned}”?"
    else:
        sentence = f"The table has a visit “{row.visit}”, which the protocol has not. Is it the protocol's “{planned}”?"
    outcomes = f"Yes, it is “{planned}” for everyone", "No, it is another visit"
    about = row.at((row.participant, planned))
    return not conflicts.source_wins(Conflict(about, "visit", sentence, outcomes, None, row.visit, planned))


def named_as_planned(visits: list[Visit], stored: Cohort, conflicts: Conflicts) -> tuple[list[Visit], Cohort]:
    """The table's visits under the protocol's names, and the cohort, which remembers each answer."""
    is_of_people = all(row.visit == UNNAMED and not (row.date or row.scores or row.files) for row in visits)
    if not stored.planned_visits or is_of_people:
        return visits, stored
    known = {visit.visit for visit in stored.visits} | set(stored.planned_visits)
    planned_by_key = {names.signed_key(name): name for name in stored.planned_visits}
    renamed, unknown = dict[str, str](), dict[str, list[Visit]]()
    for name in order_visits(visits):
        rows = [row for row in visits if row.visit == name]
        if name in known or name == rows[0].date:
            continue
        if names.signed_key(name) in planned_by_key:
            renamed[name] = planned_by_key[names.signed_key(name)]
        else:
            unknown[name] = rows
    in_table = {renamed.get(row.visit, row.visit) for row in visits}
    proposals = _proposals(unknown, stored, [name for name in stored.planned_visits if name not in in_table])
    agreed = {name: to for name, to in proposals.items() if _is_the_protocols(unknown[name][0], to, conflicts)}
    renamed |= agreed
    agreed.pop(UNNAMED, None)  # the next table without visits may be of another one
    visits = [row.at((row.participant, renamed.get(row.visit, row.visit))) for row in visits]
    return visits, stored.but(spellings=stored.spellings | agreed)
