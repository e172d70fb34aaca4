"""MFCCs equal to librosa's. Importing librosa takes seconds and its first call compiles, so this is torch."""

import numpy as np
import torch
import torch.nn.functional as F

from tcc_core.audio.mel import mel_filters
from tcc_core.audio.segments import SEGMENT
from tcc_core.features.extractor import SoundExtractor
from tcc_core.records.models import ExtractorRef
from tcc_core.records.settings import Settings

WINDOW, HOP, FFT, BANDS, TOP_HZ, COEFFICIENTS = 400, 160, 512, 64, 7600, 40
FRAMES = SEGMENT // HOP
FLOOR_DB = -55.0
"""Bands quieter than this are raised to it (librosa's `amin`). It lies about 60 dB below the loud bands
of speech at the standard level, and hides the rounding noise and codec holes that differ between copies."""


def _cosines() -> torch.Tensor:
    """(bands, coefficients): the orthonormal DCT-II."""
    basis = np.cos(np.pi / BANDS * np.outer(np.arange(BANDS) + 0.5, np.arange(COEFFICIENTS)))
    return torch.tensor(basis / np.linalg.norm(basis, axis=0), dtype=torch.float32)


DCT = _cosines()
_FILTERS = mel_filters(FFT, BANDS, TOP_HZ).repeat_interleave(2, dim=0)  # for the real and the imaginary part
_HANN = F.pad(torch.hann_window(WINDOW), [(FFT - WINDOW) // 2] * 2)


def mfcc(samples: np.ndarray) -> np.ndarray:
    """(segments, 144000 samples) to (segments, 900 frames, 40). Frame i is centred on sample 160 i."""
    out = torch.empty(len(samples), FRAMES, COEFFICIENTS)
    for index, segment in enumerate(torch.from_numpy(samples)):  # one at a time stays in the cache
        frames = F.pad(segment, [FFT // 2] * 2).unfold(0, FFT, HOP)[:FRAMES]
        power = torch.view_as_real(torch.fft.rfft(frames * _HANN)).square_().flatten(1) @ _FILTERS
        torch.mm(power.clamp_min_(10 ** (FLOOR_DB / 10)).log10_().mul_(10), DCT, out=out[index])
    return out.numpy()


class Mfcc(SoundExtractor):
    name = identity = "mfcc"

    def of_sounds(self, samples: np.ndarray) -> np.ndarray:
        return mfcc(samples)

    @classmethod
    def methods(cls, ref: ExtractorRef, settings: Settings) -> list[str]:
        analysis = f"Hann window {WINDOW}, hop {HOP}, FFT {FFT}, {BANDS} mel bands to {TOP_HZ} Hz"
        return [*super().methods(ref, settings), f"Each segment gave {COEFFICIENTS} MFCCs ({analysis})."]
