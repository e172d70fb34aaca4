"""A run's tested visits, split by a column."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from tcc_core import names
from tcc_core.cohorts import columns
from tcc_core.cohorts.columns import Readings
from tcc_core.cohorts.covariates import Covariate, covariate, read_covariate
from tcc_core.cohorts.doubts import Doubt
from tcc_core.cohorts.lookup import task_heard
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Run
from tcc_core.storage import cohort_store, run_store

MOST_GROUPS = 12
_MOST_AMOUNTS_APART = 5
_VISIT = "visit"


def _halves(values: pd.Series) -> pd.Series:
    median = values.median()
    if median == values.max():
        return values.map(
            lambda value: f"under {median:.10g}" if value < median else f"{median:.10g}", na_action="ignore"
        )
    return values.map(
        lambda value: f"up to {median:.10g}" if value <= median else f"over {median:.10g}", na_action="ignore"
    )


def _split(tested: pd.DataFrame, title: str, groups: pd.Series) -> dict[str, pd.DataFrame]:
    largest = groups.value_counts().index[:MOST_GROUPS]
    return {f"{title}: {group}": tested[groups == group] for group in sorted(largest)}


def usual_subgroups(run: Run) -> dict[str, pd.DataFrame]:
    """By sex, by age (split at the median) and by site, as far as they vary."""
    tested, found = run.by_visit, dict[str, pd.DataFrame]()
    every = {"Sex": tested.sex.replace({"f": "female", "m": "male"}), "Age": _halves(tested.age), "Site": tested.site}
    for title, groups in every.items():
        if len(own := _split(tested, title, groups[groups != ""].reindex(tested.index))) > 1:
            found |= own
    return found


@dataclass(frozen=True)
class Subgroups:
    parts: dict[str, pd.DataFrame]
    remarks: list[str]
    doubts: list[Doubt]


class RunColumns:
    """The columns of a run's cohort as it is now, and those that only the run still has."""

    def __init__(self, run: Run) -> None:
        self._run, self._cohort = run, None
        if not run_store.is_bundled(run.info.id):
            with contextlib.suppress(TccError):
                self._cohort = cohort_store.load(run.info.cohort.name)
        self._of_cohort = [*self._cohort.own_columns, *columns.ratings(self._cohort)] if self._cohort else []

    def names(self) -> list[str]:
        stored = [name for name, values in self._run.details.items() if name != "date" and values.notna().any()]
        return list(dict.fromkeys([_VISIT, *self._of_cohort, *stored]))

    def _rows_in(self, cohort: Cohort) -> list[int]:
        """For each of the run's visits, or −1. A visit is known by its sound, so a corrected id keeps its values."""
        task = task_heard(cohort, self._run.info.settings)
        by_sound = {visit.speech(task).key: row for row, visit in enumerate(cohort.visits) if visit.speech(task).files}
        by_id = {visit.id: row for row, visit in enumerate(cohort.visits)}
        visits = self._run.visits
        places = zip(visits.participant, visits.visit, strict=True)
        return [by_sound.get(key, by_id.get(place, -1)) for key, place in zip(visits.key, places, strict=True)]

    def _column(self, name: str, readings: Readings) -> Covariate:
        """With a value for each of the run's visits."""
        visits = self._run.visits
        if self._cohort and name in self._of_cohort:
            found = covariate(self._cohort, name, readings)
            values = found.values.reindex(self._rows_in(self._cohort)).set_axis(visits.index)
            return Covariate(name, values, found.changes, found.doubts)
        if name == _VISIT:
            return Covariate(name, visits.visit, True)
        stored = self._run.details[name].astype(object).map(str, na_action="ignore")
        return read_covariate(name, stored, visits.participant, readings.get(name, ()))

    def subgroups(self, typed: Sequence[str], read: Readings | None = None) -> Subgroups:
        readings = {
            names.resolve(name, self.names(), "column"): columns.checked_words(words)
            for name, words in (read or {}).items()
        }
        doubts: list[Doubt] = []
        tested, parts, remarks = self._run.by_visit, dict[str, pd.DataFrame](), []
        for name in dict.fromkeys(names.resolve(each, self.names(), "column") for each in typed):
            column = self._column(name, readings)
            groups = tested.row.map(column.values)
            if column.is_amount and groups.nunique() > _MOST_AMOUNTS_APART:
                groups = _halves(groups)
            elif column.is_amount:
                groups = groups.map("{:.10g}".format, na_action="ignore")
            if groups.nunique() > max(tested.participant.nunique() / 2, MOST_GROUPS):
                raise TccError(
                    f"“{name}” has {groups.nunique()} values, nearly one a person, so it gives no subgroups."
                )
            parts |= _split(tested, name, groups)
            if groups.isna().any():
                parts[f"{name}: not known"] = tested[groups.isna()]
            if groups.nunique() > MOST_GROUPS:
                remarks.append(
                    f"Only the {MOST_GROUPS} largest of the {groups.nunique()} groups of “{name}” are shown."
                )
            if column.changes:
                remarks.append(f"“{name}” changes between visits, so a person may count in several of its groups.")
            doubts += column.doubts
        return Subgroups(parts, remarks, doubts)
