"""Turns as lines of text or rows of a table: RTTM, Audacity, pyannote, and Praat's and ELAN's exports."""

import io
import itertools
import re

from tcc_core import limits
from tcc_core.errors import TccError
from tcc_core.names import vocabulary
from tcc_core.tables import cells, reading, workbooks
from tcc_core.tables.table import Table
from tcc_core.turns.lines import Interval, Line, has_text, lines_of_tiers, time_span

_START = ("start", "starttime", "begin", "begintime", "onset", "from", "tmin")
_END = ("end", "endtime", "stop", "stoptime", "offset", "to", "tmax")
_DURATION = ("duration", "dur", "length")
_SPEAKER = ("speaker", "speakerid", "speakername", "spk", "who", "role", "tier", "label", "name")
_RECORDING = ("file", "filename", "path", "recording", "audio", "uri")
_UNITS = {
    **dict.fromkeys(["", "s", "sec", "secs", "seconds", "ssmsec", "hhmmssms"], 1.0),
    **dict.fromkeys(["ms", "msec", "milliseconds"], 0.001),
}
_RTTM_LINE = re.compile(
    r"speaker (?P<file>.+?) \S+ (?P<start>-?[\d.,e+-]+) (?P<duration>[\d.,e+-]+) (?![\d.]+ )\S+ \S+ (?P<rest>.+)", re.I
)
_RTTM_UNUSED_FIELDS = re.compile(r"( (<NA>|\d*\.\d+)){1,2}$", re.IGNORECASE)


def _with_units(names: tuple[str, ...]) -> dict[str, float]:
    return {name + unit: scale for name in names for unit, scale in _UNITS.items()}


_SECONDS_PER_UNIT = _with_units(_START + _END + _DURATION)
_KNOWN = {*_SECONDS_PER_UNIT, *_SPEAKER, *_RECORDING}


def rttm(name: str, text: str) -> list[Line]:
    """Tools put names with spaces into it, though the format forbids them."""
    lines: list[Line] = []
    for number, written in enumerate(io.StringIO(text), 1):
        if (fields := written.split()) and fields[0].upper() == "SPEAKER":
            if len(fields) > 40 or not (found := _RTTM_LINE.fullmatch(" ".join(fields))):
                raise TccError(
                    f"{name}, line {number}: an RTTM line needs at least 8 fields, with a start and a duration."
                )
            start, duration = time_span(f"{name}, line {number}", found["start"], found["duration"])
            lines.append(Line(start, start + duration, _RTTM_UNUSED_FIELDS.sub("", found["rest"]), found["file"]))
            limits.check_table_rows(name, len(lines))
    return lines


def _elan_times(fields: list[str]) -> list[str]:
    """After the tier and its participant come the start, the end and the duration, each in one or more notations."""
    times = list(itertools.takewhile(lambda field: cells.seconds(field) is not None, fields[2:]))
    return [time for time in times if (":" in time, "." in time) == (":" in times[0], "." in times[0])][:2]


def _rows_from(name: str, first: workbooks.Line, rest: list[workbooks.Line], separator: str) -> list[Line]:
    limits.check_table_rows(name, 1 + len(rest))
    if cells.seconds(first[1][0]) is None:
        return lines_of_tiers(
            Interval(fields[0], *time_span(f"{name}, line {number}", *[*_elan_times(fields), "", ""][:2]), fields[-1])
            for number, fields in (first, *rest)
        )
    lines = []
    for number, fields in (first, *rest):
        start, end, *label = [*fields, ""]
        if start != "\\":  # Audacity gives a label's frequencies on such a line
            speaker = " ".join(label).strip() if separator == " " else "".join(label[:1])
            lines.append(Line(*time_span(f"{name}, line {number}", start, end), speaker))
    return lines


def without_header(name: str, text: str) -> list[Line]:
    """Start, end and speaker on each line, or ELAN's export. Empty if the first line with two cells is neither."""
    for separator in "\t; ,":
        rows = reading.split_text(name, text, separator, quoted=False)
        top = list(itertools.islice(rows, workbooks.HEADER_WITHIN))
        for place, (_, fields) in enumerate(top):
            if len([field for field in fields if field]) < 2:
                continue  # a title
            has_times = cells.seconds(fields[0]) is not None and (
                separator != " " or cells.seconds(fields[1]) is not None
            )
            if has_times or (separator == "\t" and len(_elan_times(fields)) == 2):
                return _rows_from(
                    name, top[place], [*top[place + 1 :], *itertools.islice(rows, limits.TABLE_ROWS)], separator
                )
            if separator != " ":  # a header, where a line with spaces may be a title
                return []
    return []


def _timed_rows(table: Table) -> list[tuple[float, float]]:
    table_times = [column for column in table.columns if vocabulary(column) in _SECONDS_PER_UNIT]
    start, end = table.need(*_with_units(_START)), table.need(*_with_units(_END), *_with_units(_DURATION))
    times = [row[column] for row in table.rows for column in table_times if column in (start, end)]
    if (comma := next((time for time in times if "," in time), None)) and any("." in time for time in times):
        raise TccError(f"{table.name} has times with points and with commas (“{comma}”): write plain seconds.")
    start_unit, end_unit = _SECONDS_PER_UNIT[vocabulary(start)], _SECONDS_PER_UNIT[vocabulary(end)]
    is_duration = vocabulary(end) in _with_units(_DURATION)
    spans = []
    for row in table.rows:
        if row.fault:
            raise TccError(f"{table.name}, line {row.number}: {row.fault}")
        first, last = time_span(f"{table.name}, line {row.number}", row[start], row[end])
        first, last = first * start_unit, last * end_unit
        spans.append((first, first + last if is_duration else last))
    return spans


def with_header(name: str, data: bytes, is_tabbed: bool) -> list[Line]:
    """Transcripts with tabs between their cells do not escape the quotes in what was said."""
    table = reading.read_table((name, data), lambda column: vocabulary(column) in _KNOWN, quoted=not is_tabbed)
    timed = list(zip(_timed_rows(table), table.rows, strict=True))
    speaker, recording = table.find(*_SPEAKER), table.find(*_RECORDING)
    if table.find("tmin") and (text := table.find("text")) and vocabulary(speaker or "tier") == "tier":
        intervals = (Interval(row[speaker] or "speakers", *span, row[text]) for span, row in timed)
        return lines_of_tiers(filter(has_text, intervals))
    if speaker is None and len(table.columns) > (3 if recording else 2):
        speaker = table.need(*_SPEAKER)  # another column may well say who speaks
    return [Line(*span, row[speaker], row[recording]) for span, row in timed]
