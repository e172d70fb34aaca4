"""Estimating a scale's total."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tcc_core.errors import TccError, Unanswerable
from tcc_core.evaluation import audits, correlations, metrics, severity
from tcc_core.evaluation.adjusting import Adjustment
from tcc_core.evaluation.audits import Checks, Rival
from tcc_core.evaluation.calibration import conformal_margin
from tcc_core.evaluation.effects import Effect
from tcc_core.evaluation.metrics import Bootstrap
from tcc_core.models.wording import TargetWords
from tcc_core.records.models import INTERVAL_LEVEL, Margin
from tcc_core.records.runs import Run
from tcc_core.records.scales import Labels, Scale
from tcc_core.records.visits import Visit

if TYPE_CHECKING:
    from torch import Tensor


def beats_the_guess(draws: Bootstrap, level: float = 0.95) -> bool:
    """On a skewed scale, a constant near the median beats the mean's MAE. So it must correlate with the truth too."""
    return all(draws.estimate(name, level).low > 0 for name in ("mae_gain", "r"))


def _if_possible(correlate: Callable[[], Effect]) -> Effect | None:
    try:
        return correlate()
    except Unanswerable:
        return None


@dataclass(frozen=True)
class ScaleTarget:
    """A scale's total. A model's output counts quarters of the scale's range from its middle, which needs no data."""

    scale: Scale
    output_unit = "points"
    kind = "totals"
    metrics = severity.OF_TOTALS
    prediction_columns = ("truth", "score", "low", "high")

    @property
    def labels(self) -> Labels:
        return Labels(negative=f"lower {self.scale.name}", positive=f"higher {self.scale.name}")

    @property
    def _middle(self) -> float:
        return (self.scale.lowest + self.scale.highest) / 2

    @property
    def _quarter(self) -> float:
        return (self.scale.highest - self.scale.lowest) / 4

    @property
    def output_axis(self) -> tuple[float, float]:
        return self._middle, self._quarter

    @property
    def unit(self) -> str:
        return f"{self.scale.name} points"

    @property
    def score_meaning(self) -> str:
        return f"It estimates the {self.scale.name} total, from {self.scale.lowest:g} to {self.scale.highest:g}."

    @property
    def words(self) -> TargetWords:
        interval = f"its {INTERVAL_LEVEL:.0%} split conformal interval"
        return TargetWords(
            outcome=f"the {self.scale.name} total",
            aim=f"the {self.scale.name} total",
            learned=f"the {self.scale.name} total",
            high_score=self.scale.name,
            strata="lower or upper half of the totals",
            strata_remark="For a total, the classes are the people in the lower and in the upper half.",
            linear_model="ridge regression",
            error="mean squared error",
            weighting="The loss was the squared error, and visits were weighted equally.",
            calibration=interval,
            calibration_before_refit=interval,
            saved_calibration=interval,
            checks=f"{severity.FEWEST_PEOPLE} people. Errors were set beside those of predicting the training mean. "
            "Change within people was judged by the repeated-measures correlation, with an interval from the variation "
            "between participants.",
        )

    def is_negative(self, truth: np.ndarray) -> np.ndarray:
        return np.zeros(len(truth), bool)

    def truth(self, visit: Visit) -> float | None:
        return visit.scores.get(self.scale.name)

    def stratified(self, visits: list[Visit]) -> list[Visit]:
        """The strata are the people whose mean total is in the lower and in the upper half."""
        name = self.scale.name
        scored = [visit for visit in visits if name in visit.scores]
        totals = pd.Series([visit.scores[name] for visit in scored], [visit.participant for visit in scored], float)
        if totals.nunique() == 1:
            raise TccError(f"Every visit has the same {name} total, so there is nothing to estimate.")
        ranks = totals.groupby(level=0).mean().rank(method="first")
        return [visit.but(stratum=int(ranks[visit.participant] > len(ranks) / 2)) for visit in scored]

    def weights(self, truth: np.ndarray) -> np.ndarray:
        return np.full(len(truth), 1 / len(truth))

    def score(self, output: np.ndarray) -> np.ndarray:
        return np.clip(self._middle + self._quarter * output.astype(float), self.scale.lowest, self.scale.highest)

    def loss(self, output: "Tensor", truth: "Tensor") -> "Tensor":
        return (output - (truth - self._middle) / self._quarter).square().mean() / 2

    def score_errors(self, score: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return (score - truth) ** 2

    def errors(self, output: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return self.score_errors(self.score(output), truth)

    def progress(self, output: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> dict[str, float]:
        squared = self.errors(output, truth)
        return {"mae": float(weight @ np.sqrt(squared)), "brier": float(weight @ squared)}

    def kept_beside(self, added_weight: float) -> float:
        """Two estimates of one total are averaged."""
        return 1 - added_weight

    def fit_linear(
        self, x: np.ndarray, truth: np.ndarray, weight: np.ndarray, inverse_penalty: float
    ) -> tuple[np.ndarray, float]:
        """The logistic loss bends at most a quarter as sharply as the squared one, so this shrinks about alike."""
        from sklearn.linear_model import Ridge

        fitted = Ridge(alpha=4 / inverse_penalty).fit(x, (truth - self._middle) / self._quarter, weight)
        return fitted.coef_, float(fitted.intercept_)

    def calibrate(self, validation: pd.DataFrame, training_truth: np.ndarray, is_refitted: bool) -> Margin:
        scale = self.scale
        points = min(conformal_margin(validation), scale.highest - scale.lowest)
        return Margin(points=points, lowest=scale.lowest, highest=scale.highest, training_mean=training_truth.mean())

    def bootstrap(self, predictions: pd.DataFrame, people: list[str] | None = None) -> Bootstrap:
        return severity.bootstrap(predictions, self.scale, people)

    def outside_calibration(self, scores: pd.Series, truth: np.ndarray, threshold: float | None) -> Margin:
        scale = self.scale
        if threshold is not None:
            raise TccError("Estimates of a total take no threshold.")
        if not scores.between(scale.lowest - self._quarter, scale.highest + self._quarter).all():
            raise TccError(f"Some predictions lie far outside {scale.name}'s {scale.lowest:g} to {scale.highest:g}.")
        return Margin(points=None, lowest=scale.lowest, highest=scale.highest, training_mean=truth.mean())

    def guess(self, run: Run) -> np.ndarray:
        return run.by_visit.baseline.to_numpy()

    def rival_scores(self, run: Run, name: str, columns: pd.DataFrame) -> np.ndarray:
        def predict(x: np.ndarray, truth: np.ndarray, tested: np.ndarray) -> np.ndarray:
            return audits.regression().fit(x, truth).predict(tested)

        return audits.rival_predictions(run, name, columns, self.guess(run), predict)

    def rival(self, name: str, tested: pd.DataFrame, own: Bootstrap, level: float = audits.CONFOUND_LEVEL) -> Rival:
        draws = self.bootstrap(tested.assign(score=tested.score.clip(self.scale.lowest, self.scale.highest)))
        gain = metrics.estimate(draws["mae"] - own["mae"], own.sample, own.bounds["mae_gain"])
        return Rival(name, {"mae": draws.estimate("mae")}, gain, beats_the_guess(draws, level))

    def checks(self, run: Run, draws: Bootstrap) -> Checks:
        found = self.correlations(run)
        return Checks(beats_the_guess(draws), between=found["between"], within=found["within"])

    def counts(self, predictions: pd.DataFrame) -> dict[str, object]:
        return {}

    def correlations(self, run: Run) -> dict[str, Effect | None]:
        """Each fold's model has a level of its own, so the one between people is adjusted for the fold."""
        tested = run.by_visit
        pairs = pd.DataFrame({"participant": tested.participant, "x": tested.truth, "y": tested.score})
        folds = Adjustment(fixed=tested[["fold"]].astype(str))
        widening = metrics.CROSS_VALIDATION_WIDENING if len(run.info.folds) > 1 else 1
        return {
            "between": _if_possible(lambda: correlations.between_people(pairs, folds, widening)),
            "within": _if_possible(lambda: correlations.within_people(pairs, widening=widening)),
        }
