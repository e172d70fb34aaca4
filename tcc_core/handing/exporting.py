"""The table for the statistician, as the command, the Python call and the page all hand it on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from tcc_core.cohorts.identifiers import EXCLUSION, SPEAKER, in_export
from tcc_core.features.voice import egemaps
from tcc_core.features.voice.cohorts import MeasuredCohort, measure_cohort, with_egemaps
from tcc_core.handing.deidentifying import DAYS_ENDING, NO_REASON, Deidentified, deidentified, nameless_turns
from tcc_core.handing.disclosure import Disclosure
from tcc_core.handing.releasing import release
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile
from tcc_core.records.runs import Run
from tcc_core.records.visits import Visit
from tcc_core.reporting import analysis_files
from tcc_core.study.outcomes import Column, MeasureSource, Outcome, Place
from tcc_core.study.sources import usual_sources
from tcc_core.study.sources.egemaps import Egemaps
from tcc_core.study.sources.held_out import HeldOutScores
from tcc_core.study.sources.language import LanguageMeasures
from tcc_core.study.sources.voice import VoiceMeasures
from tcc_core.study.table import AnalysisTable, analysis_table
from tcc_core.study.table_parts import DAYS, ITEM_ENDING


@dataclass(frozen=True)
class Export:
    table: AnalysisTable
    warnings: list[str]
    """About its values."""
    identifiers: dict[str, str]
    """A sentence for each likely identifier in it, with the option that would keep it back."""
    remarks: list[str]
    """What it holds, and what was left out."""
    description: str
    """For the history."""


@dataclass(frozen=True)
class _Scores:
    """A run's scores of the stored visits, on those rows of the copy that have a recording."""

    source: MeasureSource
    originals: Mapping[tuple[str, str], Visit]
    hides_sites: bool
    """The folds of the site protocol are named after the sites."""

    def columns(self, places: Sequence[Place]) -> dict[str, Column]:
        is_recorded = pd.Series([task in visit.tasks for visit, task in places], dtype=bool)
        found = {}
        for name, column in self.source.columns([(self.originals[visit.id], task) for visit, task in places]).items():
            values = column.values.where(is_recorded)
            if self.hides_sites and name.startswith("fold") and not pd.api.types.is_numeric_dtype(values):
                values = pd.Series(pd.factorize(values)[0] + 1, dtype="Int64").where(values.notna())
            found[name] = column._replace(values=values)
        return found

    def outcomes(self) -> list[Outcome]:
        return self.source.outcomes()

    def warnings(self) -> list[str]:
        return self.source.warnings()

    def methods(self) -> list[str]:
        return self.source.methods()


def measures_of_copy(measured: MeasuredCohort, copy: Deidentified) -> MeasuredCohort:
    places = {
        (*old.id, old_file.task): (*new.id, new_file.task)
        for old, new in zip(copy.originals, copy.cohort.visits, strict=True)
        for old_file, new_file in zip(old.files, new.files, strict=True)
    }
    return replace(
        measured,
        cohort=copy.cohort,
        measurements={places[place]: found for place, found in measured.measurements.items()},
        egemaps={places[place]: found for place, found in measured.egemaps.items()},
        language={places[place]: found for place, found in measured.language.items()},
    )


def _with_columns(cohort: Cohort, kept: Sequence[str]) -> Cohort:
    if len(kept) == len(cohort.own_columns):
        return cohort
    visits = [
        visit.but(info={name: text for name, text in visit.info.items() if name in kept}) for visit in cohort.visits
    ]
    return cohort.but(visits=visits)


def _with_recordings_texts(cohort: Cohort, kept: Sequence[str]) -> Cohort:
    def plain(file: AudioFile) -> AudioFile:
        turns = file.turns if SPEAKER in kept else file.turns and nameless_turns(file.turns)
        return file.but(turns=turns, exclusion=file.exclusion if EXCLUSION in kept else file.exclusion and NO_REASON)

    if SPEAKER in kept and EXCLUSION in kept:
        return cohort
    return cohort.but(visits=[visit.with_files(list(map(plain, visit.files))) for visit in cohort.visits])


def make_export(
    measured: MeasuredCohort,
    runs: Sequence[Run],
    disclosure: Disclosure,
    suspects: Mapping[str, str],
    more: Sequence[MeasureSource] = (),
) -> Export:
    """It hands nothing on yet: `releasing.release` does that.

    `suspects` are the cohort's likely identifiers. `more` gives further columns, of visits that are not de-identified.
    """
    cohort, sources = measured.cohort, usual_sources(measured, runs)
    kept = disclosure.columns(cohort, suspects)
    warnings = list(measured.warnings)
    if disclosure.deidentify:
        copy = deidentified(cohort, kept)
        shown, originals = measures_of_copy(measured, copy), copy.originals
        warnings += copy.remarks
    else:
        plain = _with_recordings_texts(_with_columns(cohort, kept), disclosure.of_recordings(suspects))
        shown, originals = replace(measured, cohort=plain), cohort.visits
    by_id = {new.id: old for new, old in zip(shown.cohort.visits, originals, strict=True)}
    hides_sites = "site" in cohort.own_columns and "site" not in kept
    scores: list[MeasureSource] = [
        _Scores(source, by_id, hides_sites) for source in sources if isinstance(source, HeldOutScores)
    ]
    further = [LanguageMeasures(shown), *scores, Egemaps(shown, egemaps.columns() if measured.egemaps else ())]
    table = analysis_table(shown.cohort, [VoiceMeasures(shown), *further, *more])
    warnings += [warning for source in further for warning in source.warnings()]
    description = f"{len(table.rows):,} rows, {len(kept)} of {len(cohort.own_columns)} own columns"
    return Export(
        table,
        list(dict.fromkeys(warnings)),
        disclosure.pointed_out(
            suspects, kept + disclosure.of_recordings(suspects), "--leave-out COLUMN, or --leave-out-identifiers"
        ),
        disclosure.remarks(cohort, kept),
        f"{description}, de-identified" if disclosure.deidentify else description,
    )


def export_cohort(
    cohort: Cohort,
    runs: Sequence[Run],
    disclosure: Disclosure,
    output: Path | None,
    progress: Progress = silent,
    adds_egemaps: bool = False,
) -> tuple[Export, list[Path]]:
    """Measure what is unmeasured, and hand the table on. Returns it, and the files that were written."""
    own = set(cohort.own_columns)

    def is_ours(column: str) -> bool:
        stem = column.removesuffix("_own").removesuffix(DAYS_ENDING)
        is_item = ITEM_ENDING.search(column) and ITEM_ENDING.sub("", column) in {each.name for each in cohort.scales}
        is_added = column == DAYS or column.endswith("_tcc") or column.startswith(egemaps.PREFIX)
        return column in own or stem in own or is_added or bool(is_item)

    if output:
        analysis_files.check_table_path(output)
    disclosure.columns(cohort, ())  # a mistyped name is refused before the measuring
    if adds_egemaps:
        egemaps.check_is_installed()
    measured = measure_cohort(cohort, progress)
    if adds_egemaps:
        measured = with_egemaps(measured, progress)
    made = make_export(measured, runs, disclosure, in_export(cohort))
    files = analysis_files.table_files(made.table, output, is_ours) if output else {}
    kind = {".csv": "CSV", ".xlsx": "xlsx"}[output.suffix.lower()] if output else "DataFrame"
    if kind == "xlsx":
        made = replace(made, warnings=made.warnings + analysis_files.xlsx_warnings(made.table))
    release(cohort, "table", f"{kind}: {made.description}", files)
    return made, list(files)
