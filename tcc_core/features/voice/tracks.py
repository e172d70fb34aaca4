"""A recording's pitch, loudness, syllables, pauses and voice quality, on its own timeline, and the measures of them."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tcc_core import spans
from tcc_core.audio.recording import Recording
from tcc_core.features.voice import envelope, praat, workers
from tcc_core.features.voice.definitions import Values
from tcc_core.features.voice.envelope import Envelope, Span, columns, decibels
from tcc_core.features.voice.pieces import sample
from tcc_core.features.voice.pitch import Register
from tcc_core.features.voice.praat import STEP_S
from tcc_core.features.voice.timing import SHORTEST_PAUSE_S, Timing, pause_weights

_QUALITY_PIECE_S, _QUALITY_MARGIN_S = 2, 0.06
_PITCH_HZ, _FORMANT_CEILING_HZ = (140, 180), (5000, 5500)
"""Praat's manual gives the first ceiling for men and the second for women. Between them it slides, so that a voice
near the border does not jump from one visit to the next."""
_IQR_OF_NORMAL, _OUTLIER_SDS, _LEAST_REACH_ST = 1.349, 3, 2
_FEWEST_FRAMES, _FEWEST_PAUSES = 10, 3
QUALITY = {"cpps_db": np.mean, "hnr_db": np.mean, "f1_hz": np.median, "f2_hz": np.median}
"""The measures of the rows of `Tracks.quality`, each with how its frames are summed up."""


@dataclass(frozen=True)
class Tracks:
    """Each array has a value for every 10 ms of the recording."""

    pitch_hz: np.ndarray
    """It is 0 outside the frames that the voice is measured in: the participant's strong, voiced ones."""
    level_db: np.ndarray
    """Of the vowels' band, at the standard level."""
    trend_db: np.ndarray
    """What of that is slow, and so may be the head's or the recorder's doing."""
    power: np.ndarray
    """(frames, bands), less the background, against full scale."""
    timing: Timing
    quality: np.ndarray
    """(4, frames): CPPS, harmonics to noise and two formants. They are NaN where they were not analysed."""
    span: Span
    """The part that counts."""

    @property
    def sounding(self) -> list[Span]:
        return spans.intersect(self.timing.sounding, [self.span])

    @property
    def pauses(self) -> list[Span]:
        return [(start, end) for start, end in self.timing.silences if end - start >= SHORTEST_PAUSE_S]

    @property
    def is_measured(self) -> np.ndarray:
        return (self.pitch_hz > 0) & envelope.covered([self.span], len(self.pitch_hz))

    def within(self, span: Span) -> "Tracks":
        return dataclasses.replace(self, span=span)


def full_scale_power(recording: Recording, heard: Envelope) -> np.ndarray:
    return (heard.power - heard.background) / recording.gain**2


def unknown_quality(frames: int) -> np.ndarray:
    return np.full((len(QUALITY), frames), np.nan, np.float32)


def analyse_quality(
    recordings: Sequence[Recording],
    stretches: Sequence[list[Span]],
    pitches_hz: Sequence[np.ndarray],
    register: Register,
    most_s: float,
) -> list[np.ndarray]:
    """`Tracks.quality` for each recording, in the voiced frames of a sample of its stretches."""
    ceiling_hz = float(np.interp(register.median_hz, _PITCH_HZ, _FORMANT_CEILING_HZ))
    voiced = []
    for number, (start, end) in sample(stretches, _QUALITY_PIECE_S, most_s):
        first = round(start / STEP_S)
        if len(frames := first + np.flatnonzero(pitches_hz[number][first : round(end / STEP_S)])):
            voiced.append((number, frames))

    def arguments(number: int, frames: np.ndarray) -> tuple[object, ...]:
        start, end = frames[0] * STEP_S - _QUALITY_MARGIN_S, frames[-1] * STEP_S + _QUALITY_MARGIN_S
        samples = envelope.read(recordings[number], (start, max(end, start + praat.SHORTEST_S)))
        return samples, frames * STEP_S - start, register.range_hz[0], ceiling_hz

    quality = [unknown_quality(len(own)) for own in pitches_hz]
    found = workers.run_each(praat.voice_quality, (arguments(*each) for each in voiced))
    for (number, frames), values in zip(voiced, found, strict=True):
        quality[number][:, frames] = values
    return quality


