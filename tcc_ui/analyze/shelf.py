"""One user's recordings and results. They live in memory only, until soon after the tab closes."""

import dataclasses
import datetime
import functools
import itertools
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tcc_core import scorers
from tcc_core.audio.decode import count_tracks
from tcc_core.audio.recording import SOUNDS_LIKE_VOWEL, Recording
from tcc_core.cores import Urgency
from tcc_core.errors import TccError
from tcc_core.features.voice import measuring, steadiness
from tcc_core.features.voice.tracks import Tracks
from tcc_core.features.words.model_files import RECOGNISER
from tcc_core.features.words.transcripts import with_corrections
from tcc_core.hardware import reuse_memory
from tcc_core.inference.results import Result
from tcc_core.opening import open_recording
from tcc_core.progress import Progress
from tcc_core.records.recordings import VOWEL, AudioFile, Recognised, Turn, Turns
from tcc_core.records.visits import Visit
from tcc_core.reporting import audio_figures
from tcc_core.turns.file import TurnsFile
from tcc_ui.analyze.live import Recorder
from tcc_ui.analyze.looks import Looks
from tcc_ui.analyze.simple_recorder import SimpleRecorder
from tcc_ui.background import Lane, Work

KEPT_UPLOADS, KEPT_BYTES = 30, 300 * 2**20
"""Beyond the latest batch. Older uploads keep their results, and their audio is still on the user's disk."""
NO_SCORE_FOR_VOWEL = "It is taken for a sustained vowel, which gets no score."
_numbers = itertools.count(1)


@dataclass(frozen=True)
class Selection:
    """Which part of a recording is the participant."""

    turns: TurnsFile | None = None
    speaker: str | None = None
    channel: int | None = None
    track: int | None = None
    task: str = ""
    confirmed: Turns | None = None
    """Turns that the workbench proposed, in place of a file's."""
    is_one_voice: bool = False
    """The user has said so."""
    interviewers: tuple[str, ...] | None = None
    """The other tiers of `turns` that are people speaking, if the user has named them."""

    def turns_for(self, name: str) -> Turns | None:
        return self.turns.turns_for(name, self.speaker, self.interviewers) if self.turns else self.confirmed


@dataclass(frozen=True)
class MeasuredTake:
    document: dict[str, Any]
    """As `tcc measure --json` gives it."""
    tracks: "Tracks | None"
    lacks_quality: bool = False
    """Voice quality is still being measured."""


@dataclass(frozen=True)
class Save:
    """Where a take was saved."""

    cohort: str
    visit: Visit
    task: str


