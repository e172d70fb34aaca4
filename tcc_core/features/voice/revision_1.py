"""The measures of speech as the first releases took them. Only a checkpoint that was trained on those gets them.

Nothing here may change its results: `tests/features/test_revision_1.py` holds them.
"""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.signal import find_peaks

from tcc_core import spans
from tcc_core.audio.recording import Recording
from tcc_core.features.voice import envelope, praat, workers
from tcc_core.features.voice.definitions import Measurement, tidy
from tcc_core.features.voice.envelope import HOP, Span, read
from tcc_core.features.voice.pieces import pieces, sample
from tcc_core.features.voice.praat import STEP_S, PitchRange
from tcc_core.features.voice.turn_times import own_turns
from tcc_core.limits import SHORTEST_S
from tcc_core.records.recordings import mean_quality


@dataclass(frozen=True)
class _Tracks:
    pitch_hz: np.ndarray
    intensity_db: np.ndarray
    sounding: list[Span]
    pauses_s: list[float]
    syllables: int


def _pitch_range(recordings: Sequence[Recording]) -> PitchRange | None:
    sampled = sample([recording.speech_spans_s for recording in recordings], 10, 60)
    calls = ((read(recordings[number], piece), praat.WIDE_RANGE_HZ) for number, piece in sampled)
    hertz = np.concatenate([np.zeros(0), *workers.run_each(praat.pitch, calls)])
    if np.count_nonzero(hertz) < 20:
        return None
    lower, upper = np.quantile(hertz[hertz > 0], [0.25, 0.75])
    return round(0.75 * lower), round(1.5 * upper)


def _sounding_and_pauses(loud: list[Span], turns: list[Span]) -> tuple[list[Span], list[float]]:
    sounding: list[Span] = []
    pauses_s, starts, last_turn = [], [start for start, _ in turns], -1
    for start, end in spans.intersect(loud, turns):
        turn = bisect.bisect_right(starts, start)
        if end - start < 0.1:
            continue
        if turn == last_turn and start - sounding[-1][1] < 0.3:
            start = sounding.pop()[0]
        elif turn == last_turn:
            pauses_s.append(start - sounding[-1][1])
        sounding.append((start, end))
        last_turn = turn
    return sounding, pauses_s


def _silence_db(pitch_hz: np.ndarray, intensity_db: np.ndarray) -> float:
    if not intensity_db.any():
        return np.inf
    below_usual = np.median(intensity_db[pitch_hz > 0]) - 12 if pitch_hz.any() else np.inf
    return float(min(np.quantile(intensity_db[intensity_db > 0], 0.99) - 25, below_usual))


def _track(recording: Recording, pitch_range: PitchRange) -> _Tracks:
    contours, parts = np.zeros((2, len(recording.wave) // HOP + 2)), pieces(recording.speech_spans_s, 10)
    found = workers.run_each(praat.contours_of_revision_1, ((read(recording, part), pitch_range) for part in parts))
    for part, own in zip(parts, found, strict=True):
        first = round(part[0] / STEP_S)
        own = own[:, : contours.shape[1] - first]
        contours[:, first : first + own.shape[1]] = own
    pitch_hz, intensity_db = contours[0], np.maximum(contours[1], 0)
    silence_db = _silence_db(pitch_hz, intensity_db)
    loud = envelope.in_seconds(envelope.runs(intensity_db > silence_db))
    peaks, _ = find_peaks(intensity_db, height=silence_db, prominence=2, wlen=200)
    is_voiced = np.convolve(pitch_hz > 0, np.ones(5), "same") > 0
    return _Tracks(pitch_hz, intensity_db, *_sounding_and_pauses(loud, own_turns(recording)), is_voiced[peaks].sum())


def _timing(found: Sequence[_Tracks]) -> dict[str, float]:
    if not (sounding_s := sum(end - start for own in found for start, end in own.sounding)):
        return {}
    pauses_s, syllables = [pause for own in found for pause in own.pauses_s], sum(own.syllables for own in found)
    speaking_s = sounding_s + sum(pauses_s)
    return {
        "speech_rate_syl_s": syllables / speaking_s,
        "articulation_rate_syl_s": syllables / sounding_s,
        "pause_rate_per_min": 60 * len(pauses_s) / speaking_s,
        "pause_mean_s": float(np.mean(pauses_s)) if pauses_s else np.nan,
        "pause_fraction": sum(pauses_s) / speaking_s,
    }


def _prosody(found: Sequence[_Tracks]) -> dict[str, float]:
    voiced = [envelope.covered(own.sounding, len(own.pitch_hz)) & (own.pitch_hz > 0) for own in found]
    hertz = np.concatenate([own.pitch_hz[where] for own, where in zip(found, voiced, strict=True)])
    decibels = np.concatenate([own.intensity_db[where] for own, where in zip(found, voiced, strict=True)])
    if len(hertz) < 2:
        return {}
    return {
        "f0_median_hz": float(np.median(hertz)),
        "f0_sd_st": float(np.std(12 * np.log2(hertz), ddof=1)),
        "intensity_sd_db": float(np.std(decibels, ddof=1)),
    }


def _quality(recordings: Sequence[Recording], found: Sequence[_Tracks], floor_hz: float) -> dict[str, float]:
    def arguments(number: int, piece: Span) -> tuple[object, ...]:
        hertz = found[number].pitch_hz[round(piece[0] / STEP_S) : round(piece[1] / STEP_S)]
        return read(recordings[number], piece), np.flatnonzero(hertz) * STEP_S, floor_hz

    if not (sampled := sample([own.sounding for own in found], 2, 120)):
        return {}
    parts = list(workers.run_each(praat.quality_of_revision_1, (arguments(*each) for each in sampled)))
    harmonicity = np.concatenate([part.hnr_db for part in parts])
    formants = np.concatenate([part.formants_hz for part in parts], axis=1)
    low, high = np.sum([part.band_energies for part in parts], axis=0)
    first, second = np.median(formants, axis=1) if formants.size else (np.nan, np.nan)
    return {
        "cpps_db": float(np.average([part.cpps_db for part in parts], weights=[part.seconds for part in parts])),
        "hnr_db": float(harmonicity.mean()) if harmonicity.size else np.nan,
        "alpha_ratio_db": float(10 * np.log10(high / low)) if low and high else np.nan,
        "f1_hz": float(first),
        "f2_hz": float(second),
    }


def _untrusted(recordings: Sequence[Recording]) -> set[str]:
    quality, found = mean_quality([(recording.quality, recording.speech_s) for recording in recordings]), set()
    if quality.is_noisy:
        found |= {"cpps_db", "alpha_ratio_db", "hnr_db", "f1_hz", "f2_hz"}
    if quality.is_clipped:
        found |= {"cpps_db", "alpha_ratio_db", "hnr_db", "intensity_sd_db"}
    if quality.is_narrow:
        found |= {"cpps_db", "alpha_ratio_db", "f1_hz", "f2_hz"}
    if any(recording.channel and recording.turns is None for recording in recordings):
        found |= {"speech_rate_syl_s", "pause_rate_per_min", "pause_mean_s", "pause_fraction"}
    return found


def measure(recordings: Sequence[Recording]) -> Measurement:
    """It has only the values that a model takes in."""
    values: dict[str, float] = {}
    if sum(recording.speech_s for recording in recordings) >= SHORTEST_S and (pitch_range := _pitch_range(recordings)):
        found = [_track(recording, pitch_range) for recording in recordings]
        values = _timing(found) | _prosody(found) | _quality(recordings, found, pitch_range[0])
    return Measurement(values=tidy(values, _untrusted(recordings)), flags=[], warnings=[])
