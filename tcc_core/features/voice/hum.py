"""Taking steady tones, such as mains hum, out of a recording. Praat would take them for the voice's pitch.

Each tone's strength and phase are read where the recording is quiet, and that tone is subtracted. Unlike a notch
filter, this leaves the voice whole where a harmonic crosses the tone.
"""

import dataclasses

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, median_filter
from scipy.signal import find_peaks

from tcc_core.audio.recording import STANDARD_POWER, Recording
from tcc_core.audio.waveform import RATE_HZ, Waveform
from tcc_core.records.recordings import VOWEL

_WINDOW, _FINE = 4096, 16384
"""Samples in a quiet stretch, and the size of its padded spectrum, which has a bin for about every hertz."""
_QUIET_DB, _MOST_WINDOWS = 8, 60
_STANDS_OUT_DB, _FAINTEST_DB, _MOST_TONES = 10, 45, 24
_BLOCK = RATE_HZ // 100
_PIECE, _MARGIN = 10 * RATE_HZ, 3 * RATE_HZ
_SEARCHED_HZ, _SMOOTHING_BLOCKS = 2.0, 100


def _quiet_windows(recording: Recording) -> np.ndarray:
    """The first samples of the quietest stretches. Digital silence says nothing of the room."""
    hop = _WINDOW // 4
    power = np.concatenate([np.einsum("ij,ij->i", frames, frames) / hop for frames in recording.wave.frames(hop)])
    power = np.convolve(power, np.ones(4) / 4, "valid") / 10 ** (recording.quality.level_db / 10)
    is_quiet = (power > 1e-9) & (power < 10 ** (-_QUIET_DB / 10))
    if recording.task == VOWEL:  # its own soft end is steady tones too
        for start, stop in recording.speech:
            is_quiet[max((start - _WINDOW) // hop, 0) : (stop + RATE_HZ // 2) // hop] = False
    quiet = np.flatnonzero(is_quiet)
    return hop * quiet[np.argsort(power[quiet])[: min(max(len(power) // 6, 3), _MOST_WINDOWS)]]


def _find_tones(recording: Recording) -> tuple[np.ndarray, float]:
    """Their frequencies, and their level together against the speech."""
    if len(starts := _quiet_windows(recording)) < 3:
        return np.zeros(0), -np.inf
    window = np.hanning(_WINDOW)
    windows = np.stack([recording.read(start, start + _WINDOW) for start in starts]) * window
    power = np.median(np.abs(np.fft.rfft(windows, _FINE)) ** 2, axis=0) * 2 / window.sum() ** 2
    level_db = 10 * np.log10(power / STANDARD_POWER + 1e-20)
    least_db = np.maximum(median_filter(level_db, 101) + _STANDS_OUT_DB, -_FAINTEST_DB)
    peaks, _ = find_peaks(level_db, height=least_db, distance=10)
    peaks = peaks[np.argsort(-level_db[peaks])[:_MOST_TONES]]
    return peaks * RATE_HZ / _FINE, float(10 * np.log10(power[peaks].sum() / STANDARD_POWER + 1e-20))


def _tone(samples: np.ndarray, hertz: float, weights: np.ndarray) -> np.ndarray:
    """The tone near `hertz` in these samples. `weights` says how far each block can be trusted to show it."""
    carrier = np.exp(2j * np.pi * hertz * np.arange(len(samples)) / RATE_HZ)
    blocks = weights * (samples * carrier.conj()).reshape(-1, _BLOCK).mean(1)
    offsets_hz = np.fft.fftfreq(_FINE, _BLOCK / RATE_HZ)
    offset_hz = offsets_hz[(np.abs(np.fft.fft(blocks, _FINE)) * (np.abs(offsets_hz) < _SEARCHED_HZ)).argmax()]
    drift = np.exp(2j * np.pi * offset_hz * np.arange(len(blocks)) * _BLOCK / RATE_HZ)
    strength = gaussian_filter1d(blocks * drift.conj(), _SMOOTHING_BLOCKS) / (
        gaussian_filter1d(weights, _SMOOTHING_BLOCKS) + 1e-12
    )
    return 2 * ((strength * drift).repeat(_BLOCK) * carrier).real


def _without(samples: np.ndarray, tones_hz: np.ndarray) -> np.ndarray:
    power = maximum_filter1d(samples.reshape(-1, _BLOCK).var(1), 5)
    is_heard = power > 1e-9 * STANDARD_POWER
    if not is_heard.any():
        return samples
    quiet = np.quantile(power[is_heard], 0.2)
    weights = is_heard * (quiet / np.maximum(power, quiet)) ** 2
    tones = sum(_tone(samples, hertz, weights) for hertz in tones_hz)
    return samples - tones * is_heard.repeat(_BLOCK)


def without_tones(recording: Recording) -> tuple[Recording, float]:
    """Also the tones' level against the speech, in dB. A recording that has none is given back as it is."""
    tones_hz, level_db = _find_tones(recording)
    if not len(tones_hz):
        return recording, level_db
    wave, length, gain = Waveform(), len(recording.wave), recording.gain
    for start in range(0, length, _PIECE):
        cleaned = _without(recording.read(start - _MARGIN, start + _PIECE + _MARGIN), tones_hz)
        wave.append(cleaned[_MARGIN : _MARGIN + min(_PIECE, length - start)] / gain)
    return dataclasses.replace(recording, wave=wave), level_db
