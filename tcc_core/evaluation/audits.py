"""Does the voice add anything? Rival models without it, and a permutation test."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tcc_core.evaluation.effects import Effect
from tcc_core.evaluation.metrics import Estimate
from tcc_core.records.runs import Run

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator
    from sklearn.pipeline import Pipeline

Predict = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Fits a model to some rows and their truth, and gives its scores for other rows."""
PERMUTATIONS = 1999
CONFOUND_LEVEL = 0.99
"""Up to seven things are checked, so each is held to 99% to keep false alarms to about one run in twenty."""


@dataclass(frozen=True)
class Rival:
    """A linear model that sees one thing about each visit, and not the participant's voice."""

    name: str
    figures: dict[str, Estimate]
    """By metric. The first is the one that `gain` is in."""
    gain: Estimate
    """By how much the run does better, paired."""
    confounded: bool
    """It predicts the target better than chance."""

    @property
    def verb(self) -> str:
        return "predict" if self.name.endswith("words") else "predicts"


@dataclass(frozen=True)
class Checks:
    """Whether a run beats chance, and what its kind of target goes by. The rest is None."""

    beats_chance: bool
    permutation_p: float | None = None
    calibration_slope: float | None = None
    between: Effect | None = None
    within: Effect | None = None
    """Correlations of an estimate with its total, where there are enough people."""


def rival_inputs(run: Run) -> dict[str, pd.DataFrame]:
    visits = run.visits
    quality = visits[["level_db", "snr_db", "bandwidth_hz"]].assign(clipped=np.log(visits.clipped + 1e-3))
    every = {
        "sex": pd.get_dummies(visits.sex),
        "age": visits[["age"]],
        "site": pd.get_dummies(visits.site),
        "amount of speech": np.log(visits[["speech_s"]]),
        "recording quality": quality,
        "the interviewer's speech": run.interviewer,
    }
    return {name: x.astype(float).dropna(axis=1, how="all") for name, x in every.items() if (x.nunique() > 1).any()}


def _folds(run: Run, rival: str) -> list[tuple[np.ndarray, np.ndarray]]:
    """The rows of `run.visits` to fit on, and a mask of `run.by_visit` to predict."""
    tested = run.by_visit
    site_is_held_out = rival == "site" and run.info.protocol == "site"
    if not run.info.checkpoint and not site_is_held_out:
        return [(np.array(rows), tested.fold.to_numpy() == fold) for fold, rows in enumerate(run.trained)]
    # An external validation has no training visits, and folds of whole sites never train on the site that they test.
    # There the rival is cross-validated over the tested people.
    share = tested.groupby("participant").label.mean().sort_values(kind="stable")
    fold = tested.participant.map(pd.Series(np.arange(len(share)) % 5, share.index)).to_numpy()
    return [(tested.row.to_numpy()[fold != number], fold == number) for number in np.unique(fold)]


def on_standard_scores(model: "BaseEstimator") -> "Pipeline":
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler(), model)


def regression() -> "Pipeline":
    from sklearn.linear_model import RidgeCV

    return on_standard_scores(RidgeCV(alphas=np.logspace(0, 3, 7)))


def rival_predictions(run: Run, name: str, columns: pd.DataFrame, guess: np.ndarray, predict: Predict) -> np.ndarray:
    """For each tested visit, from `columns`, which has a row for each of the run's visits.

    Where a fold has nothing to learn from, `guess` stands.
    """
    tested, truth, x, score = run.by_visit, run.truth.to_numpy(), columns.to_numpy(), guess.copy()
    for rows, mask in _folds(run, name):
        if len(set(truth[rows])) > 1 and mask.any():
            score[mask] = predict(x[rows], truth[rows], x[tested.row[mask]])
    return score.round(6)


def permutation_p(visits: pd.DataFrame) -> float:
    """How often shuffled labels reach this AUC, with the predictions held fixed.

    People with one label swap it among themselves. Those whose label changes swap their labels, in a random order,
    with others of that kind who have as many visits.
    """
    rng, rank, label = np.random.default_rng(0), visits.score.rank().to_numpy(), visits.label.to_numpy()
    labels = np.tile(label, (1 + PERMUTATIONS, 1)).astype(np.int8)  # the first row stays as it is
    people = list(visits.groupby("participant").indices.values())
    if steady := [rows for rows in people if not np.ptp(label[rows])]:
        swapped = rng.permuted(labels[1:, [rows[0] for rows in steady]], axis=1)
        labels[1:, np.concatenate(steady)] = swapped.repeat(list(map(len, steady)), axis=1)
    changing = [rows for rows in people if np.ptp(label[rows])]
    for size in sorted({len(rows) for rows in changing}):
        block = np.array([rows for rows in changing if len(rows) == size])
        for shuffled in labels[1:]:
            shuffled[block] = rng.permuted(label[block[rng.permutation(len(block))]], axis=1)
    positives, rank_sums = labels.sum(1), np.array([row @ rank for row in labels])
    auc = (rank_sums - positives * (positives + 1) / 2) / (positives * (len(label) - positives))
    return float((auc >= auc[0] - 1e-12).mean())
