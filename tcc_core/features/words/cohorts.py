"""A whole cohort's language measures. They are worked out from its words, and never stored beside them."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

from tcc_core import workspace
from tcc_core.errors import TccError
from tcc_core.features.words.definitions import LanguageMeasurement
from tcc_core.features.words.measuring import measure, without_absent_fillers
from tcc_core.records.base import Document, parse
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import VOWEL
from tcc_core.records.visits import Visit
from tcc_core.storage import erasures

Place = tuple[str, str, str]
"""Participant, visit and task."""
_remembered: dict[str, LanguageMeasurement | None] = {}
"""By a hash of all that each rests on. A page asks again after every entry in the cohort's history."""


class _Kept(Document):
    measurement: LanguageMeasurement


def _path(part: Visit) -> Path:
    return workspace.home() / "cache" / f"{part.key}.language.{workspace.digest(part.tasks, part.timelines)[:8]}.json"


def keep(cohort: Cohort, part: Visit, measurement: LanguageMeasurement) -> None:
    """For a task whose words stayed behind, as in a de-identified pack."""
    workspace.folder("cache")
    with erasures.writing(cohort):
        workspace.write(_path(part), _Kept(measurement=measurement).encode())


def _kept(part: Visit) -> LanguageMeasurement | None:
    with contextlib.suppress(TccError, FileNotFoundError):
        return parse(_Kept, workspace.read(_path(part)), "A cache entry").measurement
    return None


def _measured(part: Visit, passage: str | None) -> LanguageMeasurement | None:
    if not any(file.has_words for file in part.files):
        return None
    key = workspace.digest([file.model_dump_json() for file in part.files], passage)
    if key in _remembered:
        return _remembered.get(key)
    _remembered[key] = found = measure(part.files, passage)
    return found


def forget_measures() -> None:
    """After an erasure."""
    _remembered.clear()


def language_measures(cohort: Cohort, parts: Mapping[Place, Visit]) -> dict[Place, LanguageMeasurement]:
    """For those of the parts, each a visit with the files of one task, that have words."""
    spoken = {place: part for place, part in parts.items() if place[2] != VOWEL}
    fresh = {
        place: found for place, part in spoken.items() if (found := _measured(part, cohort.passages.get(place[2])))
    }
    kept = {place: found for place, part in spoken.items() if place not in fresh and (found := _kept(part))}
    return kept | dict(zip(fresh, without_absent_fillers(list(fresh.values())), strict=True))
