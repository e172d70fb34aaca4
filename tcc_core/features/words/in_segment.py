"""The participant's words on the clock of one segment, from which the long pauses were cut."""

from typing import NamedTuple

import numpy as np

from tcc_core.audio.segments import Segment
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.features.words.transcripts import Transcript


class SegmentWords(NamedTuple):
    words: list[tuple[str, float, float]]
    """Each with its start and end."""
    are_timed: bool
    """Otherwise some were only spread over their turns."""


def words_in(transcript: Transcript, segment: Segment) -> SegmentWords:
    """A word that lies in two segments stands in both."""
    edges_s = np.array([(piece.start, piece.stop) for piece in segment]) / RATE_HZ
    elapsed_s = np.cumsum(edges_s[:, 1] - edges_s[:, 0])
    clock_s = np.c_[np.r_[0, elapsed_s[:-1]], elapsed_s].ravel()
    first_s, last_s = edges_s[0, 0], edges_s[-1, 1]

    def within(time_s: float) -> float:
        return float(np.interp(time_s, edges_s.ravel(), clock_s))

    lines = [line for line in transcript.own if line.words and line.start_s < last_s and line.end_s > first_s]
    found = [
        (text, within(start_s), within(end_s))
        for line in lines
        for text, start_s, end_s in line.timed_words()
        if start_s < last_s and end_s > first_s
    ]
    return SegmentWords(found, all(line.has_word_times for line in lines))
