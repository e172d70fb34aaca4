"""Keeping, reassigning or excluding a recording. Each is a correction, with its reason in the cohort's history."""

from dataclasses import dataclass

from tcc_core import names
from tcc_core.cohorts.editing import correct
from tcc_core.cohorts.lookup import find_task, typed_visit
from tcc_core.cohorts.tasks import task_name
from tcc_core.cohorts.visit_order import visit_names
from tcc_core.errors import TccError
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import AudioFile
from tcc_core.records.visits import Visit
from tcc_core.review.findings import Review, review_cohort, short_name
from tcc_core.study.table_parts import occasion

REASSIGNED = "reassigned"
"""Under this, a recording's `review` keeps why it was moved."""


def _reason(typed: str | None) -> str:
    if not (reason := " ".join((typed or "").split())):
        raise TccError("Give a reason, which is kept with the decision", "--reason TEXT")
    return reason


def _about(visit: Visit, file: AudioFile, **changes: object) -> Correction:
    return Correction(participant=visit.participant, visit=visit.visit, file=file.name).but(**changes)


def keeping(review: Review, visit: Visit, file: AudioFile, reason: str | None) -> Correction:
    """In spite of what is now found about it, and taking it back in if it is excluded. A later doubt is shown anew."""
    reason = _reason(reason)
    if file.exclusion:
        return _about(visit, file, exclusion="", review=file.review | {"taken back": reason})
    kinds = [each.kind for each in review.findings if each.sound == (*visit.id, file.name)]
    if not kinds:
        raise TccError(f"Nothing was changed, since there is no open doubt about {short_name(file.name)}.")
    return _about(visit, file, review=file.review | dict.fromkeys(kinds, reason))


def excluding(visit: Visit, file: AudioFile, reason: str | None) -> Correction:
    reason = _reason(reason)
    if file.exclusion == reason:
        raise TccError(f"Nothing was changed, since {short_name(file.name)} is excluded already.")
    return _about(visit, file, exclusion=reason)


def possible_visits(cohort: Cohort, participant: str) -> tuple[list[str], list[str]]:
    """Their own, and the study's named ones that they lack. Somebody else's date is no visit of theirs."""
    own = [visit.visit for visit in cohort.visits if visit.participant == participant]
    named = {occasion(visit) for visit in cohort.visits}
    return own, [name for name in visit_names(cohort) if name in named and name not in own]


def _visit_of(cohort: Cohort, participant: str, typed: str | None, present: str) -> str:
    """A visit that they lack has no scores, so it is made only when it is named."""
    own, lacking = possible_visits(cohort, participant)
    name = present if typed is None else typed_visit(own + lacking, typed)
    if name not in own and (typed is None or name not in lacking):
        raise TccError(f"Participant {participant} has no visit “{name}”. Name one: {', '.join(own)}", "--visit NAME")
    return name


def reassigning(
    cohort: Cohort, visit: Visit, file: AudioFile, to: tuple[str | None, str | None, str | None], reason: str | None
) -> Correction:
    """`to` is the participant, visit and task, or None for one that stays. An excluded recording stays excluded."""
    participant, name, task = to
    by_key = {names.id_key(each): each for each in cohort.participants}
    if participant is not None and names.id_key(participant) not in by_key:
        raise TccError(f"Cohort {cohort.name} has no participant “{participant}”.")
    participant = visit.participant if participant is None else by_key[names.id_key(participant)]
    name = _visit_of(cohort, participant, name, visit.visit)
    task = file.task if task is None else find_task(task, cohort.tasks) or task_name(task)
    if (participant, name, task) == (*visit.id, file.task):
        raise TccError("Nothing was changed: name another participant, visit or task", "--participant, --visit, --task")
    return _about(
        visit,
        file,
        new_participant=None if participant == visit.participant else participant,
        new_visit=None if name == visit.visit else name,
        task=None if task == file.task else task,
        review={REASSIGNED: _reason(reason)},
    )


def find_recording(cohort: Cohort, typed: str) -> tuple[Visit, AudioFile]:
    """By its name in the cohort, or by the last part of that if only one has it."""
    every = [(visit, file) for visit in cohort.visits for file in visit.files]
    name = typed.replace("\\", "/")
    found = [each for each in every if each[1].name == name]
    found = found or [each for each in every if short_name(each[1].name) == name]
    if (
        any(said.is_refused and name in (said.name, short_name(said.name)) for said in cohort.source_files)
        and not found
    ):
        raise TccError(f"{typed} was never imported, so it reaches no analysis. Correct the source to take it in.")
    if not found:
        raise TccError(f"Cohort {cohort.name} has no recording “{typed}”. Name it as the findings do.")
    if len(found) > 1:
        choices = " or ".join(f"{file.name} ({visit.name})" for visit, file in found[:2])
        is_shared = len({file.name for _, file in found}) == 1
        advice = "Decide on the Cohorts page." if is_shared else "Give its whole name."
        raise TccError(f"“{typed}” could be {choices}. {advice}")
    return found[0]


@dataclass(frozen=True)
class Decision:
    """As the command and the Python call take it. Each of the first three names a recording."""

    keep: str | None = None
    exclude: str | None = None
    reassign: str | None = None
    participant: str | None = None
    visit: str | None = None
    task: str | None = None
    reason: str | None = None

    def correction(self, cohort: Cohort, progress: Progress) -> Correction | None:
        to = self.participant, self.visit, self.task
        named = [name for name in (self.keep, self.exclude, self.reassign) if name is not None]
        if len(named) > 1:
            raise TccError("Decide one thing at a time: keep, exclude or reassign.")
        if self.reassign is None and to != (None, None, None):
            raise TccError("A participant, visit or task says where a recording is to go", "--reassign FILE")
        if not named:
            if self.reason is not None:
                raise TccError("A reason belongs to a decision", "--keep, --exclude or --reassign FILE")
            return None
        visit, file = find_recording(cohort, named[0])
        reason = _reason(self.reason)
        if self.exclude is not None:
            return excluding(visit, file, reason)
        if self.reassign is not None:
            return reassigning(cohort, visit, file, to, reason)
        return keeping(review_cohort(cohort, progress), visit, file, reason)


def check_cohort(cohort: Cohort, decision: Decision, progress: Progress = silent) -> Review:
    """The review, after any decision."""
    if correction := decision.correction(cohort, progress):
        cohort = correct(cohort.name, [correction])
    return review_cohort(cohort, progress)
