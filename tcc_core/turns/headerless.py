"""Turns as lines without a header: Audacity's labels, pyannote's, and ELAN's tab-delimited export."""

import itertools
import re

from tcc_core import limits
from tcc_core.errors import TccError
from tcc_core.tables import cells, reading, workbooks
from tcc_core.turns.lines import Line, Reading, time_span, untimed

_FRAMES = re.compile(r"\d+:\d+:\d+:\d+")
_MEDIA_OFFSET = re.compile(r"^\"?#.{0,1000} -- offset: (-?[1-9]\d*)", re.MULTILINE)


def _leading_times(fields: list[str]) -> list[str]:
    return list(itertools.takewhile(lambda field: cells.seconds(field) is not None or _FRAMES.fullmatch(field), fields))


def _notation(time: str) -> tuple[int, bool]:
    return time.count(":"), "." in time or "," in time


def _start_and_end(times: list[str]) -> list[str]:
    """ELAN gives the start, the end and the duration, each in one or more notations."""
    if len(times) in (2, 3) and len({time.count(":") for time in times}) == 1:
        return times[:2]
    return [time for time in times if _notation(time) == _notation(times[0])][:2]


def _is_elan_row(fields: list[str]) -> bool:
    return any(len(_start_and_end(_leading_times(fields[first:]))) == 2 for first in (1, 2))


def _has_participant_column(rows: list[list[str]]) -> bool:
    """It is optional, and follows the tier. It may hold a number, which unlike a time is the same all along a tier."""
    if any(len(_leading_times(fields[1:])) < 2 for fields in rows):
        return True
    if not all(fields[1].isdigit() and len(_leading_times(fields[2:])) >= 2 for fields in rows):
        return False
    tiers = {fields[0] for fields in rows}
    if len({(fields[0], fields[1]) for fields in rows}) > len(tiers):
        return False
    return len(rows) > len(tiers) or not all(fields[2].isdigit() for fields in rows)


def _elan_export(name: str, rows: list[workbooks.Line]) -> Reading:
    """The tier, perhaps its participant, the times, the annotation, and perhaps the name of the ELAN file."""
    first = 2 if _has_participant_column([fields for _, fields in rows]) else 1
    columns = min(len(_leading_times(fields[first:])) for _, fields in rows)
    found = Reading([], names_speakers=False)
    for number, fields in rows:
        if len(times := _start_and_end(_leading_times(fields[first:]))) < 2:
            raise TccError(f"{name}, line {number}: it needs a tier, a start and an end.")
        text, *rest = fields[first + columns :] or [""]
        source = next((field[: -len(".eaf")] for field in rest if field.lower().endswith(".eaf")), "")
        found.lines.append(Line(*time_span(f"{name}, line {number}", *times), fields[0], source, text))
        found.tier_owners[fields[0]] = fields[1] if first == 2 else ""
    are_whole = all(fields[first].isdigit() for _, fields in rows)
    if are_whole and max(line.end_s for line in found.lines) > limits.RECORDING_S:
        found.lines = [line._replace(start_s=line.start_s / 1000, end_s=line.end_s / 1000) for line in found.lines]
        found.remarks.add("row(s) are timed in whole numbers, which were read as ELAN's milliseconds", len(rows))
    return found


def _labels(name: str, rows: list[workbooks.Line], separator: str) -> Reading:
    found = Reading([], names_speakers=False)
    for number, fields in rows:
        start, end, *label = [*fields, ""]
        if start != "\\":  # Audacity gives a label's frequencies on such a line
            speaker = " ".join(label).strip() if separator == " " else "".join(label[:1])
            texts = [text for text in label[1:] if separator != " " and cells.number(text) is None]
            words = untimed(" ".join(texts))
            found.lines.append(Line(*time_span(f"{name}, line {number}", start, end), speaker, words=words))
    return found


def _read_rows(name: str, text: str, rows: list[workbooks.Line], separator: str) -> Reading:
    limits.check_table_rows(name, len(rows))
    if cells.seconds(rows[0][1][0]) is not None:
        return _labels(name, rows, separator)
    found = _elan_export(name, [row for row in rows if not row[1][0].startswith("#") or _is_elan_row(row[1])] or rows)
    remark = "linked recording(s) have an offset in ms, which the times lack unless ELAN was told to add it"
    found.remarks.add_each(remark, _MEDIA_OFFSET.findall(text))
    return found


def read(name: str, text: str) -> Reading | None:
    """None if the first line with two cells is a header."""
    for separator in "\t; ,":
        rows = reading.split_text(name, text, separator, quoted=False)
        top = list(itertools.islice(rows, workbooks.HEADER_WITHIN))
        for place, (_, fields) in enumerate(top):
            if len([field for field in fields if field]) < 2:
                continue  # a title
            has_times = cells.seconds(fields[0]) is not None
            if separator == " ":  # “15, 18, A” is separated by its commas
                has_times = has_times and cells.seconds(fields[1]) is not None and not fields[0].endswith(",")
            if has_times or (separator == "\t" and _is_elan_row(fields)):
                found = _read_rows(name, text, [*top[place:], *itertools.islice(rows, limits.TABLE_ROWS)], separator)
                titles = [" ".join(title).strip() for _, title in top[:place] if not title[0].startswith("#")]
                found.remarks.add_each("line(s) above the first turn were left out", titles)
                return found
            if separator != " ":  # a header, where a line with spaces may be a title
                return None
    return None
