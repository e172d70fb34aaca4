"""Who is due, late and done."""

import datetime
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from tcc_core.cohorts import sittings
from tcc_core.records.cohorts import Cohort
from tcc_core.records.protocols import PlannedVisit, Protocol
from tcc_core.records.sittings import Sitting
from tcc_core.records.visits import Visit

State = Literal["under way", "stopped", "late", "due", "to come", "done", "declined", "missed"]
_MISSED_AFTER_DAYS = 56
"""Past its window. Otherwise someone who has left the study would be late for ever."""
_BEGUN = ("under way", "stopped", "done")
Window = tuple[datetime.date, datetime.date]


@dataclass(frozen=True)
class Appointment:
    participant: str
    visit: str
    state: State
    window: Window | None
    """None for the visit that the days count from, and where there is no date to count from."""
    date: str | None
    gaps: list[str]
    """The tasks and questionnaires that a finished visit lacks."""


def _lacking(protocol: Protocol, visit: Visit | None) -> list[str]:
    tasks = [task.name for task in protocol.tasks if not (visit and task.name in visit.tasks)]
    return tasks + [form.name for form in protocol.questionnaires if not (visit and form.name in visit.scores)]


def _own_state(protocol: Protocol, visit: Visit | None, sitting: Sitting | None, today: datetime.date) -> State | None:
    """None for a visit that has not begun. One that was imported is done if it has recordings, or was rated earlier."""
    if sitting and sitting.has_declined:
        return "declined"
    if sitting and (sitting.finished_at or not _lacking(protocol, visit)):
        return "done"
    if sitting:
        return "under way" if sitting.key and not sitting.is_stopped else "stopped"
    was_rated = visit and visit.scores and visit.date and visit.date < today.isoformat()
    return "done" if visit and (visit.files or was_rated or not _lacking(protocol, visit)) else None


def _day_zero(protocol: Protocol, visits: dict[str, Visit]) -> tuple[datetime.date, str] | None:
    """By the visit of day 0, or else by the first that has a date. With that visit's name."""
    for planned in sorted(protocol.visits, key=lambda planned: planned.day != 0):
        if (visit := visits.get(planned.name)) and visit.date:
            return datetime.date.fromisoformat(visit.date) - datetime.timedelta(planned.day), planned.name
    return None


def _window(planned: PlannedVisit, zero: datetime.date) -> Window:
    day = zero + datetime.timedelta(planned.day)
    return day - datetime.timedelta(planned.days_early), day + datetime.timedelta(planned.days_late)


def _waiting_state(window: Window | None, today: datetime.date, is_next: bool, is_overtaken: bool) -> State:
    if window is None:
        return "missed" if is_overtaken else "due" if is_next else "to come"
    if today < window[0]:
        return "to come"
    if today <= window[1]:
        return "due"
    return "missed" if is_overtaken or (today - window[1]).days > _MISSED_AFTER_DAYS else "late"


def _of_person(
    protocol: Protocol, participant: str, visits: dict[str, Visit], own: dict[str, Sitting], today: datetime.date
) -> list[Appointment]:
    names, zero = protocol.visit_names, _day_zero(protocol, visits)
    begun = [_own_state(protocol, visits.get(name), own.get(name), today) for name in names]
    windows = [_window(planned, zero[0]) if zero else None for planned in protocol.visits]
    found = []
    for place, name in enumerate(names):
        later_is_open = any(window and window[0] <= today for window in windows[place + 1 :])
        is_overtaken = later_is_open or any(state in _BEGUN for state in begun[place + 1 :])
        is_next = all(state == "done" for state in begun[:place])
        state = begun[place] or _waiting_state(windows[place], today, is_next, is_overtaken)
        visit = visits.get(name)
        gaps = _lacking(protocol, visit) if state == "done" else []
        is_the_anchor = zero is not None and zero[1] == name and begun[place] is not None
        window = None if is_the_anchor else windows[place]
        found.append(Appointment(participant, name, state, window, visit.date if visit else None, gaps))
    return found


def schedule(cohort: Cohort, protocol: Protocol, today: datetime.date) -> dict[str, list[Appointment]]:
    """By participant, with one appointment for each of the protocol's visits."""
    visits, sat = defaultdict[str, dict[str, Visit]](dict), defaultdict[str, dict[str, Sitting]](dict)
    for visit in cohort.visits:
        visits[visit.participant][visit.visit] = visit
    for sitting in sittings.live(cohort):
        sat[sitting.participant][sitting.visit] = sitting
    return {
        person: _of_person(protocol, person, visits[person], sat[person], today) for person in sorted({*visits, *sat})
    }
