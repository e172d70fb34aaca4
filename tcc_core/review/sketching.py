"""Listening to each of a cohort's recordings for the review. Each is cached as it is done, so the work resumes."""

import numpy as np

from tcc_core import workspace
from tcc_core.audio import sources, speakers
from tcc_core.audio.recording import Recording, load_recording
from tcc_core.audio.voice_clusters import unit
from tcc_core.audio.voiceprints import Blocks
from tcc_core.cohorts.proposals import blocks_of
from tcc_core.errors import TccError
from tcc_core.features.overwritten import overwritten_files
from tcc_core.features.voice import measuring, workers
from tcc_core.features.voice.envelope import columns, decibels
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import VOWEL
from tcc_core.review import retakes
from tcc_core.review.sketches import Setup, Sketch, cached_sketch, fault_prefix, sketch_path
from tcc_core.storage import erasures

_VOWEL_QUALITY_S = 3
"""Whether noise spoils a vowel depends on its harmonics. Speech is judged without its costly voice quality."""


def _setup(found: measuring.Analysis) -> Setup | None:
    if not found.verdict.conditions:
        return None
    (tracks,), (conditions,) = found.tracks, found.verdict.conditions
    spectrum_db = decibels(np.median(tracks.power[tracks.is_measured, columns((150, 7000))], axis=0))
    return Setup(
        spectrum_db=np.maximum(spectrum_db - spectrum_db.max(), -60).round(1).tolist(),
        snr_db=conditions.snr_db,
        fall_db=None if np.isnan(conditions.fall_db) else conditions.fall_db,
        is_narrow=conditions.quality.is_narrow,
    )


def _of_voices(recording: Recording, blocks: Blocks) -> dict[str, object]:
    is_own = blocks.within(recording.turns.kept) if recording.turns else np.ones(len(blocks), bool)
    found: dict[str, object] = {"voiceprint": unit(blocks.vectors[is_own].sum(0)).tolist()}
    if not recording.turns and len((proposal := speakers.propose(blocks)).voices) > 1:
        found["second_voice"] = proposal.distance
    return found


def sketch_of(recording: Recording, blocks: Blocks | None) -> Sketch:
    """`blocks` describe everybody's speech in it. A vowel has none."""
    found = measuring.analyse([recording], _VOWEL_QUALITY_S if recording.task == VOWEL else 0)
    reasons = {flag: found.verdict.warning(flag) for flag in found.verdict.flags}
    sketch = Sketch(speech_s=recording.speech_s, reasons=reasons)
    if not found.tracks:
        return sketch
    (tracks,) = found.tracks
    if tracks.is_measured.any():
        sketch = sketch.but(pitch_hz=float(np.median(tracks.pitch_hz[tracks.is_measured])))
    if blocks is None:
        return sketch
    distance, restart_s = retakes.restart(tracks)
    is_retake = distance < retakes.SAME_WORDS
    return sketch.but(setup=_setup(found), restart_s=restart_s if is_retake else None, **_of_voices(recording, blocks))


def sketch_cohort(cohort: Cohort, progress: Progress = silent, only: str | None = None) -> list[str]:
    """Sketches the recordings in use that have none, or the one named. Returns why some cannot be opened."""
    files = [file for visit in cohort.visits for file in visit.files_in_use if only in (None, file.name)]
    changed, warnings = overwritten_files(cohort) | {file.name for file in sources.missing(cohort)}, []
    waiting = [file for file in files if file.name not in changed and not cached_sketch(file)]
    for done, file in enumerate(waiting):
        progress(done / len(waiting), f"Checking recording {done + 1} of {len(waiting)}")
        try:
            sketch = sketch_of(load_recording(cohort, file), None if file.task == VOWEL else blocks_of(cohort, file))
            with erasures.writing(cohort):
                workspace.write(sketch_path(file), sketch.encode())
        except workers.WorkerKilledError:
            raise
        except TccError as error:
            erasures.check(cohort)
            warnings.append(f"{fault_prefix(file)}{error}")
    return warnings
