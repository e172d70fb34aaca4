"""One of the user's own columns, which is stored as it was typed, read as amounts or as groups.

Where the cells allow two readings, one is taken and a `Doubt` says so. The user overrules it with a word of `HOW`.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcc_core.errors import TccError
from tcc_core.names import Spellings
from tcc_core.tables import cells

HOW = {
    "marks": {"thousands": "Thousands", "decimals": "Decimals"},
    "codes": {"codes-missing": "A missing value", "codes-real": "A real value"},
    "kind": {"groups": "Groups", "amounts": "Amounts"},
    "empty": {"empty-unknown": "Not known", "empty-none": "None, or 0"},
}
"""For each kind of doubt, the words that settle it, and what a page calls them."""
_MOST_CODED_GROUPS = 12
_THOUSANDS = r"[+-]?[1-9]\d{0,2}(MARK\d{3})+"


@dataclass(frozen=True)
class Doubt:
    column: str
    about: str
    """A key of `HOW`."""
    question: str
    taken: str
    """The word that the user gave, or else the likelier one."""
    consequence: str
    """Of that, as a sentence."""
    is_stated: bool
    needs_answer: bool = False
    """No convention speaks for either reading."""

    @property
    def other(self) -> str:
        return next(word for word in HOW[self.about] if word != self.taken)

    def option(self, word: str) -> str:
        return f'--read "{self.column}={word}"'


def _quoted(texts: Collection[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    return ", ".join(f"“{text[:30]}”" for text in distinct[:3]) + (" and more" if len(distinct) > 3 else "")


def _without_thousands(text: str, mark: str) -> float | None:
    """None unless it has this mark between its thousands."""
    found = re.fullmatch(f"({_THOUSANDS.replace('MARK', mark)})(?!{mark})([.,]\\d+)?", text.replace("−", "-"))
    return cells.number(re.sub(mark, "", found[1]) + (found[3] or "")) if found else None


class ColumnReader:
    def __init__(self, name: str, texts: pd.Series, stated: Collection[str] = ()) -> None:
        """`texts` has None for an empty cell. `stated` are words of `HOW`."""
        self.name, self._texts, self._stated = name, texts.astype(object), stated
        self._distinct: list[str] = list(texts.dropna().unique())
        self.doubts: list[Doubt] = []

    def _settle(self, about: str, question: str, consequences: dict[str, str], needs_answer: bool = False) -> str:
        """The likelier reading comes first in `consequences`."""
        stated = [word for word in consequences if word in self._stated]
        if len(stated) > 1:
            raise TccError(f"“{self.name}” cannot be read both as {stated[0]} and as {stated[1]}.")
        taken = stated[0] if stated else next(iter(consequences))
        self.doubts.append(Doubt(self.name, about, question, taken, consequences[taken], bool(stated), needs_answer))
        return taken

    def _mark_is_for_thousands(self, mark: str, texts: list[str]) -> bool:
        """The whole column decides whether 8,432 is over eight thousand."""
        marked = [text for text in texts if mark in text and re.fullmatch(r"[+−-]?[\d.,]+([eE][+-]?\d+)?", text)]
        grouped = {text: _without_thousands(text, re.escape(mark)) for text in marked}
        if not marked or None in grouped.values():
            return False
        if any(cells.number(text) is None for text in marked):
            return True
        others = [abs(number) for text in texts if text not in grouped and (number := cells.number(text)) is not None]
        has_gap = bool(others) and np.median(others) > 5 * np.median([abs(cells.number(each) or 0) for each in marked])
        if mark == "." and not has_gap and "thousands" not in self._stated:
            return False
        readings = {
            word: f"In “{self.name}”, “{marked[0]}” is read as {number:g}."
            for word, number in (("thousands", grouped[marked[0]]), ("decimals", cells.number(marked[0])))
        }
        if not has_gap and len(others) > 0:
            readings = dict(reversed(readings.items()))
        question = f"In “{self.name}”, does the mark in “{marked[0]}” set off thousands or decimals?"
        return self._settle("marks", question, readings, needs_answer=True) == "thousands"

    def _numbers(self) -> dict[str, float | None]:
        """Of each text that is meant for a value. None where it is no number."""
        texts = [text for text in self._distinct if not cells.is_no_answer(text)]
        marks = [r"[\s'’]", *(re.escape(mark) for mark in ",." if self._mark_is_for_thousands(mark, texts))]
        numbers = {}
        for text in texts:
            grouped = [number for mark in marks if (number := _without_thousands(text, mark)) is not None]
            numbers[text] = grouped[0] if grouped else cells.number(text)
        return numbers

    def _without_codes(self, values: pd.Series) -> pd.Series:
        """A number such as 999 or −9 is a code if it stands apart from all the others."""
        distinct = values.dropna().unique()
        candidates = [value for value in distinct if cells.is_missing_code(value)]
        rest = distinct[~np.isin(distinct, candidates)]
        if len(rest) < 2:
            return values
        lowest, highest = rest.min(), rest.max()
        reach = (highest - lowest) / 2
        codes = [each for each in candidates if each < 0 <= lowest or not lowest - reach <= each <= highest + reach]
        if not codes:
            return values
        shown, count = " and ".join(f"{code:g}" for code in sorted(codes)), int(values.isin(codes).sum())
        readings = {
            "codes-missing": f"In “{self.name}”, {shown} is taken for a missing value, at {count} visit(s).",
            "codes-real": f"In “{self.name}”, {shown} is a real value.",
        }
        question = f"“{self.name}” runs from {lowest:g} to {highest:g}, but for {shown}. What is that?"
        return (
            values.mask(values.isin(codes)) if self._settle("codes", question, readings) == "codes-missing" else values
        )

    def _amounts(self, numbers: dict[str, float | None]) -> pd.Series:
        if unread := [text for text, number in numbers.items() if number is None]:
            raise TccError(
                f"“{self.name}” holds {_quoted(unread)} where a number should be. "
                "If those are slips, correct or empty them in your table, and add it to the cohort again."
            )
        return self._without_codes(self._texts.map(numbers).astype(float))

    def amounts(self) -> pd.Series:
        """Floats, with NaN where there is none."""
        return self._amounts(self._numbers())

    def groups(self) -> pd.Series:
        """Each in its first spelling, with NaN where there is none. A dash is a group only beside a plus."""
        signs = ("+", "-", "−", "–") if "+" in self._distinct else ()
        spelled = Spellings()
        named = {text: spelled(text) for text in self._distinct if text in signs or not cells.is_missing(text)}
        return self._texts.map(named).astype(object)

    def _numbers_are_groups(self, values: pd.Series) -> bool:
        """Whole numbers that mostly follow one another are likelier codes than amounts."""
        distinct = np.sort(values.dropna().unique())
        has_zeros_in_front = any(re.match(r"0\d", text) for text in self._distinct)
        is_open = 2 < len(distinct) <= _MOST_CODED_GROUPS and (distinct % 1 == 0).all()
        if not (is_open or has_zeros_in_front or {"groups", "amounts"} & set(self._stated)):
            return False
        readings = {
            "amounts": f"The numbers in “{self.name}” are taken for amounts, with an effect in a straight line.",
            "groups": f"The numbers in “{self.name}” are taken for the names of {len(distinct)} groups.",
        }
        if has_zeros_in_front or (is_open and np.median(np.diff(distinct)) == 1):
            readings = dict(reversed(readings.items()))
        return self._settle("kind", f"Do the numbers in “{self.name}” name groups, or amounts?", readings) == "groups"

    def amounts_or_groups(self) -> pd.Series:
        numbers = self._numbers()
        read = {number for number in numbers.values() if number is not None}
        has_words = None in numbers.values() or not read
        if (
            has_words
            and "amounts" not in self._stated
            and ("groups" in self._stated or len(read) <= _MOST_CODED_GROUPS)
        ):
            return self.groups()
        values = self._amounts(numbers)
        if self._numbers_are_groups(values):
            return values.map("{:.15g}".format, na_action="ignore").astype(object)
        return values

    def with_empty_cells_settled(self, values: pd.Series) -> pd.Series:
        """Some tables fill in a drug only where one was taken."""
        is_empty = self._texts.isna()
        readings = {
            "empty-unknown": f"An empty cell of “{self.name}” is taken to mean that its value is not known.",
            "empty-none": f"An empty cell of “{self.name}” is taken to mean none, or 0.",
        }
        has_one_value = values.nunique() == 1
        if has_one_value:
            readings = dict(reversed(readings.items()))
        question = f"“{self.name}” is empty at {is_empty.sum()} visit(s). What does that mean?"
        if self._settle("empty", question, readings, needs_answer=has_one_value) == "empty-unknown":
            return values
        zero = 0.0 if pd.api.types.is_numeric_dtype(values) else "0" if "0" in values.values else "(empty)"
        return values.mask(is_empty, zero)
