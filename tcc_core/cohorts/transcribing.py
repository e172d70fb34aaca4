"""Transcribing a cohort, and naming its passages. What is done is stored as it goes, so the work resumes."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tcc_core.audio.recording import load_recording
from tcc_core.cohorts import door
from tcc_core.cohorts.lookup import find_task
from tcc_core.errors import TccError
from tcc_core.features.words import languages, passages
from tcc_core.features.words.model_files import RECOGNISER, title_of
from tcc_core.features.words.transcripts import transcript_of, transcripts_of
from tcc_core.progress import Progress, one_of, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import READING, AudioFile, Recognised
from tcc_core.storage import cohort_store, erasures
from tcc_core.tables import reading

FAILED = "was not transcribed"
_STORED_EVERY_S = 30
"""Each time, the whole cohort is written."""


@dataclass(frozen=True)
class Asked:
    model: str | None = None
    """None is the one that the cohort was transcribed with, or else the usual one."""
    language: str | None = None
    again: bool = False
    """Also those that were transcribed with another model or in another language."""


def spoken_files(cohort: Cohort) -> list[AudioFile]:
    return [file for visit in cohort.visits for file in visit.speech().files]


def model_in_use(cohort: Cohort) -> str | None:
    """The one that made most of its transcripts."""
    models = [file.recognised.model for file in spoken_files(cohort) if file.recognised]
    return max(set(models), key=models.count, default=None)


def settled(asked: Asked) -> Asked:
    """With the model and the language as a transcript names them."""
    folder = RECOGNISER.find(asked.model) if asked.model else None
    model = title_of(folder) if folder else asked.model
    return Asked(model, languages.code_of(asked.language) if asked.language else None, asked.again)


def _differs(made: Recognised, asked: Asked) -> bool:
    return asked.model not in (None, made.model) or asked.language not in (None, made.language)


def _is_waiting(file: AudioFile, asked: Asked) -> bool:
    """A given transcript always stays, and so does one that the user has corrected."""
    if (transcript := transcript_of(file)) is None:
        return True
    if (made := transcript.recognised) is None or transcript.is_corrected:
        return False
    was_tried = made.is_language_stated and made.language == asked.language
    return bool(made.doubt and asked.language and not was_tried) or (asked.again and _differs(made, asked))


def waiting(cohort: Cohort, asked: Asked) -> list[AudioFile]:
    """`asked` must be `settled`."""
    return [file for file in spoken_files(cohort) if _is_waiting(file, asked)]


def _store(cohort: Cohort, done: dict[int, tuple[str, Recognised]]) -> None:
    """By each recording's number, with its sound's key. One that has changed meanwhile gets nothing."""

    def with_words(file: AudioFile) -> AudioFile:
        sound, made = done.get(file.number, ("", None))
        return (
            file.but(recognised=made) if made and (sound, made.heard) == (file.sound_key, file.speakers_key) else file
        )

    if done:
        with door.opened(cohort.name, "transcribe") as opened:
            erasures.check(cohort)
            visits = [visit.with_files(list(map(with_words, visit.files))) for visit in opened.cohort.visits]
            opened.save(opened.cohort.but(visits=visits))
        done.clear()


def _left_as_they_are(cohort: Cohort, asked: Asked) -> list[str]:
    found = [(file, transcript_of(file)) for file in spoken_files(cohort)]
    others = {
        file.name: each.is_corrected
        for file, each in found
        if each and each.recognised and _differs(each.recognised, asked)
    }
    warnings = [
        f"{name} keeps its transcript by another model or in another language, since you corrected it. "
        "To have it redone, discard its corrections."
        for name, is_corrected in others.items()
        if is_corrected
    ]
    if count := len(others) - len(warnings):
        warnings.append(
            f"{count} recording(s) keep a transcript by another model or in another language, "
            "unless you ask to redo them."
        )
    return warnings


def transcribe_cohort(
    cohort: Cohort, asked: Asked, may_download: bool = False, progress: Progress = silent
) -> list[str]:
    """Returns warnings, which quote no words. A recording that fails costs only itself."""
    asked = settled(asked)
    if not (files := waiting(cohort, asked)):
        return _left_as_they_are(cohort, asked)
    from tcc_core.features.words.recogniser import open_recogniser
    from tcc_core.features.words.recognising import recognise

    folder = RECOGNISER.need(asked.model or model_in_use(cohort), may_download, progress)
    progress(0, "Loading the recogniser")
    recogniser = open_recogniser(folder)
    recogniser.known_language(asked.language)
    warnings, stored_at = [], time.monotonic()
    done: dict[int, tuple[str, Recognised]] = {}
    try:
        for count, file in enumerate(files):
            within = one_of(progress, count, len(files), f"Recording {count + 1} of {len(files)}")
            within(0, "Opening")
            try:
                made = recognise(file, load_recording(cohort, file), recogniser, asked.language, within)
                done[file.number] = file.sound_key, made
            except TccError as error:
                warnings.append(f"{file.name} {FAILED}: {error}")
            erasures.check(cohort)
            if time.monotonic() - stored_at > _STORED_EVERY_S:
                _store(cohort, done)
                stored_at = time.monotonic()
    finally:
        _store(cohort, done)
    return warnings + _left_as_they_are(cohort_store.load(cohort.name), asked)


def summary(cohort: Cohort) -> str:
    files = spoken_files(cohort)
    found = transcripts_of(files)
    given, doubts = (
        sum(not each.recognised for each in found),
        sum(bool(each.recognised and each.recognised.doubt) for each in found),
    )
    sentence = (
        f"Of {len(files):,} recording(s) of speech, {given:,} came with their words, {len(found) - given:,} were "
        f"transcribed here, and {len(files) - len(found):,} have no transcript."
    )
    if lacking_s := round(sum(each.untranscribed_s for each in found)):
        sentence += f" {lacking_s:,} s of the participants' speech got no words."
    return sentence + (f" In {doubts:,}, the language is in doubt: state it, and transcribe again." if doubts else "")


def check_request(has_files: bool, cohort: object, of_files: Sequence[object], of_cohort: Sequence[object]) -> None:
    """A command or a call names recordings or a cohort, and each has options of its own."""
    if has_files == (cohort is not None):
        raise TccError("Give either recordings or a cohort", "--cohort NAME")
    if has_files and any(of_cohort):
        raise TccError("A passage, its task and transcribing again are for a cohort", "--cohort NAME")
    if not has_files and any(of_files):
        raise TccError("A cohort's recordings have their own turns, speakers, channels and tracks: leave those out.")


def reading_task(cohort: Cohort, typed: str | None) -> str:
    """The task that a passage is of."""
    spoken = cohort.speech_tasks
    if typed is None and len(spoken) == 1:
        return spoken[0]
    if (task := find_task(typed or READING, spoken)) is None:
        known = ", ".join(filter(None, spoken)) or "none"
        raise TccError(f"Say which task the passage was read in. Cohort {cohort.name} has: {known}", "--task TASK")
    return task


def set_passage(name: str, task: str, text: str) -> Cohort:
    """An empty text takes the task's passage away."""
    with door.opened(name, "correct") as opened:
        others = {each: passage for each, passage in opened.cohort.passages.items() if each != task}
        return opened.save(
            opened.cohort.but(passages=others | ({task: passages.checked(text)} if text.strip() else {}))
        )


def with_passage_file(cohort: Cohort, path: Path | None, task: str | None) -> Cohort:
    if path is None:
        if task is not None:
            raise TccError("A task says where a passage was read", "--passage FILE")
        return cohort
    return set_passage(
        cohort.name, reading_task(cohort, task), passages.checked(reading.text_of(*reading.content(path)))
    )
