"""The analysis table: a row for each participant, visit and task."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from tcc_core.cohorts.summary import beside, details_table, numbers_as_typed
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import NOTICES
from tcc_core.study import table_parts
from tcc_core.study.outcomes import Column, MeasureSource

_COLUMNS = {
    "participant": "The participant's id. Read it as text, to keep any leading zeros.",
    "visit": "The visit's name.",
    "task": "The speech task. It is empty where the recording names none, or nobody has a recording at the visit.",
    "visit_number": "The visit's place in the person's own visits, from 1.",
    "date": "The visit's date, as year-month-day. It is empty in a de-identified table.",
    table_parts.DAYS: "Days from the person's baseline visit, or from their first if visits are named by dates.",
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


def _free(name: str, taken: pd.Index) -> str:
    """The user's own columns had their names first."""
    while name in taken:
        name += "_tcc"
    return name


def analysis_table(cohort: Cohort, sources: Sequence[MeasureSource]) -> AnalysisTable:
    """Every visit has a row, and so has every recording that it lacks."""
    cohort = table_parts.with_arms_filled(cohort)
    places = table_parts.places(cohort)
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
    details = details_table(cohort, [visit for visit, _ in places], numbers_as_typed)
    rows = pd.concat([beside(front, details, reserved=back.columns), back], axis=1)
    added = {table_parts.MISSING: table_parts.why_missing(places)} | table_parts.item_columns(cohort, places)
    added = {_free(name, rows.columns): column for name, column in added.items()}
    last = pd.DataFrame({name: column.values for name, column in added.items()}, index=rows.index)
    rows = pd.concat([rows, last], axis=1)
    return AnalysisTable(rows, _dictionary(cohort, list(rows.columns), columns | added))
