"""Transformer-CNN-CNN (Yin et al., Electronics 12(2):328, 2023), and the parts that its Figure 3 tries alone."""

import torch
from torch import Tensor, nn

from tcc_core.features.mfcc import COEFFICIENTS, FRAMES
from tcc_core.models import in_parts
from tcc_core.models.attention import MultiHeadAttention
from tcc_core.models.base import Inputs, Network
from tcc_core.models.layers import ConvBlock, Dropout

LAYERS, HIDDEN, TIME_POOL = 4, 512, 4
_CNN_CHANNELS, _CNN_MOMENTS = 64, (FRAMES // 32) * (COEFFICIENTS // 32)
_CNN_VALUES = _CNN_CHANNELS * _CNN_MOMENTS
MEAN_VALUES = 2 * _CNN_CHANNELS + COEFFICIENTS
"""Of the three streams, once each is averaged over time."""


class TransformerLayer(nn.Module):
    """Equations 1 and 2, as written: no layer norm and no position code."""

    def __init__(self, heads: int, attention: str) -> None:
        super().__init__()
        self.attention = MultiHeadAttention(COEFFICIENTS, heads, attention)
        self.expand = nn.Linear(COEFFICIENTS, HIDDEN)
        self.dropout = Dropout(0.4)
        self.shrink = nn.Linear(HIDDEN, COEFFICIENTS)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attention(x)
        hidden = self.expand(x.flatten(0, 1)).relu_()
        return x + self.shrink(self.dropout(hidden)).view_as(x)


class TCC(Network):
    """`cnns` convolutional streams beside a transformer, which `attention=None` leaves out."""

    def __init__(self, attention: str | None, heads: int = 4, cnns: int = 2) -> None:
        super().__init__()
        self.cnns = cnns
        if cnns:
            # Each stream is one group of a grouped convolution: separate weights, one pass.
            self.cnn = nn.Sequential(
                ConvBlock(1, 16 * cnns, pool=2, groups=1),
                ConvBlock(16 * cnns, 32 * cnns, pool=4, groups=cnns),
                ConvBlock(32 * cnns, 64 * cnns, pool=4, groups=cnns),
            )
            for block in self.cnn.modules():
                if isinstance(block, nn.Conv2d):
                    block.weight.data = block.weight.data.contiguous(memory_format=torch.channels_last)
        self.layers = nn.ModuleList([TransformerLayer(heads, attention) for _ in range(LAYERS)] if attention else [])
        self.widths = {f"CNN {n + 1}": _CNN_VALUES for n in range(cnns)}
        if attention:
            self.widths["Transformer"] = COEFFICIENTS
        self.fusion = nn.Linear(sum(self.widths.values()), 2)
        nn.init.zeros_(self.fusion.weight)  # random weights on 3,624 values start as noise that must be unlearned

    @staticmethod
    def _steps(x: Tensor) -> Tensor:
        return x.unflatten(1, (-1, TIME_POOL)).amax(2)

    @staticmethod
    def _image(x: Tensor) -> Tensor:
        """One channel, laid out channels-last."""
        return x.unsqueeze(-1).permute(0, 3, 1, 2)

    def transformed(self, x: Tensor) -> Tensor:
        """(batch, 40): the transformer's stream, from scaled MFCCs of any length."""
        x = self._steps(x)
        for layer in self.layers:
            x = layer(x)
        return x.mean(1)

    @property
    def _blocks(self) -> list[ConvBlock]:
        return [block for block in self.cnn if isinstance(block, ConvBlock)]

    def _convolved(self, x: Tensor) -> Tensor:
        image = self._image(x)
        return in_parts.convolve(self._blocks, image) if in_parts.suits(self._blocks, image) else self.cnn(image)

    def mean_convolved(self, x: Tensor) -> Tensor:
        """(batch, 128): the CNN streams averaged over time, from scaled MFCCs of any length."""
        image = self._image(x)
        for block in self._blocks:
            image = block.pooled_first(image)
        return image.mean((2, 3))

    def tie_fusion(self, weight: Tensor, bias: Tensor) -> None:
        """Make the last layer a linear model of `mean_convolved` and `transformed`, side by side."""
        of_cnns, of_transformer = weight[:-COEFFICIENTS], weight[-COEFFICIENTS:]
        self.fusion.weight.data[0], self.fusion.bias.data[0] = 0, 0
        self.fusion.weight.data[1] = torch.cat([of_cnns.repeat_interleave(_CNN_MOMENTS) / _CNN_MOMENTS, of_transformer])
        self.fusion.bias.data[1] = bias

    def streams(self, inputs: Inputs) -> dict[str, Tensor]:
        x = self.scaled(inputs)
        outputs: list[Tensor] = []
        if self.cnns:
            outputs += self._convolved(x).flatten(1).chunk(self.cnns, dim=1)
        if self.layers:
            outputs.append(self.transformed(x))
        # A softmax over two classes depends only on the difference of its inputs, a sum over streams.
        weights = (self.fusion.weight[1] - self.fusion.weight[0]).split(list(self.widths.values()))
        bias = (self.fusion.bias[1] - self.fusion.bias[0]) / len(outputs)
        parts = zip(self.widths, outputs, weights, strict=True)
        return {name: (output * weight).sum(1) + bias for name, output, weight in parts}

    def attention(self, inputs: Inputs) -> Tensor | None:
        x, maps = self._steps(self.scaled(inputs)), []
        for layer in self.layers:
            assert isinstance(layer, TransformerLayer)
            maps.append(layer.attention.weights(x))
            x = layer(x)
        return torch.stack(maps, dim=1) if maps else None
