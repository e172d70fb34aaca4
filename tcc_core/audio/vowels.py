"""Where a vowel is sustained. The speech detector takes a long, steady vowel for a tone, and throws it away."""

import numpy as np

from tcc_core.audio.waveform import FRAME, RATE_HZ, Waveform

_BELOW_LOUD_DB = 20
_SHORTEST_S, _BRIDGED_S = 0.5, 0.15
_LOWEST_PITCH_HZ, _HIGHEST_PITCH_HZ = 60, 600
_LEAST_PERIODICITY = 0.45
"""Praat's voicing threshold."""


def _is_periodic(samples: np.ndarray) -> bool:
    """By the autocorrelation of short pieces, in which the pitch hardly drifts."""
    pieces = samples[: len(samples) // (2 * FRAME) * 2 * FRAME].reshape(-1, 2 * FRAME)
    correlation = np.fft.irfft(np.abs(np.fft.rfft(pieces, 4 * FRAME)) ** 2)
    peaks = correlation[:, RATE_HZ // _HIGHEST_PITCH_HZ : RATE_HZ // _LOWEST_PITCH_HZ].max(1)
    return bool(np.median(peaks / np.maximum(correlation[:, 0], 1e-30)) > _LEAST_PERIODICITY)


def find_phonation(wave: Waveform, power: np.ndarray, loud: float) -> list[tuple[int, int]]:
    """Loud, periodic stretches as (start, stop) samples. `power` is each frame's, and `loud` that of the loud ones."""
    sounding = np.r_[False, power > loud * 10 ** (-_BELOW_LOUD_DB / 10), False]
    edges = np.flatnonzero(np.diff(sounding)).reshape(-1, 2) * FRAME
    stretches: list[tuple[int, int]] = []
    for start, stop in edges.tolist():
        if stretches and start - stretches[-1][1] < _BRIDGED_S * RATE_HZ:
            start = stretches.pop()[0]
        stretches.append((start, min(stop, len(wave))))
    return [
        (start, stop)
        for start, stop in stretches
        if stop - start >= _SHORTEST_S * RATE_HZ and _is_periodic(wave.read(start, min(stop, start + 10 * RATE_HZ)))
    ]
