"""Metrics from predictions, with intervals from a bootstrap over participants.

A resample is a weight for each row (how often its participant was drawn), so thousands are computed at once.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

RESAMPLES = 2000
FEW_PEOPLE = 30
"""In a class. With fewer, the interval of a recall near 0.75 is wider than about ±0.15."""
FEWEST_PEOPLE = 8
"""In each class. With fewer, resampling gives intervals that are far too narrow, so there is none and no verdict."""
CROSS_VALIDATION_WIDENING = 1.25
"""In cross-validation each person helps to train the models that judge the others, so luck counts twice. With no
effect, that multiplies the variance of a linear model's UA by about 1 + 0.8 × 2/π, which resampling cannot see."""

SHARE, DIFFERENCE = (0.0, 1.0), (-1.0, 1.0)
"""The values that a metric, and a difference between two, can take."""


@dataclass(frozen=True)
class MetricSet:
    """The metrics of one kind of target, and which of them each table shows."""

    names: dict[str, str]
    main: str
    second: str
    main_in_words: str
    lower_is_better: bool
    ranking: str
    """The one that goes by the order of the scores alone, and its value for a guess."""
    ranking_in_words: str
    ranking_by_chance: float
    brief: dict[str, str]
    """With a heading for a narrow column."""
    of_subgroups: tuple[str, ...]
    of_repeats: tuple[str, ...]
    in_terminal: dict[str, str]


OF_CLASSES = MetricSet(
    names={
        "ua": "Balanced accuracy (UA)",
        "auc": "Ranking (AUC)",
        "recall": "Sensitivity (recall)",
        "specificity": "Specificity",
        "precision": "Right positive calls (precision)",
        "f1": "F1",
        "macro_precision": "Macro precision",
        "macro_f1": "Macro F1",
    },
    main="ua",
    second="auc",
    main_in_words="balanced accuracy (UA)",
    lower_is_better=False,
    ranking="auc",
    ranking_in_words="AUC",
    ranking_by_chance=0.5,
    brief={"ua": "Balanced accuracy", "auc": "Ranking (AUC)"},
    of_subgroups=("ua", "auc", "recall", "specificity"),
    of_repeats=("ua", "auc", "f1"),
    in_terminal={"ua": "Visit UA (95%)", "auc": "Visit AUC (95%)"},
)


@dataclass(frozen=True)
class Sample:
    """How many people a figure rests on."""

    people: int
    smaller_class: int
    cross_validated: bool = False

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Sample":
        people, label = table.participant.to_numpy(), table.label.to_numpy()
        smaller_class = min(len(set(people[label == 0])), len(set(people[label == 1])))
        return cls(len(set(people)), smaller_class, cross_validated=table.fold.nunique() > 1)

    @property
    def too_few(self) -> bool:
        return self.smaller_class < FEWEST_PEOPLE

    def shortfall(self) -> str:
        return (
            f"Of the {self.people} people tested, only {self.smaller_class} are in the smaller class, "
            f"and at least {FEWEST_PEOPLE} are needed."
        )


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    """With too few people, the interval holds every possible value."""
    sample: Sample

    def __str__(self) -> str:
        return self.text(2)

    @property
    def interval(self) -> list[float]:
        return [self.low, self.high]

    def text(self, digits: int, scale: float = 1) -> str:
        if np.isnan(self.value):
            return "not defined"
        if self.sample.too_few:
            interval = "too few people"
        elif self.low == self.high:  # everyone came out alike, so every resample agrees, which is not certainty
            interval = "no interval"
        else:
            interval = f"{scale * self.low:z.{digits}f} to {scale * self.high:z.{digits}f}"
        return f"{scale * self.value:z.{digits}f} ({interval})"


def estimate(draws: np.ndarray, sample: Sample, bounds: tuple[float, float] = SHARE, level: float = 0.95) -> Estimate:
    """`draws` has a metric on the data itself (first), and then on every resample.

    This is the expanded percentile interval (Hesterberg, 2015), which widens as a t interval does. It goes by the
    smaller class, since that decides how precise a UA or an AUC is. Resamples that hold one class are left out.
    """
    usable = draws[np.isfinite(draws)]
    if sample.too_few or not usable.size:
        return Estimate(float(draws[0]), *bounds, sample)
    count = sample.smaller_class
    widening = np.sqrt(count / (count - 1)) * (CROSS_VALIDATION_WIDENING if sample.cross_validated else 1)
    tail = ndtr(widening * stdtrit(count - 1, (1 - level) / 2))
    low, high = np.quantile(usable, [tail, 1 - tail])
    return Estimate(float(draws[0]), float(low), float(high), sample)


