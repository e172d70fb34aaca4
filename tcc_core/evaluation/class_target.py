"""Telling two classes apart."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from tcc_core.errors import TccError
from tcc_core.evaluation import audits, clinical, metrics
from tcc_core.evaluation.audits import Checks, Rival
from tcc_core.evaluation.calibration import calibrate
from tcc_core.evaluation.effects import Effect
from tcc_core.evaluation.metrics import Bootstrap
from tcc_core.models.wording import TargetWords
from tcc_core.records.models import Calibration, CutPoint
from tcc_core.records.runs import Run
from tcc_core.records.scales import Labels
from tcc_core.records.visits import Visit

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class ClassTarget:
    """One of two classes. A model's output is the log-odds of the positive one, and its truth is 0 or 1."""

    labels: Labels
    output_axis = (0.0, 1.0)
    """The origin and the unit in which explanations show an output."""

    output_unit = "log-odds"
    scale = None
    kind = "classes"
    metrics = metrics.OF_CLASSES
    prediction_columns = ("label", "score", "predicted", "probability")
    unit = "on a scale of 0 to 1"

    @property
    def score_meaning(self) -> str:
        return f"0 is like “{self.labels.negative}”, and 1 like “{self.labels.positive}”."

    @property
    def words(self) -> TargetWords:
        return TargetWords(
            outcome=f"“{self.labels.positive}” against “{self.labels.negative}”",
            aim=f"“{self.labels.positive}”",
            learned=f"{self.labels.positive} or {self.labels.negative}",
            high_score=f"1 is {self.labels.positive}",
            strata="class",
            strata_remark="",
            linear_model="logistic regression",
            error="Brier score",
            weighting="The two classes, and the visits within each, were weighted equally.",
            calibration="its calibration (Platt scaling with priors) and its threshold",
            calibration_before_refit="the slope of its calibration (Platt scaling with priors), "
            "while its threshold was fixed beforehand at 0.5",
            saved_calibration="its own threshold and calibration",
            checks=f"{metrics.FEWEST_PEOPLE} people in each class. The permutation test moved labels between "
            f"participants {audits.PERMUTATIONS:,} times with the predictions fixed.",
        )

    def is_negative(self, truth: np.ndarray) -> np.ndarray:
        return truth == 0

    def truth(self, visit: Visit) -> float | None:
        return self.labels.classify(visit.label, visit.scores)

    def stratified(self, visits: list[Visit]) -> list[Visit]:
        """Those that have a truth, each with its class as its stratum."""
        every = [visit.but(stratum=self.truth(visit)) for visit in visits]
        return [visit for visit in every if visit.stratum is not None]

    def weights(self, truth: np.ndarray) -> np.ndarray:
        """For each visit, so that the two classes count equally."""
        label = truth.astype(int)
        return 1 / np.bincount(label)[label]

    def score(self, output: np.ndarray) -> np.ndarray:
        """What users see, and runs store."""
        return expit(output)

    def loss(self, output: "Tensor", truth: "Tensor") -> "Tensor":
        """Equal to cross-entropy on a two-way softmax."""
        from torch.nn.functional import binary_cross_entropy_with_logits

        return binary_cross_entropy_with_logits(output, truth)

    def score_errors(self, score: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Their mean is the Brier score."""
        return (score - truth) ** 2

    def errors(self, output: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return self.score_errors(self.score(output), truth)

    def progress(self, output: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> dict[str, float]:
        """For a learning curve."""
        right = (self.score(output) >= 0.5) == truth
        return {"ua": float(weight @ right), "brier": float(weight @ self.errors(output, truth))}

    def kept_beside(self, added_weight: float) -> float:
        """How much of one model's output stays when another's is added. Log-odds add up."""
        return 1

    def fit_linear(
        self, x: np.ndarray, truth: np.ndarray, weight: np.ndarray, inverse_penalty: float
    ) -> tuple[np.ndarray, float]:
        from sklearn.linear_model import LogisticRegression

        fitted = LogisticRegression(C=inverse_penalty, max_iter=1000).fit(x, truth, weight)
        return fitted.coef_[0], float(fitted.intercept_[0])

    def calibrate(self, validation: pd.DataFrame, training_truth: np.ndarray, is_refitted: bool) -> Calibration:
        """`validation` has each validation visit's participant, score and truth.

        A model that `is_refitted` with those people has equal classes again, so the first fit's offset is not its own.
        """
        found = calibrate(validation.score.to_numpy(), validation.truth.to_numpy(int), float(training_truth.mean()))
        return found.but(threshold=0.5) if is_refitted else found

    def bootstrap(self, predictions: pd.DataFrame, people: list[str] | None = None) -> Bootstrap:
        return metrics.bootstrap(predictions, people)

    def outside_calibration(
        self, scores: pd.Series, truth: np.ndarray, threshold: float | None
    ) -> Calibration | CutPoint:
        """For predictions that were made elsewhere."""
        if threshold is not None and not np.isfinite(threshold):
            raise TccError("The threshold must be a number.")
        if scores.between(0, 1).all() and (threshold is None or 0 < threshold < 1):
            if scores.isin([0, 1]).all():
                return CutPoint(above=0.5)
            return Calibration(threshold=threshold or 0.5, slope=1, prevalence=truth.mean(), is_probability=True)
        if threshold is None:
            raise TccError(
                "The predictions are not all between 0 and 1, so give the value above which one counts as positive",
                option="--threshold VALUE",
            )
        return CutPoint(above=threshold)

    def guess(self, run: Run) -> np.ndarray:
        """For each tested visit, the score of a model that has learned nothing."""
        return np.full(len(run.by_visit), 0.5)

    def rival_scores(self, run: Run, name: str, columns: pd.DataFrame) -> np.ndarray:
        from sklearn.linear_model import LogisticRegression

        def predict(x: np.ndarray, truth: np.ndarray, tested: np.ndarray) -> np.ndarray:
            model = audits.on_standard_scores(LogisticRegression(class_weight="balanced"))
            return model.fit(x, truth).predict_proba(tested)[:, 1]

        return audits.rival_predictions(run, name, columns, self.guess(run), predict)

    def rival(self, name: str, tested: pd.DataFrame, own: Bootstrap, level: float = audits.CONFOUND_LEVEL) -> Rival:
        """`tested` has the rival's scores. One that luck puts below chance counts as chance."""
        draws = self.bootstrap(tested.assign(predicted=(tested.score > 0.5).astype(int)))
        gain = metrics.estimate(own["auc"] - np.maximum(draws["auc"], 0.5), draws.sample, metrics.DIFFERENCE)
        confounded = draws.estimate("auc", level).low > 0.5
        return Rival(name, {metric: draws.estimate(metric) for metric in ("auc", "ua")}, gain, confounded)

    def checks(self, run: Run, draws: Bootstrap) -> Checks:
        p = audits.permutation_p(run.by_visit)
        slope = clinical.calibration_slope(run.by_visit) if run.info.has_probabilities else None
        return Checks(p < 0.05 and draws.estimate("auc").low > 0.5, p, slope)

    def counts(self, predictions: pd.DataFrame) -> dict[str, object]:
        """What `--json` gives beside the metrics of any part of a run, and below, of its visits as a whole."""
        return {"confusion": metrics.confusion(predictions).tolist()}

    def correlations(self, run: Run) -> dict[str, Effect | None]:
        return {}
