"""One reader made into many voices, so that two hours of even reading cover how differently people speak.

Both Whisper and the MFCCs begin at a power spectrum, so a voice is changed there, and no sound has to be put together.
The ranges are guesses at what people do. Nothing in them was fitted to labelled speech.
"""

from dataclasses import dataclass

import numpy as np
import parselmouth
import torch
import torch.nn.functional as F
from scipy.ndimage import median_filter, uniform_filter1d
from torch import Tensor

from tcc_core.audio.segments import LEVEL
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.features.mfcc import FFT, FRAMES, HOP, WINDOW

BINS = FFT // 2 + 1
_LONGEST_WINDOW = 640
_MOST_SHIFT = 0.45
"""Of the pitch, as a logarithm. It keeps a stretched window within the longest."""
_ENVELOPE_BINS = 21
"""About 650 Hz, which smooths away the harmonics of any adult."""
_WINDOW_ENERGY = 3 * WINDOW / 8


@dataclass(frozen=True)
class Reader:
    sound: Tensor
    melody: Tensor
    """For each frame, the logarithm of the pitch over the reader's median."""
    voicing: Tensor
    """For each frame, from 0 to 1."""

    @classmethod
    def of(cls, sound: np.ndarray) -> "Reader":
        pitch = parselmouth.Sound(sound.astype(float), RATE_HZ).to_pitch_ac(HOP / RATE_HZ, 70, pitch_ceiling=450)
        hertz, times = pitch.selected_array["frequency"], np.arange(len(sound) // HOP) * HOP / RATE_HZ
        logs = np.log(hertz[hertz > 0])
        melody = np.interp(times, pitch.xs()[hertz > 0], (logs - np.median(logs)).clip(-_MOST_SHIFT, _MOST_SHIFT))
        voicing = np.interp(times, pitch.xs(), hertz > 0)
        tracks = uniform_filter1d(median_filter(melody, 9), 5), uniform_filter1d(voicing, 5).clip(0, 1)
        return cls(*(torch.tensor(values, dtype=torch.float32) for values in (sound, *tracks)))


@dataclass(frozen=True)
class Style:
    """The defaults change nothing."""

    size: float = 0
    """The logarithm of a factor on pitch and formants together, as a shorter or longer vocal tract gives."""
    tempo: float = 0
    unevenness: float = 0
    """Of the tempo."""
    pitch: float = 0
    melody: float = 0
    """−1 is a monotone, and 1 doubles every rise and fall."""
    breath: float = 0
    """The share of noise in the voice, which is reached at `breath_hz`."""
    breath_hz: float = 1000
    effort_db: float = 0
    """Added to the voice for each octave above `effort_hz`."""
    effort_hz: float = 500
    stress: float = 0
    """How much louder the loud moments get, as a power of their loudness."""

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Style":
        def sometimes(chance: float, low: float, high: float) -> float:
            return rng.uniform(low, high) if rng.random() < chance else 0

        return cls(
            size=rng.uniform(-0.24, 0.22),
            tempo=sometimes(0.9, -0.4, 0.55),
            unevenness=sometimes(0.5, 0.1, 0.3),
            pitch=sometimes(0.6, -0.2, 0.2),
            melody=sometimes(0.6, -0.85, 0.6),
            breath=sometimes(0.5, 0, 1),
            breath_hz=rng.uniform(400, 4800),
            effort_db=sometimes(0.7, -6.5, 4.5),
            effort_hz=rng.uniform(200, 900),
            stress=sometimes(0.6, -0.25, 0.35),
        )


def _at_bins(power: Tensor, bins: Tensor) -> Tensor:
    """Each frame's spectrum at fractional bins. Beyond the last it is mirrored, so that no band is left empty."""
    last = power.shape[1] - 1
    bins = last - (last - bins).abs()
    below = bins.long().clamp(0, last - 1)
    return power.gather(1, below).lerp(power.gather(1, below + 1), bins - below)


def _shifted_power(sound: Tensor, centres: Tensor, factor: Tensor) -> Tensor:
    """(frames, bins), as if each frame were played `factor` times as fast. That is (frames, 1)."""
    offsets = torch.arange(_LONGEST_WINDOW) - _LONGEST_WINDOW // 2
    hann = torch.cos(torch.pi * (offsets / (WINDOW * factor)).clamp(-0.5, 0.5)).square()
    frames = sound[(centres[:, None] + offsets) % len(sound)]
    power = torch.fft.rfft(frames * hann / factor, 2 * FFT).abs().square() + 1e-9
    return _at_bins(power, 2 * torch.arange(BINS) / factor)


def _envelope(power: Tensor) -> Tensor:
    weights = torch.hann_window(_ENVELOPE_BINS + 2, periodic=False)[1:-1]
    padded = F.pad(power, [_ENVELOPE_BINS // 2] * 2, mode="reflect")
    return padded.unfold(1, _ENVELOPE_BINS, 1) @ (weights / weights.sum())


def _with_breath(power: Tensor, envelope: Tensor, share: Tensor) -> Tensor:
    noise = torch.randn(FRAMES * HOP + WINDOW - HOP).unfold(0, WINDOW, HOP) * torch.hann_window(WINDOW)
    breath = torch.fft.rfft(noise, FFT) * (share * envelope / _WINDOW_ENERGY).sqrt()
    return (((1 - share) * power).sqrt() + breath).abs().square()


def spoken(reader: Reader, start: int, style: Style) -> Tensor:
    """(900 frames, 257): the power spectrum of 9 s in that style, from the frame `start` on, at the standard level."""
    wander = F.interpolate(torch.randn(1, 1, 32), FRAMES, mode="linear").flatten()
    pace = (style.tempo + style.unevenness * wander).exp()
    places = (start + pace.cumsum(0) - pace[0]) % len(reader.melody)
    melody, voicing = reader.melody[places.long(), None], reader.voicing[places.long(), None]

    shift = (style.size + style.pitch + style.melody * melody).clamp(-_MOST_SHIFT, _MOST_SHIFT)
    power = _shifted_power(reader.sound, (places * HOP).long(), shift.exp())
    # That moved the formants with the pitch. They go back to where the speaker's size puts them.
    moved = _envelope(power)
    envelope = _at_bins(moved, torch.arange(BINS) * (shift - style.size).exp())
    power = power / moved * envelope

    hertz = torch.linspace(0, RATE_HZ / 2, BINS)
    power = _with_breath(power, envelope, style.breath * voicing * (hertz / style.breath_hz).clamp(max=1))
    octaves = (hertz / style.effort_hz).clamp(min=1).log2().clamp(max=2.5)
    power = power * 10 ** (style.effort_db * voicing * octaves / 10)
    loudness = F.avg_pool1d(power.sum(1)[None], 5, stride=1, padding=2, count_include_pad=False).T
    power = power * (loudness / loudness.mean()).clamp(1e-3, 10) ** style.stress
    return power * (LEVEL**2 * _WINDOW_ENERGY * FFT / 2) / power.sum(1).mean()
