"""WebVTT and SRT, as Zoom, Teams and WhisperX write them."""

import html
import re
from typing import NamedTuple

from tcc_core.records.recordings import REMOVED
from tcc_core.turns import voices
from tcc_core.turns.lines import Line, Reading, untimed
from tcc_core.turns.remarks import Remarks

_TIME = r"(?:\d{1,9}:){0,2}\d{1,9}(?:[.,]\d{1,9})?"
_TIMING = re.compile(rf"(?P<start>{_TIME})\s*-->\s*(?P<end>{_TIME})(?:\s.*)?")


class _Cue(NamedTuple):
    start: str
    end: str
    rows: list[str]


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


def read(name: str, text: str) -> Reading:
    reading = Reading([])
    cues = _cues(text, reading.remarks)
    times = [time for cue in cues for time in (cue.start, cue.end)]
    counts_milliseconds = _counts_milliseconds(times)
    voiced = voices.of_cues(["\n".join(cue.rows) for cue in cues], bool(_TIMING.match(text)), reading.remarks)
    for cue, (names, said) in zip(cues, voiced, strict=True):
        speaker = "".join(names[:1])
        if len(names) > 1:
            reading.remarks.add("cue(s) hold several voices without saying when each speaks, and were left out")
            speaker = REMOVED
        start_s, end_s = _seconds(cue.start, counts_milliseconds), _seconds(cue.end, counts_milliseconds)
        reading.lines.append(Line(start_s, end_s, speaker, text=said, words=untimed(html.unescape(said))))
    return reading
