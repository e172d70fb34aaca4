"""From the recordings of one task to its measures."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tcc_core.audio.recording import Recording
from tcc_core.features.voice import praat, speech, tracks, trust, vowel
from tcc_core.features.voice.definitions import MEASURES, Measurement, Values, tidy
from tcc_core.features.voice.tracks import Tracks
from tcc_core.features.voice.turn_times import response_latencies
from tcc_core.limits import SHORTEST_S
from tcc_core.progress import Progress, silent
from tcc_core.records.recordings import VOWEL

QUALITY_SAMPLE_S = 120.0
"""Voice quality costs the most, and changes the least, so longer speech is sampled."""


class Analysis(NamedTuple):
    tracks: list[Tracks]
    """There are none if nothing could be measured."""
    verdict: trust.Verdict
    own_values: Values
    """Those that the tracks do not give."""


def _latency(recordings: Sequence[Recording]) -> Values:
    latencies = [latency for recording in recordings for latency in response_latencies(recording)]
    return {"response_latency_s": float(np.median(latencies))} if latencies else {}


def analyse(
    recordings: Sequence[Recording],
    quality_s: float,
    progress: Progress = silent,
    before_quality: Callable[[Analysis], None] = lambda analysis: None,
) -> Analysis:
    """The recordings are those of one task. Voice quality is analysed in about `quality_s` of them, and last."""
    verdict, cause = trust.Verdict(), "no voiced sound was found"
    speech_s = sum(recording.speech_s for recording in recordings)
    if recordings[0].task == VOWEL:
        found, own = vowel.analyse(recordings, verdict, quality_s)
    else:
        trust.judge_selection(recordings, verdict)
        cause = cause if speech_s >= SHORTEST_S else f"there is only {speech_s:.1f} s of speech"
        own = _latency(recordings)
        found = speech.analyse(
            recordings, verdict, quality_s, progress, lambda early: before_quality(Analysis(early, verdict, own))
        )
    if not found:
        is_explained = "wrong_task" in verdict.flags
        verdict.remarks.append("Nothing was measured." if is_explained else f"Nothing was measured: {cause}.")
    return Analysis(found, verdict, own)


def measurement_of(analysis: Analysis, task: str) -> Measurement:
    found, verdict, own = analysis
    if not found:
        return Measurement(values=tidy({}), flags=verdict.flags, warnings=verdict.warnings)

    def summarise(parts: Sequence[Tracks]) -> Values:
        return ({} if task == VOWEL else tracks.timing_values(parts)) | tracks.voice_values(parts)

    totals = {measure.name for measure in MEASURES.values() if measure.is_total}
    first, second = (tidy(summarise(half), verdict.untrusted | totals) for half in tracks.halves(found))
    return Measurement(
        values=tidy(summarise(found) | own, verdict.untrusted),
        flags=verdict.flags,
        warnings=verdict.warnings,
        halves=(first, second),
    )


def measure(recordings: Sequence[Recording], progress: Progress = silent) -> Measurement:
    return measurement_of(analyse(recordings, QUALITY_SAMPLE_S, progress), recordings[0].task)


def measure_file(recording: Recording, progress: Progress = silent) -> dict[str, object]:
    """As `tcc measure --json` gives it."""
    return describe(recording, measure([recording], progress))


def describe(recording: Recording, found: Measurement) -> dict[str, object]:
    return {
        "file": recording.name,
        "task": recording.task or None,
        "measures": found.values,
        "flags": found.flags,
        "warnings": list(dict.fromkeys(recording.warnings + found.warnings)),
        "speech_s": round(recording.speech_s, 3),
        **recording.selection(),
        "praat": praat.version(),
    }
