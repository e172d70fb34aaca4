"""The analysis table: a row for each participant, visit and task."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from tcc_core.cohorts.summary import beside, details_table
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import NOTICES
from tcc_core.study.outcomes import Column, MeasureSource

_COLUMNS = {
    "participant": "The participant's id. Read it as text, to keep any leading zeros.",
    "visit": "The visit's name.",
    "task": "The speech task. It is empty where the recording names none, or the visit has no recording.",
    "visit_number": "The visit's place in the person's own visits, from 1.",
    "date": "The visit's date, as year-month-day.",
    "label": "The visit's class.",
    "cohort": "The cohort's name.",
    "notice": "What these data do not show.",
}


@dataclass(frozen=True)
class AnalysisTable:
    rows: pd.DataFrame
    dictionary: pd.DataFrame
    """Each column with its unit and meaning."""


def _dictionary(cohort: Cohort, names: Sequence[str], columns: dict[str, Column]) -> pd.DataFrame:
    known = {name: ("", meaning) for name, meaning in _COLUMNS.items()}
    known |= {name: (column.unit, column.meaning) for name, column in columns.items()}
    known |= {
        scale.name: ("points", f"The total, from {scale.lowest:g} to {scale.highest:g}.") for scale in cohort.scales
    }
    rows = [(name, *known.get(name, ("", "From your own table."))) for name in names]
    return pd.DataFrame(rows, columns=["column", "unit", "meaning"])


def analysis_table(cohort: Cohort, sources: Sequence[MeasureSource]) -> AnalysisTable:
    """A visit without a recording has one row."""
    places = [(visit, task) for visit in cohort.visits for task in sorted(visit.tasks) or [""]]
    front = pd.DataFrame(
        [(*visit.id, task or None) for visit, task in places], columns=["participant", "visit", "task"]
    )
    front["visit_number"] = front.groupby("participant").visit.transform(lambda names: pd.factorize(names)[0] + 1)
    if cohort.labels:
        front["label"] = [cohort.label_name(visit) for visit, _ in places]
    columns = {name: column for source in sources for name, column in source.columns(places).items()}
    back = pd.DataFrame({name: column.values for name, column in columns.items()}, index=front.index)
    back["cohort"] = cohort.name
    if cohort.invented:
        back["notice"] = NOTICES["invented"]
    front = beside(front, details_table(cohort, [visit for visit, _ in places]), reserved=back.columns)
    rows = pd.concat([front, back], axis=1)
    return AnalysisTable(rows, _dictionary(cohort, rows.columns, columns))
