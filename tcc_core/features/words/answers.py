"""The participant's answers in a transcript, and how long they took."""

import bisect

from tcc_core import spans
from tcc_core.features.words.tokens import is_filler
from tcc_core.features.words.transcripts import Line, Transcript

_SHORTEST_QUESTION_S = 0.7
"""Another speaker's turn that is shorter, and has no question mark, is a listener's "yes". It ends no answer."""
_BETWEEN_WORDS_S = 0.3
_MOST_UNKNOWN = 0.05


def _questions(transcript: Transcript, of_others: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """The other speakers' turns that end an answer. A file may have a row for each of their words."""
    lines = [line for line in transcript.of_others if line.tokens]
    asked = [(line.start_s, line.end_s) for line in lines if line.text.endswith(("?", "？"))]
    hums = {(line.start_s, line.end_s) for line in lines if all(is_filler(token, None) for token in line.tokens)}
    joined = spans.merge((start, end + _BETWEEN_WORDS_S) for start, end in of_others if (start, end) not in hums)
    turns = [(start, end - _BETWEEN_WORDS_S) for start, end in joined]
    return asked + [(start, end) for start, end in turns if end - start >= _SHORTEST_QUESTION_S]


def answers(transcript: Transcript) -> list[list[Line]]:
    """The participant's lines between two turns of others. There are none where nobody else's turns are known."""
    if not transcript.turns or not transcript.turns.of_others:
        return []
    own = [(line.start_s, line.end_s) for line in transcript.own]
    questions = spans.subtract(_questions(transcript, transcript.turns.of_others), own)
    middles = [(start + end) / 2 for start, end in questions if end - start > 1e-6]
    found: dict[int, list[Line]] = {}
    for line in transcript.own:
        found.setdefault(bisect.bisect_left(middles, line.start_s), []).append(line)
    return list(found.values())


def talking_s(transcript: Transcript, is_reading: bool) -> float | None:
    """The time that the participant's words took, with the pauses in their own turns.

    It is None where the turns name nobody else, so that a gap between them could be a pause or a question.
    """
    turns, lines = transcript.turns, transcript.own
    whole = [(lines[0].start_s, max(line.end_s for line in lines))]
    if turns is None:
        return spans.length(spans.subtract(whole, transcript.untranscribed))
    own = spans.merge((start, end) for start, end, speaker in turns.timeline if speaker == turns.participant)
    others = spans.merge((start, end) for start, end, speaker in turns.timeline if speaker != turns.participant)
    gaps = spans.subtract(whole, own)
    pauses = sorted(set(gaps) & set(spans.subtract(gaps, others)))
    unknown_s = spans.length((start, end) for start, end in pauses if end - start >= _SHORTEST_QUESTION_S)
    if not (turns.of_others or is_reading) and unknown_s > _MOST_UNKNOWN * spans.length(whole):
        return None
    unheard = others if transcript.recognised else []  # speech that overlaps was not given to the recogniser
    return spans.length(spans.subtract(spans.intersect(own + pauses, whole), [*transcript.untranscribed, *unheard]))
