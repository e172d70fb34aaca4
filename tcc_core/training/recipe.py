"""A model's fits on one split, put together and calibrated."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tcc_core.evaluation.calibration import Calibration, calibrate
from tcc_core.training import tasks
from tcc_core.training.dataset import Dataset
from tcc_core.training.fit import Fit
from tcc_core.training.material import Material
from tcc_core.training.settings import Settings
from tcc_core.training.splits import Split
from tcc_core.training.tasks import Task

TCC_WEIGHTS = (0.0, 0.25, 0.5, 1.0)


def visit_means(data: Dataset, segments: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each visit's mean value, and its label."""
    visits, which = np.unique(data.visit[segments], return_inverse=True)
    return np.bincount(which, values) / np.bincount(which), data.label[visits]


def fuse(data: Dataset, split: Split, tcc: Fit, whisper: Fit) -> Fit:
    """Add the two log-odds, giving TCC the least weight that validates within one standard error of the best."""
    errors = []
    for weight in TCC_WEIGHTS:
        score, label = visit_means(data, split.validation, expit(whisper.validation + weight * tcc.validation))
        errors.append((score - label) ** 2 / np.bincount(label)[label])
    excess = np.array(errors) - min(errors, key=np.sum)
    weight = TCC_WEIGHTS[int(np.argmax(excess.mean(1) <= excess.std(1, ddof=1) / np.sqrt(len(label))))]
    weights = {f"{part}.{k}": v for part, fit in (("tcc", tcc), ("whisper", whisper)) for k, v in fit.weights.items()}
    return Fit(
        tcc.learning.model_copy(update={"tcc_weight": weight}),
        weights | {"tcc_weight": np.array(weight, np.float32)},
        whisper.validation + weight * tcc.validation,
        whisper.test + weight * tcc.test,
    )


@dataclass(frozen=True)
class Recipe:
    material: Material
    settings: Settings
    split: Split

    def tasks(self) -> list[Task]:
        """tcc-whisper is two fits, each shared with the model that uses it alone."""
        names = ["tcc-kernel", "whisper-logistic"] if self.settings.model == "tcc-whisper" else [self.settings.model]
        parts = [self.settings.but(model=name).settled(self.material.facts.segments) for name in names]
        return [Task.of(self.material, settings, self.split) for settings in parts]

    def trained_visits(self) -> np.ndarray:
        return np.unique(self.material.data.visit[np.concatenate([self.split.train, self.split.validation])])

    def result(self) -> tuple[Fit, Calibration]:
        """Once its tasks are finished."""
        data, fits = self.material.data, [tasks.kept(task) for task in self.tasks()]
        fit = fits[0] if len(fits) == 1 else fuse(data, self.split, *fits)
        score, label = visit_means(data, self.split.validation, expit(fit.validation))
        return fit, calibrate(score, label, float(data.label[self.trained_visits()].mean()))
