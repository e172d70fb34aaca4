"""The range in which a voice's pitch is looked for, and its pitch on the recording's own timeline."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from tcc_core.audio.recording import Recording
from tcc_core.features.voice import envelope, praat, workers
from tcc_core.features.voice.envelope import HOP, Span
from tcc_core.features.voice.pieces import pieces, sample
from tcc_core.features.voice.praat import STEP_S, PitchRange
from tcc_core.progress import Progress, silent

_FLOOR_FACTOR, _CEILING_FACTOR = 0.6, 2.0
"""Of the median. Half of it, where octave errors fall, lies outside."""
_SAMPLE_S, _PIECE_S, _FEWEST_FRAMES = 60, 10, 20
_MARGIN_S = 0.05
_BINS_PER_OCTAVE = 24
_LEAST_SHARE, _NOTABLE_SHARE = 0.2, 0.05
"""Of a mode that may be the voice's own pitch, and of a lower one that the range must keep out."""
_JUMPS_PER_S = 0.5
_LOWEST_FLOOR_HZ, _HIGHEST_CREAK_HZ, HIGHEST_VOICE_HZ = 40, 80, 450
_OCTAVE_MARGIN, _ABOVE_CREAK = 0.2, 1.3
_DEEP, _SHALLOW = 0.2, 0.6
"""A valley's height against the lower of the two modes beside it."""


@dataclass(frozen=True)
class Register:
    median_hz: float
    range_hz: PitchRange
    rival_hz: float | None = None
    """Another pitch at which much of the voicing lies."""
    is_one_voice: bool = True
    """The rival is this voice's creak, or its pitch taken an octave too low."""


def _padded(stretches: Sequence[Span]) -> list[Span]:
    """Praat gives no pitch within half a window of a sound's ends."""
    return [(max(start - _MARGIN_S, 0), end + _MARGIN_S) for start, end in stretches]


def _valleys_hz(hertz: np.ndarray) -> np.ndarray:
    """Where the distribution of pitch falls nearly to nothing between two modes."""
    lowest_hz = praat.WIDE_RANGE_HZ[0]
    bins = np.maximum(np.rint(_BINS_PER_OCTAVE * np.log2(hertz / lowest_hz)), 0).astype(int)
    counts = gaussian_filter1d(np.bincount(bins, minlength=100).astype(float), 2, mode="constant")
    peaks, _ = find_peaks(counts, prominence=0.03 * counts.max())
    bins_hz, valleys_hz = lowest_hz * 2 ** (np.arange(len(counts)) / _BINS_PER_OCTAVE), []
    for low, high in itertools.pairwise(peaks):
        valley = low + counts[low:high].argmin()
        # A low voice reaches down to its own creak, so the valley between those is shallow.
        may_be_creak = bins_hz[low] < _HIGHEST_CREAK_HZ and bins_hz[high] > _ABOVE_CREAK * bins_hz[low]
        if counts[valley] < (_SHALLOW if may_be_creak else _DEEP) * min(counts[low], counts[high]):
            valleys_hz.append(bins_hz[valley])
    return np.array(valleys_hz)


def _slips_between(modes: np.ndarray, lower: int, upper: int) -> bool:
    """One voice slips between its two modes within a syllable. Two voices take turns. Unvoiced frames are -1."""
    frames = np.flatnonzero((modes == lower) | (modes == upper))
    jumps = np.count_nonzero((np.diff(modes[frames]) != 0) & (np.diff(frames) <= 3))
    return bool(jumps >= _JUMPS_PER_S * STEP_S * min(np.count_nonzero(modes == mode) for mode in (lower, upper)))


