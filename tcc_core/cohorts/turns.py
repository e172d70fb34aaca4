"""Who speaks when: RTTM, Audacity labels, or a table with start, end and speaker."""

import itertools
import re
from typing import NamedTuple

from tcc_core.audio import spans
from tcc_core.cohorts import cells, tables
from tcc_core.cohorts.identity import loose
from tcc_core.cohorts.tables import TableSource, key
from tcc_core.errors import TccError

_START = ("start", "starttime", "begin", "begintime", "onset", "from", "tmin")
_END = ("end", "endtime", "stop", "stoptime", "offset", "to", "tmax")
_DURATION = ("duration", "dur", "length")
_SPEAKER = ("speaker", "speakerid", "speakername", "spk", "who", "role", "tier", "label", "name")
_RECORDING = ("file", "filename", "path", "recording", "audio", "uri")
_UNITS = {"": 1, "s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 0.001, "msec": 0.001, "milliseconds": 0.001}


class Turn(NamedTuple):
    start_s: float
    end_s: float
    speaker: str
    recording: str = ""


def _with_units(names: tuple[str, ...]) -> dict[str, float]:
    return {name + unit: scale for name in names for unit, scale in _UNITS.items()}


_KNOWN = {*_with_units(_START + _END + _DURATION), *_SPEAKER, *_RECORDING}


def time_span(where: str, start: str, end: str) -> tuple[float, float]:
    first, last = cells.seconds(start), cells.seconds(end)
    if first is None or last is None:
        raise TccError(f"{where}: “{start if first is None else end}” is not a time in seconds.")
    return first, last


def _rttm(name: str, text: str) -> list[Turn]:
    turns = []
    for number, line in enumerate(text.splitlines(), 1):
        if (fields := line.split()) and fields[0].upper() == "SPEAKER":
            if len(fields) < 8:
                raise TccError(f"{name}, line {number}: an RTTM line needs at least 8 fields.")
            start, duration = time_span(f"{name}, line {number}", fields[3], fields[4])
            turns.append(Turn(start, start + duration, fields[7], fields[1]))
    return turns


def _without_header(name: str, text: str) -> list[Turn]:
    """Audacity's labels: start, end and speaker on each line. Empty if the first line with two cells has no time."""
    for separator in "\t;,":
        lines = tables.split_text(name, text, separator, quoted=False)
        lines = itertools.dropwhile(lambda line: sum(map(bool, line[1])) < 2, lines)  # a title
        if (first := next(lines, None)) and cells.seconds(first[1][0]) is not None:
            return [
                Turn(*time_span(f"{name}, line {number}", start, end), label)
                for number, (start, end, label, *_) in ((n, [*fields, "", ""]) for n, fields in (first, *lines))
                if start != "\\"  # such a line gives the label's frequencies
            ]
        if first:
            break
    return []


def _table(source: tuple[str, bytes]) -> list[Turn]:
    table = tables.read_table(source, lambda column: key(column) in _KNOWN)
    scales = _with_units(_START + _END + _DURATION)
    start, speaker, recording = table.need(*_with_units(_START)), table.find(*_SPEAKER), table.find(*_RECORDING)
    end = table.need(*_with_units(_END), *_with_units(_DURATION))
    if speaker is None and len(table.columns) > 2 + bool(recording):
        speaker = table.need(*_SPEAKER)  # another column may well say who speaks
    times = [row[column] for row in table.rows for column in (start, end)]
    if (comma := next((t for t in times if "," in t), None)) and any("." in t for t in times):
        raise TccError(f"{table.name} has times with points and with commas (“{comma}”): write plain seconds.")
    turns = []
    for row in table.rows:
        if row.fault:
            raise TccError(f"{table.name}, line {row.number}: {row.fault}")
        first, last = time_span(f"{table.name}, line {row.number}", row[start], row[end])
        first, last = first * scales[key(start)], last * scales[key(end)]
        last += first * (key(end) in _with_units(_DURATION))
        turns.append(Turn(first, last, row[speaker], row[recording]))
    return turns


def parse_turns(source: TableSource) -> list[Turn]:
    name, data = tables.content(source)
    text = "" if data[:2] == b"PK" else tables.text_of(name, data)
    if re.search(r"^\s*SPEAKER[ \t]+\S+[ \t]+\S+[ \t]+\d", text, re.MULTILINE | re.IGNORECASE):
        turns = _rttm(name, text)
    else:
        turns = _without_header(name, text) or _table((name, data))
    for turn in turns:
        if not 0 <= turn.start_s <= turn.end_s:
            raise TccError(f"{name} has a turn from {turn.start_s:g} s to {turn.end_s:g} s, which cannot be.")
    return turns


def _place(path: str) -> list[str]:
    """A path's folders and name, the name first and without its extension."""
    return re.sub(r"\.[a-z][a-z0-9]{1,3}$", "", path.replace("\\", "/").casefold()).split("/")[::-1]


def recordings(source: TableSource) -> set[str]:
    """Those that the file names. A file that names none gives one empty name."""
    return {turn.recording for turn in parse_turns(source)}


def mismatch(name: str, named: set[str], recording: str) -> list[str]:
    """A warning, if the file `name`, whose `recordings` are `named`, describes some other recording."""
    if len(named) == 1 and (own := min(named)) and _place(own)[0] != _place(recording)[0]:
        return [f"{name} says that it describes {own}, and is used for {recording}."]
    return []


def _of_recording(name: str, turns: list[Turn], recording: str) -> list[Turn]:
    """The turns whose recording's path ends most like this one."""
    if len(places := {tuple(_place(turn.recording)) for turn in turns}) == 1:
        return turns
    own = _place(recording)
    shared = {place: sum(itertools.takewhile(bool, map(str.__eq__, place, own))) for place in places}
    most = max(shared.values())
    if not most or list(shared.values()).count(most) > 1:
        raise TccError(f"{name} holds the turns of several recordings, and none is clearly {recording}.")
    return [turn for turn in turns if shared[tuple(_place(turn.recording))] == most]


def speakers(turns: list[Turn]) -> list[str]:
    return sorted({loose(turn.speaker): turn.speaker for turn in turns}.values())


def read_turns(source: TableSource, speaker: str | None, recording: str) -> list[tuple[float, float]]:
    """When `speaker` talks alone in `recording`. The name may be left out where the file's own names settle it."""
    name, data = tables.content(source)
    turns = _of_recording(name, parse_turns((name, data)), recording)
    names = speakers(turns)
    # A lone speaker with a name of their own may well be the interviewer.
    if not speaker and len(names) == 1 and re.fullmatch(r"(patient|subject|speech|speaker|spk)?-?\d*", loose(names[0])):
        speaker = names[0]
    wanted = loose("participant" if speaker is None else speaker)
    own = [(turn.start_s, turn.end_s) for turn in turns if loose(turn.speaker) == wanted]
    if not own and names == [""]:
        raise TccError(f"{name} does not say who speaks, so it has no turns of “{speaker}”.")
    if not own:
        fault = f"has no turns of “{speaker}”" if speaker else "does not say who the participant is"
        raise TccError(f"{name} {fault}: name one of {', '.join(names)}.")
    others = [(turn.start_s, turn.end_s) for turn in turns if loose(turn.speaker) != wanted]
    return spans.subtract(own, others)


def check_covers(source: TableSource, count: int) -> None:
    """One recording's turns, laid over others, would silently keep the wrong speech."""
    name, data = tables.content(source)
    if count > 1 and len(recordings((name, data))) < 2:
        raise TccError(f"{name} holds the turns of one recording, but {count} were given: score them one at a time.")
