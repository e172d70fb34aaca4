"""What every format of turns is read into."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tcc_core.errors import TccError
from tcc_core.records.recordings import Word
from tcc_core.tables import cells
from tcc_core.turns.remarks import Remarks

POINTS = "point(s) in time were left out, since a turn has a length"


class Line(NamedTuple):
    """A stretch of time, as the file has it."""

    start_s: float
    end_s: float
    speaker: str
    """Or its tier, or its label. Empty if the file does not say."""
    recording: str = ""
    text: str = ""
    """Its label, from which it is judged whether this is speech."""
    words: tuple[Word, ...] = ()
    """What was said, where the file has more of that than `text`, such as each word's times."""


@dataclass
class Reading:
    """All of a file, before anyone has said who the participant is."""

    lines: list[Line]
    remarks: Remarks = field(default_factory=Remarks)
    names_speakers: bool = True
    """False for tiers and labels, which may mark anything."""
    labels_may_be_words: bool = True
    """False where the lines' `words` are all that was said."""
    dependent_tiers: set[str] = field(default_factory=set)
    """Those that annotate another tier."""
    tier_owners: dict[str, str] = field(default_factory=dict)
    """The person whom a tier is about, where the file says."""
    origins_s: dict[str, float] = field(default_factory=dict)
    """For each linked recording, the time in it from which the lines count."""


class UnreadableTime(TccError):
    """The file is laid out as turns, and one of its times is damaged."""


def untimed(text: str) -> tuple[Word, ...]:
    """As a line's `words`."""
    return (Word(" ".join(text.split())),) if text.strip() else ()


def time_span(where: str, start: str, end: str) -> tuple[float, float]:
    first, last = cells.seconds(start), cells.seconds(end)
    if first is None or last is None:
        raise UnreadableTime(f"{where}: “{start if first is None else end}” is not a time in seconds.")
    return first, last
