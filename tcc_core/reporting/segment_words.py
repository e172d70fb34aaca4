"""One segment summed up in words: what moved its score, and how its speech differs from the rest."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tcc_core.features.voice import tracks
from tcc_core.features.voice.envelope import Span
from tcc_core.features.voice.tracks import Tracks
from tcc_core.features.words.in_segment import SegmentWords
from tcc_core.inference.moments import Moment, Occlusion
from tcc_core.inference.results import Result
from tcc_core.reporting.prose import listed

_MOST_MOMENTS, _MOST_WORDS = 3, 8
_LEAST_REST_S = 6
"""Of speaking time outside the segment."""
NOT_TESTED = "That describes the speech. Whether the model goes by it was not tested."


def _said_during(moment: Moment, said: SegmentWords | None) -> str:
    """Words that are only spread over their turns could be seconds off, so they are not named."""
    if said is None or not said.are_timed:
        return ""
    words = [text for text, start_s, end_s in said.words if start_s < moment.end_s and end_s > moment.start_s]
    return f"“{' '.join(words[:_MOST_WORDS])}{' …' if len(words) > _MOST_WORDS else ''}”, " if words else ""


def _signed(push: float) -> str:
    """Near either end of its range, a score moves by little."""
    if abs(push) < 0.001:
        return "under 0.001"
    return f"{push:+.2f}" if abs(push) >= 0.01 else f"{push:+.3f}"


def what_moved(found: Occlusion, result: Result, said: SegmentWords | None) -> str:
    if not found.pushes.any():
        return "Its score stays the same whichever half second is covered, so nothing can be said of single moments."
    telling, is_notable, sentences = found.telling(), found.has_notable_moment, []
    if not is_notable:
        sentences.append(
            f"No single moment matters much: none, covered alone, steadily moves the score by {found.notable:.2g}. "
            "So it comes from the whole sound, or from something that lasts longer or comes again and again."
        )
    for raises in dict.fromkeys(moment.push > 0 for moment in telling[:_MOST_MOMENTS]):
        way, label = ("raises", result.positive_label) if raises else ("lowers", result.negative_label)
        places = [
            f"{moment.start_s:.1f} to {moment.end_s:.1f} s ({_said_during(moment, said)}{_signed(moment.push)})"
            for moment in telling[:_MOST_MOMENTS]
            if (moment.push > 0) == raises
        ]
        towards = "" if result.scale else f", towards “{label}”"
        amount = "" if is_notable else " a little"
        sentences.append(f"What {way} the score{amount}{towards}: the sound at {listed(places)}.")
    if is_notable and (more := len(telling[_MOST_MOMENTS:])):
        sentences.append(f"The figure shows {more} more that move{'s' if more == 1 else ''} it less.")
    return " ".join(sentences)


class _Aspect(NamedTuple):
    measure: str
    name: str
    higher: str
    lower: str
    same: str
    figures: str
    """For the segment's value and the rest's."""
    is_ratio: bool
    least: float
    """The smallest ratio or difference that is called one. It is a convention, and no test."""

    def clause(self, own: float, rest: float) -> str:
        larger, smaller = max(own, rest), min(own, rest)
        differs = larger >= self.least * smaller if self.is_ratio else larger - smaller >= self.least
        word = (self.higher if own > rest else self.lower) if differs else self.same
        return f"{word} ({self.figures.format(own, rest)})"


_ASPECTS = [
    _Aspect(
        measure="articulation_rate_syl_s",
        name="pace",
        higher="is faster",
        lower="is slower",
        same="is about as fast",
        figures="{:.1f} syllables a second against {:.1f}",
        is_ratio=True,
        least=1.1,
    ),
    _Aspect(
        measure="pause_fraction",
        name="pauses",
        higher="has more pause",
        lower="has less pause",
        same="has about as much pause",
        figures="{:.0%} of the time against {:.0%}",
        is_ratio=False,
        least=0.05,
    ),
    _Aspect(
        measure="f0_median_hz",
        name="pitch",
        higher="is higher in pitch",
        lower="is lower in pitch",
        same="has about the same pitch",
        figures="{:.0f} Hz against {:.0f}",
        is_ratio=True,
        least=2 ** (1 / 12),
    ),
]


def _values(found: Tracks, stretches: list[Span]) -> dict[str, float]:
    parts = [found.within(stretch) for stretch in stretches]
    return {
        name: value
        for name, value in (tracks.timing_values(parts) | tracks.voice_values(parts)).items()
        if value is not None and np.isfinite(value)
    }


def against_the_rest(
    found: Tracks | None, segment: Span, measures: Mapping[str, float | None], is_one_turn: bool = False
) -> str:
    """`segment` is its place in the recording. What the recording's own `measures` leave empty is not compared.

    Nor are the pauses of a segment that `is_one_turn`: it ends at a pause, and so all the long ones lie in the rest.
    """
    if found is None:
        return "Its pace, pauses and pitch could not be measured."
    own, rest = _values(found, [segment]), _values(found, [(found.span[0], segment[0]), (segment[1], found.span[1])])
    if rest.get("speaking_time_s", 0) < _LEAST_REST_S:
        return "There is too little other speech to compare its pace, pauses and pitch with."
    clauses, left_out = [], []
    for aspect in _ASPECTS:
        if is_one_turn and aspect.name == "pauses":
            continue
        if measures.get(aspect.measure) is not None and aspect.measure in own and aspect.measure in rest:
            clauses.append(aspect.clause(own[aspect.measure], rest[aspect.measure]))
        else:
            left_out.append(aspect.name)
    sentences = [f"Against the rest of the recording, it {listed(clauses)}. {NOT_TESTED}"] if clauses else []
    if left_out:
        sentences.append(f"Its {listed(left_out)} could not be measured soundly.")
    return " ".join(sentences)