@dataclass(eq=False)
class Take:
    name: str
    audio: bytes | None
    from_microphone: bool = False
    note: str | None = None
    selection: Selection = field(default_factory=Selection)
    marks: list[Turn] = field(default_factory=list)
    task_is_settled: bool = False
    """The user has said whether it is a vowel, or it has been taken for one."""
    asks_for_voices: bool = False
    """The user wants two voices told apart, whether or not two were found."""
    recorded_on: datetime.date | None = None
    last_save: Save | None = None
    recognised: Recognised | None = None
    corrected_words: dict[str, str] = field(default_factory=dict)
    identity: int = field(default_factory=lambda: next(_numbers))
    """It stays when another part of the audio is chosen, while `number` changes."""
    two_voices: str | None = field(default=None, init=False)
    """The warning of a second voice, until the user has answered it."""
    sounds_like_vowel: bool = field(default=False, init=False)
    duration_s: float = field(default=0.0, init=False)
    number: int = field(default_factory=lambda: next(_numbers), init=False)
    saved: str | None = field(default=None, init=False)
    """Where it was saved with its present selection, as a sentence."""
    outline: "audio_figures.Outline | None" = field(default=None, init=False)
    measures: Work[MeasuredTake] | None = field(default=None, init=False)
    scores: dict[str, Work[Result]] = field(default_factory=dict, init=False)
    wanted_recogniser: str | None = field(default=None, init=False)
    """The user has asked for a transcript by it, which waits for its download."""
    transcribing: Work[None] | None = field(default=None, init=False)

    def content(self) -> bytes:
        if self.audio is None:
            raise TccError(
                f"The audio of {self.name} was let go to save memory: upload it again to hear or rescore it."
            )
        return self.audio

    @property
    def is_speech(self) -> bool:
        return self.selection.task != VOWEL

    @property
    def is_finished(self) -> bool:
        works: list[Work[Any]] = [*self.scores.values(), *filter(None, [self.measures, self.transcribing])]
        return bool(works) and all(work.done.is_set() for work in works)

    @functools.cached_property
    def tracks(self) -> int:
        try:
            return count_tracks(self.content(), self.name)
        except TccError:  # scoring says what is wrong
            return 1

    @functools.cached_property
    def _turns(self) -> Turns | None:
        return self.selection.turns_for(self.name)

    def as_file(self) -> AudioFile:
        """What a cohort would keep of it, but for its place."""
        part = self.selection
        return AudioFile(
            path="",
            task=part.task,
            turns=self._turns,
            channel=part.channel,
            track=part.track,
            recognised=self.recognised,
            corrected_words=self.corrected_words,
        )

    def correct(self, words: Mapping[str, str | None]) -> None:
        self.corrected_words, self.saved = with_corrections(self.corrected_words, words), None

    def open(self) -> Recording:
        part = self.selection
        try:
            recording = open_recording(
                self.content(),
                self.name,
                part.turns or part.confirmed,
                part.speaker,
                part.channel,
                part.track,
                part.task,
                interviewers=part.interviewers,
            )
        except TccError as error:
            self.sounds_like_vowel = SOUNDS_LIKE_VOWEL in error.sentence
            raise
        self.sounds_like_vowel = self.is_speech and steadiness.sounds_like_vowel(recording)
        if recording.two_voices and part.is_one_voice:
            recording.warnings.remove(recording.two_voices)
        self.two_voices = None if part.is_one_voice else recording.two_voices
        self.duration_s = recording.wave.duration_s
        return recording


