"""What a participant does. Each act is stored at once, and counts only at the step that it was meant for."""

import contextlib
import datetime
import hashlib
from collections.abc import Iterator

from tcc_core import workspace
from tcc_core.audio import sources
from tcc_core.cohorts import door, history, leftovers, merging, sittings
from tcc_core.cohorts.entering import with_visit
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.records.recordings import AudioFile, AudioStats
from tcc_core.records.sittings import Consent, Microphone, MicrophoneCheck, Sitting
from tcc_core.records.visits import UNNAMED, Place, Visit
from tcc_core.visiting import answers, microphones
from tcc_core.visiting.desk import entry_about, key_of, with_sitting
from tcc_core.visiting.protocols import usable_protocol
from tcc_core.visiting.steps import CHECK, CONSENT, Asking, Course, Speaking


class Closed(TccError):
    """This screen can do nothing more for the visit."""


class Overtaken(TccError):
    """The act was sent twice, or the step has changed. Showing the present step is all that is needed."""


def course_of(cohort: Cohort, token: str) -> Course:
    sitting = next((each for each in sittings.live(cohort) if each.key == key_of(token)), None)
    if sitting is None:
        raise Closed("The visit was taken over by another screen, or removed.")
    try:
        return Course(cohort, usable_protocol(cohort), sitting)
    except TccError as error:
        raise Closed(error.sentence) from error


def _with_changed_visit(cohort: Cohort, new: Visit) -> Cohort:
    return cohort.but(visits=[new if visit.number == new.number else visit for visit in cohort.visits])


def _without_removed_rows(cohort: Cohort, place: Place) -> Cohort:
    """A row whose visit was removed stays out of later imports, until that visit is collected again."""
    visits = cohort.by_number()
    rows = [row for row in cohort.source_said if row.id != place or row.number in visits or row.is_erased]
    return cohort.but(source_said=rows)


def _with_visit_of_today(cohort: Cohort, sitting: Sitting) -> Cohort:
    """A date that the visit has stays. The empty visit that a list of people gave is taken over."""
    new = Visit(participant=sitting.participant, visit=sitting.visit, date=datetime.date.today().isoformat())
    own = [visit for visit in cohort.visits if visit.participant == sitting.participant]
    if len(own) == 1 and own[0].visit == UNNAMED and not (own[0].date or own[0].files or own[0].scores):
        cohort = _with_changed_visit(cohort, own[0].at(new.id))
    elif same := merging.same_visit(new, own):
        new = new.but(date=same.date or new.date)
    return with_visit(_without_removed_rows(cohort, new.id), new)


