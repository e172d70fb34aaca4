"""Joining visits by hand: two that were one, or a saved recording and the visit that it is of."""

import datetime

from tcc_core.cohorts.visit_order import with_visits
from tcc_core.errors import TccError
from tcc_core.names import look_alike
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit

_NEAR_DAYS = 7


def merge_visits(old: Visit, new: Visit) -> Visit:
    """The new one's name and values win, where it has them. It keeps the old one's number."""
    joined = [*old.joined, *filter(None, [new.number]), *new.joined]
    merged = old.with_values(old.values() | new.values()).at(new.id)
    return merged.but(files=old.files + new.files, joined=joined)


def _refuse_spelling(participant: str, other: str) -> TccError:
    return TccError(
        f"Is {participant} the cohort's participant {other}? If so, use that spelling. "
        "If not, give them an id that differs clearly."
    )


def check_spellings(stored: Cohort, visits: list[Visit]) -> None:
    """A new id that is only another spelling of one that stays in the cohort is a question, never a second person."""
    known, present = set(stored.participants), {visit.participant for visit in visits}
    without_visit = {sitting.participant for sitting in stored.sittings if not sitting.number} - present
    spelled = {look_alike(name): name for name in sorted(known & present | without_visit)}
    for participant in sorted(present - known):
        if other := spelled.get(look_alike(participant)):
            raise _refuse_spelling(participant, other)


def are_days_near(first: str | None, second: str | None) -> bool:
    """Whether two dates could be those of one visit."""
    if first is None or second is None:
        return False
    return abs((datetime.date.fromisoformat(first) - datetime.date.fromisoformat(second)).days) < _NEAR_DAYS


def same_visit(visit: Visit, earlier: list[Visit]) -> Visit | None:
    """Among one person's: the one of that name, or else the one named only by that date."""
    for other in earlier:
        if other.visit == visit.visit:
            return other
    for other in earlier:
        if visit.date and visit.date == other.date and visit.date in (visit.visit, other.visit):
            return other
    return None


def add_visits(cohort: Cohort, new: list[Visit]) -> Cohort:
    """Their names must be spelled as the cohort's."""
    check_spellings(cohort, cohort.visits + new)
    visits = {visit.id: visit for visit in cohort.visits}
    for visit in new:
        if same := same_visit(visit, [each for each in visits.values() if each.participant == visit.participant]):
            name = visit.visit if same.visit == same.date else same.visit
            visit = merge_visits(visits.pop(same.id), visit).but(visit=name)
        visits[visit.id] = visit
    return with_visits(cohort, list(visits.values())).numbered()
