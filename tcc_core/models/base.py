"""What every model offers to training and scoring."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from tcc_core import hardware
from tcc_core.features.mfcc import COEFFICIENTS
from tcc_core.models import recipe
from tcc_core.models.wording import ModelWords, TargetWords
from tcc_core.records.settings import BATCH_SIZE, Settings

SCORING_BATCH = 6
"""Small enough for TCC's largest image to stay in the processor's cache, and under the 32 MB that glibc reuses."""
Inputs = Mapping[str, Tensor]
"""A batch of segments' features, by their extractors' names. "mfcc" is (batch, 900, 40)."""
Batch = Mapping[str, np.ndarray]
"""The same as arrays."""


def spread(items: np.ndarray, most: int) -> np.ndarray:
    """At most that many, evenly spaced."""
    return items[np.unique(np.linspace(0, len(items) - 1, most).round().astype(int))]


class Objective(Protocol):
    """What a model needs to know of its target."""

    def loss(self, output: Tensor, truth: Tensor) -> Tensor: ...

    def errors(self, output: np.ndarray, truth: np.ndarray) -> np.ndarray: ...

    def fit_linear(
        self, x: np.ndarray, truth: np.ndarray, weight: np.ndarray, inverse_penalty: float
    ) -> tuple[np.ndarray, float]: ...


class Model(nn.Module):
    """Maps a segment's features to one output. For two classes, that is the log-odds of the positive one."""

    @property
    def device(self) -> torch.device:
        return next(self.buffers()).device

    def streams(self, inputs: Inputs) -> dict[str, Tensor]:
        """Each stream's part of the output, (batch,) apiece. They add up to it exactly."""
        raise NotImplementedError

    def attention(self, inputs: Inputs) -> Tensor | None:
        """(batch, layers, heads, steps, steps), for a model that has a transformer stream."""
        return None

    @classmethod
    def words(cls, settings: Settings, target: TargetWords) -> ModelWords:
        raise NotImplementedError

    def forward(self, inputs: Inputs) -> Tensor:
        return torch.stack(list(self.streams(inputs).values())).sum(0)

    def tensors(self, batch: Batch) -> Inputs:
        return {name: torch.as_tensor(values, device=self.device) for name, values in batch.items()}

    @torch.inference_mode()
    def predict(self, batch: Batch) -> np.ndarray:
        """Outputs in float32 precision, whatever the training used."""
        out = np.empty(len(next(iter(batch.values()))))
        for start in range(0, len(out), SCORING_BATCH):
            rows = slice(start, start + SCORING_BATCH)
            with hardware.exclusive(self.device):
                out[rows] = self(self.tensors({name: values[rows] for name, values in batch.items()})).cpu().numpy()
        return out

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        self.load_state_dict({name: torch.tensor(value) for name, value in arrays.items()})


class Network(Model):
    """A model of MFCCs that is trained by gradient descent."""

    learning_rate = 0.0005
    weight_decay = 0.0

    def __init__(self) -> None:
        super().__init__()
        self.deviation = nn.Buffer(torch.ones(COEFFICIENTS))

    @classmethod
    def words(cls, settings: Settings, target: TargetWords) -> ModelWords:
        steps = f"up to {settings.max_steps}" if settings.early_stopping else settings.max_steps
        beginning, adam = [], f"rate {cls.learning_rate:g}, batches of {BATCH_SIZE}"
        if settings.is_tutored:
            beginning = recipe.sentences(settings, target)
            adam = f"rate {recipe.learning_rate(settings):g}, batches of {recipe.STRETCHES} half segments"
        training = [
            *beginning,
            f"The network was trained with Adam ({adam}) for {steps} steps, "
            f"{'with' if settings.augment else 'without'} augmentation, on MFCCs less each segment's own mean.",
            "The moving average of the weights was kept at the step, after a warm-up, with the best validation "
            f"{target.error}.",
        ]
        return ModelWords(training, ["the training step"])

    def scaled(self, inputs: Inputs) -> Tensor:
        """The MFCCs less the segment's own mean, and over the training set's deviation.

        The mean says mostly who speaks and into what microphone, and a network that sees it learns that.
        """
        mfcc = inputs["mfcc"]
        return (mfcc - mfcc.mean(1, keepdim=True)) / self.deviation

    def loss(self, inputs: Inputs, truth: Tensor, sex: Tensor, objective: Objective) -> Tensor:
        """`sex` is 0, 1, or -1 where unknown."""
        return objective.loss(self(inputs).float(), truth)


@dataclass(frozen=True)
class Examples:
    """Segments as a model without a training loop sees them."""

    summarise: Callable[[Callable[[Inputs], Tensor]], np.ndarray]
    """Applies a function to every segment's features, a few segments at a time."""
    truth: np.ndarray
    weight: np.ndarray
    """As the target weighs visits, however long each spoke. Sums to 1."""
    visit: np.ndarray


class Classical(Model):
    """A model that scikit-learn fits in one call. What it learned is kept in buffers."""

    coefficients: dict[str, float] = {}
    """After fitting named features: the output's change for one standard deviation of each."""

    def fit(self, train: Examples, validation: Examples, objective: Objective) -> None:
        raise NotImplementedError
