"""Reading one scale's total from a row: as given, or from its items by the instrument's rule."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tcc_core.errors import TccError
from tcc_core.importers.spreadsheet.answers import Answer, read_answer
from tcc_core.names import vocabulary
from tcc_core.records.instruments import Instrument
from tcc_core.records.scales import Scale
from tcc_core.tables import cells
from tcc_core.tables.table import Row, Table


def checked_total(text: str, what: str, scale: Scale) -> float:
    if cells.is_no_answer(text):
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
    instrument: Instrument | None = None
    """It is there whenever `items` are."""
    total: str | None = None
    items: list[list[str]] = field(default_factory=list)
    """For each item its column, or one for each of its parts, or none if the study left it out."""
    stated: dict[str, dict[str, float | None]] = field(default_factory=dict)
    """By column, the codes that the user has given to answers."""
    code_offset: int = 0
    """What is taken off each item's code."""
    trusts_words: bool = False
    """The codes beside the words are a survey's own, and not the instrument's."""
    reverse: list[int] = field(default_factory=list)
    may_miss: int = 1
    status: str | None = None
    """The column that says whether the form was finished."""
    _answers: dict[tuple[str, str], Answer] = field(default_factory=dict)

    @property
    def form(self) -> Instrument:
        assert self.instrument
        return self.instrument

    @property
    def item_columns(self) -> list[tuple[int, str]]:
        """Each with its item's place, from 0."""
        return [(place, column) for place, parts in enumerate(self.items) for column in parts]

    @property
    def columns(self) -> list[str]:
        return [*filter(None, [self.total]), *(column for parts in self.items for column in parts)]

    def is_blank(self, row: Row) -> bool:
        return all(cells.is_no_answer(row[column]) for column in self.columns)

    def answer(self, row: Row, place: int, column: str) -> Answer:
        key = column, row[column]
        if key not in self._answers:
            label, stated = self.table.in_words(row, column), self.stated.get(column, {})
            self._answers[key] = read_answer(row[column], label, self.form.items[place], stated)
        return self._answers[key]

    def is_coded(self, answer: Answer) -> bool:
        """Whether its value comes from a code, which may need shifting or reversing."""
        return answer.code is not None and not (self.trusts_words and answer.worth is not None)

    def _value(self, row: Row, place: int, column: str) -> float | None:
        item, answer = self.form.items[place], self.answer(row, place, column)
        if not self.is_coded(answer) and not answer.is_unknown:
            return answer.worth
        offset = 0 if answer.is_stated else self.code_offset
        value = None if answer.code is None else answer.code - offset
        if value in item.not_assessed:
            return item.lowest
        if value is None or not item.lowest <= value <= item.highest or value % 1:
            codes = f"{item.lowest + offset:g} to {item.highest + offset:g}"
            raise TccError(f"Its item “{column}” is “{row[column]}”, which is not a whole number from {codes}.")
        return item.mirrored(value) if place + 1 in self.reverse else value

    def values(self, row: Row) -> list[float | None]:
        """Each item as it is scored."""
        found = []
        for place, parts in enumerate(self.items):
            scored = parts[-1:] if self.form.items[place].rule == "last part" else parts
            values = [value for column in scored if (value := self._value(row, place, column)) is not None]
            found.append(max(values, default=None))
        return found

    def sum_of_codes(self, row: Row) -> float:
        """What a spreadsheet's SUM makes of the items, whatever the rule."""
        return sum(self.answer(row, place, column).code or 0 for place, column in self.item_columns)

    def agreement(self) -> float:
        """The share of the rows with a total and all items in which the two agree."""
        agree = []
        for row in self.table.sound_rows:
            if (total := cells.number(row[self.total])) is not None and not cells.is_missing_code(total):
                try:
                    terms = self.form.term_values(self.values(row))
                except TccError:
                    agree.append(False)
                    continue
                if None not in terms:
                    agree.append(sum(filter(None, terms)) == total)
        return sum(agree) / len(agree) if agree else 0

    def is_contradicted(self, row: Row) -> bool:
        """Whether it has all its items, and they give another total than its own."""
        try:
            terms, total = self.form.term_values(self.values(row)), self._given_total(row)
        except TccError:
            return False
        return None not in terms and total not in (None, sum(filter(None, terms)))

    def _is_unfinished(self, row: Row) -> bool:
        return vocabulary(row[self.status]) in ("incomplete", "false") or cells.number(row[self.status]) == 0

    def _given_total(self, row: Row) -> float | None:
        """None where there is none, or where it is only the sum of the codes, which the items improve on."""
        if cells.is_no_answer(row[self.total]) or cells.number(row[self.total]) == self.sum_of_codes(row) > 0:
            return None
        return checked_total(row[self.total], f"“{self.total}”", self.scale)

    def read(self, row: Row) -> Rating:
        """Of a row that is not blank."""
        values = self.values(row)
        terms = self.form.term_values(values) if self.items else []
        answered = [term for term in terms if term is not None]
        gaps = [self.form.terms[at][0] for at, term in enumerate(terms) if term is None]
        unanswered = [place for place in gaps if self.items[place]]
        if self._is_unfinished(row) and (unanswered or not self.items):
            raise TccError(f"Its “{self.status}” says that the {self.scale.name} was not finished.")
        if not self.items:
            return Rating(checked_total(row[self.total], f"“{self.total}”", self.scale), [], False)
        added, total = sum(answered), self._given_total(row)
        room = [self.form.items[place].highest for place in gaps]
        if total is not None and not added <= total <= added + sum(room):
            raise TccError(f"Its {self.scale.name} total is {total:g}, but its items add up to {added:g}.")
        is_prorated = bool(gaps) and total in (None, added)  # a spreadsheet's sum takes the blanks for zeros
        if is_prorated:
            total = self.form.prorated_total(terms)
            if len(unanswered) > self.may_miss or total is None:
                what = "items" if len(terms) == len(values) else "domains"
                raise TccError(f"It has only {len(answered)} of the {len(terms)} {what} of the {self.scale.name}.")
        return Rating(self.scale.check(added if total is None else total), values, is_prorated)

    def describe(self) -> str:
        scale = self.scale
        origins = [f"column “{self.total}”"] if self.total else []
        if self.items:
            is_sum, count = len(self.form.terms) == len(self.items), len(self.items)
            origins.append(f"the sum of its {count} items" if is_sum else f"its {count} items, by its own rule")
        text = f"{scale.name} ({scale.lowest:g} to {scale.highest:g}) comes from {', or else '.join(origins)}."
        if self.code_offset:
            text += " Its codes start at 1, and 1 is taken off each."
        if self.reverse:
            text += f" Items {', '.join(map(str, self.reverse))} are reversed first."
        if omitted := [str(number) for number, parts in enumerate(self.items, 1) if not parts]:
            text += f" Item(s) {', '.join(omitted)} were not asked, so every total is prorated."
        if self.items:
            text += f" Up to {self.may_miss} missing item(s) are replaced by the mean of the others."
        return text
