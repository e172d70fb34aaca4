"""From the recordings of one task to its measures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tcc_core import spans
from tcc_core.audio.recording import Recording
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.features.voice import praat, tracks, trust
from tcc_core.features.voice.definitions import MEASURES, Measurement
from tcc_core.features.voice.praat import STEP_S, PitchRange, VoiceQuality
from tcc_core.features.voice.tracks import Span, Tracks
from tcc_core.limits import SHORTEST_S
from tcc_core.progress import Progress, silent
from tcc_core.records.recordings import VOWEL

QUALITY_SAMPLE_S = 120.0
"""Voice quality costs the most, and changes the least, so longer speech is sampled."""
_QUALITY_PIECE_S = 2
_VOWEL_EDGE = 0.15
"""The share at each end of a vowel that is left out, as the voice starts and stops there."""
_MOST_VOWEL_S = 10
Values = dict[str, float]


@dataclass(frozen=True)
class _Part:
    """A recording, or a stretch of one, with what was found in it."""

    tracks: Tracks
    span: Span
    quality: list[tuple[Span, VoiceQuality]]
    latencies: list[float]

    def within(self, stretches: list[Span]) -> list[Span]:
        return spans.intersect(stretches, [self.span])


def _total_s(stretches: Sequence[Span]) -> float:
    return sum(end - start for start, end in stretches)


def _timing(parts: Sequence[_Part]) -> Values:
    sounding_s = sum(_total_s(part.within(part.tracks.sounding)) for part in parts)
    pauses = [end - start for part in parts for start, end in part.within(part.tracks.pauses)]
    syllables = sum(
        np.count_nonzero((part.span[0] <= part.tracks.syllables_s) & (part.tracks.syllables_s < part.span[1]))
        for part in parts
    )
    latencies = [latency for part in parts for latency in part.latencies]
    if not sounding_s:
        return {}
    speaking_s = sounding_s + sum(pauses)
    return {
        "speech_rate_syl_s": syllables / speaking_s,
        "articulation_rate_syl_s": syllables / sounding_s,
        "pause_rate_per_min": 60 * len(pauses) / speaking_s,
        "pause_mean_s": float(np.mean(pauses)) if pauses else np.nan,
        "pause_fraction": sum(pauses) / speaking_s,
        "response_latency_s": float(np.median(latencies)) if latencies else np.nan,
    }


def _prosody(parts: Sequence[_Part]) -> Values:
    frames = [(part.tracks, part.tracks.frames(part.within(part.tracks.sounding))) for part in parts]
    hertz = np.concatenate([own.pitch_hz[where] for own, where in frames])
    decibels = np.concatenate([own.intensity_db[where] for own, where in frames])
    if np.count_nonzero(voiced := hertz > 0) < 2:
        return {}
    return {
        "f0_median_hz": float(np.median(hertz[voiced])),
        "f0_sd_st": float(np.std(12 * np.log2(hertz[voiced]), ddof=1)),
        "intensity_sd_db": float(np.std(decibels[voiced], ddof=1)),
    }


def _quality(parts: Sequence[_Part]) -> Values:
    found = [each for part in parts for (start, _), each in part.quality if part.span[0] <= start < part.span[1]]
    if not found:
        return {}
    harmonicity = np.concatenate([each.hnr_db for each in found])
    formants = np.concatenate([each.formants_hz for each in found], axis=1)
    low, high = np.sum([each.band_energies for each in found], axis=0)
    first, second = np.median(formants, axis=1) if formants.size else (np.nan, np.nan)
    return {
        "cpps_db": float(np.average([each.cpps_db for each in found], weights=[each.seconds for each in found])),
        "hnr_db": float(harmonicity.mean()) if harmonicity.size else np.nan,
        "alpha_ratio_db": float(10 * np.log10(high / low)) if low and high else np.nan,
        "f1_hz": float(first),
        "f2_hz": float(second),
    }


def _analyse_quality(
    recordings: Sequence[Recording], found: Sequence[Tracks], stretches: Sequence[list[Span]], pitch_range: PitchRange
) -> list[list[tuple[Span, VoiceQuality]]]:
    """For each recording, pieces of its `stretches` with their quality."""
    every = [(number, piece) for number, own in enumerate(stretches) for piece in tracks.pieces(own, _QUALITY_PIECE_S)]
    sample = [every[place] for place in tracks.spread([b - a for _, (a, b) in every], QUALITY_SAMPLE_S)]

    def arguments(number: int, piece: Span) -> tuple[object, ...]:
        voiced = np.flatnonzero(found[number].pitch_hz[found[number].frames([piece])]) * STEP_S
        return tracks.read(recordings[number], piece), voiced, pitch_range

    results: list[list[tuple[Span, VoiceQuality]]] = [[] for _ in recordings]
    qualities = praat.run_each(praat.voice_quality, (arguments(*each) for each in sample))
    for (number, piece), quality in zip(sample, qualities, strict=True):
        results[number].append((piece, quality))
    return results


def _halves(parts: Sequence[_Part]) -> tuple[list[_Part], list[_Part]]:
    """Cut where half of the sounding time has passed."""
    first, second = [], []
    left_s = sum(_total_s(part.within(part.tracks.sounding)) for part in parts) / 2
    for part in parts:
        cut_s = part.span[0]
        for start, end in part.within(part.tracks.sounding):
            if left_s > 0:
                cut_s, left_s = min(end, start + left_s), left_s - (end - start)
        first.append(_Part(part.tracks, (part.span[0], cut_s), part.quality, []))
        second.append(_Part(part.tracks, (cut_s, part.span[1]), part.quality, []))
    return first, second


def _speech_parts(recordings: Sequence[Recording], found: list[Tracks], pitch_range: PitchRange) -> list[_Part]:
    quality = _analyse_quality(recordings, found, [own.sounding for own in found], pitch_range)
    return [
        _Part(own, (0, recording.wave.duration_s), pieces, tracks.response_latencies(recording))
        for recording, own, pieces in zip(recordings, found, quality, strict=True)
    ]


def _vowel_part(recordings: Sequence[Recording], found: list[Tracks], pitch_range: PitchRange) -> tuple[_Part, Values]:
    """The steady middle of the longest vowel, and the measures that only a vowel has."""
    held = [(stop - start, number, start) for number, each in enumerate(recordings) for start, stop in each.speech]
    length, number, first = max(held)
    length_s, middle_s = length / RATE_HZ, (first + length / 2) / RATE_HZ
    reach_s = min(length_s * (0.5 - _VOWEL_EDGE), _MOST_VOWEL_S / 2)
    steady, recording = (middle_s - reach_s, middle_s + reach_s), recordings[number]
    (quality,) = _analyse_quality([recording], [found[number]], [[steady]], pitch_range)
    ((jitter, shimmer),) = praat.run_each(praat.perturbation, [(tracks.read(recording, steady), pitch_range)])
    return _Part(found[number], steady, quality, []), {
        "jitter_percent": jitter,
        "shimmer_percent": shimmer,
        "phonation_s": length_s,
    }


def _tidy(values: Values, untrusted: set[str]) -> dict[str, float | None]:
    kept = {name: value for name, value in values.items() if name not in untrusted and np.isfinite(value)}
    return {name: round(float(kept[name]), 4) if name in kept else None for name in MEASURES}


def measure_with_tracks(
    recordings: Sequence[Recording], progress: Progress = silent
) -> tuple[Measurement, list[Tracks]]:
    """The recordings are those of one task. There are no tracks if nothing could be measured."""
    is_vowel, verdict = recordings[0].task == VOWEL, trust.judge(recordings)
    speech_s = sum(recording.speech_s for recording in recordings)
    pitch_range = tracks.fit_pitch_range(recordings) if is_vowel or speech_s >= SHORTEST_S else None
    if pitch_range is None:
        cause = f"there is only {speech_s:.1f} s of speech" if speech_s < SHORTEST_S else "no voiced sound was found"
        return Measurement(
            values=_tidy({}, set()), flags=verdict.flags, warnings=[f"Nothing was measured: {cause}."]
        ), []
    found = [tracks.track(recording, pitch_range, progress) for recording in recordings]

    def summarise(parts: Sequence[_Part]) -> Values:
        return ({} if is_vowel else _timing(parts)) | _prosody(parts) | _quality(parts)

    if is_vowel:
        part, own = _vowel_part(recordings, found, pitch_range)
        parts = [part]
    else:
        parts, own = _speech_parts(recordings, found, pitch_range), {}
    first, second = (_tidy(summarise(half), verdict.untrusted) for half in _halves(parts))
    values = _tidy(summarise(parts) | own, verdict.untrusted)
    return Measurement(values=values, flags=verdict.flags, warnings=verdict.warnings, halves=(first, second)), found


def measure(recordings: Sequence[Recording], progress: Progress = silent) -> Measurement:
    return measure_with_tracks(recordings, progress)[0]


def measure_file(recording: Recording, progress: Progress = silent) -> dict[str, object]:
    """As `tcc measure --json` gives it."""
    return describe(recording, measure([recording], progress))


def describe(recording: Recording, found: Measurement) -> dict[str, object]:
    return {
        "file": recording.name,
        "task": recording.task or None,
        "measures": found.values,
        "flags": found.flags,
        "warnings": recording.warnings + found.warnings,
        "speech_s": round(recording.speech_s, 3),
        **recording.selection(),
        "praat": praat.version(),
    }
