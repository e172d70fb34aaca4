"""Measuring a whole cohort. Each task of each visit is cached as it is done, so the work can stop and resume."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from tcc_core.errors import TccError, describe
from tcc_core.features.overwritten import add_command, overwritten_files
from tcc_core.features.voice import egemaps, workers
from tcc_core.features.voice.definitions import Measurement
from tcc_core.features.voice.extractor import cached_measurement, measurement
from tcc_core.features.words.cohorts import Place as Place, language_measures
from tcc_core.features.words.definitions import LanguageMeasurement
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit
from tcc_core.storage import erasures


@dataclass(frozen=True)
class MeasuredCohort:
    cohort: Cohort
    measurements: dict[Place, Measurement]
    unmeasured: int
    warnings: list[str]
    overwritten: tuple[Place, ...] = ()
    """Those of the unmeasured with a file that holds another sound than at import. What was cached is of the old."""
    egemaps: dict[Place, dict[str, float]] = field(default_factory=dict)
    """Only where `with_egemaps` has been asked for them."""
    language: dict[Place, LanguageMeasurement] = field(default_factory=dict)
    """Where there are words."""

    @classmethod
    def without_measures(cls, cohort: Cohort) -> "MeasuredCohort":
        """For what needs only the cohort's scales and columns."""
        return cls(cohort, {}, 0, [])

    @property
    def waiting(self) -> int:
        """How many are still to be measured."""
        return self.unmeasured - len(self.overwritten)

    @property
    def remarks(self) -> list[str]:
        """They name nobody, so that a report can show them."""
        if not self.overwritten:
            return []
        return [
            f"{len(self.overwritten)} recording(s) were overwritten on disk after they were imported, so their "
            "measures are left empty. Add the source to the cohort again to take the new sound in."
        ]

    @property
    def about_waiting(self) -> list[str]:
        """For results that are given without them."""
        return [f"{self.waiting} recording(s) could not be measured, and are left out."] if self.waiting else []


def parts_of(cohort: Cohort) -> dict[Place, Visit]:
    return {(*visit.id, task): visit.of_task(task) for visit in cohort.visits for task in visit.tasks}


def stored_measures(cohort: Cohort) -> MeasuredCohort:
    """Only what the cache has of the files as they are now. A file that has moved keeps its measures."""
    parts, changed_files, found, overwritten = parts_of(cohort), overwritten_files(cohort), {}, []
    for place, part in parts.items():
        if any(file.name in changed_files for file in part.files):
            overwritten.append(place)
        elif cached := cached_measurement(cohort, part):
            found[place] = cached
    language = language_measures(cohort, {place: part for place, part in parts.items() if place not in overwritten})
    return MeasuredCohort(cohort, found, len(parts) - len(found), [], tuple(overwritten), language=language)


def measure_waiting(cohort: Cohort, progress: Progress = silent) -> MeasuredCohort:
    """A recording that can no longer be opened stays unmeasured, with a warning."""
    stored = stored_measures(cohort)
    parts, found, warnings = parts_of(cohort), stored.measurements, []
    unmeasured = [place for place in parts if place not in found and place not in stored.overwritten]
    pool = ThreadPoolExecutor(workers.count())  # each decodes, and hands the rest to Praat's processes
    try:
        waiting = {place: pool.submit(measurement, cohort, parts[place]) for place in unmeasured}
        for place, future in waiting.items():
            progress(len(found) / len(parts), f"Measuring recording {len(found) + 1} of {len(parts)}")
            try:
                found[place] = future.result()
            except workers.WorkerKilledError:
                raise
            except TccError as error:
                erasures.check(cohort)
                warnings.append(f"{parts[place].name} was not measured: {describe(error)}")
    finally:
        pool.shutdown(cancel_futures=True)
    return replace(stored, measurements=found, unmeasured=len(parts) - len(found), warnings=warnings)


def measure_cohort(cohort: Cohort, progress: Progress = silent) -> MeasuredCohort:
    """As `measure_waiting`, for commands and Python calls. Its warnings also name each file that was overwritten."""
    measured = measure_waiting(cohort, progress)
    warnings = [
        f"{name} was overwritten after it was imported, so its measures are left empty. "
        f"To take the new sound in: {add_command(cohort.name)}"
        for name in sorted(overwritten_files(cohort) if measured.overwritten else ())
    ]
    return replace(measured, warnings=warnings + measured.warnings)


def with_egemaps(measured: MeasuredCohort, progress: Progress = silent) -> MeasuredCohort:
    """For each task that was measured, and is what its name says. One whose file has moved gets a warning."""
    cohort, found, warnings = measured.cohort, {}, list(measured.warnings)
    parts = parts_of(cohort)
    places = [place for place, each in measured.measurements.items() if "wrong_task" not in each.flags]
    egemaps.check_is_installed()
    for done, place in enumerate(places):
        progress(done / len(places), f"Taking eGeMAPS of recording {done + 1} of {len(places)}")
        try:
            found[place] = egemaps.of_part(cohort, parts[place])
        except TccError as error:
            erasures.check(cohort)
            warnings.append(f"{parts[place].name} has no eGeMAPS: {describe(error)}")
    return replace(measured, egemaps=found, warnings=warnings)
