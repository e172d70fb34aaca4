"""Setting a protocol up, and changing it without splitting what was collected."""

import itertools

from tcc_core import limits, names
from tcc_core.cohorts import door, history, sittings
from tcc_core.cohorts.entering import new_cohort
from tcc_core.cohorts.lookup import find_task, typed_visit
from tcc_core.cohorts.tasks import task_name
from tcc_core.errors import TccError
from tcc_core.features.words import passages
from tcc_core.features.words.tokens import tokens
from tcc_core.records.cohorts import Cohort
from tcc_core.records.protocols import PlannedVisit, Protocol, Task
from tcc_core.records.recordings import READING, VOWEL
from tcc_core.visiting import rescoring
from tcc_core.visiting.phrases import PHRASES, direction_of

_SHORTEST_VOWEL_S = 1
_MOST_DAYS = 36_500


def protocol_of(cohort: Cohort) -> Protocol | None:
    return Protocol.model_validate(cohort.protocol) if cohort.protocol else None


def usable_protocol(cohort: Cohort) -> Protocol:
    if (protocol := protocol_of(cohort)) is None:
        raise TccError(f"Cohort {cohort.name} has no protocol. Set one up on the Cohorts page, under Protocol.")
    if problems := protocol.problems():
        raise TccError(
            f"The protocol of {cohort.name} cannot be used yet. {' '.join(problems)} "
            "Finish it on the Cohorts page, under Protocol."
        )
    return protocol


def _check_distinct(given: list[str], what: str) -> None:
    if not all(map(names.words, given)):
        raise TccError(f"Every {what} needs a name.")
    for first, second in itertools.combinations(given, 2):
        if names.name_key(first) == names.name_key(second):
            raise TccError(f"Two {what}s are both named “{first}”: give each a name of its own.")


def _checked_visits(visits: list[PlannedVisit], cohort: Cohort) -> list[PlannedVisit]:
    """By their days, and spelled as the cohort has them."""
    if not visits:
        raise TccError("A protocol needs a visit.")
    known = [visit.visit for visit in cohort.visits]
    visits = [visit.but(name=typed_visit(known, " ".join(visit.name.split()))) for visit in visits]
    _check_distinct([visit.name for visit in visits], "visit")
    if any(visit.days_early < 0 or visit.days_late < 0 for visit in visits):
        raise TccError("Give a window as so many days early and late, with no minus sign.")
    if any(max(abs(visit.day), visit.days_early, visit.days_late) > _MOST_DAYS for visit in visits):
        raise TccError(f"A visit's day, and its window, can be up to {_MOST_DAYS:,} days.")
    return sorted(visits, key=lambda visit: visit.day)


def _checked_task(task: Task, cohort: Cohort) -> Task:
    name = task_name(task.name)
    if (name == VOWEL) != (task.kind == VOWEL):
        raise TccError(f"A vowel is measured as one only under the name “{VOWEL}”, and no other task may have that.")
    if not task.instruction.strip():
        raise TccError(f"The task “{name}” needs an instruction.")
    shortest_s = _SHORTEST_VOWEL_S if task.kind == VOWEL else limits.SHORTEST_S
    if not shortest_s <= task.least_s < task.most_s <= limits.TAKE_S:
        raise TccError(
            f"The task “{name}” needs a least length of {shortest_s} s or more, and a greater greatest length of up "
            f"to {limits.TAKE_S} s."
        )
    if task.kind == READING:
        passages.checked(task.text)
    name = find_task(name, cohort.tasks) or name
    return task.but(name=name, instruction=task.instruction.strip(), text=task.text.strip())


def _check_not_renamed(old: list[str], new: list[str], collected: set[str], what: str) -> None:
    gone, added = [name for name in old if name not in new and name in collected], set(new) - set(old) - collected
    if gone and added:
        raise TccError(
            f"The {what} “{gone[0]}” has been collected, and under a new name later ones would be analysed apart from "
            f"it. If “{min(added)}” is really another {what}, remove the one and add the other in two steps."
        )


def _passages(protocol: Protocol | None) -> dict[str, str]:
    tasks = protocol.tasks if protocol else []
    return {task.name: passages.checked(task.text) for task in tasks if task.kind == READING}


