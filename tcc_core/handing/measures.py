"""Voice measures in a pack, so that it gives the same export without its audio, and on another processor."""

from tcc_core.audio.decode import DECODING_REVISION
from tcc_core.features.voice import extractor
from tcc_core.features.voice.cohorts import MeasuredCohort, Place
from tcc_core.features.voice.definitions import Measurement
from tcc_core.records.base import Document
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit

MEMBER = "measures.json"
_REVISIONS = DECODING_REVISION, extractor.Measures.latest_revision


class PackedMeasures(Document):
    revisions: tuple[int, int]
    measurements: list[tuple[Place, Measurement]]


def packed(measured: MeasuredCohort) -> PackedMeasures:
    return PackedMeasures(revisions=_REVISIONS, measurements=sorted(measured.measurements.items()))


def _keep(cohort: Cohort, part: Visit, measurement: Measurement) -> None:
    extractor.keep(cohort, part, lambda: measurement)


def keep(cohort: Cohort, measures: PackedMeasures) -> list[str]:
    """Put them into the cache. Returns a remark if they cannot be used."""
    if measures.revisions != _REVISIONS:
        return ["Another release took its voice measures in another way, so the recordings have to be measured again."]
    visits = {visit.id: visit for visit in cohort.visits}
    for (participant, name, task), measurement in measures.measurements:
        if (visit := visits.get((participant, name))) and task in visit.tasks:
            _keep(cohort, visit.of_task(task), measurement)
    return []
