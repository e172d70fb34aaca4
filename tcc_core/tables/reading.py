"""The one table reader: CSV, TSV, xlsx, SPSS or Stata, as people really save them."""

import csv
import io
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from bs4 import UnicodeDammit

from tcc_core import limits
from tcc_core.errors import TccError
from tcc_core.names import vocabulary
from tcc_core.tables.statistics_files import is_statistics_file, read_statistics_file
from tcc_core.tables.table import Row, Table
from tcc_core.tables.workbooks import HEADER_WITHIN, Line, read_sheets

TableSource = Path | tuple[str, bytes]
"""A file, or a name and its content."""


def content(source: TableSource) -> tuple[str, bytes]:
    if isinstance(source, Path):
        try:
            if source.exists() and not source.is_file():  # opening a pipe would wait for ever
                raise TccError(f"{source} is not an ordinary file.")
            with source.open("rb") as file:
                source = source.name, file.read(limits.TABLE_BYTES + 1)
        except OSError as error:
            raise TccError(f"{source} cannot be opened: {error.strerror}.") from error
    limits.check_table_size(source[0], len(source[1]))
    return source


def text_of(name: str, data: bytes) -> str:
    """By its byte-order mark, else as UTF-8, else as Windows text."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise TccError(f"{name} is neither text nor an xlsx workbook: save it as CSV (UTF-8) or xlsx.")
    return text


def _tidy(lines: Iterable[tuple[int, list[str]]]) -> Iterator[Line]:
    for number, cells in lines:
        if cells and any(
            tidied := [unicodedata.normalize("NFC", cell).strip().strip("\ufeff\u200b") for cell in cells]
        ):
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


IsKnown = Callable[[str], bool]
"""Whether a cell is a column name that the caller has a use for."""


class _Header(NamedTuple):
    known: int
    width: int
    place: int
    """Among the lines that are not empty."""


def _find_header(lines: Iterator[Line], is_known: IsKnown) -> _Header:
    """The first of the top lines that has the most known names, and among those the most cells."""
    try:
        top = [cells for _, cells in itertools.islice(lines, HEADER_WITHIN)]
    except TccError:
        top = []
    headers = [
        _Header(
            len({vocabulary(cell) for cell in cells if is_known(cell)}), len([cell for cell in cells if cell]), place
        )
        for place, cells in enumerate(top)
    ]
    import_ids = next((place for place, cells in enumerate(top) if _is_qualtrics_ids(cells)), 0)
    if import_ids >= 2:
        return headers[import_ids - 2]
    return max(headers, key=lambda header: (header.known, header.width), default=_Header(0, 0, 0))


def _is_qualtrics_ids(cells: list[str]) -> bool:
    return cells[0].startswith('{"ImportId"')


def _numbered(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for name in header:
        seen[name] += 1
        names.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    return names


def _fault(name: str, line: Line, width: int, separator: str) -> str | None:
    number, cells = line
    if any(part.count(separator) >= max(width - 1, 1) for cell in cells for part in cell.split("\n")[1:]):
        raise TccError(f"In {name}, an unclosed quote before line {number} swallows whole rows: remove it.")
    if any(cells[width:]):
        return f"It has {len(cells)} cells under {width} column names: look for a stray “{separator}”."
    return None


def _table(name: str, lines: Iterator[Line], header_at: int, separator: str | None) -> Table:
    found = list(itertools.islice(lines, header_at, header_at + limits.TABLE_ROWS + 2))
    limits.check_table_rows(name, len(found) - 1)
    header = found[0][1] if found else []
    names, body, wording = _numbered(header), [line for line in found[1:] if line[1] != header], {}
    # Qualtrics puts each question's text, and in CSV its own ids, between the names and the answers.
    if body and (
        (len(body) > 1 and _is_qualtrics_ids(body[1][1])) or ("ResponseId" in header and "Response ID" in body[0][1])
    ):
        wording = dict(zip(names, body[0][1], strict=False))
        body = [line for line in body[1:] if not _is_qualtrics_ids(line[1])]
    rows = [
        Row(
            line[0],
            {column: cell for column, cell in zip(names, line[1], strict=False) if column},
            _fault(name, line, len(header), separator) if separator else None,
        )
        for line in body
    ]
    repeated = [given for given, numbered in zip(header, names, strict=True) if given != numbered]
    return Table(name, [column for column in names if column], rows, repeated, wording=wording)


def read_tables(source: TableSource, is_known: IsKnown, quoted: bool = True) -> dict[str, Table]:
    """Each sheet that has rows, by its title, the one with the most known names first. Other files have one table.

    The separator and the header row are those that give the most known names.
    """
    name, data = content(source)
    if is_statistics_file(name, data):
        tables = {"": read_statistics_file(name, data)}
    elif data[:2] == b"PK":
        sheets = read_sheets(name, data)
        headers = {title: _find_header(_tidy(lines), is_known) for title, lines in sheets.items()}
        titles = sorted(sheets, key=lambda title: -headers[title].known)
        tables = {title: _table(name, _tidy(sheets[title]), headers[title].place, None) for title in titles}
    else:
        text = text_of(name, data)
        headers = {each: _find_header(split_text(name, text, each, quoted), is_known) for each in ",;\t|"}
        separator = max(headers, key=lambda each: (headers[each].known, headers[each].width))
        tables = {"": _table(name, split_text(name, text, separator, quoted), headers[separator].place, separator)}
    if not (tables := {title: table for title, table in tables.items() if table.rows}):
        raise TccError(f"{name} has no rows of data.")
    return tables


def read_table(source: TableSource, is_known: IsKnown, quoted: bool = True) -> Table:
    return next(iter(read_tables(source, is_known, quoted).values()))
