"""The participant's words on the clock of one segment, from which the long pauses were cut."""

from typing import NamedTuple

from tcc_core import spans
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
    pieces = [(piece.start / RATE_HZ, piece.stop / RATE_HZ) for piece in segment]
    first_s, last_s = pieces[0][0], pieces[-1][1]
    lines = [line for line in transcript.own if line.words and line.start_s < last_s and line.end_s > first_s]
    found = []
    for line in lines:
        for text, start_s, end_s in line.timed_words():
            if start_s < last_s and end_s > first_s:
                start_within_s, end_within_s = spans.elapsed(pieces, [start_s, end_s])
                found.append((text, start_within_s, end_within_s))
    return SegmentWords(found, all(line.has_word_times for line in lines))
