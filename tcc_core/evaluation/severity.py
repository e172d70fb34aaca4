"""How far estimates of a scale's total are off, with intervals from the same bootstrap over participants."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcc_core.evaluation import metrics
from tcc_core.evaluation.metrics import Bootstrap, MetricSet, Sample
from tcc_core.records.models import INTERVAL_LEVEL
from tcc_core.records.scales import Scale

OF_TOTALS = MetricSet(
    names={
        "mae": "Mean error (MAE)",
        "baseline_mae": "MAE of guessing the training mean",
        "mae_gain": "Gain in MAE over that guess",
        "rmse": "Root mean squared error (RMSE)",
        "baseline_rmse": "RMSE of guessing the training mean",
        "ccc": "Concordance (CCC)",
        "r": "Correlation",
        "coverage": f"Share within their {INTERVAL_LEVEL:.0%} interval",
    },
    main="mae",
    second="ccc",
    main_in_words="mean error (MAE)",
    lower_is_better=True,
    ranking="r",
    ranking_in_words="correlation",
    ranking_by_chance=0,
    brief={"mae": "Mean error", "baseline_mae": "Error of a guess", "ccc": "Agreement (CCC)"},
    of_subgroups=("mae", "baseline_mae", "ccc"),
    of_repeats=("mae", "baseline_mae", "ccc"),
    in_terminal={"mae": "Visit MAE (95%)", "baseline_mae": "MAE of the mean", "rmse": "RMSE", "ccc": "CCC"},
)
FEWEST_PEOPLE = 2 * metrics.FEWEST_PEOPLE


@dataclass(frozen=True)
class SeveritySample(Sample):
    """It counts as two equal classes, so that the rules for classes hold for it too."""

    @classmethod
    def of(cls, table: pd.DataFrame) -> "SeveritySample":
        people = table.participant.nunique()
        return cls(people, people // 2, cross_validated=table.fold.nunique() > 1)

    def shortfall(self) -> str:
        return f"At least {FEWEST_PEOPLE} people must be tested."


@np.errstate(divide="ignore", invalid="ignore")
def _weighted(table: pd.DataFrame, weight: np.ndarray) -> dict[str, np.ndarray]:
    share = weight / weight.sum(1, keepdims=True)
    truth, score, guess = table.truth.to_numpy(), table.score.to_numpy(), table.baseline.to_numpy()
    true_mean, score_mean = share @ truth, share @ score
    true_variance, score_variance = share @ truth**2 - true_mean**2, share @ score**2 - score_mean**2
    covariance = share @ (truth * score) - true_mean * score_mean
    mae, baseline_mae = share @ np.abs(score - truth), share @ np.abs(guess - truth)
    return {
        "mae": mae,
        "baseline_mae": baseline_mae,
        "mae_gain": baseline_mae - mae,
        "rmse": np.sqrt(share @ (score - truth) ** 2),
        "baseline_rmse": np.sqrt(share @ (guess - truth) ** 2),
        "ccc": 2 * covariance / (true_variance + score_variance + (true_mean - score_mean) ** 2),
        "r": np.where(score_variance > 1e-9, covariance / np.sqrt(true_variance * score_variance), 0),
        "coverage": share
        @ table.truth.between(table.low, table.high).astype(float).where(table.low.notna()).to_numpy(),
    }


def bootstrap(table: pd.DataFrame, scale: Scale, people: Sequence[str] | None = None) -> Bootstrap:
    """`table` has participant, fold, truth, score, baseline, low and high. Concordance is Lin's (1989)."""
    width = scale.highest - scale.lowest
    bounds = dict.fromkeys(OF_TOTALS.names, (0.0, width)) | {
        "mae_gain": (-width, width),
        "ccc": metrics.DIFFERENCE,
        "r": metrics.DIFFERENCE,
        "coverage": metrics.SHARE,
    }
    return Bootstrap(metrics.resample(table, people, _weighted), SeveritySample.of(table), bounds)
