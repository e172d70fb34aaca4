"""Cutting a visit's speech into 9 s segments that map back to the original files."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tcc_core.audio.recording import Recording
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.limits import SHORTEST_S

SEGMENT_S, LONGEST_TURN_S = 9, 12
SEGMENT = SEGMENT_S * RATE_HZ
LEVEL = 0.1
"""The root mean square of every segment."""


class Piece(NamedTuple):
    """An unbroken stretch of one file, in samples."""

    file: int
    start: int
    stop: int


Segment = list[Piece]


def length(segment: Segment) -> int:
    return sum(piece.stop - piece.start for piece in segment)


def windows(speech: Iterable[Piece]) -> list[Segment]:
    """The speech in order, in 9 s windows. The last is kept if it holds at least 3 s."""
    segments: list[Segment] = [[]]
    room = SEGMENT
    for file, start, stop in speech:
        while start < stop:
            taken = min(room, stop - start)
            segments[-1].append(Piece(file, start, start + taken))
            start, room = start + taken, room - taken
            if not room:
                segments.append([])
                room = SEGMENT
    return segments if length(segments[-1]) >= SHORTEST_S * RATE_HZ else segments[:-1]


def single_turns(turns: Iterable[Piece]) -> list[Segment]:
    """The paper's sampling: each turn of 3 to 12 s, cut to 9 s."""
    return [
        [Piece(file, start, min(stop, start + SEGMENT))]
        for file, start, stop in turns
        if SHORTEST_S * RATE_HZ <= stop - start <= LONGEST_TURN_S * RATE_HZ
    ]


def cut(recordings: Sequence[Recording], sampling: str = "windows") -> list[Segment]:
    """A visit's segments, none of which spans two tasks. Where a file has no turns, each stretch of speech is one."""
    by_task: dict[str, list[Piece]] = {}
    for number, recording in enumerate(recordings):
        stretches = (recording.own_turns or recording.speech) if sampling == "turns" else recording.speech
        by_task.setdefault(recording.task, []).extend(Piece(number, start, stop) for start, stop in stretches)
    cut_task = single_turns if sampling == "turns" else windows
    return [segment for pieces in by_task.values() for segment in cut_task(pieces)]


def levelled(samples: np.ndarray) -> np.ndarray:
    """At the standard level."""
    return samples * np.float32(LEVEL / max(float(np.square(samples).mean()) ** 0.5, 1e-9))


def sound(segment: Segment, recordings: Sequence[Recording]) -> np.ndarray:
    """The segment's own 3 to 9 s, at the standard level."""
    samples = np.concatenate([recordings[file].read(start, stop) for file, start, stop in segment])
    return levelled(samples)


def filled(segments: Sequence[Segment], recordings: Sequence[Recording]) -> np.ndarray:
    """(segments, samples). A short segment is repeated, so that its length is no cue."""
    return np.stack([np.resize(sound(segment, recordings), SEGMENT) for segment in segments])
