"""Praat's TextGrid, in each form that Praat writes: long, short, chronological and binary.

Praat's own reader is not used. It needs a file on disk, a damaged binary file crashes the process, and without a word
it drops the interval after one of no length. The tests read what Praat saves.
"""

import io
import re
import struct
from collections import deque
from typing import Any

from tcc_core import limits
from tcc_core.errors import TccError
from tcc_core.turns.lines import POINTS, Line, Reading

_VALUE = re.compile(r'"(?P<text>(?:[^"]++|"")*+)"|![^\n]*|\[[^\]\n]{0,20}\]|(?<![^\s=])(?P<number>[-+]?\.?\d[^\s"!]*)')
"""Only free-standing numbers and quoted texts are data. Indices, words and whatever follows "!" are comments."""
_BINARY_HEADING = b"ooBinaryFile\x08TextGrid"


class _TextValues:
    """A file's numbers and texts, in order. Taking one of the wrong kind raises ValueError."""

    def __init__(self, text: str) -> None:
        self._values: deque[float | str] = deque()
        for found in _VALUE.finditer(text):
            if found["number"]:
                self._values.append(float(found["number"].replace(",", ".")))
            elif found["text"] is not None:
                self._values.append(found["text"].replace('""', '"').strip())
            if len(self._values) > 5 * limits.TURNS_ENTRIES:
                raise ValueError("too many values")

    def __bool__(self) -> bool:
        return bool(self._values)

    def has_number_next(self) -> bool:
        return bool(self._values) and isinstance(self._values[0], float)

    def number(self) -> float:
        if not isinstance(value := self._values.popleft(), float):
            raise ValueError("a text in place of a number")
        return value

    def count(self) -> int:
        return int(self.number())

    def kind(self) -> str:
        return self.text()

    def text(self) -> str:
        if not isinstance(value := self._values.popleft(), str):
            raise ValueError("a number in place of a text")
        return value


class _BinaryValues:
    """The same values in big-endian bytes. Reading past the end raises struct.error."""

    def __init__(self, data: bytes) -> None:
        self._file = io.BytesIO(data)

    def take(self, layout: str) -> Any:
        return struct.unpack(f">{layout}", self._file.read(struct.calcsize(f">{layout}")))[0]

    def number(self) -> float:
        return self.take("d")

    def count(self) -> int:
        return self.take("I")

    def kind(self) -> str:
        return self.take(f"{self.take('B')}s").decode("ascii")

    def text(self) -> str:
        """Its length and its bytes, or else 0xFFFF, the number of characters, and UTF-16."""
        if (length := self.take("H")) != 0xFFFF:
            return self.take(f"{length}s").decode("latin-1").strip()
        encoded = bytearray()
        for _ in range(self.take("H")):
            encoded += self.take("2s")
            if 0xD8 <= encoded[-2] <= 0xDB:  # the first half of a surrogate pair
                encoded += self.take("2s")
        return encoded.decode("utf-16-be").strip()


class _Grid:
    def __init__(self, name: str, values: _TextValues | _BinaryValues) -> None:
        self.name, self.values, self.reading = name, values, Reading([], names_speakers=False)
        self.has_intervals: dict[str, bool] = {}

    def skip_extent(self) -> None:
        self.values.number()
        self.values.number()

    def read_tier_heading(self) -> str:
        """Returns a name that no other tier has."""
        kind, name, number = self.values.kind(), self.values.text(), len(self.has_intervals) + 1
        if kind not in ("IntervalTier", "TextTier"):
            raise ValueError("an unknown kind of tier")
        limits.check_tiers(self.name, number)
        self.skip_extent()
        if not name or name in self.has_intervals:
            name = f"{name} (tier {number})".strip()
        self.has_intervals[name] = kind == "IntervalTier"
        return name

    def read_entry(self, tier: str) -> None:
        """Intervals fill the whole tier, so one without a label is a gap."""
        if not self.has_intervals[tier]:
            self.values.number()
            self.values.text()
            self.reading.remarks.add(POINTS, examples=[tier])
            return
        start_s, end_s, label = self.values.number(), self.values.number(), self.values.text()
        if label:
            self.reading.lines.append(Line(start_s, end_s, tier, text=label))


def read_text(name: str, text: str) -> Reading:
    values = _TextValues(text)
    grid = _Grid(name, values)
    if "chronological" in values.text():
        grid.skip_extent()
        tiers = {number + 1: grid.read_tier_heading() for number in range(values.count())}
        while values:
            grid.read_entry(tiers[values.count()])
        return grid.reading
    if (kind := values.text()) != "TextGrid":
        raise TccError(f"{name} is a Praat {kind[:40]} file, and turns need a TextGrid.")
    grid.skip_extent()
    tiers_declared, entries_missing = values.count(), 0
    while values:
        tier, entries_missing = grid.read_tier_heading(), values.count()
        while values.has_number_next():
            grid.read_entry(tier)
            entries_missing -= 1
    if entries_missing > 0 or len(grid.has_intervals) < tiers_declared:
        raise TccError(f"{name} ends before its last interval: save it again in Praat.")
    return grid.reading


def read_binary(name: str, data: bytes) -> Reading:
    if not data.startswith(_BINARY_HEADING):
        raise TccError(f"{name} is a Praat file, but no TextGrid.")
    values = _BinaryValues(data[len(_BINARY_HEADING) :])
    grid, entries = _Grid(name, values), 0
    grid.skip_extent()
    has_tiers = values.take("?")
    for _ in range(values.count() if has_tiers else 0):
        tier, size = grid.read_tier_heading(), values.count()
        entries += size
        limits.check_turns_entries(name, entries)
        for _ in range(size):
            grid.read_entry(tier)
    return grid.reading
