"""What the nurse does: handing the screen over, taking it back, and acknowledging what came up."""

import datetime
import secrets
from dataclasses import dataclass

from tcc_core import login, names, workspace
from tcc_core.cohorts import door, history, sittings, withdrawals
from tcc_core.cohorts.entering import WHERE_TO_CORRECT
from tcc_core.cohorts.merging import are_days_near
from tcc_core.errors import ChangedMeanwhile, TccError
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.records.protocols import Protocol
from tcc_core.records.sittings import Microphone, Notice, Sitting
from tcc_core.records.visits import Place
from tcc_core.visiting import microphones, space
from tcc_core.visiting.protocols import usable_protocol
from tcc_core.visiting.schedule import Appointment, schedule
from tcc_core.visiting.steps import CHECK, Asking, Course, Speaking

_LONGEST_ID = 60
_NO_MICROPHONE = "The microphone is refused, or there is none. Allow it in the browser, or nothing can be recorded."


@dataclass(frozen=True)
class Proposal:
    """What the nurse confirms before the screen is handed over."""

    course: Course
    is_new: bool
    doubts: list[str]

    @property
    def mark(self) -> str:
        return workspace.digest(self.is_new, self.doubts, self.course.sitting.key)

    @property
    def to_do(self) -> list[str]:
        open_work = self.course.open_work
        tasks = [step.task.name for step in open_work if isinstance(step, Speaking)]
        return tasks + list(dict.fromkeys(step.form.name for step in open_work if isinstance(step, Asking)))


def key_of(token: str) -> str:
    return workspace.digest(token)


def with_sitting(cohort: Cohort, old: Sitting, new: Sitting | None) -> Cohort:
    """`new` in the place of `old`, which need not be stored yet."""
    others = [sitting for sitting in cohort.sittings if sitting != old]
    return cohort.but(sittings=[*others, new] if new else others)


def entry_about(sitting: Sitting, field: str, new: str) -> Entry:
    numbers = [sitting.number] if sitting.number else []
    return Entry(participant=sitting.participant, visit=sitting.visit, numbers=numbers, field=field, new=new)


def _sitting_at(cohort: Cohort, place: Place) -> Sitting:
    """The latest that is stored, or else a new one."""
    stored = [sitting for sitting in sittings.live(cohort) if sitting.place == place]
    return stored[-1] if stored else Sitting(participant=place[0], visit=place[1])


def _people(cohort: Cohort) -> list[str]:
    return [*cohort.participants, *(sitting.participant for sitting in sittings.live(cohort))]


def new_id(cohort: Cohort, typed: str) -> str:
    """For someone who is being enrolled."""
    participant = " ".join(typed.split())
    if not names.words(participant) or len(participant) > _LONGEST_ID:
        raise TccError(f"Give the participant's study id, of up to {_LONGEST_ID} characters. Never give a name.")
    if withdrawals.is_barred(cohort, participant):
        raise TccError(f"Participant {participant} was erased from this cohort: give another id.")
    for other in _people(cohort):
        if names.look_alike(other).replace("-", "") == names.look_alike(participant).replace("-", ""):
            raise TccError(
                f"Participant {other} is enrolled already: choose their visit below. "
                "If this is someone else, give them an id that differs clearly."
            )
    return participant


def _doubts_of_state(appointment: Appointment, today: datetime.date) -> list[str]:
    found = {
        "declined": ["They declined at this visit. They will be asked for consent again."],
        "done": ["This visit is finished. Only what it lacks will be asked."],
    }.get(appointment.state, [])
    if appointment.date not in (None, today.isoformat()):
        found.append(f"The cohort has this visit on {appointment.date}, and keeps that date. Today is {today}.")
    elif appointment.window and not appointment.window[0] <= today <= appointment.window[1]:
        found.append(f"Today lies outside this visit's window, {appointment.window[0]} to {appointment.window[1]}.")
    return found


def _doubts_of_visit(cohort: Cohort, protocol: Protocol, place: Place, today: datetime.date) -> list[str]:
    own = schedule(cohort, protocol, today).get(place[0], [])
    found = [doubt for each in own if each.visit == place[1] for doubt in _doubts_of_state(each, today)]
    if not own and place[1] != protocol.visit_names[0]:
        found.append(f"This is their first visit, and the protocol begins with {protocol.visit_names[0]}.")
    found += [f"They declined at {each.visit}." for each in own if each.state == "declined" and each.visit != place[1]]
    for other in cohort.visits:
        is_another = other.participant == place[0] and other.visit not in (place[1], today.isoformat())
        is_planned, is_today = other.visit in protocol.visit_names, other.date == today.isoformat()
        if is_another and (is_today if is_planned else are_days_near(other.date, today.isoformat())):
            found.append(f"They have another visit, “{other.visit}”, on {other.date}. Is this the right one?")
    return found


