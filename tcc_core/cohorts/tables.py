"""The one table reader: CSV, TSV or xlsx, as people really save them."""

import csv
import datetime
import io
import itertools
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from tcc_core import limits
from tcc_core.errors import TccError

TableSource = Path | tuple[str, bytes]
"""A file, or a name and its content."""
Line = tuple[int, list[str]]
_HEADER_WITHIN = 30


def key(name: str) -> str:
    """A column name or word with only its letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet or editor shows it."""
    cells: dict[str, str]
    fault: str | None = None
    """Why its cells cannot be trusted to sit under the right columns."""

    def __getitem__(self, column: str | None) -> str:
        return self.cells.get(column or "", "")


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: list[Row]
    repeated: list[str]
    notes: list[str]

    def find(self, *names: str) -> str | None:
        """The column that has the first of these names to occur, whatever its case and punctuation."""
        for name in names:
            found = [c for c in self.columns + self.repeated if key(c) == key(name)]
            if len(found) > 1:
                raise TccError(f"{self.name} has two columns named “{found[0]}”: rename or remove one.")
            if found:
                return found[0]
        return None

    def need(self, *names: str) -> str:
        if column := self.find(*names):
            return column
        raise TccError(f"{self.name} has no “{names[0]}” column; its columns are {', '.join(self.columns)}.")


def content(source: TableSource) -> tuple[str, bytes]:
    if isinstance(source, Path):
        try:
            with source.open("rb") as file:
                source = source.name, file.read(limits.TABLE_BYTES + 1)
        except OSError as error:
            raise TccError(f"{source} cannot be opened: {error.strerror}.") from error
    if len(source[1]) > limits.TABLE_BYTES:
        raise _too_large(source[0])
    return source


def _too_large(name: str) -> TccError:
    return TccError(f"{name} is larger than the limit of {limits.TABLE_BYTES // 2**20} MB for a table.")


def text_of(name: str, data: bytes) -> str:
    """By its byte-order mark, else as UTF-8, else as Windows text."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise TccError(f"{name} is neither text nor an xlsx workbook: save it as CSV (UTF-8) or xlsx.")
    return text


def _tidy(lines: Iterable[tuple[int, Iterable[str]]]) -> Iterator[Line]:
    for number, cells in lines:
        if any(tidied := [unicodedata.normalize("NFC", cell).strip().strip("\ufeff\u200b") for cell in cells]):
            yield number, tidied


def split_text(name: str, text: str, separator: str, quoted: bool = True) -> Iterator[Line]:
    """Without `quoted`, a lone quote is text, as in a transcript. Quotes around a whole cell still go."""
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    try:
        rows = reader if quoted else ([re.sub(r'^"(.*)"$', r"\1", cell) for cell in cells] for cells in reader)
        yield from _tidy((reader.line_num, cells) for cells in rows)
    except csv.Error as error:
        raise TccError(f"{name} cannot be read at line {reader.line_num}: look for an unclosed quote.") from error


def _cell(value: object, number_format: str | None) -> str:
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        # A format such as 0000 shows leading zeros that the cell does not hold.
        return str(int(value)).zfill(len(number_format) if number_format and set(number_format) == {"0"} else 0)
    return "" if value is None else str(value)


def _sheets(name: str, data: bytes) -> dict[str, Callable[[], Iterator[Line]]]:
    import openpyxl

    damaged = TccError(f"{name} is not an xlsx workbook that can be read: save it again as xlsx or CSV.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        book = None if unpacked > limits.TABLE_BYTES else openpyxl.load_workbook(io.BytesIO(data), True, data_only=True)
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise damaged from error
    if book is None:
        raise _too_large(name)

    def lines(title: str) -> Iterator[Line]:
        book[title].reset_dimensions()  # some programs write a wrong size, which would hide rows
        try:
            rows = enumerate(book[title].iter_rows(), 1)
            yield from _tidy((n, [_cell(c.value, c.number_format) for c in row]) for n, row in rows)
        except Exception as error:
            raise damaged from error

    return {s.title: lambda title=s.title: lines(title) for s in book.worksheets if s.sheet_state == "visible"}  # type: ignore[misc]


def _header(lines: Iterator[Line], known: Callable[[str], bool]) -> tuple[int, int, int]:
    """The best header's count of known names, its width, and its place (negated, so that the first wins a tie)."""
    try:
        top = [cells for _, cells in itertools.islice(lines, _HEADER_WITHIN)]
    except TccError:
        top = []
    return max(
        ((len({key(c) for c in row if known(c)}), sum(map(bool, row)), -n) for n, row in enumerate(top)),
        default=(0, 0, 0),
    )


def read_table(source: TableSource, known: Callable[[str], bool], quoted: bool = True) -> Table:
    """The sheet, separator and header row are those that give the most column names that `known` accepts."""
    name, data = content(source)
    workbook = data[:2] == b"PK"
    if workbook:
        readings = _sheets(name, data)
    else:
        text = text_of(name, data)
        readings = {s: lambda s=s: split_text(name, text, s, quoted) for s in ",;\t|"}  # type: ignore[misc]
    headers = {which: _header(lines(), known) for which, lines in readings.items()}
    best = max(headers, key=lambda which: headers[which][: 1 if workbook else 2])
    place = -headers[best][2]
    lines = list(itertools.islice(readings[best](), place, place + limits.TABLE_ROWS + 2))
    if len(lines) < 2:
        raise TccError(f"{name} has no rows of data.")
    if len(lines) > limits.TABLE_ROWS + 1:
        raise TccError(f"{name} has more than the limit of {limits.TABLE_ROWS:,} rows.")
    header = lines[0][1]
    rows = [_row(name, line, header, workbook, best) for line in lines[1:] if line[1] != header]
    named = [column for column in header if column]
    notes = [f"Of the {len(readings)} sheets in {name}, “{best}” was read."] * (workbook and len(readings) > 1)
    return Table(name, list(dict.fromkeys(named)), rows, [c for n, c in enumerate(named) if c in named[:n]], notes)


def _row(name: str, line: Line, header: list[str], workbook: bool, separator: str) -> Row:
    number, cells = line
    fault = None
    if not workbook:
        if any(part.count(separator) >= max(len(header) - 1, 1) for cell in cells for part in cell.split("\n")[1:]):
            raise TccError(f"In {name}, an unclosed quote before line {number} swallows whole rows: remove it.")
        if any(cells[len(header) :]):
            fault = f"It has {len(cells)} cells under {len(header)} column names: look for a stray “{separator}”."
    return Row(number, {column: cell for column, cell in zip(header, cells, strict=False) if column}, fault)
