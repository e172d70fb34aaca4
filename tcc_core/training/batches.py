"""Training batches: drawn by the target's weights, and varied as microphones and codecs vary them."""

import numpy as np
import torch
from torch import Tensor

from tcc_core.features.mfcc import BANDS, COEFFICIENTS, DCT, FLOOR_DB, FRAMES
from tcc_core.records.settings import BATCH_SIZE
from tcc_core.training.dataset import Dataset


def augment(mfcc: Tensor, deviation: Tensor) -> Tensor:
    """Give each of (batch, frames, 40) another frequency response, noise floor, bandwidth and coding noise."""
    size = (len(mfcc), 1, 1)
    # A filter multiplies the spectrum, so it adds a constant to each coefficient.
    bands = (mfcc + 0.5 * deviation * torch.randn(len(mfcc), 1, COEFFICIENTS)) @ DCT.T
    position = torch.linspace(0, 1, BANDS)
    top = torch.where(torch.rand(size) < 0.2, 0.75 + 0.25 * torch.rand(size), 1.0)
    bands -= 100.0 * (position > top)
    noise_db = 25 * torch.rand(size) * (torch.rand(size) < 0.5) * (1 - position * torch.rand(size))
    varied = bands.clamp_(min=FLOOR_DB + noise_db) @ DCT
    return varied.addcmul_(torch.randn(FRAMES, COEFFICIENTS), 2 * torch.rand(size))


class Batches:
    def __init__(self, data: Dataset, segments: np.ndarray, seed: int, deviation: Tensor | None) -> None:
        """`deviation`, each coefficient's over the training set, turns augmentation on."""
        self.data, self.segments, self.deviation = data, segments, deviation
        self.weights, self.allowed = data.weights(segments), set(segments.tolist())
        self.rng = np.random.default_rng(seed)

    def shifted(self, segment: int) -> np.ndarray:
        """9 s from a random start. It runs on into the next segment only if that is for training too."""
        data, parts = self.data, [segment]
        if segment + 1 in self.allowed and data.visit[segment + 1] == data.visit[segment]:
            parts.append(segment + 1)
        frames = np.concatenate([data.read(part)[: data.frames[part]] for part in parts])
        return frames.take(np.arange(FRAMES) + self.rng.integers(data.frames[segment]), axis=0, mode="wrap")

    def draw(self) -> tuple[Tensor, Tensor, Tensor]:
        """MFCCs, truths and sexes."""
        chosen = self.rng.choice(self.segments, BATCH_SIZE, p=self.weights)
        visits = self.data.visit[chosen]
        truth, sex = torch.tensor(self.data.truth[visits]).float(), torch.tensor(self.data.sex[visits]).float()
        if self.deviation is None:
            return torch.from_numpy(np.stack([self.data.read(s) for s in chosen])), truth, sex
        mfcc = augment(torch.from_numpy(np.stack([self.shifted(s) for s in chosen])), self.deviation)
        # Mixup (Zhang et al., 2018): blending pairs of segments and their labels makes voices hard to memorise.
        blend = torch.tensor(self.rng.beta(0.4, 0.4, BATCH_SIZE)).float()
        sex = sex.lerp(sex.flip(0), blend).masked_fill(sex.minimum(sex.flip(0)) < 0, -1)
        return mfcc.lerp_(mfcc.flip(0), blend[:, None, None]), truth.lerp(truth.flip(0), blend), sex
