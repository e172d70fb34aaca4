"""Every call into Praat (Boersma and Weenink), through parselmouth. Both are under the GPL.

These functions run in the processes of `workers.py`. This module imports no torch, which keeps those quick to start.
"""

import contextlib
from typing import NamedTuple

import numpy as np
import parselmouth
from parselmouth.praat import call

from tcc_core.audio.waveform import RATE_HZ

STEP_S = 0.01
WIDE_RANGE_HZ = (50.0, 700.0)
SHORTEST_S = 0.2
"""Of a sound that these analyses can take."""
CPPS_SMOOTHING_S = 2 * STEP_S
"""Praat does not smooth in time unless its window holds two steps."""
_PEAK_AND_TREND = (60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust")
_UNVOICED_DB = -200
"""Praat's mark of a frame without harmonicity."""
PitchRange = tuple[float, float]


def version() -> str:
    return parselmouth.PRAAT_VERSION


def _sound(samples: np.ndarray) -> parselmouth.Sound:
    return parselmouth.Sound(samples.astype(np.float64), RATE_HZ)


def _at(times: np.ndarray, frame_times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The nearest frame's value at each time, and 0 where Praat has no frame."""
    nearest = np.rint((times - frame_times[0]) / STEP_S).astype(int)
    inside = (nearest >= 0) & (nearest < len(values))
    return np.where(inside, values[np.clip(nearest, 0, len(values) - 1)], 0)


def pitch(samples: np.ndarray, pitch_range: PitchRange) -> np.ndarray:
    """In Hz for every 10 ms from the start, and 0 where the voice does not sound."""
    found = _sound(samples).to_pitch_ac(STEP_S, pitch_range[0], pitch_ceiling=pitch_range[1])
    return _at(np.arange(0, len(samples) / RATE_HZ, STEP_S), found.xs(), found.selected_array["frequency"])


def _cepstrogram(sound: parselmouth.Sound, step_s: float) -> parselmouth.Data:
    return call(sound, "To PowerCepstrogram", 60, step_s, 5000, 50)


def cpps(sound: parselmouth.Sound, step_s: float = STEP_S, smoothing_s: float = CPPS_SMOOTHING_S) -> float:
    """Of all its frames, voiced or not."""
    return call(_cepstrogram(sound, step_s), "Get CPPS", "no", smoothing_s, 0.001, *_PEAK_AND_TREND)


def _cpps_frames(sound: parselmouth.Sound) -> tuple[np.ndarray, np.ndarray]:
    """Times, and the values whose mean `cpps` is."""
    smoothed = call(_cepstrogram(sound, STEP_S), "Smooth", CPPS_SMOOTHING_S, 0.001)
    table = call(call(smoothed, "To Table (peak prominence)", *_PEAK_AND_TREND), "Down to TableOfReal", "")
    times, _, prominences, *_ = call(table, "To Matrix").values.T
    return times, prominences


def _formants(sound: parselmouth.Sound, times: np.ndarray, ceiling_hz: float) -> np.ndarray:
    formant = sound.to_formant_burg(STEP_S, 5, ceiling_hz)
    return np.stack([_at(times, formant.xs(), call(formant, "To Matrix", number).values[0]) for number in (1, 2)])


def voice_quality(samples: np.ndarray, times: np.ndarray, floor_hz: float, formant_ceiling_hz: float) -> np.ndarray:
    """(4, times): CPPS, harmonics to noise, and the first two formants. They are NaN where Praat has none."""
    sound = _sound(samples)
    harmonicity = sound.to_harmonicity_cc(STEP_S, floor_hz)
    values = np.vstack(
        [
            _at(times, *_cpps_frames(sound)),
            _at(times, harmonicity.xs(), harmonicity.values[0]),
            _formants(sound, times, formant_ceiling_hz),
        ]
    )
    return np.where((values == 0) | (values == _UNVOICED_DB), np.nan, values)


def perturbation(samples: np.ndarray, pitch_range: PitchRange) -> tuple[float, float]:
    """Local jitter and shimmer in per cent, as in Praat's voice report. NaN without enough periods."""
    sound, (floor_hz, ceiling_hz) = _sound(samples), pitch_range
    periods = 0.8 / ceiling_hz, 1.25 / floor_hz, 1.3
    with contextlib.suppress(parselmouth.PraatError):
        pulses = call([sound, sound.to_pitch_cc(None, floor_hz, pitch_ceiling=ceiling_hz)], "To PointProcess (cc)")
        jitter = call(pulses, "Get jitter (local)", 0, 0, *periods)
        return 100 * jitter, 100 * call([sound, pulses], "Get shimmer (local)", 0, 0, *periods, 1.6)
    return np.nan, np.nan


def contours_of_revision_1(samples: np.ndarray, pitch_range: PitchRange) -> np.ndarray:
    """(2, frames): the pitch as above, and the intensity in dB."""
    hertz, intensity = pitch(samples, pitch_range), _sound(samples).to_intensity(50, STEP_S)
    return np.stack([hertz, np.interp(np.arange(len(hertz)) * STEP_S, intensity.xs(), intensity.values[0])])


class QualityOfRevision1(NamedTuple):
    seconds: float
    cpps_db: float
    hnr_db: np.ndarray
    band_energies: tuple[float, float]
    formants_hz: np.ndarray


def quality_of_revision_1(samples: np.ndarray, voiced_s: np.ndarray, floor_hz: float) -> QualityOfRevision1:
    sound = _sound(samples)
    harmonicity, spectrum = sound.to_harmonicity_cc(STEP_S, floor_hz).values[0], sound.to_spectrum()
    formants = _formants(sound, voiced_s, 5500)
    return QualityOfRevision1(
        seconds=sound.duration,
        cpps_db=cpps(sound, smoothing_s=0.01),
        hnr_db=harmonicity[harmonicity > _UNVOICED_DB],
        band_energies=(spectrum.get_band_energy(50, 1000), spectrum.get_band_energy(1000, 5000)),
        formants_hz=formants[:, formants.all(0)],
    )


def change_voice(
    samples: np.ndarray, formant_ratio: float, pitch_hz: float, range_factor: float, slowness: float
) -> np.ndarray:
    """The same words in another voice, for the example study."""
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably(0)")
    changed = call(_sound(samples), "Change gender", 70, 400, formant_ratio, pitch_hz, range_factor, slowness)
    return changed.values[0].astype(np.float32)
