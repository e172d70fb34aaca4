"""Dropout and the convolution block, computed in a cheaper order than PyTorch's stock layers."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Dropout(nn.Module):
    """Dropout that spends one random byte on each value, so the rate is rounded to 1/256."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        if x.device.type != "cpu":
            return F.dropout(x, self.rate)
        dropped = round(self.rate * 256)
        bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(x.numel() // 8 + 1)
        kept = torch.from_numpy((bits.view(np.uint8) >= dropped).view(np.uint8))
        mask = kept.to(x.dtype).mul_(256 / (256 - dropped))
        return x * mask.as_strided(x.shape, torch.empty_like(x, device="meta").stride())


def max_pool(x: Tensor, size: int) -> Tensor:
    """Max pooling of (batch, channels, time, frequency), without the indices that training needs."""
    steps, bands = x.shape[2] // size, x.shape[3] // size
    rows = x.permute(0, 2, 3, 1)[:, : steps * size, : bands * size]
    for axis, length in ((1, steps), (2, bands)):
        first, second, *rest = rows.unflatten(axis, (length, size)).unbind(axis + 1)
        rows = torch.maximum(first, second)
        for other in rest:
            torch.maximum(rows, other, out=rows)
    return rows.permute(0, 3, 1, 2)


class ConvBlock(nn.Module):
    """Convolution, ReLU, batch norm, max pooling and dropout (section 3.1)."""

    def __init__(self, inputs: int, outputs: int, pool: int, groups: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, 3, padding=1, groups=groups)
        self.norm = nn.BatchNorm2d(outputs)
        self.pool = pool
        self.dropout = Dropout(0.3)

    def forward(self, x: Tensor) -> Tensor:
        x = self.conv(x)
        if self.norm.training or torch.is_grad_enabled() or (self.norm.weight < 0).any():
            return self.dropout(F.max_pool2d(self.norm(x.relu_()), self.pool))
        # ReLU and a batch norm of positive scale keep values in order, so pooling may go first.
        return self.norm(max_pool(x, self.pool).relu_())

    def pooled_first(self, x: Tensor) -> Tensor:
        """Quicker to train, and without dropout. It scores as `forward` does while the norm's scale is positive."""
        return self.norm(F.max_pool2d(self.conv(x), self.pool).relu_())