def propose(cohort: Cohort, place: Place, microphone: Microphone | None, is_new: bool) -> Proposal:
    """`microphone` is None if the browser gave none. Raises TccError if the visit could not be collected now."""
    protocol = usable_protocol(cohort)
    if is_new:
        place = new_id(cohort, place[0]), place[1]
    if place[1] not in protocol.visit_names or not (is_new or place[0] in _people(cohort)):
        raise TccError("That participant or visit has been changed meanwhile. Choose again.")
    sitting = _sitting_at(cohort, place)
    course = Course(cohort, protocol, sitting.but(skipped=[]) if sitting.finished_at else sitting)
    if not course.open_work:
        raise TccError(
            f"Participant {place[0]} has done all of {place[1]}. To record a task again, first exclude its recording "
            f"in the workbench: {WHERE_TO_CORRECT}."
        )
    doubts = _doubts_of_visit(cohort, protocol, place, datetime.date.today())
    if sitting.key:
        doubts.insert(0, "This visit is open on another screen, or was left open. That screen will stop.")
    if seconds := sum(step.task.most_s for step in course.open_work if isinstance(step, Speaking)):
        space.check_room(cohort.name, seconds)
        doubts += microphones.doubts(cohort, place, microphone) if microphone else [_NO_MICROPHONE]
    return Proposal(course, is_new, doubts)


def hand_over(name: str, place: Place, microphone: Microphone | None, is_new: bool, mark: str) -> str:
    """Returns the token with which one screen works on this visit, and on nothing else. `mark` is the proposal's."""
    with door.opened(name, "collect") as opened:
        cohort = opened.cohort
        proposal = propose(cohort, place, microphone, is_new)
        if proposal.mark != mark:
            raise ChangedMeanwhile("Something about this visit has changed meanwhile. Look at it again.")
        token, sitting = secrets.token_urlsafe(24), proposal.course.sitting
        old = _sitting_at(cohort, sitting.place)
        sitting = sitting.but(
            key=key_of(token),
            microphone=microphone,
            check=None,
            skipped=[key for key in sitting.skipped if key != CHECK.key],
            sealed=list(sitting.answers),
            gone_back_to="",
            is_stopped=False,
        )
        opened.save(with_sitting(cohort, old, sitting))
    return token


def _handed_back(notice: Notice) -> Notice:
    """A nurse in another room may have acknowledged it meanwhile. The one who is with the participant must too."""
    if notice.is_self_harm and not notice.has_come_back:
        notice = notice.but(acknowledged_at="", acknowledged_by="")
    return notice.but(has_come_back=True)


def hand_back(name: str, token: str) -> None:
    """An id for which nobody was even asked for consent is forgotten, since it may have been mistyped."""
    with door.opened(name, "collect") as opened:
        cohort = opened.cohort
        for old in [sitting for sitting in cohort.sittings if sitting.key == key_of(token)]:
            notices = list(map(_handed_back, old.notices))
            opened.save(with_sitting(cohort, old, old.but(key="", notices=notices) if old.consents else None))


def open_notices(cohort: Cohort) -> list[tuple[Sitting, Notice]]:
    """Those about self-harm first."""
    found = [(sitting, each) for sitting in cohort.sittings for each in sitting.notices if not each.acknowledged_at]
    return sorted(found, key=lambda pair: (not pair[1].is_self_harm, pair[1].at))


def has_open_alarm(cohort: Cohort) -> bool:
    return any(notice.is_self_harm for _, notice in open_notices(cohort))


def notice_mark(sitting: Sitting, notice: Notice) -> str:
    return workspace.digest(sitting.number, notice.at, notice.text)


def acknowledge(name: str, mark: str) -> None:
    with door.opened(name, "collect") as opened:
        cohort = opened.cohort
        for sitting, notice in open_notices(cohort):
            if notice_mark(sitting, notice) == mark:
                seen = notice.but(acknowledged_at=workspace.now(), acknowledged_by=login.current())
                new = sitting.but(notices=[seen if each == notice else each for each in sitting.notices])
                entry = entry_about(
                    sitting, history.SELF_HARM if notice.is_self_harm else history.NOTICE, "acknowledged"
                )
                opened.save(with_sitting(cohort, sitting, new), [entry])
                return
