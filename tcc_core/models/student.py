"""TCC as it is taught: its streams are averaged over time, and end in what an encoder would hear.

That is the paper's last layer with one weight for all moments, so a student becomes a plain TCC when it is done.
"""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from tcc_core import workspace
from tcc_core.models.layers import Dropout
from tcc_core.models.tcc import MEAN_VALUES, TCC
from tcc_core.records.settings import USUAL_HEADS

HEARD = 64
"""How many components of Whisper's layers the starting weights predict."""


def starting_weights_path(attention: str) -> Path:
    return workspace.BUNDLED_CHECKPOINTS / "starting" / f"{attention}.safetensors"


class Student(nn.Module):
    def __init__(self, attention: str, heads: int = USUAL_HEADS) -> None:
        super().__init__()
        self.attention = attention
        self.tcc = TCC(attention, heads)
        self.hearing = nn.Linear(MEAN_VALUES, HEARD)
        self.tcc.fusion.requires_grad_(False)
        for layer in self.tcc.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.weight.requires_grad_(False)  # it stays at 1, as `ConvBlock.pooled_first` needs
            if isinstance(layer, Dropout):
                layer.eval()

    def load_starting_weights(self) -> None:
        """Their batch norms are then left as they are, since a cohort has too few voices to measure them."""
        with workspace.reading("The file of TCC's starting weights", SafetensorError):
            self.load_state_dict(load_file(starting_weights_path(self.attention)))
        self.eval()

    def forward(self, mfcc: Tensor) -> Tensor:
        """From (batch, frames, 40) to (batch, 64)."""
        scaled = self.tcc.scaled({"mfcc": mfcc})
        return self.hearing(torch.cat([self.tcc.mean_convolved(scaled), self.tcc.transformed(scaled)], dim=1))

    @torch.no_grad()
    def finished(self, output: nn.Linear) -> TCC:
        """Its own TCC, which then gives `output` of what the student hears."""
        self.tcc.tie_fusion(output.weight[0] @ self.hearing.weight, output(self.hearing.bias)[0])
        return self.tcc.eval()
