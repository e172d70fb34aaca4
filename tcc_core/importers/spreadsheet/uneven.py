"""Own columns that differ between the rows of one visit, as they do in a table with a row for each recording."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from tcc_core.importers.remarks import listed
from tcc_core.records.cohorts import column_of_task
from tcc_core.tables import cells
from tcc_core.tables.table import Row

TaskRow = tuple[str, Row]
"""A row, after its task. That is empty where it names none."""


def _differs(rows: Sequence[Row], column: str) -> bool:
    return len({row[column].casefold() for row in rows} - {""}) > 1


def _by_task(visit: Sequence[TaskRow]) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for task, row in visit:
        rows[task].append(row)
    return rows


def _holds_numbers(rows: Sequence[Row], column: str) -> bool:
    texts = [row[column] for row in rows if not cells.is_no_answer(row[column])]
    return sum(cells.number(text) is not None for text in texts) > len(texts) / 2


def _lone_tasks(visits: Sequence[Sequence[TaskRow]], column: str) -> list[str]:
    """The tasks of its filled rows. None if any visit has it for two tasks, which shows that it is of the visit."""
    tasks = [{task for task, row in visit if task and row[column]} for visit in visits]
    return [] if any(len(own) > 1 for own in tasks) else sorted(set().union(*tasks))


class UnevenColumns:
    """A visit keeps the first value of such a column. Numbers that go with a task are also kept for each task."""

    def __init__(self, visits: Sequence[Sequence[TaskRow]], own: Sequence[str], known: Collection[str]) -> None:
        """`known` are those that an earlier table showed to be uneven."""
        several = [[row for _, row in visit] for visit in visits if len(visit) > 1]
        self.names = [name for name in own if name in known or any(_differs(rows, name) for rows in several)]
        of_one_task = [rows for visit in visits for rows in _by_task(visit).values() if len(rows) > 1]
        with_task = [row for visit in visits for task, row in visit if task]
        self._split = [
            name
            for name in self.names
            if _holds_numbers(with_task, name) and not any(_differs(rows, name) for rows in of_one_task)
        ]
        even = (name for name in own if name not in self.names and _holds_numbers(with_task, name))
        self.tasks = {name: tasks for name in even if (tasks := _lone_tasks(visits, name))}
        """Those that an even column's numbers may be of. With several, it may pool different things."""

    def cells_by_task(self, visit: Sequence[TaskRow]) -> dict[str, str]:
        return {
            column_of_task(name, task): row[name] for name in self._split for task, row in visit if task and row[name]
        }

    def notes(self) -> list[str]:
        notes = []
        if self._split:
            names = listed([f"“{name}”" for name in self._split], 3)
            notes.append(f"These columns differ between a visit's tasks, and are also kept for each task: {names}.")
        if others := [f"“{name}”" for name in self.names if name not in self._split]:
            notes.append(f"These columns differ between a visit's rows, and keep the first value: {listed(others, 3)}.")
        return notes
