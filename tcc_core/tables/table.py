"""A table of text cells."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from tcc_core.errors import TccError
from tcc_core.names import name_key, vocabulary


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet or editor shows it."""
    cells: dict[str, str]
    fault: str | None = None
    """Why it cannot be used, as when its cells may not sit under the right columns."""
    sheet: str = ""
    """Where several were read as one table."""

    def __getitem__(self, column: str | None) -> str:
        return self.cells.get(column or "", "")

    @property
    def place(self) -> str:
        return f"sheet {self.sheet}, row {self.number}" if self.sheet else f"row {self.number}"

    def with_cells(self, cells: dict[str, str]) -> "Row":
        return Row(self.number, cells, self.fault, self.sheet)


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    """A name that is repeated gets a number, as in "Complete? (2)"."""
    rows: list[Row]
    repeated: list[str] = field(default_factory=list)
    wording: dict[str, str] = field(default_factory=dict)
    """The question behind a column, where the file gives it apart from the name."""
    code_words: dict[str, dict[str, str]] = field(default_factory=dict)
    """For a column of codes, the words that they stand for."""

    @cached_property
    def _by_vocabulary(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for column in self.columns + self.repeated:
            index[vocabulary(column)].append(column)
        return dict(index)

    @cached_property
    def sound_rows(self) -> list[Row]:
        return [row for row in self.rows if not row.fault]

    def find(self, *names: str) -> str | None:
        """The column that has the first of these names to occur, whatever its case and punctuation."""
        for name in names:
            found = self._by_vocabulary.get(vocabulary(name), [])
            if len(found) > 1:  # as “dose 2.5” and “dose 25”, or “id” and “_id”
                found = [column for column in found if name_key(column) == name_key(name)] or found
            if len(found) > 1 and len({column.casefold() for column in found}) == len(found) and name in found:
                return name
            if len(found) > 1:
                raise TccError(f"{self.name} has two columns named “{found[0]}”: rename or remove one.")
            if found:
                return found[0]
        return None

    def need(self, *names: str) -> str:
        if column := self.find(*names):
            return column
        raise TccError(f"{self.name} has no “{names[0]}” column; its columns are {', '.join(self.columns[:40])}.")

    def in_words(self, row: Row, column: str | None) -> str:
        return self.code_words.get(column or "", {}).get(row[column], row[column])

    def texts(self, column: str | None) -> list[str]:
        """A column's cells that are not empty, in the rows that can be used."""
        return [text for row in self.sound_rows if (text := row[column])]

    def with_rows(self, rows: list[Row], columns: list[str] | None = None) -> "Table":
        return dataclasses.replace(self, rows=rows, columns=self.columns if columns is None else columns)

    def with_faults(self, fault_of: Callable[[Row], str | None]) -> "Table":
        """A row that has a fault keeps it."""
        faults = [None if row.fault else fault_of(row) for row in self.rows]
        rows = zip(self.rows, faults, strict=True)
        return self.with_rows([dataclasses.replace(row, fault=fault) if fault else row for row, fault in rows])
