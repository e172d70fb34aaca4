"""What each fifth of a second of speech says about who is speaking. `scripts/train_voiceprints.py` made the weights."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from tcc_core import cores, spans, workspace
from tcc_core.audio.mel import mel_filters
from tcc_core.audio.recording import Recording
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.progress import Progress, silent

WEIGHTS = workspace.BUNDLED_CHECKPOINTS / "speakers" / "voiceprints.safetensors"
REVISION = 2
"""Raise it with any change to the weights or to the search for speakers, so that cached results are not reused."""
BANDS, HOP, SIZE = 80, 320, 64
_WINDOW, _WIDTH = 640, 160
"""A window of 40 ms shows a voice's harmonics, and so its pitch."""
_FRAMES_PER_BLOCK = 10
BLOCK = _FRAMES_PER_BLOCK * HOP
BLOCK_S = BLOCK / RATE_HZ
_BLOCKS_AT_ONCE = 300
_QUIET_POWER = 0.02
_FILTERS = mel_filters(1024, BANDS, 7600)


def mel_power(samples: np.ndarray) -> Tensor:
    """(bands, frames). Frame i is centred on the middle of the i-th 20 ms."""
    padded = nn.functional.pad(torch.from_numpy(samples), [(_WINDOW - HOP) // 2] * 2)
    spectrum = torch.fft.rfft(padded.unfold(0, _WINDOW, HOP) * torch.hann_window(_WINDOW), 1024)
    return ((spectrum.real.square() + spectrum.imag.square()) @ _FILTERS).T


class VoiceNetwork(nn.Module):
    """Gives each frame a vector. A stretch's voiceprint is the direction of their sum, so stretches add up."""

    def __init__(self) -> None:
        super().__init__()

        def layer(inputs: int, size: int, dilation: int) -> nn.Module:
            convolution = nn.Conv1d(inputs, _WIDTH, size, dilation=dilation, padding="same")
            return nn.Sequential(convolution, nn.ReLU(), nn.BatchNorm1d(_WIDTH))

        self.first = nn.Sequential(nn.BatchNorm1d(BANDS), layer(BANDS, 3, 1))
        self.later = nn.ModuleList([layer(_WIDTH, 3, 2), layer(_WIDTH, 3, 3), layer(_WIDTH, 1, 1)])
        self.vector = nn.Conv1d(_WIDTH, SIZE, 1)
        self.gate = nn.Conv1d(_WIDTH, 1, 1)

    def forward(self, power: Tensor) -> Tensor:
        """From (batch, bands, frames) at the standard level, to (batch, size, frames)."""
        x = self.first((power + 1e-5).log())
        for layer in self.later:
            x = x + layer(x)
        return self.vector(x) * self.gate(x).sigmoid()


@functools.cache
def _network() -> VoiceNetwork:
    network = VoiceNetwork()
    network.load_state_dict(load_file(WEIGHTS))
    return network.eval()


@dataclass(frozen=True)
class Blocks:
    """Speech in pieces of about 0.2 s, in order."""

    starts: np.ndarray
    stops: np.ndarray
    """In samples."""
    vectors: np.ndarray
    """(blocks, size)"""
    power: np.ndarray
    """Against the mean of the recording's speech."""

    def __len__(self) -> int:
        return len(self.starts)

    def part(self, rows: np.ndarray) -> "Blocks":
        return Blocks(self.starts[rows], self.stops[rows], self.vectors[rows], self.power[rows])

    def followed_by(self, vectors: np.ndarray) -> "Blocks":
        """As if that speech came after a pause at the end."""
        starts = self.stops[-1] + BLOCK * np.arange(1, len(vectors) + 1)
        power = np.r_[self.power, np.ones(len(vectors))]
        return Blocks(
            np.r_[self.starts, starts], np.r_[self.stops, starts + BLOCK], np.r_[self.vectors, vectors], power
        )

    def within(self, stretches_s: Sequence[tuple[float, float]]) -> np.ndarray:
        """Whether each block's middle lies in one of them."""
        edges = np.array(spans.merge(stretches_s), float).ravel()
        return np.searchsorted(edges, (self.starts + self.stops) / 2 / RATE_HZ, "right") % 2 == 1

    @property
    def is_quiet(self) -> np.ndarray:
        return self.power < _QUIET_POWER

    @property
    def follows_a_gap(self) -> np.ndarray:
        return np.r_[True, self.starts[1:] > self.stops[:-1]]


@torch.inference_mode()
def _described(recording: Recording, edges: np.ndarray) -> tuple[np.ndarray, ...]:
    """The fields of `Blocks`, for those between these edges."""
    count = len(edges) - 1
    samples = recording.read(edges[0], edges[0] + count * BLOCK)
    frames = _network()(mel_power(samples)[None])[0].T
    vectors = frames.unflatten(0, (count, -1)).mean(1).numpy()
    return edges[:-1], edges[1:], vectors, np.square(samples).reshape(count, -1).mean(1) / 0.1**2


def describe(recording: Recording, stretches: Sequence[tuple[int, int]], progress: Progress = silent) -> Blocks:
    """It takes a minute at a time, so memory does not grow with the recording."""
    pieces: list[np.ndarray] = []
    parts: list[tuple[np.ndarray, ...]] = []
    for first, last in stretches:
        edges = np.r_[first + BLOCK * np.arange(max(round((last - first) / BLOCK), 1)), last]
        pieces += [edges[place : place + _BLOCKS_AT_ONCE + 1] for place in range(0, len(edges) - 1, _BLOCKS_AT_ONCE)]
    for part in cores.each(functools.partial(_described, recording), pieces):
        progress(len(parts) / len(pieces), "Listening for who speaks")
        parts.append(part)
    return Blocks(*map(np.concatenate, zip(*parts, strict=True)))
