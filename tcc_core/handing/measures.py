"""Measures in a pack, so that it gives the same export without its audio or words, and on another processor."""

from tcc_core.audio.decode import DECODING_REVISION
from tcc_core.features.voice import extractor
from tcc_core.features.voice.cohorts import MeasuredCohort, Place, parts_of
from tcc_core.features.voice.definitions import Measurement
from tcc_core.features.words import cohorts as language
from tcc_core.features.words.definitions import LanguageMeasurement
from tcc_core.records.base import Document
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit

MEMBER = "measures.json"
_REVISIONS = DECODING_REVISION, extractor.Measures.latest_revision


class PackedMeasures(Document):
    revisions: tuple[int, int]
    measurements: list[tuple[Place, Measurement]]
    language: list[tuple[Place, LanguageMeasurement]] = []


def packed(measured: MeasuredCohort) -> PackedMeasures:
    return PackedMeasures(
        revisions=_REVISIONS,
        measurements=sorted(measured.measurements.items()),
        language=sorted(measured.language.items()),
    )


def _keep(cohort: Cohort, part: Visit, measurement: Measurement) -> None:
    extractor.keep(cohort, part, lambda: measurement)


def keep(cohort: Cohort, measures: PackedMeasures) -> list[str]:
    """Put them into the cache. Returns a remark if they cannot be used."""
    parts = parts_of(cohort)
    for place, of_words in measures.language:
        if place in parts and not any(file.has_words for file in parts[place].files):
            language.keep(cohort, parts[place], of_words)
    if measures.revisions != _REVISIONS:
        return ["Another release took its voice measures in another way, so the recordings have to be measured again."]
    for place, measurement in measures.measurements:
        if place in parts:
            _keep(cohort, parts[place], measurement)
    return []
