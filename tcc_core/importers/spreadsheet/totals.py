"""Reading one scale's total from a row: as given, or as the sum of its items."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tcc_core.errors import TccError
from tcc_core.importers.spreadsheet import items
from tcc_core.names import vocabulary
from tcc_core.records.scales import Scale
from tcc_core.tables import cells
from tcc_core.tables.table import Row, Table


def checked_total(text: str, what: str, scale: Scale) -> float:
    if cells.is_missing(text):
        raise TccError(f"It has no {what}.")
    if (total := cells.number(text)) is None or not scale.lowest <= total <= scale.highest:
        raise TccError(f"Its {what} is “{text}”, which is not a number from {scale.lowest:g} to {scale.highest:g}.")
    if total in (99, 999, -99, -9) and scale.highest != total:
        raise TccError(f"Its {what} is “{text}”, which is taken for the code of a missing value.")
    return total


class Rating(NamedTuple):
    """One scale in one row."""

    total: float
    items: list[float | None]
    is_prorated: bool

    @property
    def has_answers(self) -> bool:
        return any(answer is not None for answer in self.items)


@dataclass
class ScaleColumns:
    table: Table
    scale: Scale
    total: str | None = None
    items: list[str] = field(default_factory=list)
    item_range: tuple[float, float] = (0, 3)
    code_offset: int = 0
    """What is taken off each item's code."""
    reverse: list[int] = field(default_factory=list)
    may_miss: int = 1
    status: str | None = None
    """The column that says whether the form was finished."""
    only_where: tuple[str, str] | None = None
    """In a table with a row for each instrument: that column, and this scale's name in it as a key."""

    @property
    def columns(self) -> list[str]:
        return [self.total, *self.items] if self.total else self.items

    def is_blank(self, row: Row) -> bool:
        if self.only_where and vocabulary(row[self.only_where[0]]) != self.only_where[1]:
            return True
        return all(cells.is_missing(row[column]) for column in self.columns)

    def is_in_words(self, row: Row, item: str) -> bool:
        return items.answer_in_words(self.table.in_words(row, item)) is not None

    def code(self, row: Row, item: str) -> float | None:
        """An item's answer, before any shift or reversal."""
        return items.answer(self.table.in_words(row, item) if self.is_in_words(row, item) else row[item])

    def answers(self, row: Row) -> dict[int, float]:
        """As scored, by the item's number. Those that are missing are left out."""
        (lowest, highest), found = self.item_range, {}
        for number, item in enumerate(self.items, 1):
            try:
                if (value := self.code(row, item)) is None:
                    continue
                if not self.is_in_words(row, item):
                    value -= self.code_offset
                if not lowest <= value <= highest or value % 1:
                    raise TccError
            except TccError:
                codes = f"{lowest + self.code_offset:g} to {highest + self.code_offset:g}"
                raise TccError(
                    f"Its item “{item}” is “{row[item]}”, which is not a whole number from {codes}."
                ) from None
            found[number] = lowest + highest - value if number in self.reverse else value
        return found

    def _is_unfinished(self, row: Row) -> bool:
        return vocabulary(row[self.status]) in ("incomplete", "false") or cells.number(row[self.status]) == 0

    def read(self, row: Row) -> Rating:
        """Of a row that is not blank."""
        answers = self.answers(row)
        missing, added = len(self.items) - len(answers), sum(answers.values())
        if self._is_unfinished(row) and (missing or not self.items):
            raise TccError(f"Its “{self.status}” says that the {self.scale.name} was not finished.")
        total = added
        if not self.items or not cells.is_missing(row[self.total]):
            total = checked_total(row[self.total], f"“{self.total}”", self.scale)
        if self.items and not added <= total <= added + self.item_range[1] * missing:
            raise TccError(f"Its {self.scale.name} total is {total:g}, but its items add up to {added:g}.")
        is_prorated = missing > 0 and total == added  # there is no total, or a spreadsheet took the blanks for zeros
        if is_prorated:
            if missing > self.may_miss or len(answers) <= len(self.items) / 2:
                raise TccError(f"It has only {len(answers)} of the {len(self.items)} items of the {self.scale.name}.")
            total = round(added * len(self.items) / len(answers), 2)
        return Rating(self.scale.check(total), [answers.get(n + 1) for n in range(len(self.items))], is_prorated)

    def describe(self) -> str:
        scale = self.scale
        origins = [f"column “{self.total}”"] if self.total else []
        if self.items:
            origins.append(f"the sum of its {len(self.items)} items")
        text = f"{scale.name} ({scale.lowest:g} to {scale.highest:g}) comes from {', or else '.join(origins)}."
        if self.reverse:
            text += f" Items {', '.join(map(str, self.reverse))} are reversed first."
        if self.items:
            text += f" Up to {self.may_miss} missing item(s) are replaced by the mean of the others."
        return text
