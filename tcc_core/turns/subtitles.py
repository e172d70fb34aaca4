"""WebVTT and SRT, as Zoom, Teams and WhisperX write them."""

import html
import re
from collections import Counter
from typing import NamedTuple

from tcc_core.records.recordings import REMOVED
from tcc_core.turns import labels
from tcc_core.turns.lines import Line, Reading
from tcc_core.turns.remarks import Remarks

_TIME = r"(?:\d{1,9}:){0,2}\d{1,9}(?:[.,]\d{1,9})?"
_TIMING = re.compile(rf"(?P<start>{_TIME})\s*-->\s*(?P<end>{_TIME})(?:\s.*)?")
_VOICE_TAG = re.compile(r"<v(?:\.[^\s>]{1,100})?\s+([^>]{1,200})>")
_IN_BRACKETS = re.compile(r"^\[([^\]\n]{1,200})\]:|^\[(SPEAKER[_ ]\d+)\]", re.MULTILINE)
_BEFORE_COLON = re.compile(r"^(?:- |>> ?)?([^:\\<>\n]{1,60})(?::(?:\s|$)|：)", re.MULTILINE)
_MARKUP = re.compile(r"<(?:/?(?:[vbiuc]|font|lang|ruby|rt)\b|\d+:)[^>]{0,200}>")


class _Cue(NamedTuple):
    start: str
    end: str
    rows: list[str]

    @property
    def text(self) -> str:
        return _MARKUP.sub("", "\n".join(self.rows)).strip()


def _cues(text: str, remarks: Remarks) -> list[_Cue]:
    """A cue runs from its times to the first empty line after its text."""
    cues: list[_Cue] = []
    rows: list[str] | None = None
    for row in map(str.strip, text.split("\n")):
        if timing := _TIMING.fullmatch(row):
            if rows and (len(rows) > 1 or rows[0].isdigit()) and re.fullmatch(r"[\da-f/-]+", rows[-1]):
                rows.pop()  # this cue's number
            rows = []
            cues.append(_Cue(timing["start"], timing["end"], rows))
        elif "->" in row and re.match(r"\S{0,20}:\S{1,20}\s*-+>|\S{0,20}\s*-->\s*\d+:", row):
            remarks.add("cue(s) have times that cannot be read, and were left out", examples=[row])
            rows = None
        elif row and rows is not None:
            rows.append(row)
        elif rows:
            rows = None
    return cues


def _counts_milliseconds(times: list[str]) -> bool:
    """Teams pads nothing, so its 0:0:2.90 is 2 s and 90 ms. That shows in a 0:0:5.320, which keeps its last zero."""
    fractions = {time.partition(".")[2] for time in times} - {"", "0"}
    whole = [fraction for fraction in fractions if len(fraction) == 3]
    short = [fraction for fraction in fractions if len(fraction) < 3]
    is_unpadded = any(re.search(r":\d\b", time) for time in times)
    if not is_unpadded or not whole or not short or any(len(each) > 3 or each[0] == "0" for each in fractions):
        return False
    if all(fraction.endswith("0") for fraction in whole):  # a clock that ticks every 10 ms
        return all(fraction.endswith("0") for fraction in short)
    return any(fraction.endswith("0") for fraction in fractions)


def _seconds(time: str, counts_milliseconds: bool) -> float:
    clock, _, fraction = time.replace(",", ".").partition(".")
    whole = 0
    for part in clock.split(":"):
        whole = 60 * whole + int(part)
    return float(f"{whole}.{fraction.zfill(3) if counts_milliseconds else fraction}")


def _is_prose(name: str) -> bool:
    """As in "and then I said: no"."""
    return " " in name and any(word.islower() for word in name.split()) and not labels.is_role(name)


def _names_before_colons(cues: list[_Cue], remarks: Remarks) -> list[list[str]]:
    """A colon may also be part of what was said. A name is one that starts some cue, and is no lone phrase."""
    texts = [cue.text for cue in cues]
    starts = Counter(found[1].strip() if (found := _BEFORE_COLON.match(text)) else "" for text in texts)
    names = {name for name, count in starts.items() if count > 1 or len(starts) <= 2 or not _is_prose(name)}
    if len(starts) > 2:
        lone = [name for name in starts if name and name in names and starts[name] == 1 and not labels.is_role(name)]
        remarks.add_each("name(s) start only one cue, and were taken for speakers", lone)
    voices = []
    for text in texts:
        found_names = [found[1].strip() for found in _BEFORE_COLON.finditer(text)]
        voices.append([name for name in found_names if name in names or labels.is_role(name)])
    return voices


def _voices(cues: list[_Cue], is_bare: bool, remarks: Remarks) -> list[list[str]]:
    """The names in each cue. One file marks them in one way."""
    tagged = [_VOICE_TAG.findall("\n".join(cue.rows)) for cue in cues]
    if any(tagged):
        return tagged
    bracketed = [[found[1] or found[2] for found in _IN_BRACKETS.finditer(cue.text)] for cue in cues]
    if any(bracketed):
        return bracketed
    first_rows = [cue.rows[0] if len(cue.rows) > 1 and ": " not in cue.rows[0] else "" for cue in cues]
    if is_bare and all(first_rows) and len(set(first_rows)) <= max(2, len(cues) // 2):
        return [[row] for row in first_rows]  # Teams' transcript as plain text
    return _names_before_colons(cues, remarks)


def read(name: str, text: str) -> Reading:
    reading = Reading([])
    cues = _cues(text, reading.remarks)
    times = [time for cue in cues for time in (cue.start, cue.end)]
    counts_milliseconds = _counts_milliseconds(times)
    for cue, names in zip(cues, _voices(cues, bool(_TIMING.match(text)), reading.remarks), strict=True):
        voices = list(dict.fromkeys(html.unescape(each).strip() for each in names))
        speaker, said = "".join(voices[:1]), cue.text
        if len(voices) > 1:
            reading.remarks.add("cue(s) hold several voices without saying when each speaks, and were left out")
            speaker = REMOVED
        elif names:
            said = re.sub(rf"^\[?{re.escape(names[0])}\]?[:\n]", "", said).strip()
        start_s, end_s = _seconds(cue.start, counts_milliseconds), _seconds(cue.end, counts_milliseconds)
        reading.lines.append(Line(start_s, end_s, speaker, text=said))
    return reading
