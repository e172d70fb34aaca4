"""Train the network that tells voices apart: `python -m scripts.train_voiceprints ACTORS.csv READERS.csv`.

It hears all of these readers, so tune and test with others. It hears no actor who tunes or tests.
"""

import sys
from pathlib import Path

import numpy as np
import soxr
import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor, nn

from scripts.people import Person, people
from tcc_core import hardware
from tcc_core.audio.voiceprints import BANDS, SIZE, WEIGHTS, VoiceNetwork, mel_power
from tcc_core.audio.waveform import RATE_HZ

SPEEDS = (0.8, 0.87, 0.93, 1.0, 1.07, 1.15, 1.24)
"""A voice played faster has a higher pitch and a shorter vocal tract, and counts as another person."""
STEPS, BATCH, FRAMES, MOST_S = 11000, 64, 70, 200
MARGIN, SHARPNESS = 0.2, 24
STANDARD_POWER = 0.4
"""The mean of `mel_power` for speech at the standard level."""


def voices(everybody: list[Person]) -> list[Tensor]:
    """The mel power of each person at each speed."""
    found = []
    for person in everybody:
        utterances = person.utterances()
        sound = np.concatenate([utterances[n] for n in np.random.default_rng(0).permutation(len(utterances))])
        found += [mel_power(soxr.resample(sound[: MOST_S * RATE_HZ], RATE_HZ * speed, RATE_HZ)) for speed in SPEEDS]
    return found


def _smooth_curves(decibels: float) -> Tensor:
    """(batch, bands, 1): random frequency responses."""
    return 10 ** (F.interpolate(decibels * torch.randn(BATCH, 1, 7), BANDS, mode="linear").mT / 10)


def elsewhere(power: Tensor) -> Tensor:
    """As if in another room, with another microphone, noise and level."""
    size = (BATCH, 1, 1)
    lag = torch.arange(FRAMES) - torch.arange(FRAMES)[:, None]
    decay = (0.2 + 0.55 * torch.rand(size)) ** lag.clamp_min(0) * (lag > 0)
    echo = power @ decay * torch.rand(size) * (torch.rand(size) < 0.7)
    power = (power + echo * torch.empty_like(power).uniform_(0.2, 1.8)) * _smooth_curves(4)
    power = power / power.mean((1, 2), keepdim=True) * STANDARD_POWER * 10 ** (0.4 * torch.randn(size))
    slope = 10 ** (-3 * torch.rand(size) * torch.linspace(-0.2, 0.8, BANDS)[:, None])
    noise = STANDARD_POWER * 10 ** (-1.5 - 3 * torch.rand(size)) * slope * _smooth_curves(3)
    top = torch.where(torch.rand(size) < 0.15, 0.7 + 0.25 * torch.rand(size), 1.0)
    return (power + noise * torch.empty_like(power).uniform_(0.1, 1.9)) * (torch.linspace(0, 1, BANDS)[:, None] <= top)


def train(every: list[Tensor]) -> VoiceNetwork:
    """With an additive-margin softmax over the voices."""
    torch.manual_seed(0)
    network, centres, rng = VoiceNetwork(), nn.Parameter(torch.randn(len(every), SIZE) / 8), np.random.default_rng(0)
    optimiser = torch.optim.AdamW([*network.parameters(), centres], weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.004, total_steps=STEPS, pct_start=0.1)
    for step in range(STEPS):
        chosen = rng.integers(len(every), size=BATCH)
        starts = rng.integers([every[voice].shape[1] - FRAMES for voice in chosen])
        power = torch.stack([every[voice][:, at : at + FRAMES] for voice, at in zip(chosen, starts, strict=True)])
        cosines = F.normalize(network(elsewhere(power)).mean(2)) @ F.normalize(centres).T
        truth = torch.from_numpy(chosen)
        margin = MARGIN * min(4 * step / STEPS, 1) * F.one_hot(truth, len(every))
        loss = F.cross_entropy(SHARPNESS * (cosines - margin), truth)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 200 == 0:
            print(f"Step {step}: loss {loss.item():.2f}")
    return network


if __name__ == "__main__":
    hardware.reuse_memory()
    WEIGHTS.parent.mkdir(exist_ok=True)
    actors, readers = people(Path(sys.argv[1]), "train"), people(Path(sys.argv[2]))
    save_file(train(voices(actors + readers)).state_dict(), WEIGHTS)
