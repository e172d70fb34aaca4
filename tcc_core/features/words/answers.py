"""The participant's answers in a transcript, and how long they took."""

import bisect

from tcc_core import spans
from tcc_core.features.words.transcripts import Line, Transcript

_SHORTEST_QUESTION_S = 0.7
"""Another speaker's turn that is shorter, and has no question mark, is a listener's "mhm". It ends no answer."""


def answers(transcript: Transcript) -> list[list[Line]]:
    """The participant's lines between two turns of others. There are none where nobody else's turns are known."""
    if not transcript.turns or not transcript.turns.of_others:
        return []
    asked = {(line.start_s, line.end_s) for line in transcript.of_others if line.text.endswith(("?", "？"))}
    own = [(line.start_s, line.end_s) for line in transcript.own]
    others = spans.merge(transcript.turns.of_others)
    long_enough = [span for span in others if span[1] - span[0] >= _SHORTEST_QUESTION_S]
    middles = sorted((start + end) / 2 for start, end in spans.subtract([*long_enough, *asked], own))
    found: dict[int, list[Line]] = {}
    for line in transcript.own:
        found.setdefault(bisect.bisect_left(middles, line.start_s), []).append(line)
    return list(found.values())


def talking_s(transcript: Transcript) -> float:
    """The time that the participant's words took, with the pauses in their own turns.

    As for the voice's measures, the gap between two turns is a pause only if other speakers' turns are known.
    """
    turns, lines = transcript.turns, transcript.own
    whole = [(lines[0].start_s, max(line.end_s for line in lines))]
    if turns is None:
        return spans.length(spans.subtract(whole, transcript.untranscribed))
    own = spans.merge((start, end) for start, end, speaker in turns.timeline if speaker == turns.participant)
    others = spans.merge((start, end) for start, end, speaker in turns.timeline if speaker != turns.participant)
    if turns.of_others:
        gaps = spans.subtract(whole, own)
        own += sorted(set(gaps) & set(spans.subtract(gaps, others)))
    unheard = others if transcript.recognised else []  # speech that overlaps was not given to the recogniser
    return spans.length(spans.subtract(spans.intersect(own, whole), [*transcript.untranscribed, *unheard]))