def register_of(hertz: np.ndarray) -> Register | None:
    """From a first pass over a wide range, which is 0 where unvoiced. None if hardly anything is voiced."""
    if np.count_nonzero(hertz) < _FEWEST_FRAMES:
        return None
    valleys_hz = _valleys_hz(hertz[hertz > 0])
    modes = np.where(hertz > 0, np.searchsorted(valleys_hz, hertz), -1)
    shares = np.bincount(modes[modes >= 0]) / np.count_nonzero(hertz)
    large = sorted(mode for mode in np.argsort(-shares)[:2] if shares[mode] >= min(_LEAST_SHARE, shares.max()))
    medians_hz = {mode: float(np.median(hertz[modes == mode])) for mode in large}
    own, rival_hz, is_one_voice = large[0], None, True
    if len(large) == 2:
        lower, upper = large
        is_creak = medians_hz[lower] < _HIGHEST_CREAK_HZ and shares[lower] < shares[upper]
        is_one_voice = is_creak or _slips_between(modes, lower, upper)
        is_halved = is_one_voice and abs(np.log2(medians_hz[upper] / medians_hz[lower]) - 1) < _OCTAVE_MARGIN
        is_upper = (is_halved or shares[upper] > shares[lower]) and medians_hz[upper] < HIGHEST_VOICE_HZ
        own, rival_hz = (upper, medians_hz[lower]) if is_upper else (lower, medians_hz[upper])
    median_hz = medians_hz[own]
    floor_hz = max(_FLOOR_FACTOR * median_hz, _LOWEST_FLOOR_HZ)
    if own and shares[own - 1] > _NOTABLE_SHARE:
        floor_hz = max(floor_hz, valleys_hz[own - 1])
    return Register(median_hz, (round(floor_hz), round(_CEILING_FACTOR * median_hz)), rival_hz, is_one_voice)


def _placed(hertz: np.ndarray, piece: Span, frames: int) -> tuple[slice, np.ndarray]:
    first = round(piece[0] / STEP_S)
    hertz = hertz[: max(frames - first, 0)]
    return slice(first, first + len(hertz)), hertz


def fit_register(
    recordings: Sequence[Recording], stretches: Sequence[Sequence[Span]], is_strong: Sequence[np.ndarray]
) -> Register | None:
    """On a sample of each recording's stretches, in its strong frames."""
    sampled = sample([_padded(own) for own in stretches], _PIECE_S, _SAMPLE_S)
    calls = ((envelope.read(recordings[number], piece), praat.WIDE_RANGE_HZ) for number, piece in sampled)
    strong = [np.zeros(0)]
    for (number, piece), found in zip(sampled, workers.run_each(praat.pitch, calls), strict=True):
        frames, hertz = _placed(found, piece, len(is_strong[number]))
        strong.append(hertz * is_strong[number][frames])
    return register_of(np.concatenate(strong))


def track(
    recording: Recording, stretches: Sequence[Span], pitch_range: PitchRange, progress: Progress = silent
) -> np.ndarray:
    """In Hz for every 10 ms of the recording. It is 0 outside the stretches, and where the voice does not sound."""
    pitch_hz, parts = np.zeros(len(recording.wave) // HOP + 1), pieces(_padded(stretches), _PIECE_S)
    found = workers.run_each(praat.pitch, ((envelope.read(recording, part), pitch_range) for part in parts))
    for done, (part, own) in enumerate(zip(parts, found, strict=True)):
        progress(done / len(parts), "Measuring the voice")
        frames, hertz = _placed(own, part, len(pitch_hz))
        pitch_hz[frames] = hertz
    return pitch_hz * envelope.covered(stretches, len(pitch_hz))


def range_of(recording: Recording) -> PitchRange:
    """Where to look for the pitch of its speech."""
    register = fit_register([recording], [recording.speech_spans_s], [np.ones(len(recording.wave) // HOP + 1, bool)])
    return register.range_hz if register else praat.WIDE_RANGE_HZ


def pitch_of(samples: np.ndarray, range_hz: PitchRange) -> np.ndarray:
    """In Hz for every 10 ms, and 0 where the voice does not sound."""
    (hertz,) = workers.run_each(praat.pitch, [(samples, range_hz)])
    return hertz
