"""One of the user's own columns, which is stored as it was typed, read as amounts or as groups.

Where the cells allow two readings, one is taken and a `Doubt` says so.
"""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from tcc_core.cohorts.doubts import Doubt, number_in
from tcc_core.cohorts.missing_codes import Suspicion, may_be_code, suspected_codes
from tcc_core.errors import TccError
from tcc_core.names import Spellings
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
    """Each text as it is, unless all but 0 and codes end in one unit, as “10 mg” and “79%” do."""
    need_none = [text for text in texts if (number := cells.number(text)) == 0 or (number and may_be_code(number))]
    found = {text: _WITH_UNIT.fullmatch(text) for text in texts if text not in need_none}
    units = {match[2].casefold() if match else None for match in found.values()}
    bare = {text: match[1] for text, match in found.items() if match} if len(units) == 1 else {}
    return {text: bare.get(text, text) for text in texts}


def _names_no_group(text: str) -> bool:
    """A short code such as INV or NI may be an arm or a site."""
    return cells.is_missing(text) or (len(text) > 4 and cells.is_no_answer(text))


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

    def _missing_codes(self, numbers: pd.Series, suspected: dict[float, Suspicion]) -> list[float]:
        """Of those that are suspected, and any other number that the user has spoken of."""
        stated = [number for word in self._stated if (number := number_in(word)) is not None]
        missing = []
        for code in sorted({*suspected, *stated} & set(numbers)):
            shown, count = f"{code:.15g}", (numbers == code).sum()
            readings = {
                f"{shown}-missing": f"In “{self.name}”, {shown} is taken for a missing value, at {count} visit(s).",
                f"{shown}-real": f"In “{self.name}”, {shown} is taken for a real value, at {count} visit(s).",
            }
            question = f"“{self.name}” is {shown} at {count} visit(s). Is that a code for a missing value?"
            is_unlikely = suspected.get(code) == "slight" or (suspected.get(code) == "open" and self.name == "age")
            ordered = _reversed(readings) if is_unlikely else readings
            if self._settle(shown, question, ordered, suspected.get(code) == "open") == f"{shown}-missing":
                missing.append(code)
        return missing

    def _amounts(self, numbers: dict[str, float | None]) -> pd.Series:
        if unread := [text for text, number in numbers.items() if number is None]:
            raise TccError(
                f"“{self.name}” holds {_quoted(unread)} where a number should be. "
                "Write numbers there, or nothing, and add the table to the cohort again."
            )
        values = self._texts.map(numbers).astype(float)
        return values.mask(values.isin(self._missing_codes(values, suspected_codes(values))))

    def amounts(self) -> pd.Series:
        """Floats, with NaN where there is none."""
        return self._amounts(self._numbers())

    def _codes_among_groups(self, numbers: pd.Series, are_all_numbers: bool) -> dict[float, Suspicion]:
        """Among many numbered groups, or sites, 99 may well be one more. So may the −1 of −1, 0 and 1."""
        if not are_all_numbers:
            return dict.fromkeys(filter(may_be_code, numbers.dropna().unique()), "likely")
        is_one_of_few = numbers.nunique() == 3 and self.name != "site"
        suspected = suspected_codes(numbers)
        return {code: "likely" for code, how in suspected.items() if how == "likely" and (code < 0 or is_one_of_few)}

    def groups(self) -> pd.Series:
        """Each in its first spelling, with NaN where there is none. A dash is a group only beside a plus."""
        signs = ("+", "-", "−", "–") if "+" in self._distinct else ()
        texts = [text for text in self._distinct if text in signs or not _names_no_group(text)]
        number_of = {text: cells.number(text) for text in texts}
        numbers = self._texts.map(number_of).astype(float)
        codes = self._missing_codes(numbers, self._codes_among_groups(numbers, None not in number_of.values()))
        spelled = Spellings()
        return self._texts.map({text: spelled(text) for text in texts if number_of[text] not in codes}).astype(object)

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

    def settle_empty_cells(self, is_empty: pd.Series, likeliest: str, needs_answer: bool) -> str:
        """One of the words of `doubts.HOW` about them."""
        lead = f"An empty cell of “{self.name}” is taken to mean"
        readings = {
            "empty-unknown": f"{lead} that its value is not known.",
            "empty-none": f"{lead} none, or 0.",
            "empty-unchanged": f"{lead} that the person's value is unchanged.",
        }
        question = f"“{self.name}” is empty at {is_empty.sum()} visit(s). What does that mean?"
        return self._settle("empty", question, {likeliest: readings[likeliest]} | readings, needs_answer)
