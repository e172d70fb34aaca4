"""One of the user's own columns, which is stored as it was typed, read as amounts or as groups.

Where the cells allow two readings, one is taken and a `Doubt` says so.
"""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from tcc_core.cohorts.doubts import Doubt
from tcc_core.errors import TccError
from tcc_core.names import Spellings, vocabulary
from tcc_core.tables import cells

_MOST_CODED_GROUPS = 12
_THOUSANDS = r"[+-]?[1-9]\d{0,2}(MARK\d{3})+"
_WITH_UNIT = re.compile(r"(.*\d)\s*(%|[^\W\d_]+(?:/[^\W\d_]+)?)")
_PRAAT_MISSING = "--undefined--"


def _quoted(texts: Collection[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    return ", ".join(f"“{text[:30]}”" for text in distinct[:3]) + (" and more" if len(distinct) > 3 else "")


def _without_thousands(text: str, mark: str) -> float | None:
    """None unless it has this mark between its thousands."""
    found = re.fullmatch(f"({_THOUSANDS.replace('MARK', mark)})(?!{mark})([.,]\\d+)?", text.replace("−", "-"))
    return cells.number(re.sub(mark, "", found[1]) + (found[3] or "")) if found else None


def _without_unit(texts: list[str]) -> dict[str, str]:
    """Each text as it is, unless all but any 0 end in one unit, as “10 mg” and “79%” do."""
    found = {text: _WITH_UNIT.fullmatch(text) for text in texts if cells.number(text) != 0}
    units = {match[2].casefold() if match else None for match in found.values()}
    bare = {text: match[1] for text, match in found.items() if match} if len(units) == 1 else {}
    return {text: bare.get(text, text) for text in texts}


def _names_no_group(text: str) -> bool:
    """A short code such as INV or NI may be an arm or a site."""
    return cells.is_missing(text) or (len(text) > 4 and cells.is_no_answer(text))


def _is_likely_code(value: float, count: int, rest: pd.Series) -> bool:
    """Whether a number such as 999 stands apart from the others. `rest` counts those, from the lowest."""
    lowest, highest = rest.index[0], rest.index[-1]
    reach = (highest - lowest) * (1 if value == 9 else 0.5)
    is_spike = abs(value) > 9 and count > 3 * rest.max()
    return bool(value < 0 <= lowest or not lowest - reach < value < highest + reach or is_spike)


def _reversed(readings: dict[str, str]) -> dict[str, str]:
    return dict(reversed(readings.items()))


class ColumnReader:
    def __init__(self, name: str, texts: pd.Series, stated: Collection[str] = ()) -> None:
        """`texts` has None for an empty cell. `stated` are words of `doubts.HOW`."""
        self.name, self._texts, self._stated = name, texts.astype(object), stated
        self._distinct: list[str] = list(texts.dropna().unique())
        self.doubts: list[Doubt] = []

    def _settle(self, about: str, question: str, consequences: dict[str, str], needs_answer: bool = False) -> str:
        """The likelier reading comes first in `consequences`."""
        stated = [word for word in consequences if word in self._stated]
        if len(stated) > 1:
            raise TccError(f"“{self.name}” cannot be read both as {stated[0]} and as {stated[1]}.")
        taken = stated[0] if stated else next(iter(consequences))
        words = tuple(consequences)
        self.doubts.append(
            Doubt(self.name, about, question, words, taken, consequences[taken], bool(stated), needs_answer)
        )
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
            readings = _reversed(readings)
        question = f"In “{self.name}”, does the mark in “{marked[0]}” set off thousands or decimals?"
        return self._settle("marks", question, readings, needs_answer=True) == "thousands"

    def _numbers(self) -> dict[str, float | None]:
        """Of each text that is meant for a value. None where it is no number."""
        bare = _without_unit(
            [text for text in self._distinct if not cells.is_no_answer(text) and text != _PRAAT_MISSING]
        )
        texts = list(bare.values())
        marks = [r"[\s'’]", *(re.escape(mark) for mark in ",." if self._mark_is_for_thousands(mark, texts))]
        numbers = {}
        for typed, text in bare.items():
            grouped = [number for mark in marks if (number := _without_thousands(text, mark)) is not None]
            numbers[typed] = grouped[0] if grouped else cells.number(text)
        return numbers

    def _are_codes_missing(self, codes: list[str], count: int, beside: str, is_likely: bool) -> bool:
        shown = " or ".join(codes)
        readings = {
            "codes-missing": f"In “{self.name}”, {shown} is taken for a missing value, at {count} visit(s).",
            "codes-real": f"In “{self.name}”, {shown} is taken for a real value, though it may be a code.",
        }
        question = f"“{self.name}” {beside}. What is {shown}, at {count} visit(s)?"
        return self._settle("codes", question, readings if is_likely else _reversed(readings)) == "codes-missing"

    def _without_codes(self, values: pd.Series) -> pd.Series:
        counts = values.value_counts()
        candidates = sorted(value for value in counts.index if cells.is_missing_code(value) or value == 9)
        rest = counts.drop(candidates).sort_index()
        if not candidates or len(rest) < 2:
            return values
        likely = [value for value in candidates if _is_likely_code(value, counts[value], rest)]
        step = np.median(np.diff(rest.index))
        outside = [value for value in candidates if not rest.index[0] - 3 * step <= value <= rest.index[-1] + 3 * step]
        stated = [value for value in candidates if value != 9] if "codes-missing" in self._stated else []
        if not (codes := likely or outside or stated):
            return values
        is_code, beside = values.isin(codes), f"otherwise runs from {rest.index[0]:.6g} to {rest.index[-1]:.6g}"
        is_missing = self._are_codes_missing([f"{code:g}" for code in codes], is_code.sum(), beside, bool(likely))
        return values.mask(is_code) if is_missing else values

    def _amounts(self, numbers: dict[str, float | None]) -> pd.Series:
        if unread := [text for text, number in numbers.items() if number is None]:
            raise TccError(
                f"“{self.name}” holds {_quoted(unread)} where a number should be. "
                "Write numbers there, or nothing, and add the table to the cohort again."
            )
        return self._without_codes(self._texts.map(numbers).astype(float))

    def amounts(self) -> pd.Series:
        """Floats, with NaN where there is none."""
        return self._amounts(self._numbers())

    def groups(self) -> pd.Series:
        """Each in its first spelling, with NaN where there is none. A dash is a group only beside a plus."""
        signs = ("+", "-", "−", "–") if "+" in self._distinct else ()
        texts = [text for text in self._distinct if text in signs or not _names_no_group(text)]
        numbers = {text: number for text in texts if (number := cells.number(text)) is not None}
        codes = [text for text, number in numbers.items() if cells.is_missing_code(number) or number == 9]
        if len(codes) < len(numbers):  # among other numbers, 99 may well be a site
            codes = [text for text in codes if numbers[text] < 0]
        beside = "has names of groups"
        if codes and self._are_codes_missing(codes, self._texts.isin(codes).sum(), beside, is_likely=True):
            texts = [text for text in texts if text not in codes]
        spelled = Spellings()
        return self._texts.map({text: spelled(text) for text in texts}).astype(object)

    def _numbers_are_groups(self, values: pd.Series) -> bool:
        """Whole numbers that mostly follow one another are likelier codes than amounts."""
        distinct = np.sort(values.dropna().unique())
        has_zeros_in_front = any(re.match(r"0\d", text) for text in self._distinct)
        is_open = 2 < len(distinct) <= _MOST_CODED_GROUPS and (distinct % 1 == 0).all()
        if not (is_open or has_zeros_in_front or {"groups", "amounts"} & set(self._stated)):
            return False
        readings = {
            "amounts": f"The numbers in “{self.name}” are taken for amounts.",
            "groups": f"The numbers in “{self.name}” are taken for the names of {len(distinct)} groups.",
        }
        if has_zeros_in_front or (is_open and np.median(np.diff(distinct)) == 1):
            readings = _reversed(readings)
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

    def with_empty_cells_settled(
        self, values: pd.Series, is_empty: pd.Series, unchanged: pd.Series | None
    ) -> pd.Series:
        """Some tables fill in a drug only where one was taken, or changed. `unchanged` has each one's last value."""
        lead = f"An empty cell of “{self.name}” is taken to mean"
        readings = {"empty-unknown": f"{lead} that its value is not known.", "empty-none": f"{lead} none, or 0."}
        has_one_value = values.nunique() == 1
        if has_one_value:
            readings = _reversed(readings)
        if unchanged is not None:
            readings["empty-unchanged"] = f"{lead} the same as at the visit before."
        question = f"“{self.name}” is empty at {is_empty.sum()} visit(s). What does that mean?"
        word = self._settle("empty", question, readings, needs_answer=has_one_value)
        if word == "empty-unknown":
            return values
        if word == "empty-unchanged":
            return values.mask(is_empty, unchanged)
        if pd.api.types.is_numeric_dtype(values):
            return values.mask(is_empty, 0.0)
        nothing = (group for group in values.dropna().unique() if vocabulary(group) in ("0", "no", "none"))
        return values.mask(is_empty, next(nothing, "(empty)"))