class Act:
    """One thing that a participant does at their present step. `course` is then where they have come to."""

    def __init__(self, opened: door.Door, course: Course) -> None:
        self._door, self.course = opened, course

    def _save(self, sitting: Sitting, cohort: Cohort | None = None, entry: Entry | None = None) -> None:
        old, protocol = self.course.sitting, self.course.protocol
        cohort = cohort or self.course.cohort
        if sitting.number and not sitting.finished_at and not Course(cohort, protocol, sitting).open_work:
            sitting = sitting.but(finished_at=workspace.now())
        cohort = self._door.save(with_sitting(cohort, old, sitting), [entry] if entry else [])
        self.course = Course(cohort, protocol, cohort.sittings[-1])

    def _visit(self) -> Visit:
        assert self.course.visit  # consent has made it
        return self.course.visit

    def _moved_on(self) -> Sitting:
        """After going back, “Next” leads through the items that follow, answered or not."""
        course, sitting, key = self.course, self.course.sitting, self.course.step.key
        following, then = next(iter(course.work[course.place + 1 :]), None), ""
        if sitting.gone_back_to == key and isinstance(following, Asking) and following.key not in sitting.sealed:
            then = following.key
        return sitting.but(gone_back_to=then, skipped=[each for each in sitting.skipped if each != key])

    def _save_answers(self, step: Asking, sitting: Sitting) -> None:
        cohort = answers.with_scales(self.course.cohort, self.course.protocol)
        visit, sitting = answers.entered(self._visit(), sitting, step.form)
        self._save(sitting, _with_changed_visit(cohort, visit))

    def consent(self, is_given: bool) -> None:
        """Only giving it makes the visit."""
        cohort, sitting, version = self.course.cohort, self.course.sitting, self.course.protocol.consent_version
        if self.course.step != CONSENT:
            raise Overtaken
        consents = [*sitting.consents, Consent(version=version, at=workspace.now(), is_given=is_given)]
        sitting = sitting.but(consents=consents, is_stopped=not is_given)
        if not sitting.number and not is_given:
            sitting = sitting.but(microphone=None)
        if not sitting.number and is_given:
            cohort = _with_visit_of_today(cohort, sitting)
            sitting = sitting.but(number=next(each.number for each in cohort.visits if each.id == sitting.place))
        said = f"{'given' if is_given else 'declined'}, version {version}"
        self._save(sitting, cohort, entry_about(sitting, history.CONSENT, said))

    def answer(self, option: int) -> None:
        if not isinstance(step := self.course.step, Asking) or option not in range(len(step.item.options)):
            raise Overtaken
        chosen = step.item.options[option]
        sitting = answers.with_answer(self._moved_on(), step, chosen)
        self._save_answers(step, sitting.but(is_support_due=step.form.tells_of_self_harm(step.number, chosen)))

    def raise_alarm(self, said: str) -> None:
        """For an answer about self-harm that is not stored as an answer."""
        text = f"They chose “{said}” at an item about self-harm, and then left that item or had it changed."
        self._save(answers.with_notice(self.course.sitting, text, is_self_harm=True).but(is_support_due=True))

    def skip(self) -> None:
        step, sitting = self.course.step, self.course.sitting
        if step.kind not in ("check", "task", "item"):
            raise Overtaken
        sitting = sitting if step == CHECK else self._moved_on()
        sitting = sitting.but(skipped=[*sitting.skipped, step.key])
        if isinstance(step, Asking):
            self._save_answers(step, answers.with_answer(sitting, step, None))
        else:
            self._save(sitting)

    def back(self) -> None:
        if (previous := self.course.previous) is None:
            raise Overtaken
        self._save(self.course.sitting.but(gone_back_to=previous.key))

    def stop(self) -> None:
        self._save(self.course.sitting.but(is_stopped=True))

    def go_on(self) -> None:
        """From the message about self-harm, or after stopping or declining by mistake."""
        sitting = self.course.sitting
        self._save(sitting.but(is_support_due=False) if sitting.is_support_due else sitting.but(is_stopped=False))

    def _noting(self, sitting: Sitting, microphone: Microphone) -> Sitting:
        """The nurse has seen what was doubtful about the microphone of the handing over."""
        if microphone == sitting.microphone:
            return sitting
        doubts = microphones.doubts(self.course.cohort, sitting.place, microphone)
        if sitting.microphone and microphones.describe(microphone) != microphones.describe(sitting.microphone):
            doubts.insert(0, f"The microphone was changed during the visit, to {microphones.describe(microphone)}.")
        return answers.with_notice(sitting, " ".join(doubts)) if doubts else sitting

    def keep_check(self, check: MicrophoneCheck) -> None:
        if self.course.step != CHECK:
            raise Overtaken
        self._save(self.course.sitting.but(check=check))

    def keep_take(self, audio: bytes, stats: AudioStats, microphone: Microphone, faults: list[str]) -> None:
        """`faults` are those that the participant was told of."""
        if not isinstance(step := self.course.step, Speaking):
            raise Overtaken
        cohort, sitting, visit = self.course.cohort, self._noting(self._moved_on(), microphone), self._visit()
        if faults:
            told = ", ".join(faults).replace("_", " ")
            sitting = answers.with_notice(sitting, f"The take of “{step.task.name}” was kept, although it was {told}.")
        sha256 = hashlib.sha256(audio).hexdigest()
        device = microphone.model_dump() | (sitting.check.model_dump() if sitting.check else {})
        file = AudioFile(
            path=f"{workspace.digest(sha256, visit.number, step.key)[:20]}.wav",
            stored=True,
            task=step.task.name,
            sha256=sha256,
            stats=stats,
            device=device | {"recorded_at": workspace.now()},
        )
        # The audio goes first: a crash may leave a file that no cohort lists, never the reverse.
        workspace.write(workspace.folder("recordings", cohort.name) / file.path, audio)
        try:
            file = file.but(stamp=sources.stamp(cohort, file))
            self._save(sitting, _with_changed_visit(cohort, visit.with_files([*visit.files, file])))
        except TccError:
            leftovers.erase_saved_recordings(cohort, [file.path])
            raise


@contextlib.contextmanager
def acting(name: str, token: str, mark: str, self_harm: str = "") -> Iterator[Act]:
    """`mark` is that of the step which the participant had before them.

    `self_harm` has the words of an answer about that, which must not be lost even if the step has changed.
    """
    with door.opened(name, "collect") as opened:
        course = course_of(opened.cohort, token)
        if course.mark != mark:
            if self_harm and not course.sitting.is_support_due:
                Act(opened, course).raise_alarm(self_harm)
            raise Overtaken
        yield Act(opened, course)
