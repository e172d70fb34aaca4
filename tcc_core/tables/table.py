"""A table of text cells."""

from dataclasses import dataclass, field

from tcc_core.errors import TccError
from tcc_core.names import name_key, vocabulary


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet or editor shows it."""
    cells: dict[str, str]
    fault: str | None = None
    """Why its cells cannot be trusted to sit under the right columns."""
    sheet: str = ""
    """Where several were read as one table."""

    def __getitem__(self, column: str | None) -> str:
        return self.cells.get(column or "", "")

    @property
    def place(self) -> str:
        return f"sheet {self.sheet}, row {self.number}" if self.sheet else f"row {self.number}"


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    """A name that is repeated gets a number, as in "Complete? (2)"."""
    rows: list[Row]
    repeated: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    wording: dict[str, str] = field(default_factory=dict)
    """The question behind a column, where the file gives it apart from the name."""
    code_words: dict[str, dict[str, str]] = field(default_factory=dict)
    """For a column of codes, the words that they stand for."""

    def find(self, *names: str) -> str | None:
        """The column that has the first of these names to occur, whatever its case and punctuation."""
        keys = [(vocabulary(column), column) for column in self.columns + self.repeated]
        for name in names:
            found = [column for key, column in keys if key == vocabulary(name)]
            if len(found) > 1:  # as “dose 2.5” and “dose 25”
                found = [column for column in found if name_key(column) == name_key(name)] or found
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
