"""One speaker's stretches of speech, laid end to end in the 30 s that Whisper hears at once.

Whisper invents words in silence, so it is given none but a short gap where a pause was cut.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tcc_core.audio.recording import Recording
from tcc_core.audio.segments import levelled
from tcc_core.audio.waveform import FRAME, RATE_HZ
from tcc_core.records.recordings import Word

Span = tuple[int, int]
"""The start and the stop, in samples."""
LONGEST = 29 * RATE_HZ
_GAP = RATE_HZ // 4
_LONGEST_PHRASE = 14 * RATE_HZ
_QUIET_FRAMES = 5


def phrases(recording: Recording, speech: Iterable[Span]) -> Iterator[Span]:
    """A long stretch is cut where it is quietest, which is most likely between two words."""
    for start, stop in speech:
        while stop - start > _LONGEST_PHRASE:
            first = start + _LONGEST_PHRASE // 3
            last = min(start + _LONGEST_PHRASE, stop - _LONGEST_PHRASE // 3)
            frames = recording.wave.read(first, first + (last - first) // FRAME * FRAME).reshape(-1, FRAME)
            power = np.convolve(np.square(frames).mean(1), np.ones(_QUIET_FRAMES), "valid")
            cut = first + round((int(power.argmin()) + _QUIET_FRAMES / 2) * FRAME)
            yield start, cut
            start = cut
        yield start, stop


def _gap(before: Span, after: Span) -> int:
    return min(after[0] - before[1], _GAP)


@dataclass(frozen=True)
class Window:
    phrases: tuple[Span, ...]

    @cached_property
    def _starts(self) -> list[int]:
        """Of each phrase, within the window."""
        steps = (before[1] - before[0] + _gap(before, after) for before, after in itertools.pairwise(self.phrases))
        return [0, *itertools.accumulate(steps)]

    def __len__(self) -> int:
        return self._starts[-1] + self.phrases[-1][1] - self.phrases[-1][0]

    def sound(self, recording: Recording) -> np.ndarray:
        """At the standard level, however far this speaker was from the microphone."""
        samples = np.zeros(len(self), np.float32)
        for at, (start, stop) in zip(self._starts, self.phrases, strict=True):
            samples[at : at + stop - start] = recording.wave.read(start, stop)
        return levelled(samples)

    def place(self, text: str, start_s: float, end_s: float) -> tuple[Span, Word]:
        """A word of the window with the phrase that it belongs to, and on the recording's own clock.

        Whisper lets a word begin where the last one ended, so its end says best where it lies.
        """
        anchor = max(end_s - 0.15, (start_s + end_s) / 2) * RATE_HZ
        number = max(int(np.searchsorted(self._starts, anchor + _GAP / 2, "right")) - 1, 0)
        phrase = self.phrases[number]
        times = np.clip(np.array([start_s, end_s]) * RATE_HZ - self._starts[number] + phrase[0], *phrase) / RATE_HZ
        return phrase, Word(text, *times.round(2).tolist())


def _filled(spoken: Sequence[Span], longest: int) -> list[Window]:
    windows: list[Window] = []
    for phrase in spoken:
        fuller = Window((*windows[-1].phrases, phrase)) if windows else None
        if fuller and len(fuller) <= longest:
            windows[-1] = fuller
        else:
            windows.append(Window((phrase,)))
    return windows


def packed(spoken: Sequence[Span], longest: int = LONGEST) -> list[Window]:
    """In order, as few as can be, and about equally long, since those that are heard together are padded alike."""
    windows = _filled(spoken, longest)
    while (longest := longest - RATE_HZ) > 0 and len(shorter := _filled(spoken, longest)) == len(windows):
        windows = shorter
    return windows
