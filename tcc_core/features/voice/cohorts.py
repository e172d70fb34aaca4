"""Measuring a whole cohort. Each task of each visit is cached as it is done, so the work can stop and resume."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tcc_core.errors import TccError, describe
from tcc_core.features.voice import praat
from tcc_core.features.voice.definitions import Measurement
from tcc_core.features.voice.extractor import cached_measurement, measurement
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit
from tcc_core.storage import erasures

Place = tuple[str, str, str]
"""Participant, visit and task."""


@dataclass(frozen=True)
class MeasuredCohort:
    cohort: Cohort
    measurements: dict[Place, Measurement]
    unmeasured: int
    warnings: list[str]


def _parts(cohort: Cohort) -> dict[Place, Visit]:
    return {(*visit.id, task): visit.of_task(task) for visit in cohort.visits for task in visit.tasks}


def stored_measures(cohort: Cohort) -> MeasuredCohort:
    """Only what the cache has."""
    parts, found = _parts(cohort), {}
    for place, part in parts.items():
        if cached := cached_measurement(cohort, part):
            found[place] = cached
    return MeasuredCohort(cohort, found, len(parts) - len(found), [])


def measure_cohort(cohort: Cohort, progress: Progress = silent) -> MeasuredCohort:
    """A recording that can no longer be opened stays unmeasured, with a warning."""
    parts, found, warnings = _parts(cohort), stored_measures(cohort).measurements, []
    pool = ThreadPoolExecutor(praat.workers())  # each decodes, and hands the rest to Praat's processes
    try:
        waiting = {place: pool.submit(measurement, cohort, part) for place, part in parts.items() if place not in found}
        for place, future in waiting.items():
            progress(len(found) / len(parts), f"Measuring recording {len(found) + 1} of {len(parts)}")
            try:
                found[place] = future.result()
            except TccError as error:
                erasures.check(cohort)
                warnings.append(f"{parts[place].name} was not measured: {describe(error)}")
    finally:
        pool.shutdown(cancel_futures=True)
    return MeasuredCohort(cohort, found, len(parts) - len(found), warnings)
