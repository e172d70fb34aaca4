"""What is missing among a cohort's recordings, and what is doubtful."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import PurePosixPath
from typing import Any

from tcc_core.audio import sources
from tcc_core.audio.recording import SOUNDS_LIKE_SPEECH, SOUNDS_LIKE_VOWEL
from tcc_core.cohorts.visit_order import visit_names
from tcc_core.features.overwritten import overwritten_files
from tcc_core.features.voice.definitions import LITTLE_SPEECH_S
from tcc_core.features.words.definitions import WRONG_PASSAGE
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import VOWEL, AudioFile
from tcc_core.records.visits import Visit
from tcc_core.review import comparing
from tcc_core.review.comparing import Sketched
from tcc_core.review.readings import wrong_passages
from tcc_core.review.sketches import cached_sketch, fault_prefix
from tcc_core.study.table_parts import occasion

KINDS = {
    "other_person": "another person?",
    "wrong_task": "wrong task?",
    WRONG_PASSAGE: "wrong passage?",
    "retake": "retake?",
    "two_voices": "two voices?",
    "unreadable": "unreadable",
    "other_setup": "other microphone?",
    "missing": "missing",
}
"""The gravest first, each in a few words. The quality flags are further kinds, and come before the last."""


@dataclass(frozen=True)
class Finding:
    participant: str
    visit: str
    task: str
    file: str | None
    kind: str
    text: str

    @property
    def title(self) -> str:
        return KINDS.get(self.kind, self.kind.replace("_", " "))

    @property
    def is_of_quality(self) -> bool:
        """The measures that it spoils are left empty already, so it asks for no decision."""
        return self.kind not in KINDS

    @property
    def rank(self) -> float:
        return list(KINDS).index(self.kind) if self.kind in KINDS else len(KINDS) - 1.5

    @property
    def sound(self) -> tuple[str, str, str | None]:
        """Two people may share one file, each with a channel or with turns."""
        return self.participant, self.visit, self.file

    def document(self) -> dict[str, Any]:
        return asdict(self) | {"task": self.task or None}


def short_name(name: str) -> str:
    """Without its folder, which may be named after an arm or a class."""
    return PurePosixPath(name).name


def without_folder(text: str, name: str) -> str:
    return text.replace(name, short_name(name))


def _about(visit: Visit, file: AudioFile, kind: str, text: str) -> Finding:
    return Finding(*visit.id, file.task, file.name, kind, text)


@dataclass(frozen=True)
class Review:
    cohort: Cohort
    findings: list[Finding]
    """Those that are open, the gravest first."""
    kept: list[tuple[Finding, str]]
    """Those that the user has kept a recording in spite of, each with the reason."""
    unchecked: frozenset[str]
    """The files in use that have yet to be listened to."""

    def document(self) -> dict[str, Any]:
        """As `tcc check --json` gives it."""
        files = [(visit, file) for visit in self.cohort.visits for file in visit.files]
        excluded = [_about(visit, file, "excluded", file.exclusion) for visit, file in files if file.exclusion]
        return {
            "cohort": self.cohort.name,
            "recordings": len(files) - len(excluded),
            "participants": len({visit.participant for visit, file in files if not file.exclusion}),
            "findings": [each.document() for each in self.findings],
            "kept": [each.document() | {"reason": reason} for each, reason in self.kept],
            "excluded": [each.document() for each in excluded],
        }

    def summary(self) -> str:
        counts = self.document()
        doubtful = {each.sound for each in self.findings if each.file and not each.is_of_quality}
        flagged = {each.sound for each in self.findings if each.is_of_quality} - doubtful
        missing = sum(each.kind == "missing" for each in self.findings)
        return (
            f"{counts['recordings']:,} recording(s) of {counts['participants']:,} participant(s) are in use. "
            f"Doubtful: {len(doubtful):,}. With only a quality flag: {len(flagged):,}. Missing: {missing:,}. "
            f"Excluded: {len(counts['excluded']):,}."
        )


def _usual_tasks(cohort: Cohort) -> dict[str | None, list[str]]:
    """For each kind of visit, the tasks that at least half of its recorded visits have."""
    recorded, counts = Counter[str | None](), defaultdict[str | None, Counter[str]](Counter)
    for visit in (visit for visit in cohort.visits if visit.files):
        recorded[occasion(visit)] += 1
        counts[occasion(visit)].update({file.task for file in visit.files})
    return {
        name: sorted(task for task, count in own.items() if 2 * count >= recorded[name]) for name, own in counts.items()
    }


def _refused(cohort: Cohort) -> Iterator[Finding]:
    """The files that the import could not use, and so never took in."""
    visits = cohort.by_number()
    for said in cohort.source_files:
        if said.is_refused and not said.is_erased and (visit := visits.get(said.visit)):
            listed = next((each.reason for each in cohort.excluded if each.item.startswith(said.name)), None)
            fault = said.fault or listed or f"{said.name} could not be used."
            kind = "wrong_task" if fault.endswith((SOUNDS_LIKE_SPEECH, SOUNDS_LIKE_VOWEL)) else "unreadable"
            fault = without_folder(fault, said.name)
            text = f"It was not imported. {fault} Correct the source, and add it to the cohort again."
            yield Finding(*visit.id, str(said.selection.get("task") or ""), said.name, kind, text)


def _missing(cohort: Cohort) -> Iterator[Finding]:
    usual, order = _usual_tasks(cohort), visit_names(cohort)
    attended = defaultdict(list)
    for visit in cohort.visits:
        attended[visit.participant].append(visit.visit)
        for task in usual.get(occasion(visit), ()):
            if all(file.task != task for file in visit.files):
                yield Finding(*visit.id, task, None, "missing", "There is no recording.")
    attendance = Counter(visit.visit for visit in cohort.visits if occasion(visit))
    for name in (name for name in order if 2 * attendance[name] > len(attended)):
        for participant, own in attended.items():
            if name not in own:
                came_later = any(other in own for other in order[order.index(name) :])
                text = (
                    "They missed this visit." if came_later else "They have left the study, or this visit is to come."
                )
                yield from (Finding(participant, name, task, None, "missing", text) for task in usual.get(name, ()))


def _unreadable(cohort: Cohort) -> dict[str, str]:
    moved = {file.name: "Its file cannot be found." for file in sources.missing(cohort)}
    overwritten = "Its file was overwritten after the import. Add the source to the cohort again."
    return moved | dict.fromkeys(overwritten_files(cohort), overwritten)


def _extra_files(cohort: Cohort, strangers: set[int]) -> Iterator[Finding]:
    """A task's files at one visit are measured as one. Where most visits have one file, a second may be a retake.

    Beside somebody else's recording it is none: `strangers` has the numbers of those.
    """
    parts = [(visit, task, visit.of_task(task).files) for visit in cohort.visits for task in visit.tasks]
    single, every = Counter(task for _, task, files in parts if len(files) == 1), Counter(task for _, task, _ in parts)
    for visit, task, files in parts:
        if len(files) > 1 and 2 * single[task] >= every[task] and strangers.isdisjoint(file.number for file in files):
            text = (
                f"This visit has {len(files)} recordings of the task, where most have one. They are measured as one: "
                "if this shorter one is a false start, exclude it."
            )
            by_length = sorted(files, key=lambda file: file.stats.speech_s if file.stats else 0)
            yield from (_about(visit, file, "retake", text) for file in by_length[:-1])


def _restarts(recordings: Sequence[Sketched]) -> Iterator[Finding]:
    """A task in which most people repeat themselves asks for that."""
    every = Counter(each.file.task for each in recordings)
    restarted = [each for each in recordings if each.sketch.restart_s is not None]
    counts = Counter(each.file.task for each in restarted)
    for each in restarted:
        if counts[each.file.task] < 3 or 2 * counts[each.file.task] <= every[each.file.task]:
            text = f"Its first words seem to come again at {each.sketch.restart_s:.0f} s, as after a false start."
            yield _about(each.visit, each.file, "retake", text)


def _of_one(each: Sketched) -> Iterator[Finding]:
    visit, file, reasons = each.visit, each.file, dict(each.sketch.reasons)
    if file.task != VOWEL and visit.of_task(file.task).speech_s >= LITTLE_SPEECH_S:
        reasons.pop("little_speech", None)
    if file.needs_no_turns and not file.channel:
        reasons.pop("other_voices", None)
    if each.may_hold_two:
        reasons["two_voices"] = (
            "There may be a second voice, which is measured as the participant's until it is removed."
        )
    yield from (_about(visit, file, kind, text) for kind, text in reasons.items())


def _doubts(cohort: Cohort, recordings: Sequence[Sketched]) -> Iterator[Finding]:
    strangers = comparing.other_people(recordings)
    setups = comparing.other_setups([each for each in recordings if each not in strangers])
    for kind, found in (("other_person", strangers), ("other_setup", setups)):
        yield from (_about(each.visit, each.file, kind, text) for each, text in found.items())
    yield from _extra_files(cohort, {each.file.number for each in strangers})
    yield from _restarts(recordings)
    for each in recordings:
        yield from _of_one(each)


def _last_fault(visit: Visit, file: AudioFile, faults: Sequence[str]) -> list[Finding]:
    """It may have passed, as when a drive was away, so the recording can still be checked again."""
    own = [fault.removeprefix(fault_prefix(file)) for fault in faults if fault.startswith(fault_prefix(file))]
    texts = (without_folder(fault, file.name) for fault in own)
    return [_about(visit, file, "unreadable", f"At the last check: {text}") for text in texts]


def stored_review(cohort: Cohort, faults: Sequence[str] = ()) -> Review:
    """From what the cache has. `faults` are the reasons why some files could not be opened."""
    unreadable, recordings, unchecked = _unreadable(cohort), [], set()
    found = [*_refused(cohort), *_missing(cohort)]
    found += [_about(visit, file, WRONG_PASSAGE, text) for visit, file, text in wrong_passages(cohort)]
    for visit in cohort.visits:
        for file in visit.files_in_use:
            if file.name in unreadable:
                found.append(_about(visit, file, "unreadable", unreadable[file.name]))
            elif sketch := cached_sketch(file):
                recordings.append(Sketched(visit, file, sketch))
            else:
                unchecked.add(file.name)
                found += _last_fault(visit, file, faults)
    reasons: dict[object, dict[str, str]] = {
        (*visit.id, file.name): file.review for visit in cohort.visits for file in visit.files
    }
    open_findings, kept = [], []
    for each in sorted([*found, *_doubts(cohort, recordings)], key=lambda each: (each.rank, each.participant)):
        if reason := reasons.get(each.sound, {}).get(each.kind):
            kept.append((each, reason))
        else:
            open_findings.append(each)
    return Review(cohort, open_findings, kept, frozenset(unchecked))


def review_cohort(cohort: Cohort, progress: Progress = silent) -> Review:
    from tcc_core.review.sketching import sketch_cohort  # it loads torch

    return stored_review(cohort, sketch_cohort(cohort, progress))
