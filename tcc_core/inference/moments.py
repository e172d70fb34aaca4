"""Which moments of a segment move its score. That is tested, by covering each in turn and scoring it again."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tcc_core.audio.segments import SEGMENT
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.evaluation.targets import target_of
from tcc_core.models.checkpoint import Checkpoint
from tcc_core.progress import Progress, silent

COVER_S = 0.5
_COVERS = (1 / 4, 2 / 4, 3 / 4)
"""How far away in the segment the covering speech is taken from. Silence or noise would itself be a cue."""
_NOTABLE_SHARE = 0.05
"""Of the score's whole range."""
_LEAST_OUTPUT = 0.2
"""In the middle of a score's range, that much of the model's own output is 5% of the range. Near either end a score
hardly moves, whatever the model hears, so it cannot say which moments matter."""


class Moment(NamedTuple):
    start_s: float
    end_s: float
    push: float
    """How much higher the score is with it than without. Of several half seconds, the largest."""


@dataclass(frozen=True)
class Occlusion:
    falls: np.ndarray
    """(half seconds, covers): how far the score falls, on its own scale."""
    falls_of_output: np.ndarray
    """The same for the model's own output, which has no ends."""
    notable: float
    """The smallest push that matters to the score."""
    own_s: float

    @property
    def pushes(self) -> np.ndarray:
        """For each half second. It is the median, in case one of the covers holds the cue."""
        return np.median(self.falls, axis=1)

    @property
    def has_notable_moment(self) -> bool:
        return any(abs(moment.push) >= self.notable for moment in self.telling())

    def telling(self) -> list[Moment]:
        """The stretches that move the score far enough, and the same way under every cover. The strongest is first."""
        pushes, of_output = self.pushes, np.median(self.falls_of_output, axis=1)
        is_steady = (np.sign(self.falls) == np.sign(of_output)[:, None]).all(1)
        ways = np.where(is_steady & (np.abs(of_output) >= _LEAST_OUTPUT), np.sign(of_output), 0)
        found = []
        for way, run in itertools.groupby(range(len(ways)), ways.__getitem__):
            places = list(run)
            if way:
                end_s = min((places[-1] + 1) * COVER_S, self.own_s)
                found.append(Moment(places[0] * COVER_S, end_s, float(max(pushes[places], key=abs))))
        return sorted(found, key=lambda moment: -abs(moment.push))


def occlusion(
    sound: np.ndarray, checkpoint: Checkpoint, progress: Progress = silent, covers: tuple[float, ...] = _COVERS
) -> Occlusion:
    """Of a segment's own sound."""
    size, trials = int(COVER_S * RATE_HZ), [sound]
    others = [np.roll(sound, int(share * len(sound))) for share in covers]
    for start in range(0, len(sound), size):
        for other in others:
            trials.append(sound.copy())
            trials[-1][start : start + size] = other[start : start + size]

    def predict(rows: slice) -> np.ndarray:
        batch = np.stack([np.resize(trial, SEGMENT) for trial in trials[rows]])
        return checkpoint.model.predict(checkpoint.features_of(batch))

    outputs = np.concatenate(checkpoint.in_batches(predict, len(trials), progress, "Covering each moment in turn"))
    scores = target_of(checkpoint.card.cohort).score(outputs)
    falls, falls_of_output = (values[0] - values[1:].reshape(-1, len(covers)) for values in (scores, outputs))
    lowest, highest = checkpoint.card.cohort.score_range
    return Occlusion(falls, falls_of_output, _NOTABLE_SHARE * (highest - lowest), len(sound) / RATE_HZ)
