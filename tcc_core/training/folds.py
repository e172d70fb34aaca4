"""A model's fits on one split, put together and calibrated."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcc_core.models.catalog import spec_of
from tcc_core.records.models import Calibration, Margin
from tcc_core.records.settings import Settings
from tcc_core.training import options
from tcc_core.training.dataset import Dataset
from tcc_core.training.fit import Fit
from tcc_core.training.planned import PlannedFit, load_fit
from tcc_core.training.prepared import PreparedCohort
from tcc_core.training.splits import Split

TCC_WEIGHTS = (0.0, 0.25, 0.5, 1.0)


def fuse(data: Dataset, split: Split, tcc: Fit, whisper: Fit) -> Fit:
    """Add the two outputs, giving TCC the least weight that validates within one standard error of the best."""
    target, errors = data.target, {}

    def joined(of_whisper: np.ndarray, of_tcc: np.ndarray, weight: float) -> np.ndarray:
        return target.kept_beside(weight) * of_whisper + weight * of_tcc

    for weight in TCC_WEIGHTS:
        visits, score = data.visit_means(
            split.validation, target.score(joined(whisper.validation, tcc.validation, weight))
        )
        errors[weight] = target.score_errors(score, data.truth[visits]) * target.weights(data.truth[visits])
    least = min(errors.values(), key=np.sum)

    def is_as_good(weight: float) -> bool:
        excess = errors[weight] - least
        return not excess.any() or excess.mean() <= excess.std(ddof=1) / np.sqrt(len(excess))

    weight = next(filter(is_as_good, TCC_WEIGHTS))
    arrays = {f"tcc.{name}": value for name, value in tcc.weights.items()}
    arrays |= {f"whisper.{name}": value for name, value in whisper.weights.items()}
    for name in ("whisper.weight", "whisper.bias"):
        arrays[name] = np.asarray(arrays[name] * np.float32(target.kept_beside(weight)))
    return Fit(
        tcc.learning.but(tcc_weight=weight),
        arrays | {"tcc_weight": np.array(weight, np.float32)},
        joined(whisper.validation, tcc.validation, weight),
        joined(whisper.test, tcc.test, weight),
    )


@dataclass(frozen=True)
class FoldPlan:
    prepared: PreparedCohort
    settings: Settings
    split: Split

    def fits(self) -> list[PlannedFit]:
        """A model of parts is one fit for each, shared with the model that uses that part alone."""
        names = spec_of(self.settings.model).parts or [self.settings.model]
        parts = [options.settle(self.settings.but(model=name), self.prepared.facts.segments) for name in names]
        return [PlannedFit.of(self.prepared, settings, self.split) for settings in parts]

    def trained_visits(self) -> np.ndarray:
        return np.unique(self.prepared.data.visit[np.concatenate([self.split.train, self.split.validation])])

    def result(self) -> tuple[Fit, Calibration | Margin]:
        """Once its fits are finished."""
        data, fits = self.prepared.data, [load_fit(each) for each in self.fits()]
        fit = fits[0] if len(fits) == 1 else fuse(data, self.split, *fits)
        visits, score = data.visit_means(self.split.validation, data.target.score(fit.validation))
        people = [self.prepared.visits[visit].participant for visit in visits]
        validation = pd.DataFrame({"participant": people, "score": score, "truth": data.truth[visits]})
        is_refitted = spec_of(self.settings.model).learns_from_everyone
        return fit, data.target.calibrate(validation, data.truth[self.trained_visits()], is_refitted)