def _new_passages(new: Protocol, cohort: Cohort) -> dict[str, str]:
    """A task's readings are all compared with one passage, so its words are fixed once it has been recorded."""
    old = _passages(protocol_of(cohort))
    changed = {task: text for task, text in _passages(new).items() if text != old.get(task)}
    for task in changed.keys() & cohort.passages.keys() & set(cohort.tasks):
        is_read_here = any(file.device for visit in cohort.visits for file in visit.of_task(task).files)
        if is_read_here and tokens(changed[task]) != tokens(cohort.passages[task]):
            raise TccError(f"The passage of “{task}” has been read already. For other words, add another reading.")
    return changed


def _check_consent(new: Protocol, cohort: Cohort) -> None:
    """A version that someone has answered names one text for good."""
    if new.consent and not new.consent_version:
        raise TccError("Give the consent text a version. It is stored with each participant's answer.")
    answered = {consent.version for sitting in cohort.sittings for consent in sitting.consents}
    last = next((each for each in history.protocols(cohort) if each.consent_version == new.consent_version), None)
    if new.consent_version in answered and last and last.consent != new.consent:
        raise TccError(f"People have answered version {new.consent_version} of the consent: give this text a new one.")


def _checked(new: Protocol, cohort: Cohort) -> Protocol:
    if len(new.model_dump_json()) > limits.PROTOCOL_CHARACTERS:
        raise TccError(f"The protocol would be longer than the limit of {limits.PROTOCOL_CHARACTERS:,} characters.")
    direction_of(new.language)
    phrases = {key: text.strip() for key, text in new.phrases.items() if text.strip() not in ("", PHRASES[key].english)}
    new = new.but(
        visits=_checked_visits(new.visits, cohort),
        tasks=[_checked_task(task, cohort) for task in new.tasks],
        consent=new.consent.strip(),
        consent_version=new.consent_version.strip(),
        support=new.support.strip(),
        phrases=phrases,
    )
    _check_distinct([task.name for task in new.tasks], "task")
    _check_distinct([form.name for form in new.questionnaires], "questionnaire")
    _check_consent(new, cohort)
    if old := protocol_of(cohort):
        collected = {sitting.visit for sitting in sittings.live(cohort) if sitting.number}
        _check_not_renamed(old.visit_names, new.visit_names, collected, "visit")
        old_tasks, new_tasks = ([task.name for task in each.tasks] for each in (old, new))
        _check_not_renamed(old_tasks, new_tasks, set(cohort.tasks), "task")
    return new


def _with_protocol(cohort: Cohort, protocol: Protocol) -> Cohort:
    """The readings' passages and the order of the visits follow it, unless the cohort has an order of its own."""
    protocol = _checked(protocol, cohort)
    read = _new_passages(protocol, cohort)
    names_all = {visit.visit for visit in cohort.visits} <= set(protocol.visit_names)
    if names_all and cohort.visit_order in ([], cohort.planned_visits):
        cohort = cohort.but(visit_order=protocol.visit_names)
    return cohort.but(protocol=protocol.model_dump(mode="json"), passages=cohort.passages | read)


def start_study(name: str, protocol: Protocol) -> Cohort:
    """A new cohort that has nothing else."""
    with door.opened(name, "save") as opened:
        return opened.save(_with_protocol(new_cohort(name, []), protocol))


def set_up(name: str, protocol: Protocol) -> Cohort:
    """For a cohort that has none. Its own passages stay."""
    with door.opened(name, "correct") as opened:
        cohort = opened.cohort
        if cohort.protocol:
            return cohort
        tasks = [task.but(text=cohort.passages.get(task.name, task.text)) for task in protocol.tasks]
        return opened.save(_with_protocol(cohort, protocol.but(tasks=tasks)))


def change(name: str, seen: Protocol, **parts: object) -> Cohort:
    """Give these parts of the protocol new values, unless they are no longer as in the one that the user has `seen`."""
    with door.opened(name, "correct") as opened:
        stored = protocol_of(opened.cohort)
        if stored is None or any(getattr(stored, part) != getattr(seen, part) for part in parts):
            raise TccError("This part of the protocol was changed meanwhile, so nothing was saved. Look at it again.")
        cohort, new = opened.cohort, stored.but(**parts)
        for form in new.questionnaires:
            cohort = rescoring.rescored(cohort, form)
        cohort = _with_protocol(cohort, new)
        if cohort.sittings != opened.cohort.sittings:
            opened.action = "rescore"  # it is taken back by changing the form again, and not by undoing
        return opened.save(cohort)
