"""Speech as other rooms, microphones and recorders would have given it."""

import torch
import torch.nn.functional as F
from torch import Tensor

from tcc_core.features.mfcc import BANDS, DCT, FLOOR_DB

_ECHO_FRAMES = 32


def _between(power: Tensor, low: float, high: float) -> Tensor:
    """(batch, 1, 1): one random value for each item."""
    return power.new_empty(len(power), 1, 1).uniform_(low, high)


def _sometimes(power: Tensor, chance: float) -> Tensor:
    return _between(power, 0, 1) < chance


def _response(power: Tensor, decibels: float) -> Tensor:
    """(batch, 1, bands): smooth, random gains."""
    knots = power.new_empty(len(power), 1, 7).normal_(std=decibels)
    return 10 ** (F.interpolate(knots, BANDS, mode="linear", align_corners=True) / 10)


def _flutter(power: Tensor, height: Tensor) -> Tensor:
    """The chance ups and downs of a noise's power. Neighbouring frames overlap, and low bands are narrow."""
    chance = F.avg_pool1d(torch.randn_like(power).mT, 2, stride=1, padding=1).mT[:, 1:] * 2**0.5
    spread = 0.9 - 0.55 * height
    return (spread * chance - spread**2 / 2).exp()


def _quieter_room(power: Tensor) -> Tensor:
    """With the background taken off, as in a studio or after a call's noise suppression."""
    background = power[:, ::4].quantile(0.125, dim=1, keepdim=True, interpolation="lower")
    smoothed = F.avg_pool1d(power.mT, 3, stride=1, padding=1, count_include_pad=False).mT
    gain = 1 - _sometimes(power, 0.35) * _between(power, 1, 4) * background / smoothed
    return power * gain.clamp_min(10 ** _between(power, -2, -0.5))


def _echo(power: Tensor, height: Tensor) -> Tensor:
    """It takes 0.2 to 1 s to fall by 60 dB, and is at most a little stronger than the direct sound."""
    decay, frames = _between(power, 0.5, 0.87), power.shape[1]
    earlier, echo = F.pad(power, (0, 0, _ECHO_FRAMES, 0)), torch.zeros_like(power)
    for start in range(_ECHO_FRAMES):
        echo.add_(earlier[:, start : start + frames]).mul_(decay)
    strength = _sometimes(power, 0.55) * 10 ** _between(power, -1.6, 0.3) * (1 - decay)
    resonances = (0.5 * torch.randn_like(power[:, :1])).exp()
    return echo * strength * resonances * _flutter(power, height)


def _noise(power: Tensor, height: Tensor) -> Tensor:
    """For speech of power 1."""
    level = _sometimes(power, 0.6) * 10 ** _between(power, -4.8, -1.3)
    colour = 10 ** (_between(power, -3, 0) * (height - 0.2)) * _response(power, 3)
    return level * colour * _flutter(power, height)


def elsewhere(decibels: Tensor) -> Tensor:
    """From (batch, frames, 64 mel bands) to the MFCCs of each in a random room, at about the same level."""
    power = 10 ** (decibels / 10)
    level, height = power.mean((1, 2), keepdim=True), torch.linspace(0, 1, BANDS, device=power.device)
    power = _quieter_room(power)
    power = (power + _echo(power, height)) * _response(power, 4) + level * _noise(power, height)
    power *= height <= torch.where(_sometimes(power, 0.15), _between(power, 0.7, 1), 1)
    power *= level / power.mean((1, 2), keepdim=True) * 10 ** _between(power, -0.4, 0.4)
    return (10 * power.log10()).clamp_min(FLOOR_DB) @ DCT.to(power.device)
