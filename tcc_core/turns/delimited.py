"""Turns as the rows of a table with a header, which includes Praat's and ELAN's tables."""

import dataclasses
import re

from tcc_core.errors import TccError
from tcc_core.names import vocabulary
from tcc_core.tables import reading
from tcc_core.tables.table import Row, Table
from tcc_core.turns import kinds, labels, said, timelines
from tcc_core.turns.lines import Line, Reading, time_span, untimed
from tcc_core.turns.remarks import Remarks
from tcc_core.turns.tiers import MOST_SPEAKERS

_START = ("start", "starttime", "begin", "begintime", "onset", "from", "tmin")
_END = ("end", "endtime", "stop", "stoptime", "offset", "to", "tmax")
_DURATION = ("duration", "dur", "length")
_SPEAKER = ("speaker", "speakerid", "speakername", "spk", "who", "role", "speakerlabel")
_TIER = ("tier", "label", "name")
"""Such a column may name speakers, or anything else."""
_TEXT = ("text", "annotation", "value", "transcript", "utterance")
_RECORDING = ("file", "filename", "path", "recording", "audio", "uri")
_UNITS = {
    **dict.fromkeys(["", "s", "sec", "secs", "seconds", "ssmsec", "hhmmssms"], 1.0),
    **dict.fromkeys(["ms", "msec", "milliseconds"], 0.001),
}
_ELAN_TIME = re.compile(r"(Begin Time|End Time|Duration) - .*")


def _with_units(names: tuple[str, ...]) -> dict[str, float]:
    return {name + unit: scale for name in names for unit, scale in _UNITS.items()}


_SECONDS_PER_UNIT = _with_units(_START + _END + _DURATION)
_KNOWN = {*_SECONDS_PER_UNIT, *_SPEAKER, *_TIER, *_RECORDING}


def _timed_rows(table: Table) -> list[tuple[float, float]]:
    start, end = table.need(*_with_units(_START)), table.need(*_with_units(_END), *_with_units(_DURATION))
    times = [row[column] for row in table.rows for column in (start, end)]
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


def _speech_by_recording(table: Table, lines: list[Line], rows: list[Row], used: list[str | None]) -> Reading:
    """A line for each of `rows`. The columns that are not `used` may tell what a row is, and of which recording."""
    remarks, recording = Remarks(), table.find(*_RECORDING)
    unused = [name for name in table.columns if name not in (*used, recording)]
    columns = {name: [row[name] for row in rows] for name in unused if vocabulary(name) not in _SECONDS_PER_UNIT}
    of_kinds = {name: columns.pop(name) for name, cells in list(columns.items()) if kinds.tells_kinds(name, cells)}
    telling = kinds.likely_speech(len(lines), of_kinds)
    lines = timelines.with_recordings(lines, [row[recording] for row in rows], columns, telling, remarks)
    speech = kinds.only_speech(table.name, lines, of_kinds, remarks)
    if speech and timelines.overlap_themselves([[line] for line in speech]):
        remarks.add("table(s) have a speaker who overlaps themself, as if they held several recordings or tiers")
    return Reading(speech, remarks)


def _tier_column(table: Table) -> str | None:
    """Where the tier only says that a row is speech, a label of a few names says whose."""
    tier, label = table.find(*_TIER), table.find(*_TIER[1:])
    if tier == label or not label or not kinds.has_speech(table.texts(tier)):
        return tier
    names = {row[label] for row in table.rows if kinds.has_speech([row[tier]])}
    are_names = all(name[:1].isupper() and len(name.split()) <= 3 for name in names)
    return label if 1 < len(names) <= MOST_SPEAKERS and are_names else tier


def _words_column(table: Table, taken: list[str | None], remarks: Remarks) -> str | None:
    """The one that has what was said. Its cells settle that, and its name does where they are single words."""
    free = [name for name in table.columns if name not in taken and vocabulary(name) not in _SECONDS_PER_UNIT]
    cells = {name: [row[name] for row in table.rows] for name in free}
    named = [name for name in free if said.names_words(name) and said.spoken(cells[name])]
    not_of_notes = [name for name in free if vocabulary(name) in _TEXT or not labels.suggests_markers(name)]
    rivals = [name for name in not_of_notes if said.are_sentences(cells[name])] or named
    if len(rivals) > 1:
        remarks.add_each("column(s) could each be what was said, so no words were kept: leave only one", rivals)
    elif rivals and rivals[0] not in named and vocabulary(rivals[0]) not in _TEXT:
        remarks.add_each("column(s) were read as what the speakers said", rivals)
    return rivals[0] if len(rivals) == 1 else None


def _read_table(table: Table) -> Reading:
    timed = list(zip(_timed_rows(table), table.rows, strict=True))
    speaker, recording = table.find(*_SPEAKER), table.find(*_RECORDING)
    tier = None if speaker else _tier_column(table)
    text = next((column for column in table.columns if vocabulary(column) in _TEXT), None)
    if table.find("tmin") and text and not speaker and vocabulary(tier or "tier") == "tier":
        # Praat's intervals fill the whole tier, and its tables write "?" for an empty one.
        labelled = [(span, row) for span, row in timed if row[text] not in ("", "?")]
        lines = [Line(*span, row[tier] or "speakers", text=row[text]) for span, row in labelled]
        found = _speech_by_recording(table, lines, [row for _, row in labelled], [tier, text])
        return dataclasses.replace(found, names_speakers=False)
    if not (speaker or tier) and any(map(_ELAN_TIME.fullmatch, table.columns)):
        others = [column for column in table.columns if not _ELAN_TIME.fullmatch(column)]
        if tiers := [column for column in others if vocabulary(column) not in (*_RECORDING, "filepath")]:
            lines = [
                Line(*span, column, row[recording].removesuffix(".eaf"), row[column])
                for span, row in timed
                for column in tiers
                if row[column]
            ]
            return Reading(lines, names_speakers=False)
    if not (speaker or tier) and len(table.columns) > (3 if recording else 2):
        table.need(*_SPEAKER)  # another column may well say who speaks
    remarks = Remarks()
    words = _words_column(table, [speaker, tier, recording], remarks)
    lines = [Line(*span, row[speaker or tier], text=row[text], words=untimed(row[words])) for span, row in timed]
    found = _speech_by_recording(table, lines, table.rows, [speaker, tier, text])
    found.remarks.include(remarks)
    return dataclasses.replace(found, names_speakers=not tier, labels_may_be_words=False)


def read(name: str, data: bytes, is_tabbed: bool) -> Reading:
    """Transcripts with tabs between their cells do not escape the quotes in what was said."""
    tables = reading.read_tables((name, data), lambda column: vocabulary(column) in _KNOWN, quoted=not is_tabbed)
    first, *others = tables
    found = _read_table(tables[first])
    found.remarks.add_each("further sheet(s) were left out", others)
    return found
