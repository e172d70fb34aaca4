"""Where a vowel is sustained. The speech detector takes a long, steady vowel for a tone, and throws it away."""

import numpy as np

from tcc_core.audio.waveform import FRAME, RATE_HZ, Waveform

_BELOW_LOUD_DB = 20
_ROOM_FRAMES, _ROOM_BELOW_DB, _ABOVE_ROOM_DB = 10, 9, 6
_LOWEST_BEEP_HZ, _BEEP_SHARE = 350, 0.99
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


def _is_beep(samples: np.ndarray) -> bool:
    """A voice has harmonics, and a recorder's cue has one tone."""
    pieces = samples[: len(samples) // (2 * FRAME) * 2 * FRAME].reshape(-1, 2 * FRAME)
    spectrum = np.median(np.abs(np.fft.rfft(pieces * np.hanning(2 * FRAME))) ** 2, axis=0)
    peak = int(spectrum.argmax())
    is_high = peak * RATE_HZ / (2 * FRAME) > _LOWEST_BEEP_HZ
    return is_high and spectrum[peak - 4 : peak + 5].sum() > _BEEP_SHARE * spectrum.sum()


def _least_power(power: np.ndarray, loud: float) -> float:
    """Of a frame that sounds. It must also stand above the room, as that is before anything begins."""
    room = np.median(power[power > 0][:_ROOM_FRAMES])
    is_before_the_vowel = room < loud * 10 ** (-_ROOM_BELOW_DB / 10)
    return max(loud * 10 ** (-_BELOW_LOUD_DB / 10), room * 10 ** (_ABOVE_ROOM_DB / 10) if is_before_the_vowel else 0)


def _loud_stretches(wave: Waveform, power: np.ndarray, loud: float) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(np.r_[False, power > _least_power(power, loud), False])).reshape(-1, 2) * FRAME
    stretches: list[tuple[int, int]] = []
    for start, stop in edges.tolist():
        if stretches and start - stretches[-1][1] < _BRIDGED_S * RATE_HZ:
            start = stretches.pop()[0]
        stretches.append((start, min(stop, len(wave))))
    return stretches


def loud_power(power: np.ndarray) -> float:
    """The loud frames, not the mean, set the level: added silence must not change it."""
    return float(np.quantile(power[power > power.max() * 1e-5], 0.95))


def find_phonation(wave: Waveform, power: np.ndarray, loud: float) -> list[tuple[int, int]]:
    """Loud, periodic stretches as (start, stop) samples. `power` is each frame's, and `loud` that of the loud ones."""

    def opening(start: int, stop: int) -> np.ndarray:
        return wave.read(start, min(stop, start + 10 * RATE_HZ))

    stretches = [(start, stop) for start, stop in _loud_stretches(wave, power, loud) if stop - start >= 2 * FRAME]
    if beeps := [stretch for stretch in stretches if _is_beep(opening(*stretch))]:
        power = power.copy()
        for start, stop in beeps:
            power[max(start // FRAME - 1, 0) : stop // FRAME + 2] = 0
        stretches = _loud_stretches(wave, power, loud_power(power)) if power.any() else []
    return [
        (start, stop)
        for start, stop in stretches
        if stop - start >= _SHORTEST_S * RATE_HZ and _is_periodic(opening(start, stop))
    ]
