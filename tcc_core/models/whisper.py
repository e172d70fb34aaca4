"""The trained parts of the models that listen through a frozen Whisper encoder."""

import torch
from torch import Tensor, nn

from tcc_core.models.base import Model
from tcc_core.models.classical import Logistic
from tcc_core.models.tcc import TCC


class WhisperLogistic(Logistic):
    """The Whisper stream alone: logistic regression on the time-averaged encoder layers."""

    stream = "Whisper"
    inverse_penalties = (1e2, 1e3, 1e4, 1e5)

    def describe(self, mfcc: Tensor, embedding: Tensor | None) -> Tensor:
        assert embedding is not None
        return embedding


class TccWhisper(Model):
    """TCC-kernel and the Whisper stream, trained apart. Their log-odds are added, TCC's with a weight."""

    def __init__(self, heads: int, width: int) -> None:
        super().__init__()
        self.tcc = TCC("kernel", heads)
        self.whisper = WhisperLogistic(width)
        self.tcc_weight = nn.Buffer(torch.zeros(()))

    def streams(self, mfcc: Tensor, embedding: Tensor | None = None) -> dict[str, Tensor]:
        weighted = {name: self.tcc_weight * part for name, part in self.tcc.streams(mfcc).items()}
        return weighted | self.whisper.streams(mfcc, embedding)

    def attention(self, mfcc: Tensor) -> Tensor | None:
        return self.tcc.attention(mfcc)
