"""What a recording's turns say of time: which are the participant's, and how long each answer took to come."""

import bisect

from tcc_core import spans
from tcc_core.audio.recording import Recording
from tcc_core.records.recordings import REMOVED


def own_turns(recording: Recording) -> list[tuple[float, float]]:
    """Turns in a row are one, if the other speakers' turns are known and none of anybody's lies between."""
    turns = recording.turns
    if turns is None:
        return [(0, recording.wave.duration_s)]
    own = spans.merge(turns.kept)
    if not turns.of_others:
        return own
    others = sorted(start for start, _, speaker in turns.timeline if speaker != turns.participant)
    joined = own[:1]
    for start, end in own[1:]:
        is_interrupted = bisect.bisect_left(others, start) > bisect.bisect_left(others, joined[-1][1] - 1e-6)
        joined.append((start if is_interrupted else joined.pop()[0], end))
    return joined


def response_latencies(recording: Recording) -> list[float]:
    """By the turns' own times. An answer that overlaps its question counts as 0.

    Where a removed or doubtful stretch lies between the two, nobody knows who spoke first, and none is counted.
    """
    if recording.turns is None:
        return []
    others = spans.merge(recording.turns.of_others)
    removed = sorted(start for start, _, speaker in recording.turns.timeline if speaker == REMOVED)
    ends, latencies, last_end = [end for _, end in others], [], 0.0
    for start, end in own_turns(recording):
        place = bisect.bisect_right(ends, start + 1e-6) - 1
        if place >= 0 and ends[place] > last_end:
            first, last = (bisect.bisect_left(removed, time - 1e-6) for time in (ends[place], start))
            if last <= first:
                latencies.append(max(start - ends[place], 0))
        last_end = end
    return latencies
