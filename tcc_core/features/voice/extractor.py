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
from tcc_core.features.voice import measuring
from tcc_core.features.voice.definitions import Measurement, measures_of
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import ExtractorRef
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit
from tcc_core.storage import tensorfile


class _Measured(Entry):
    measurement: Measurement


class Measures(Extractor):
    """A visit's measures, averaged over its speech tasks, and the same for each of its segments."""

    name = identity = "measures"
    libraries = ("praat-parselmouth",)
    definitions = tuple(measure for measure in measures_of("") if measure.name != "response_latency_s")
    """Latency is left out, since it exists only where there are turns."""
    width = len(definitions)

    def _rows(self, found: Sequence[Measurement], count: int) -> Rows:
        values = pd.DataFrame([each.values for each in found], dtype=float)
        values = values[[measure.name for measure in self.definitions]].mean()
        return np.tile(values.to_numpy(np.float32), (count, 1))

    def of_segments(self, recordings: Sequence[Recording], cut: Sequence[Segment]) -> Rows:
        return self._rows([measuring.measure(recordings)], len(cut))

    def of_visit(self, visit: VisitFeatures) -> Rows:
        parts = [visit.visit.of_task(task) for task in visit.visit.tasks]
        return self._rows([measurement(visit.cohort, part) for part in parts], len(visit.segments))

    def key(self, visits: Sequence[Visit]) -> dict[str, object]:
        entries = [_cache_key(visit.of_task(task)) for visit in visits for task in visit.tasks]
        return super().key(visits) | {"entries": workspace.digest(entries)}

    @classmethod
    def methods(cls, ref: ExtractorRef, settings: Settings) -> list[str]:
        return [
            "Speech was found with Silero VAD.",
            "Each visit's rate, pauses, pitch, loudness and voice quality were measured with Praat, for each task "
            "apart, and averaged over its tasks.",
            "A missing measure counted as the training mean.",
        ]


def _cache_key(part: Visit) -> tuple[object, ...]:
    """Pauses and latency depend on the other speakers' turns too, which the visit's key leaves out."""
    return Measures.name, Measures.latest_revision, part.tasks, part.timelines


def cached_measurement(cohort: Cohort, part: Visit) -> Measurement | None:
    try:
        return tensorfile.read(VisitFeatures(cohort, part).path(*_cache_key(part)), _Measured, "It")[0].measurement
    except TccError:  # it is missing or damaged, and so is to be measured
        return None


def keep(cohort: Cohort, part: Visit, measure: Callable[[], Measurement]) -> Measurement:
    """What the cache has, or else what `measure` gives, which it then keeps."""
    features = VisitFeatures(cohort, part)
    entry, _ = features.entry(
        features.path(*_cache_key(part)), _Measured, lambda: (_Measured(measurement=measure()), {})
    )
    return entry.measurement


def measurement(cohort: Cohort, part: Visit) -> Measurement:
    """Of a visit with the files of one task."""
    return keep(cohort, part, lambda: measuring.measure(VisitFeatures(cohort, part).recordings))
