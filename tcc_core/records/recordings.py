"""A cohort's audio files: where each lies, its task, who speaks when, and what decoding it found."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic import Field, JsonValue

from tcc_core import spans, workspace
from tcc_core.records.base import Record

VOWEL, INTERVIEW, READING = "vowel", "interview", "reading"
TASKS = (READING, "free speech", INTERVIEW, VOWEL)
"""The usual ones. A task may also be the user's own word, or empty."""
REMOVED = "(removed)"
"""The speaker of a stretch that is nobody's turn, and is to be left out."""


class Quality(Record):
    level_db: float
    """Of the speech, against full scale."""
    snr_db: float
    """The speech above the quietest 5% of the recording."""
    bandwidth_hz: float
    clipped: float

    @property
    def is_clipped(self) -> bool:
        return self.clipped > 0.001

    @property
    def is_noisy(self) -> bool:
        return self.snr_db < 15

    @property
    def is_narrow(self) -> bool:
        return self.bandwidth_hz < 5000

    def warnings(self) -> list[str]:
        found = []
        if self.is_clipped:
            found.append(f"The recording is clipped ({self.clipped:.1%} of samples): lower the microphone gain.")
        if self.is_noisy:
            found.append(f"The recording is noisy: speech is only {self.snr_db:.0f} dB above the background.")
        if self.is_narrow:
            found.append(
                f"The bandwidth is narrow, as on a telephone: little sound above {self.bandwidth_hz / 1000:.1f} kHz."
            )
        return found


def mean_quality(recordings: Sequence[tuple[Quality, float]]) -> Quality:
    """From each one's quality and seconds of speech."""
    total_s = sum(seconds for _, seconds in recordings)
    means = {
        name: sum(getattr(quality, name) * seconds for quality, seconds in recordings) / total_s
        for name in Quality.model_fields
    }
    return Quality(**means)


class AudioStats(Record):
    """What decoding a file found."""

    identity: str
    duration_s: float
    speech_s: float
    quality: Quality
    warnings: list[str]


class Word(NamedTuple):
    text: str
    start_s: float | None = None
    end_s: float | None = None
    """Where a transcript gives only its turns' times, one `Word` without any holds all of a turn's text."""


class Words(Record):
    """What was said in one turn."""

    words: tuple[Word, ...]
    origin: Literal["given", "transcribed", "corrected"]

    @classmethod
    def given(cls, text: str) -> "Words | None":
        return cls(words=(Word(text.strip()),), origin="given") if text.strip() else None


class Turn(NamedTuple):
    start_s: float
    end_s: float
    speaker: str
    words: Words | None = None


class Turns(Record):
    """Who speaks when in one recording."""

    turns: list[Turn]
    participant: str
    """Which of the speakers the participant is."""
    origin: Literal["given", "proposed", "confirmed"] = "given"
    """Given in a file, or proposed by the workbench and perhaps confirmed by the user."""
    source: str | None = None
    """The file that they were read from, relative to the cohort's root."""
    source_sha256: str = ""

    @property
    def timeline(self) -> list[tuple[float, float, str]]:
        """Each turn's start, end and speaker, without its words."""
        return [(turn.start_s, turn.end_s, turn.speaker) for turn in self.turns]

    @property
    def words(self) -> list[Words | None]:
        return [turn.words for turn in self.turns]

    @cached_property
    def kept(self) -> list[tuple[float, float]]:
        """When the participant talks alone."""
        own = [(start, end) for start, end, speaker in self.timeline if speaker == self.participant]
        others = [(start, end) for start, end, speaker in self.timeline if speaker != self.participant]
        return spans.subtract(own, others) if others else own

    @property
    def of_others(self) -> list[tuple[float, float]]:
        return [(start, end) for start, end, speaker in self.timeline if speaker not in (self.participant, REMOVED)]


class Recognised(Record):
    """What a speech recogniser made of one recording."""

    phrases: list[Turn]
    """Each speaker's stretches of speech, with their words or with none. Without turns, the speaker has no name."""
    model: str
    language: str
    is_language_stated: bool = False
    doubt: str = ""
    """About the language, as a sentence."""
    heard: str
    """The recording's `speakers_key` at the time. With other turns, its words would go to the wrong people."""


class AudioFile(Record):
    path: str
    """With forward slashes, relative to the cohort's root, or to its recordings folder if `stored`."""
    member: str | None = None
    """The file inside `path`, when that is an archive."""
    stored: bool = False
    number: int = 0
    """It stays when the file is renamed, or given to another visit. One that is not yet in a cohort has 0."""
    task: str = ""
    turns: Turns | None = None
    needs_no_turns: bool = False
    """The user has said so, and is not asked about a second voice again."""
    channel: int | None = None
    track: int | None = None
    sha256: str = ""
    stamp: tuple[int, int] = (0, 0)
    """Size and modification time at import, to notice a change without reading the file."""
    stats: AudioStats | None = None
    exclusion: str | None = Field(None, min_length=1)
    """Why it is excluded. It then stays in the cohort, and reaches no model and no measure."""
    review: dict[str, str] = {}
    """The user's reasons: for each kind of finding that it was kept in spite of, and for being reassigned."""
    device: dict[str, JsonValue] = {}
    """The microphone and the settings that it was made with, where those are known."""
    recognised: Recognised | None = None
    """Our own transcript. Words that its turns came with win over it."""
    corrected_words: dict[str, str] = {}
    """What the user typed for some lines of either, by each line's key."""
    labels_are_no_words: bool = False
    """The user has said that the text of its turns is no transcript."""

    @property
    def name(self) -> str:
        return f"{self.path}/{self.member}" if self.member else self.path

    def changed(self, **changes: object) -> "AudioFile":
        """As `but`. What decoding found is forgotten, if other speech would now be found."""
        new = self.but(**changes)
        heard = [(file.task, file.kept, file.channel, file.track) for file in (self, new)]
        return new if heard[0] == heard[1] else new.but(stats=None)

    @property
    def sound_key(self) -> str:
        """Names its sound, whatever turns it has."""
        return workspace.digest(self.sha256, self.channel, self.track)

    @property
    def turns_in_use(self) -> Turns | None:
        """A proposal removes nothing until it is confirmed."""
        return self.turns if self.turns and self.turns.origin != "proposed" else None

    @property
    def kept(self) -> list[tuple[float, float]] | None:
        return self.turns_in_use.kept if self.turns_in_use else None

    @property
    def speakers_key(self) -> str:
        """Names who speaks when, and on which part of the file."""
        return workspace.digest(self.turns_in_use and self.turns_in_use.timeline, self.channel, self.track)

    @property
    def has_words(self) -> bool:
        """Whether any are stored with it, in use or not."""
        return bool(self.recognised or self.corrected_words or (self.turns and any(self.turns.words)))
