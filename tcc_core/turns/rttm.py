"""RTTM, as diarization tools write it."""

import io
import re

from tcc_core import limits
from tcc_core.errors import TccError
from tcc_core.turns.lines import Line, Reading, time_span

_LINE = re.compile(
    r"speaker (?P<file>.+?) \S+ (?P<start>-?[\d.,e+-]+) (?P<duration>[\d.,e+-]+) (?![\d.]+ )\S+ \S+ (?P<rest>.+)", re.I
)
_UNUSED_FIELDS = re.compile(r"( (<NA>|\d*\.\d+)){1,2}$", re.IGNORECASE)
_TURN = re.compile(r"^[ \t]*SPEAKER[ \t][^\n,;]{1,300}?[ \t]\d[\d.,]*[ \t]+\d", re.MULTILINE | re.IGNORECASE)


def is_rttm(head: str, text: str) -> bool:
    """A table, too, may start with the word "speaker"."""
    is_marked = head.upper().startswith(("SPEAKER ", "SPKR-INFO", ";;")) or "<NA>" in head.upper()
    return is_marked and bool(_TURN.search(text))


def read(name: str, text: str) -> Reading:
    """Tools put names with spaces into it, though the format forbids them."""
    reading = Reading([])
    for number, written in enumerate(io.StringIO(text), 1):
        fields = written.split(maxsplit=41)
        if not fields or fields[0].upper() == "SPKR-INFO" or fields[0].startswith((";;", "#")):
            continue
        if fields[0].upper() != "SPEAKER":
            reading.remarks.add("line(s) are no SPEAKER lines, and were left out", examples=fields[:1])
            continue
        if len(fields) > 40 or not (found := _LINE.fullmatch(" ".join(fields))):
            raise TccError(f"{name}, line {number}: an RTTM line needs at least 8 fields, with a start and a duration.")
        start, duration = time_span(f"{name}, line {number}", found["start"], found["duration"])
        speaker = _UNUSED_FIELDS.sub("", found["rest"])
        reading.lines.append(Line(start, start + duration, "" if speaker.upper() == "<NA>" else speaker, found["file"]))
        limits.check_table_rows(name, len(reading.lines))
    return reading
