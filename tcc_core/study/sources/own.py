"""The user's own numbers as measures: a column of their table, a scale's item, or another scale."""

from collections.abc import Sequence

from tcc_core.cohorts import columns
from tcc_core.cohorts.column_reading import ColumnReader, Doubt
from tcc_core.cohorts.columns import Rating, Readings
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.study.outcomes import Column, Outcome, Place


class OwnMeasures:
    def __init__(self, cohort: Cohort, typed: Sequence[str], readings: Readings) -> None:
        """`readings` must be resolved."""
        self._cohort, self._readings = cohort, readings
        self.doubts: list[Doubt] = []
        self._outcomes: list[Outcome] = []
        resolved = (columns.resolve_column(cohort, name) for name in typed)
        for name, rating in {rating or name: (name, rating) for name, rating in resolved}.values():
            self._outcomes += [self._of_rating(name, rating)] if rating else self._of_column(name)

    def _of_rating(self, name: str, rating: Rating) -> Outcome:
        title = f"{rating.scale}, item {rating.item}" if rating.item else rating.scale
        values = columns.rating_values(self._cohort, rating)
        return Outcome("rating", name, None, title, "points", values, part_of=rating.scale)

    def _of_column(self, name: str) -> list[Outcome]:
        """One for each task, where the table had a row for each."""
        stored: dict[str, str] = self._cohort.columns_by_task(name) or {"": name}
        outcomes = []
        for task, column in stored.items():
            columns.check_is_even(self._cohort, column)
            stated = self._readings.get(column) or self._readings.get(name, ())
            reader = ColumnReader(column, columns.own_texts(self._cohort, column), stated)
            values = reader.amounts()
            if values.isna().all():
                raise TccError(f"“{column}” holds no numbers, so it cannot be a measure.")
            self.doubts += reader.doubts
            outcomes.append(Outcome("own", name, task or None, f"{name}, {task}" if task else name, "", values))
        return outcomes

    def outcomes(self) -> list[Outcome]:
        return self._outcomes

    def columns(self, places: Sequence[Place]) -> dict[str, Column]:
        """The analysis table has them already."""
        return {}

    def warnings(self) -> list[str]:
        return []

    def methods(self) -> list[str]:
        if not (titles := [outcome.title for outcome in self._outcomes]):
            return []
        return [f"These columns of the study's own table were analysed as measures: {'; '.join(titles)}."]