def timing_values(parts: Sequence[Tracks]) -> Values:
    if not (sounding_s := sum(spans.length(part.sounding) for part in parts)):
        return {}
    silences = [silence for part in parts for silence in spans.intersect(part.timing.silences, [part.span])]
    lengths_s = np.array([end - start for start, end in silences])
    weights = pause_weights(lengths_s)
    pauses, paused_s, whole_s = weights.sum(), weights @ lengths_s, sounding_s + lengths_s.sum()
    syllables = sum(np.diff(np.searchsorted(part.timing.syllables_s, part.span))[0] for part in parts)
    values = {
        "speech_rate_syl_s": syllables / whole_s,
        "articulation_rate_syl_s": syllables / (whole_s - paused_s),
        "pause_rate_per_min": 60 * pauses / whole_s,
        "pause_fraction": paused_s / whole_s,
        "pause_total_s": paused_s,
        "speaking_time_s": whole_s - paused_s,
    }
    if pauses >= 0.5:
        values["pause_mean_s"] = paused_s / pauses
    if pauses >= _FEWEST_PAUSES - 0.5:
        values["pause_sd_s"] = np.sqrt(weights @ (lengths_s - paused_s / pauses) ** 2 / (pauses - 1))
    return values


def _pitch_sd_st(hertz: np.ndarray) -> float:
    """Without the few frames far outside, which are the tracker's errors and would outweigh all others."""
    semitones = 12 * np.log2(hertz)
    lower, middle, upper = np.quantile(semitones, [0.25, 0.5, 0.75])
    reach = max(_OUTLIER_SDS * (upper - lower) / _IQR_OF_NORMAL, _LEAST_REACH_ST)
    return float(np.std(semitones[np.abs(semitones - middle) <= reach], ddof=1))


def voice_values(parts: Sequence[Tracks]) -> Values:
    measured = [(part, part.is_measured) for part in parts]
    hertz = np.concatenate([part.pitch_hz[frames] for part, frames in measured])
    if len(hertz) < _FEWEST_FRAMES:
        return {}
    power = np.concatenate([part.power[frames] for part, frames in measured])
    low, high = (power[:, columns(band)].sum(dtype=float) for band in ((50, 1000), (1000, 5000)))
    values = {
        "f0_median_hz": np.median(hertz),
        "f0_sd_st": _pitch_sd_st(hertz),
        "intensity_sd_db": np.std(
            np.concatenate([(part.level_db - part.trend_db)[frames] for part, frames in measured]), ddof=1
        ),
        "speech_level_db": decibels(np.median(power.sum(1))),
        "alpha_ratio_db": decibels(high / low) if min(low, high) > 0 else np.nan,
    }
    quality = np.concatenate([part.quality[:, frames] for part, frames in measured], axis=1)
    for (name, summary), track in zip(QUALITY.items(), quality, strict=True):
        if len(known := track[~np.isnan(track)]):
            values[name] = summary(known)  # type: ignore[operator]
    return values


def halves(parts: Sequence[Tracks]) -> tuple[list[Tracks], list[Tracks]]:
    """Cut where half of the sounding time has passed."""
    first, second = [], []
    left_s = sum(spans.length(part.sounding) for part in parts) / 2
    for part in parts:
        cut_s = part.span[0]
        for start, end in part.sounding:
            if left_s > 0:
                cut_s, left_s = min(end, start + left_s), left_s - (end - start)
        first.append(part.within((part.span[0], cut_s)))
        second.append(part.within((cut_s, part.span[1])))
    return first, second
