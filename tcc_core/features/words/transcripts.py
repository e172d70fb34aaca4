"""A recording's transcript as it is used: the words that it came with, or else ours, with the user's corrections."""

import difflib
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tcc_core import spans, workspace
from tcc_core.features.words.tokens import joined, tokens
from tcc_core.records.recordings import REMOVED, AudioFile, Recognised, Turn, Turns, Word
from tcc_core.turns import labels

GIVEN = "given"
_SLOWEST_WORD_S = 3


@dataclass(frozen=True)
class Line:
    """A turn, or one stretch of speech in it."""

    start_s: float
    end_s: float
    speaker: str
    words: tuple[Word, ...]
    original: str
    """Its text before any correction."""
    key: str
    """Names it for a correction, which holds while its text stays the same."""
    is_corrected: bool = False

    @cached_property
    def text(self) -> str:
        return joined(word.text for word in self.words)

    @cached_property
    def tokens(self) -> list[str]:
        return tokens(self.text)

    @property
    def lacks_words(self) -> bool:
        """It has none, or only something like "TODO" for a long stretch of speech. A laugh lacks none."""
        if not self.tokens and self.text and labels.says_nothing(self.text):
            return False
        return len(self.tokens) * _SLOWEST_WORD_S <= self.end_s - self.start_s

    @property
    def has_word_times(self) -> bool:
        return any(word.start_s is not None for word in self.words)

    def timed_words(self) -> list[tuple[str, float, float]]:
        """Each with its start and end. Those without times share the gap that they stand in, by their lengths."""
        words = [
            each
            for word in self.words
            for each in ([word] if word.start_s is not None else map(Word, word.text.split()))
        ]
        timed: list[tuple[str, float, float]] = []
        place = 0
        for has_times, group in itertools.groupby(words, lambda word: word.start_s is not None):
            run = list(group)
            place += len(run)
            if has_times:
                timed += [(word.text, word.start_s or 0, word.end_s or 0) for word in run]
                continue
            first = timed[-1][2] if timed else self.start_s
            last = max(first, words[place].start_s or 0) if place < len(words) else max(first, self.end_s)
            lengths = np.cumsum([0, *(len(word.text) + 2 for word in run)])
            edges = (first + (last - first) * lengths / lengths[-1]).round(3).tolist()
            timed += [(word.text, *times) for word, times in zip(run, itertools.pairwise(edges), strict=True)]
        return timed


@dataclass(frozen=True)
class Transcript:
    lines: list[Line]
    """Everybody's, in time."""
    participant: str
    turns: Turns | None
    recognised: Recognised | None
    """Where the participant's words are ours."""
    lapsed: dict[str, str]
    """The corrections that were made to lines which it no longer has."""

    @cached_property
    def own(self) -> list[Line]:
        return [line for line in self.lines if line.speaker == self.participant]

    @property
    def of_others(self) -> list[Line]:
        return [line for line in self.lines if line.speaker != self.participant]

    @property
    def origin(self) -> str:
        return self.recognised.model if self.recognised else GIVEN

    @property
    def is_corrected(self) -> bool:
        return any(line.is_corrected for line in self.lines)

    @property
    def text(self) -> str:
        """The participant's."""
        return joined(line.text for line in self.own if line.text)

    @property
    def untranscribed(self) -> list[tuple[float, float]]:
        """The participant's speech that has no words."""
        with_words = [(line.start_s, line.end_s) for line in self.own if not line.lacks_words]
        return spans.subtract([(line.start_s, line.end_s) for line in self.own if line.lacks_words], with_words)

    @property
    def untranscribed_s(self) -> float:
        return round(spans.length(self.untranscribed), 2)

    @property
    def warnings(self) -> list[str]:
        found = [self.recognised.doubt] if self.recognised and self.recognised.doubt else []
        if self.untranscribed_s >= 1:
            start_s, end_s = max(self.untranscribed, key=lambda span: span[1] - span[0])
            found.append(
                f"{self.untranscribed_s:.0f} s of the participant's speech have no words. The longest such stretch is "
                f"from {start_s:.1f} to {end_s:.1f} s."
            )
        if self.lapsed:
            found.append(
                f"{len(self.lapsed)} correction(s) were made to lines that have changed since, and are not used."
            )
        return found

    def speaker_title(self, speaker: str) -> str:
        return speaker or "participant"


def _retyped(words: Sequence[Word], text: str) -> tuple[Word, ...]:
    """Words that stay keep their times."""
    typed = [Word(each) for each in text.split()]
    old, new = ([" ".join(tokens(word.text)) for word in each] for each in (words, typed))
    for was, now, size in difflib.SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
        for step in range(size):
            typed[now + step] = words[was + step]._replace(text=typed[now + step].text)
    return tuple(typed)


def _lines(turns: Sequence[Turn], corrections: Mapping[str, str]) -> Iterator[Line]:
    """A line is known by its text, so that its times may be adjusted. Only one that repeats is known by those too."""
    words = [turn.words.words if turn.words else () for turn in turns]
    said = [(turn.speaker, joined(word.text for word in own)) for turn, own in zip(turns, words, strict=True)]
    repeats = Counter(said)
    for turn, own, (speaker, text) in zip(turns, words, said, strict=True):
        key = workspace.digest(speaker, text, None if text and repeats[speaker, text] == 1 else turn[:2])[:12]
        now = _retyped(own, corrections[key]) if key in corrections else own
        yield Line(turn.start_s, turn.end_s, speaker, now, text, key, is_corrected=key in corrections)


def with_corrections(corrections: Mapping[str, str], changes: Mapping[str, str | None]) -> dict[str, str]:
    """A change to None takes a correction back."""
    return {key: " ".join(text.split()) for key, text in {**corrections, **changes}.items() if text is not None}


def speakers_with_words(file: AudioFile) -> set[str]:
    """Those whose words came with the turns."""
    turns = file.turns_in_use
    return {turn.speaker for turn in turns.turns if turn.words} if turns and not file.labels_are_no_words else set()


def participant_of(file: AudioFile) -> str:
    return file.turns_in_use.participant if file.turns_in_use else ""


def recognised_in_use(file: AudioFile) -> Recognised | None:
    return file.recognised if file.recognised and file.recognised.heard == file.speakers_key else None


def transcript_of(file: AudioFile) -> Transcript | None:
    """None while the participant has no words. For each speaker, given words win over ours."""
    if not file.has_words:
        return None
    turns, participant = file.turns_in_use, participant_of(file)
    given, ours = speakers_with_words(file), recognised_in_use(file)
    every = [turn for turn in turns.turns if turn.speaker in given - {REMOVED}] if turns else []
    every += [phrase for phrase in ours.phrases if phrase.speaker not in given] if ours else []
    if all(turn.speaker != participant for turn in every):
        return None
    lines = list(_lines(sorted(every, key=lambda turn: turn.start_s), file.corrected_words))
    keys = {line.key for line in lines}
    lapsed = {key: text for key, text in file.corrected_words.items() if key not in keys}
    return Transcript(lines, participant, turns, None if participant in given else ours, lapsed)


def transcripts_of(files: Iterable[AudioFile]) -> list[Transcript]:
    """Of those that have one."""
    return [each for each in map(transcript_of, files) if each]
