"""A clinic's sheet may have its own names for the protocol's visits. Its ratings must still meet the recordings."""

from collections import Counter

from tcc_core import names
from tcc_core.cohorts.adding.conflicts import Conflict, Conflicts
from tcc_core.cohorts.adding.people import is_of_people
from tcc_core.cohorts.lookup import with_chosen_spellings
from tcc_core.cohorts.visit_order import order_visits
from tcc_core.cohorts.visit_words import BASELINE, END, find_visit, is_unscheduled, moments
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import UNNAMED, Visit

_SAME_DAYS = 5


def _by_dates(rows: list[Visit], stored: Cohort, free: list[str]) -> str | None:
    """The visit that most of these rows' people had on their days."""
    days = {(row.participant, row.date) for row in rows if row.date}
    counts = Counter(each.visit for each in stored.visits if (each.participant, each.date) in days)
    return next((name for name, _ in counts.most_common() if name in free), None)


def _by_meaning(name: str, free: list[str]) -> str | None:
    """As “month 1” beside “week 4”, or “pre” beside “baseline”."""
    if abbreviated := find_visit(name, free):
        return abbreviated
    said = moments([name, *free])
    own = said[name]
    for other in free:
        days = [0 if each.days is None and each.stage == BASELINE else each.days for each in (own, said[other])]
        if days[0] is not None and days[1] is not None:
            if abs(days[0] - days[1]) <= _SAME_DAYS:
                return other
        elif own.stage is not None and own.stage == said[other].stage:
            return other
    return free[-1] if free and own.stage == END else None


def _proposals(in_order: list[str], unknown: dict[str, list[Visit]], stored: Cohort) -> dict[str, str]:
    """By dates, then by what the names say, and for names that say nothing by their place among the table's visits."""
    planned, found = stored.planned_visits, dict[str, str]()

    def free() -> list[str]:
        return [name for name in planned if name not in in_order and name not in found.values()]

    for name, rows in unknown.items():
        if proposed := _by_dates(rows, stored, free()):
            found[name] = proposed
    for name in unknown:
        if name not in found and (proposed := _by_meaning(name, free())):
            found[name] = proposed
    said = moments(in_order)
    following = max(int(said[in_order[0]].count or 1) - 1, 0) if in_order else 0  # a table may begin with “V2”
    for name in in_order:
        says_nothing = said[name].days is None and said[name].stage is None and not is_unscheduled(name)
        is_open = name in unknown and name not in found and says_nothing
        if is_open and following < len(planned) and planned[following] in free():
            found[name] = planned[following]
        if found.get(name, name) in planned:
            following = planned.index(found.get(name, name)) + 1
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
    """The table's visits as the user or the protocol names them, and the cohort, which remembers each answer."""
    if stored.planned_visits and is_of_people(visits) and not any(row.files for row in visits):
        return visits, stored
    visits = with_chosen_spellings(stored, visits)
    if not stored.planned_visits:
        return visits, stored
    known = {visit.visit for visit in stored.visits} | set(stored.planned_visits)
    planned_by_key = {names.signed_key(name): name for name in stored.planned_visits}
    renamed, unknown = dict[str, str](), dict[str, list[Visit]]()
    in_order = order_visits(visits)
    for name in in_order:
        rows = [row for row in visits if row.visit == name]
        if name in known or name == rows[0].date:
            continue
        if names.signed_key(name) in planned_by_key:
            renamed[name] = planned_by_key[names.signed_key(name)]
        else:
            unknown[name] = rows
    proposals = _proposals([renamed.get(name, name) for name in in_order], unknown, stored)
    agreed = {name: to for name, to in proposals.items() if _is_the_protocols(unknown[name][0], to, conflicts)}
    renamed |= agreed
    if in_order == [UNNAMED]:
        agreed = {}  # the next table without visits may be of another one
    visits = [row.at((row.participant, renamed.get(row.visit, row.visit))) for row in visits]
    return visits, stored.but(spellings=stored.spellings | agreed)
