"""A recording's power in bands of frequency, every 10 ms, and its steady background."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from tcc_core.audio.recording import STANDARD_POWER, Recording
from tcc_core.audio.waveform import FRAME, RATE_HZ
from tcc_core.features.voice.praat import STEP_S

Span = tuple[float, float]
Band = tuple[int, int]
"""From one of `EDGES_HZ` to another."""
EDGES_HZ = (50, 150, 250, 400, 600, 800, 1000, 1300, 1600, 2000, 2500, 3000, 3400, 4000, 4500, 5000, 6000, 7000, 8000)
SPEECH_BAND, VOWEL_BAND = (250, 8000), (250, 3400)
"""Hum and rumble lie below both, and a telephone passes the second."""
HOP = round(STEP_S * RATE_HZ)
_WINDOW = np.hanning(512).astype(np.float32)
_FIRST_BINS = np.ceil(np.array(EDGES_HZ[:-1]) * len(_WINDOW) / RATE_HZ).astype(int)
_FRAMES_AT_ONCE = 2000
_QUIETEST = 0.15
_DIGITAL_SILENCE = 1e-9 * STANDARD_POWER


def columns(band: Band) -> slice:
    return slice(EDGES_HZ.index(band[0]), EDGES_HZ.index(band[1]))


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, 1e-14))


def runs(mask: np.ndarray, bridged: int = 0) -> np.ndarray:
    """(runs, 2): where each stretch of True starts and stops. Gaps of fewer than `bridged` frames are closed."""
    found = np.flatnonzero(np.diff(np.r_[False, mask, False])).reshape(-1, 2)
    if not len(found):
        return found
    is_apart = found[1:, 0] - found[:-1, 1] >= bridged
    return np.stack([found[np.r_[True, is_apart], 0], found[np.r_[is_apart, True], 1]], axis=1)


def in_seconds(frames: np.ndarray) -> list[Span]:
    return [(start, end) for start, end in (frames * STEP_S).tolist()]


def covered(stretches: Sequence[Span], frames: int) -> np.ndarray:
    mask = np.zeros(frames, bool)
    for start, end in stretches:
        mask[max(round(start / STEP_S), 0) : max(round(end / STEP_S), 0)] = True
    return mask


def read(recording: Recording, span: Span) -> np.ndarray:
    """From frame to frame."""
    return recording.read(round(span[0] / STEP_S) * HOP, round(span[1] / STEP_S) * HOP)


def _is_heard(power: np.ndarray) -> np.ndarray:
    return minimum_filter1d(power.sum(1), 7) > _DIGITAL_SILENCE


@dataclass(frozen=True)
class Envelope:
    power: np.ndarray
    """(frames, bands), as mean squares at the standard level."""
    background: np.ndarray
    """(bands,): the power of the quietest frames."""
    speech_probability: np.ndarray
    is_own: np.ndarray
    """The frames of the participant's own turns. Without turns, all of them."""

    def __len__(self) -> int:
        return len(self.power)

    @property
    def is_heard(self) -> np.ndarray:
        """The frames that are not digital silence, which says nothing of the room."""
        return _is_heard(self.power)

    def level_db(self, band: Band) -> np.ndarray:
        """Over 30 ms, less the background, so that steady noise does not move a level that stands above it."""
        power = uniform_filter1d(self.power[:, columns(band)], 3, axis=0)
        return decibels(np.maximum(power - self.background[columns(band)], 0).sum(1))

    def loud_db(self, level_db: np.ndarray) -> float:
        """The level of the participant's stressed syllables. One outburst does not move it."""
        is_speech = self.is_own & (self.speech_probability > 0.3)
        return float(np.quantile(level_db[is_speech if is_speech.any() else self.is_own], 0.9))


def band_power(recording: Recording) -> np.ndarray:
    count, size, parts = len(recording.wave) // HOP + 1, len(_WINDOW), []
    for first in range(0, count, _FRAMES_AT_ONCE):
        last = min(first + _FRAMES_AT_ONCE, count) - 1
        frames = sliding_window_view(recording.read(first * HOP - size // 2, last * HOP + size // 2), size)[::HOP]
        parts.append(np.add.reduceat(np.abs(rfft(frames * _WINDOW)) ** 2, _FIRST_BINS, axis=1))
    return np.concatenate(parts) * np.float32(2 / size / np.square(_WINDOW).sum())


def envelope_of(recording: Recording) -> Envelope:
    power, heard = band_power(recording), recording.speech_probability
    probability = np.interp(np.arange(len(power)) * HOP, (np.arange(len(heard)) + 0.5) * FRAME, heard)
    turns = recording.own_turns or [(0, len(recording.wave))]
    is_own = covered([(start / RATE_HZ, stop / RATE_HZ) for start, stop in turns], len(power))

    is_heard = _is_heard(power) | ~_is_heard(power).any()
    total = uniform_filter1d(power[:, columns(SPEECH_BAND)].sum(1), 3)[is_heard]
    # Where somebody hardly pauses, the quietest frames would otherwise be soft speech.
    share = np.clip(np.mean(probability[is_heard] < 0.5) * 0.6, 0.02, _QUIETEST)
    return Envelope(power, power[is_heard][total <= np.quantile(total, share)].mean(0), probability, is_own)
