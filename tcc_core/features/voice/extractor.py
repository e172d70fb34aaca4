"""Voice measures in the cache, and as a model's input."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from tcc_core import workspace
from tcc_core.audio.recording import Recording
from tcc_core.audio.segments import Segment
from tcc_core.errors import TccError
from tcc_core.features.cache import Entry, Rows, VisitFeatures
from tcc_core.features.extractor import Extractor
from tcc_core.features.voice.definitions import MEASURES, Measurement
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import ExtractorRef
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit
from tcc_core.storage import tensorfile

_MODEL_INPUTS = (
    *("speech_rate_syl_s", "articulation_rate_syl_s", "pause_rate_per_min", "pause_mean_s", "pause_fraction"),
    *("f0_median_hz", "f0_sd_st", "intensity_sd_db", "cpps_db", "hnr_db", "alpha_ratio_db", "f1_hz", "f2_hz"),
)
"""The same in every revision. Latency needs turns, and totals and the level would teach a model the task's length and
the recorder's gain."""


def _measure(recordings: Sequence[Recording], revision: int) -> Measurement:
    # These load torch, which pages that only read the cache must not wait for.
    from tcc_core.features.voice import measuring, revision_1

    return revision_1.measure(recordings) if revision == 1 else measuring.measure(recordings)


class _Measured(Entry):
    measurement: Measurement


class Measures(Extractor):
    """A visit's measures, averaged over its speech tasks, and the same for each of its segments."""

    name = identity = "measures"
    libraries = ("praat-parselmouth",)
    latest_revision = 2
    definitions = tuple(MEASURES[name] for name in _MODEL_INPUTS)
    width = len(definitions)

    def _rows(self, found: Sequence[Measurement], count: int) -> Rows:
        values = pd.DataFrame([each.values for each in found], dtype=float)
        values = values[[measure.name for measure in self.definitions]].mean()
        return np.tile(values.to_numpy(np.float32), (count, 1))

    def of_segments(self, recordings: Sequence[Recording], cut: Sequence[Segment]) -> Rows:
        return self._rows([_measure(recordings, self.revision)], len(cut))

    def of_visit(self, visit: VisitFeatures) -> Rows:
        parts = [visit.visit.of_task(task) for task in visit.visit.tasks]
        return self._rows([measurement(visit.cohort, part, self.revision) for part in parts], len(visit.segments))

    def key(self, visits: Sequence[Visit]) -> dict[str, object]:
        entries = [_cache_key(visit.of_task(task), self.revision) for visit in visits for task in visit.tasks]
        return super().key(visits) | {"entries": workspace.digest(entries)}

    @classmethod
    def methods(cls, ref: ExtractorRef, settings: Settings) -> list[str]:
        return [
            "Speech was found with Silero VAD.",
            "Each visit's rate, pauses, pitch, loudness and voice quality were measured with Praat, for each task "
            "apart, and averaged over its tasks.",
            "A missing measure counted as the training mean.",
        ]


def _cache_key(part: Visit, revision: int = Measures.latest_revision) -> tuple[object, ...]:
    """Pauses and latency depend on the other speakers' turns too, which the visit's key leaves out."""
    return Measures.name, revision, part.tasks, part.timelines


def cached_measurement(cohort: Cohort, part: Visit) -> Measurement | None:
    try:
        return tensorfile.read(VisitFeatures(cohort, part).path(*_cache_key(part)), _Measured, "It")[0].measurement
    except TccError:  # it is missing or damaged, and so is to be measured
        return None


def keep(
    cohort: Cohort, part: Visit, measure: Callable[[], Measurement], revision: int = Measures.latest_revision
) -> Measurement:
    """What the cache has, or else what `measure` gives, which it then keeps."""
    features = VisitFeatures(cohort, part)
    entry, _ = features.entry(
        features.path(*_cache_key(part, revision)), _Measured, lambda: (_Measured(measurement=measure()), {})
    )
    return entry.measurement


def measurement(cohort: Cohort, part: Visit, revision: int = Measures.latest_revision) -> Measurement:
    """Of a visit with the files of one task."""
    return keep(cohort, part, lambda: _measure(VisitFeatures(cohort, part).recordings, revision), revision)
