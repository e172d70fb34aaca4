"""Metrics from predictions, with intervals from a bootstrap over participants.

A resample is a weight for each row (how often its participant was drawn), so thousands are computed at once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

RESAMPLES = 2000
NAMES = {
    "ua": "UA",
    "auc": "AUC",
    "recall": "Recall (sensitivity)",
    "specificity": "Specificity",
    "precision": "Precision",
    "f1": "F1",
    "macro_precision": "Macro precision",
    "macro_f1": "Macro F1",
}
Draws = dict[str, np.ndarray]
"""Each metric on the data itself (first), and then on every resample."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return self.text(2)

    def text(self, digits: int) -> str:
        if np.isnan(self.value):
            return "not defined"
        # Where everyone came out alike, every resample agrees, which is not certainty.
        interval = "no interval" if self.low == self.high else f"{self.low:.{digits}f} to {self.high:.{digits}f}"
        return f"{self.value:.{digits}f} ({interval})"


def estimate(draws: np.ndarray, level: float = 0.95) -> Estimate:
    """A percentile interval. Resamples that happen to hold one class say nothing, and are left out."""
    usable = draws[np.isfinite(draws)]
    if not usable.size:
        return Estimate(np.nan, np.nan, np.nan)
    low, high = np.quantile(usable, [(1 - level) / 2, (1 + level) / 2])
    return Estimate(float(draws[0]), float(low), float(high))


def confusion(table: pd.DataFrame) -> np.ndarray:
    """Counts, with true classes as rows and predicted ones as columns."""
    return np.bincount(2 * table.label + table.predicted, minlength=4).reshape(2, 2)


def _auc(weight: np.ndarray, label: np.ndarray, score: np.ndarray) -> np.ndarray:
    """The chance that a positive outscores a negative, ties counting half."""
    negatives = np.flatnonzero(label == 0)[np.argsort(score[label == 0])]
    below = np.pad(weight[:, negatives].cumsum(1), ((0, 0), (1, 0)))
    left, right = (np.searchsorted(score[negatives], score[label == 1], side) for side in ("left", "right"))
    positive = weight[:, label == 1]
    return (positive * (below[:, left] + below[:, right])).sum(1) / (2 * positive.sum(1) * below[:, -1])


@np.errstate(divide="ignore", invalid="ignore")
def _weighted(table: pd.DataFrame, weight: np.ndarray) -> Draws:
    label = table.label.to_numpy()
    tn, fp, fn, tp = (weight @ np.eye(4)[2 * label + table.predicted.to_numpy()]).T
    recall, specificity = tp / (tp + fn), tn / (tn + fp)
    precision, f1 = np.nan_to_num(tp / (tp + fp)), 2 * tp / (2 * tp + fp + fn)
    return {
        "ua": (recall + specificity) / 2,
        "auc": _auc(weight, label, table.score.to_numpy()),
        "recall": recall,
        "specificity": specificity,
        "precision": precision,
        "f1": f1,
        "macro_precision": (precision + np.nan_to_num(tn / (tn + fn))) / 2,
        "macro_f1": (f1 + 2 * tn / (2 * tn + fp + fn)) / 2,
        "brier": weight @ (table.probability.to_numpy() - label) ** 2 / weight.sum(1),
    }


def bootstrap(table: pd.DataFrame, people: Sequence[str] | None = None, resamples: int = RESAMPLES) -> Draws:
    """`table` has participant, label, score, predicted and probability.

    The draws depend only on `people`, so two tables resampled over the same people are paired.
    """
    index = pd.Index(sorted(set(table.participant if people is None else people)))
    drawn = np.random.default_rng(0).integers(len(index), size=(resamples, len(index)))
    counts = np.array([np.ones(len(index)), *(np.bincount(row, minlength=len(index)) for row in drawn)])
    person, step = index.get_indexer(table.participant), max(1, 2_000_000 // len(table))
    parts = [_weighted(table, counts[start : start + step][:, person]) for start in range(0, len(counts), step)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def measure(table: pd.DataFrame, resamples: int = RESAMPLES) -> dict[str, Estimate]:
    return {name: estimate(draws) for name, draws in bootstrap(table, resamples=resamples).items()}


def as_json(table: pd.DataFrame) -> dict[str, object]:
    values: dict[str, object] = {"n": len(table), "participants": table.participant.nunique()}
    for name, (value, low, high) in measure(table).items():
        values |= {name: value, f"{name}_ci": [low, high]}
    return values | {"confusion": confusion(table).tolist()}
