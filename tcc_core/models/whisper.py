"""The trained parts of the models that use a frozen encoder."""

import numpy as np
import torch
from torch import Tensor, nn

from tcc_core.models.base import Examples, Inputs, Model, Objective, spread
from tcc_core.models.catalog import ONE_ROW_INVERSE_PENALTY
from tcc_core.models.linear import Linear, standardise
from tcc_core.models.tcc import TCC
from tcc_core.models.wording import ModelWords, TargetWords
from tcc_core.records.settings import Settings


class WhisperLinear(Linear):
    """The Whisper stream alone: a linear model of the time-averaged encoder layers."""

    stream = "Whisper"
    inverse_penalties = (1e2, 1e3, 1e4, 1e5)

    def describe(self, inputs: Inputs) -> Tensor:
        return inputs["embedding"]


class EncoderLinear(WhisperLinear):
    """One row for each visit and a fixed, strong penalty. That carries over to a new site better than segments do."""

    stream = "Encoder"
    segments_per_visit = 4
    """Long visits would otherwise be described more exactly than short ones, and often come from one site."""

    @classmethod
    def words(cls, settings: Settings, target: TargetWords) -> ModelWords:
        training = [
            f"It was a {target.linear_model} on the standardised mean of up to {cls.segments_per_visit} evenly spaced "
            "segments of each visit, with an L2 penalty that was fixed beforehand.",
            "It was fitted first without the validation set, and then again with it.",
        ]
        return ModelWords(training, [])

    def fit(self, train: Examples, validation: Examples, objective: Objective) -> None:
        values = train.summarise(self.describe)
        visits = np.split(np.arange(len(values)), np.flatnonzero(np.diff(train.visit)) + 1)
        rows = np.stack([values[spread(own, self.segments_per_visit)].mean(0) for own in visits])
        weight = np.array([train.weight[own].sum() for own in visits])
        x, mean, deviation = standardise(rows, weight)
        truth = train.truth[[own[0] for own in visits]]
        self.keep(*objective.fit_linear(x, truth, weight, ONE_ROW_INVERSE_PENALTY * len(visits)), mean, deviation)


class TccWhisper(Model):
    """TCC-kernel and the Whisper stream, trained apart. Their outputs are added, TCC's with a weight."""

    def __init__(self, heads: int, width: int) -> None:
        super().__init__()
        self.tcc = TCC("kernel", heads)
        self.whisper = WhisperLinear(width)
        self.tcc_weight = nn.Buffer(torch.zeros(()))

    def streams(self, inputs: Inputs) -> dict[str, Tensor]:
        weighted = {name: self.tcc_weight * part for name, part in self.tcc.streams(inputs).items()}
        return weighted | self.whisper.streams(inputs)

    @classmethod
    def words(cls, settings: Settings, target: TargetWords) -> ModelWords:
        tcc, whisper = TCC.words(settings, target), WhisperLinear.words(settings, target)
        training = [*tcc.training, "The encoder's stream was fitted apart.", *whisper.training]
        chosen = [*tcc.chosen_by_validation, *whisper.chosen_by_validation, "the weight of TCC beside the encoder"]
        return ModelWords(training, chosen)

    def attention(self, inputs: Inputs) -> Tensor | None:
        return self.tcc.attention(inputs)