@dataclass(frozen=True)
class Bootstrap:
    draws: dict[str, np.ndarray]
    sample: Sample
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Of the metrics that are not shares."""

    def __getitem__(self, metric: str) -> np.ndarray:
        return self.draws[metric]

    def estimate(self, metric: str, level: float = 0.95) -> Estimate:
        return estimate(self.draws[metric], self.sample, self.bounds.get(metric, SHARE), level)

    def estimates(self) -> dict[str, Estimate]:
        return {name: self.estimate(name) for name in self.draws}


def confusion(table: pd.DataFrame) -> np.ndarray:
    """Counts, with true classes as rows and predicted ones as columns."""
    counts = np.zeros((2, 2), int)
    np.add.at(counts, (table.label.to_numpy(int), table.predicted.to_numpy(int)), 1)
    return counts


def _auc(weight: np.ndarray, label: np.ndarray, score: np.ndarray) -> np.ndarray:
    """The chance that a positive outscores a negative, ties counting half."""
    negatives = np.flatnonzero(label == 0)[np.argsort(score[label == 0])]
    below = np.pad(weight[:, negatives].cumsum(1), ((0, 0), (1, 0)))
    left, right = (np.searchsorted(score[negatives], score[label == 1], side) for side in ("left", "right"))
    positive = weight[:, label == 1]
    return (positive * (below[:, left] + below[:, right])).sum(1) / (2 * positive.sum(1) * below[:, -1])


@np.errstate(divide="ignore", invalid="ignore")
def _weighted(table: pd.DataFrame, weight: np.ndarray) -> dict[str, np.ndarray]:
    label = table.label.to_numpy()
    positive, called_positive = label == 1, table.predicted.to_numpy() == 1
    true_positives = weight @ (positive & called_positive)
    false_positives = weight @ (~positive & called_positive)
    true_negatives = weight @ (~positive & ~called_positive)
    false_negatives = weight @ (positive & ~called_positive)
    errors = false_positives + false_negatives
    recall = true_positives / (true_positives + false_negatives)
    specificity = true_negatives / (true_negatives + false_positives)
    precision = np.nan_to_num(true_positives / (true_positives + false_positives))
    negative_precision = np.nan_to_num(true_negatives / (true_negatives + false_negatives))
    f1 = 2 * true_positives / (2 * true_positives + errors)
    negative_f1 = 2 * true_negatives / (2 * true_negatives + errors)
    return {
        "ua": (recall + specificity) / 2,
        "auc": _auc(weight, label, table.score.to_numpy()),
        "recall": recall,
        "specificity": specificity,
        "precision": precision,
        "f1": f1,
        "macro_precision": (precision + negative_precision) / 2,
        "macro_f1": (f1 + negative_f1) / 2,
        "brier": weight @ (table.probability.to_numpy() - label) ** 2 / weight.sum(1),
    }


@functools.lru_cache(8)
def resampled_counts(people: int) -> np.ndarray:
    """(1 + resamples, people): ones for the data itself, and then how often each person is drawn."""
    drawn = np.random.default_rng(0).integers(people, size=(RESAMPLES, people))
    return np.array([np.ones(people), *(np.bincount(row, minlength=people) for row in drawn)])


def resample(
    table: pd.DataFrame,
    people: Sequence[str] | None,
    weighted: Callable[[pd.DataFrame, np.ndarray], dict[str, np.ndarray]],
) -> dict[str, np.ndarray]:
    """The draws depend only on `people`, so two tables resampled over the same people are paired."""
    index = pd.Index(sorted(set(table.participant if people is None else people)))
    counts = resampled_counts(len(index))
    person, step = index.get_indexer(table.participant), max(1, 2_000_000 // len(table))
    parts = [weighted(table, counts[start : start + step][:, person]) for start in range(0, len(counts), step)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def bootstrap(table: pd.DataFrame, people: Sequence[str] | None = None) -> Bootstrap:
    """`table` has participant, label, fold, score, predicted and probability."""
    return Bootstrap(resample(table, people, _weighted), Sample.of(table))


def estimates(table: pd.DataFrame) -> dict[str, Estimate]:
    return bootstrap(table).estimates()