class Shelf:
    def __init__(self) -> None:
        self.takes: list[Take] = []
        self.newest: Take | None = None
        """Added, and not yet shown."""
        self.recording = functools.lru_cache(1)(Take.open)
        self.recorder = Recorder(self.add_recorded)
        self.simple_recorder = SimpleRecorder(self.add_recorded)
        self.device = "auto"
        self._looks: Looks | None = None
        self._lane, self._measuring_lane, self._words_lane = Lane(), Lane(), Lane()
        reuse_memory(largest_mb=32)

    def add(self, takes: Iterable[Take]) -> None:
        held = 0
        for count, old in enumerate(take for take in reversed(self.takes) if not take.from_microphone):
            held += len(old.audio or b"")
            if (count >= KEPT_UPLOADS or held > KEPT_BYTES) and old.is_finished:
                old.audio = None
        added = list(takes)
        self._close_looks()
        for take in added:
            taken = {other.name for other in self.takes}
            names = (f"{take.name} ({n})" if n > 1 else take.name for n in itertools.count(1))
            take.name = next(name for name in names if name not in taken)
            self.takes.append(take)
        self.newest = added[0] if added else None

    def add_recorded(self, wav: bytes, remark: str | None = None) -> None:
        name = time.strftime("Recording at %H.%M.%S")
        self.add([Take(name, wav, from_microphone=True, note=remark, recorded_on=datetime.date.today())])

    def add_sample(self, name: str, audio: bytes) -> None:
        """One that is here already is shown again, with all that the user has done to it."""
        if same := next((take for take in self.takes if take.name.startswith(name) and take.audio == audio), None):
            self.newest = same
        else:
            self.add([Take(name, audio)])

    def finish_recording(self, remark: str | None) -> None:
        self.recorder.finish(remark)
        self.simple_recorder.finish(remark)

    def clear(self) -> None:
        self.finish_recording(None)
        self.remove(self.takes)
        self.newest = None

    def remove(self, takes: Iterable[Take]) -> None:
        for take in list(takes):
            self.takes.remove(take)
            take.audio = None  # work that still waits for it ends at once
        self._close_looks()
        self.recording.cache_clear()

    def _close_looks(self) -> None:
        if self._looks:
            self._looks.close()
        self._looks = None

    def looks_into(self, take: Take, names: list[str]) -> Looks:
        """Only those of the take that is shown are kept."""
        subject = take.number, *names
        if self._looks is None or self._looks.subject != subject:
            self._close_looks()
            self._looks = Looks(subject, functools.partial(self.recording, take), names, self.device)
        return self._looks

    @property
    def is_idle(self) -> bool:
        return all(take.is_finished for take in self.takes if take.scores)

    def restrict(self, take: Take, selection: Selection) -> Take:
        """The same audio with another choice of who is heard, to be scored afresh."""
        new = dataclasses.replace(take, audio=take.content(), selection=selection)
        self.takes[self.takes.index(take)] = new
        return new

    def recognise_vowels(self) -> bool:
        """Treat as a vowel each take that turned out to be one when it was opened. Returns whether there was any."""
        found = [take for take in self.takes if take.sounds_like_vowel and take.audio and not take.task_is_settled]
        for take in found:
            take.task_is_settled = True
            self.restrict(take, dataclasses.replace(take.selection, task=VOWEL))
        return bool(found)

    def score(self, take: Take, name: str) -> Work[Result]:
        """Each take is scored once by each checkpoint."""

        def work(progress: Progress) -> Result:
            progress(0, f"Opening {take.name}")
            recording = self.recording(take)
            if take.sounds_like_vowel and not take.task_is_settled:
                raise TccError(NO_SCORE_FOR_VOWEL)
            take.outline = take.outline or audio_figures.outline(recording)
            return scorers.find(name).open(self.device)(recording, progress)

        if name not in take.scores:
            take.scores[name] = self._lane.add(Work(work, Urgency.SCORES))
        return take.scores[name]

    def score_all(self, names: list[str]) -> list[dict[str, Any]]:
        """What `tcc score --json` gives for them. This waits for the work."""
        works = {(take, name): self.score(take, name) for take in self.takes if take.is_speech for name in names}
        found = []
        for take, name in itertools.product(list(self.takes), names):
            if work := works.get((take, name)):
                work.done.wait()
            refusal = {"file": take.name, "checkpoint": name, "error": work.error if work else NO_SCORE_FOR_VOWEL}
            found.append(work.value.to_dict() if work and work.value else refusal)
        return found

    def measure(self, take: Take) -> Work[MeasuredTake]:
        """Each take is measured once, apart from the scoring, which must not wait for it."""

        def work(progress: Progress) -> MeasuredTake:
            progress(0, f"Measuring {take.name}")
            recording = self.recording(take)

            def described(analysis: measuring.Analysis) -> MeasuredTake:
                found = measuring.measurement_of(analysis, recording.task)
                return MeasuredTake(measuring.describe(recording, found), next(iter(analysis.tracks), None))

            def before_quality(analysis: measuring.Analysis) -> None:
                assert take.measures
                take.measures.give_first_part(dataclasses.replace(described(analysis), lacks_quality=True))

            return described(measuring.analyse([recording], measuring.QUALITY_SAMPLE_S, progress, before_quality))

        if take.measures is None:
            take.measures = Work(work, Urgency.MEASURES)
            self._measuring_lane.add(take.measures)
        return take.measures

    def measure_all(self) -> list[dict[str, Any]]:
        """What `tcc measure --json` gives for them. This waits for the work."""
        works = {take.name: self.measure(take) for take in self.takes}
        for work in works.values():
            work.done.wait()
        return [
            work.value.document if work.value else {"file": name, "error": work.error} for name, work in works.items()
        ]

    def transcribe(self, take: Take, model: str, language: str | None) -> None:
        """It ends early if the take is discarded, gets another selection, or no longer waits for it."""

        def work(progress: Progress) -> None:
            from tcc_core.features.words.recogniser import open_recogniser
            from tcc_core.features.words.recognising import recognise

            def unless_stopped(fraction: float, text: str) -> None:
                if take not in self.takes or take.transcribing is not started:
                    raise TccError("It was stopped.")
                progress(fraction, text)

            unless_stopped(0, "Loading the recogniser")
            recogniser = open_recogniser(RECOGNISER.need(model))
            made = recognise(take.as_file(), self.recording(take), recogniser, language, unless_stopped)
            unless_stopped(1, "Transcribing")
            take.recognised, take.saved = made, None

        started = take.transcribing = Work(work, Urgency.WORDS)
        self._words_lane.add(started)
