"""What runs and checkpoints both remember: their cohort, their inputs and their calibration."""

from typing import Literal

import numpy as np
from pydantic import Field

from tcc_core.records.base import Record
from tcc_core.records.scales import Labels, Scale

Demonstration = Literal["acted", "control", "invented"]
NOTICES = {
    "acted": "Demonstration only: this model learned acted sadness. It does not measure depression.",
    "control": "A control: each person's label is a coin toss, so there is nothing to learn.",
    "invented": "The example study is invented: its voices are synthetic, and its effects were planted.",
    "dam": "DAM is Kintsugi Health's model, for one voice in English, and for research only. We checked our "
    "implementation against its makers' code with random weights, and never ran the published ones.",
}
"""By a run's `demonstration`, or its `outside`."""
INTERVAL_LEVEL = 0.8
"""Of an estimate's interval. A conformal one needs 4 validation people at this level, and 19 at 95%."""


class CohortFacts(Record):
    """It holds no ids and no paths."""

    name: str
    fingerprint: str
    source_format: str
    labels: Labels
    """Where a total is estimated, these name the cohort's lower and upper half, which the folds keep in balance."""
    scale: Scale | None = None
    """The scale whose total is estimated. None for classes."""
    rows_found: int
    visits_found: int
    visits_imported: int
    participants: int
    visits: int
    segments: int
    speech_s: float
    files: int = 0
    files_with_turns: int = 0
    files_with_confirmed_turns: int = 0
    """Of those, the ones whose turns the workbench proposed and the user confirmed."""
    files_with_channel: int = 0
    files_excluded: int = Field(0, exclude_if=lambda count: not count)
    """Recordings of speech that the user excluded. None is not stored, so that runs without any keep their names."""

    @property
    def score_range(self) -> tuple[float, float]:
        return (self.scale.lowest, self.scale.highest) if self.scale else (0, 1)


class ExtractorRef(Record):
    """Enough to compute the same features again."""

    identity: str
    revision: int
    width: int = 0
    """The number of features, where a model's size depends on it."""
    source: str | None = None
    """An encoder's name on the model hub, if it came from there."""
    columns: list[str] = []
    """Of a user's own table."""


def log_odds(score: np.ndarray | float) -> np.ndarray:
    from scipy.special import logit  # here and below, so that listing runs does not wait for SciPy

    return logit(np.clip(score, 1e-6, 1 - 1e-6))


class Calibration(Record):
    threshold: float
    """The score at which the two classes are equally likely, were they equally common. That maximises UA."""
    slope: float
    prevalence: float
    """Among the training visits. Probabilities hold for a population with this share of positives."""
    is_probability: bool = False
    """For an outside model's scores, which are taken as probabilities for the tested cohort."""

    def probability(self, score: np.ndarray | float) -> np.ndarray:
        if self.is_probability:
            return np.asarray(score)
        from scipy.special import expit

        return expit(self.slope * (log_odds(score) - log_odds(self.threshold)) + log_odds(self.prevalence))

    def decide(self, score: np.ndarray) -> dict[str, np.ndarray]:
        """The columns that it adds to a table of predictions."""
        return {"predicted": (score >= self.threshold).astype(int), "probability": self.probability(score)}


class CutPoint(Record):
    """For a value on a scale of its own, which is no probability."""

    above: float
    """A value equal to it counts as negative."""

    @property
    def threshold(self) -> float:
        return self.above

    def decide(self, score: np.ndarray) -> dict[str, np.ndarray]:
        return {"predicted": (score > self.above).astype(int), "probability": np.full(len(score), np.nan)}


class Margin(Record):
    """What turns an estimate of a total into a conformal interval."""

    points: float | None
    """It is the scale's whole range where there were too few validation people, and None for an outside model."""
    lowest: float
    highest: float
    training_mean: float

    @property
    def threshold(self) -> None:
        return None

    @property
    def is_unbounded(self) -> bool:
        return self.points is not None and self.points >= self.highest - self.lowest

    def decide(self, score: np.ndarray) -> dict[str, np.ndarray]:
        points = np.nan if self.points is None else self.points
        low, high = np.clip([score - points, score + points], self.lowest, self.highest)
        return {"low": low, "high": high, "baseline": np.full_like(score, self.training_mean)}
