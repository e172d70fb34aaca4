"""The user's own numbers as measures: a column of their table, a scale's item, or another scale."""

from collections.abc import Sequence

from tcc_core.cohorts import columns
from tcc_core.cohorts.column_reading import ColumnReader
from tcc_core.cohorts.columns import Rating, Readings
from tcc_core.cohorts.doubts import Doubt
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit
from tcc_core.study.outcomes import Column, Outcome, Place


class OwnMeasures:
    def __init__(self, cohort: Cohort, typed: Sequence[str], readings: Readings) -> None:
        """`readings` must be resolved."""
        self._cohort, self._readings = cohort, readings
        self.doubts: list[Doubt] = []
        self._outcomes: list[Outcome] = []
        self._by_task: dict[str, dict[str, str]] = {}
        resolved = (columns.resolve_column(cohort, name) for name in typed)
        for name, rating in {rating or name: (name, rating) for name, rating in resolved}.values():
            self._outcomes += [self._of_rating(name, rating)] if rating else self._of_column(name)

    def _of_rating(self, name: str, rating: Rating) -> Outcome:
        title = f"{rating.scale}, item {rating.item}" if rating.item else rating.scale
        values = columns.rating_values(self._cohort, rating)
        return Outcome("rating", name, None, title, "points", values, part_of=rating.scale)

    def _of_column(self, name: str) -> list[Outcome]:
        """One for each task, where the table had a row for each."""
        self._by_task[name], outcomes = self._cohort.columns_by_task(name), []
        for task, column in (self._by_task[name] or {"": name}).items():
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

    def _is_apart_from_its_tasks(self, name: str, visit: Visit) -> bool:
        by_task = [visit.info.get(column) for column in self._by_task[name].values()]
        return bool(by_task) and name in visit.info and visit.info[name] not in by_task

    def warnings(self) -> list[str]:
        found = []
        for name, by_task in self._by_task.items():
            if not by_task and len(tasks := self._cohort.column_tasks.get(name, [])) > 1:
                found.append(
                    f"“{name}” came from rows of different tasks ({', '.join(tasks)}), and is taken for one measure. "
                    "If it was measured on those recordings, give each task a column of its own."
                )
            if apart := sum(self._is_apart_from_its_tasks(name, visit) for visit in self._cohort.visits):
                found.append(
                    f"At {apart} visit(s), “{name}” has a value from a table that did not tell the tasks apart. It is "
                    "not used. To use it, add one table that has all the rows, each with its task."
                )
        return found

    def methods(self) -> list[str]:
        if not (titles := [outcome.title for outcome in self._outcomes]):
            return []
        return [f"These columns of the study's own table were analysed as measures: {'; '.join(titles)}."]
