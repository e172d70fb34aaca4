"""A column to adjust for or to split by, with a value for each visit."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from tcc_core.cohorts.column_reading import ColumnReader
from tcc_core.cohorts.columns import Readings, check_is_even, own_texts, rating_values, resolve_column
from tcc_core.cohorts.doubts import Doubt
from tcc_core.cohorts.visit_order import baseline_of, visit_names
from tcc_core.records.cohorts import Cohort
from tcc_core.tables import cells

_ALWAYS_GROUPS = ("sex", "site")


@dataclass(frozen=True, eq=False)
class Covariate:
    name: str
    values: pd.Series
    """A float for an amount, a text for a group, or NaN."""
    changes: bool
    """Between anyone's visits. If not, each person's value stands at all their visits."""
    doubts: Sequence[Doubt] = ()

    @property
    def is_amount(self) -> bool:
        return pd.api.types.is_numeric_dtype(self.values)


def _is_at_start(cohort: Cohort) -> pd.Series:
    """For each visit, whether it is the baseline or comes before it."""
    order, baseline = visit_names(cohort), baseline_of(cohort)
    early = set(order[: order.index(baseline) + 1]) if baseline else set()
    return pd.Series([visit.visit in early for visit in cohort.visits], dtype=bool)


def _covariate(name: str, values: pd.Series, people: pd.Series, doubts: Sequence[Doubt] = ()) -> Covariate:
    changes = bool((values.groupby(people).nunique() > 1).any())
    return Covariate(name, values if changes else values.groupby(people).transform("first"), changes, doubts)


def _is_of_the_start(values: pd.Series, people: pd.Series, is_at_start: pd.Series | None) -> bool:
    """A column that is only filled in on first rows, or up to the baseline, describes the person."""
    is_given = values.notna()
    return not (is_given & people.duplicated()).any() or (is_at_start is not None and is_at_start[is_given].all())


def read_covariate(
    name: str, texts: pd.Series, people: pd.Series, stated: Sequence[str] = (), is_at_start: pd.Series | None = None
) -> Covariate:
    if name == "age":
        reader = ColumnReader(name, texts.where(texts.map(cells.number, na_action="ignore").notna()), stated)
        return Covariate(name, reader.amounts().groupby(people).transform("first"), False, reader.doubts)
    reader = ColumnReader(name, texts, stated)
    if name in _ALWAYS_GROUPS:
        return _covariate(name, reader.groups(), people, reader.doubts)
    values, is_empty = reader.amounts_or_groups(), texts.isna()
    if is_of_person := _is_of_the_start(values, people, is_at_start):
        values, is_empty = values.groupby(people).transform("last"), is_empty.groupby(people).transform("all")
    if is_empty.any():
        unchanged = None if is_of_person else values.groupby(people).ffill()
        values = reader.with_empty_cells_settled(values, is_empty, unchanged)
    return _covariate(name, values, people, reader.doubts)


def covariate(cohort: Cohort, typed: str, readings: Readings) -> Covariate:
    """`readings` must be resolved."""
    name, rating = resolve_column(cohort, typed)
    people, is_at_start = pd.Series([visit.participant for visit in cohort.visits]), _is_at_start(cohort)
    if rating is None:
        check_is_even(cohort, name)
        return read_covariate(name, own_texts(cohort, name), people, readings.get(name, ()), is_at_start)
    values = rating_values(cohort, rating)
    if _is_of_the_start(values, people, is_at_start):
        values = values.groupby(people).transform("last")
    return _covariate(name, values, people)
