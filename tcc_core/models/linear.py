"""Penalised linear models of a fixed description of each segment."""

import numpy as np
import torch
from torch import Tensor, nn

from tcc_core.features.mfcc import COEFFICIENTS
from tcc_core.models.base import Classical, Examples, Inputs, Objective
from tcc_core.models.wording import ModelWords, TargetWords
from tcc_core.records.settings import Settings


def moments(inputs: Inputs) -> Tensor:
    """(batch, 80): each MFCC's mean and deviation over time."""
    return torch.cat([inputs["mfcc"].mean(1), inputs["mfcc"].std(1)], dim=1)


def standardise(x: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The standardised values, and each column's weighted mean and deviation. A missing value counts as the mean."""
    if np.isnan(x).any():
        known = ~np.isnan(x)
        x = np.where(known, x, weight @ np.nan_to_num(x) / np.maximum(weight @ known, 1e-12))
    mean = weight.astype(x.dtype) @ x
    deviation = np.sqrt(weight.astype(x.dtype) @ (x - mean) ** 2) + 1e-6
    deviation[np.ptp(x, axis=0) == 0] = 1  # what never varied in training must not count later
    return (x - mean) / deviation, mean, deviation


class Linear(Classical):
    """Validation participants choose the penalty."""

    stream: str
    column_names: tuple[str, ...] = ()
    """Where its features have names that a reader knows."""
    inverse_penalties: tuple[float, ...]
    """A handful of validation participants choose noisily, so only those that suit the features are offered."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.centre = nn.Buffer(torch.zeros(width))
        self.weight = nn.Buffer(torch.zeros(width))
        self.bias = nn.Buffer(torch.zeros(()))

    def describe(self, inputs: Inputs) -> Tensor:
        """(batch, width)"""
        raise NotImplementedError

    @classmethod
    def words(cls, settings: Settings, target: TargetWords) -> ModelWords:
        training = f"The linear model was a {target.linear_model} on standardised features, with an L2 penalty."
        return ModelWords([training], ["the penalty"])

    def centred(self, inputs: Inputs) -> Tensor:
        return (self.describe(inputs) - self.centre).nan_to_num()

    def streams(self, inputs: Inputs) -> dict[str, Tensor]:
        return {self.stream: self.centred(inputs) @ self.weight + self.bias}

    def fit(self, train: Examples, validation: Examples, objective: Objective) -> None:
        x, mean, deviation = standardise(train.summarise(self.describe), train.weight)
        held_out = np.nan_to_num(validation.summarise(self.describe) - mean) / deviation

        def validation_error(fitted: tuple[np.ndarray, float]) -> float:
            weight, bias = fitted
            return float(validation.weight @ objective.errors(held_out @ weight + bias, validation.truth))

        fits = [objective.fit_linear(x, train.truth, train.weight, c / x.shape[1]) for c in self.inverse_penalties]
        self.keep(*min(fits, key=validation_error), mean, deviation)

    def keep(self, weight: np.ndarray, bias: float, mean: np.ndarray, deviation: np.ndarray) -> None:
        """From a fit to standardised features."""
        self.centre.copy_(torch.tensor(mean))
        self.weight.copy_(torch.tensor(weight / deviation))
        self.bias.fill_(bias)
        self.coefficients = dict(zip(self.column_names, weight.tolist(), strict=False))


class MfccLinear(Linear):
    stream = "MFCC statistics"
    inverse_penalties = (1e3, 1e4)

    def __init__(self) -> None:
        super().__init__(2 * COEFFICIENTS)

    def describe(self, inputs: Inputs) -> Tensor:
        return moments(inputs)
