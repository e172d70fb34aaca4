"""A questionnaire or rating scale: its items, what their answers are worth, and how they add up."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, get_args

from pydantic import ValidationError

from tcc_core.errors import TccError
from tcc_core.names import name_key, vocabulary
from tcc_core.records.base import Record
from tcc_core.records.scales import Scale

Rule = Literal["sum", "reversed", "reversed on the form", "highest", "either part", "last part"]
_NOT_SCORED = "not scored"
_MOST_ITEMS = 500


class Item(Record):
    lowest: float = 0
    highest: float
    rule: Rule = "sum"
    """“reversed on the form” has its reversed numbers printed beside the answers, so studies record it as scored."""
    answers: dict[str, float] = {}
    """What each answer in words scores. One that ends in * is the opening of an answer."""
    missing: list[float] = []
    """Codes for no answer, besides the usual ones such as 99."""
    not_assessed: list[float] = []
    """Codes that add nothing to the total."""

    @property
    def is_reversed(self) -> bool:
        return self.rule in ("reversed", "reversed on the form")

    def mirrored(self, value: float) -> float:
        return self.lowest + self.highest - value

    def worth(self, text: str) -> float | None:
        """The score of an answer in words, if it is one of this item's."""
        key = vocabulary(text)
        for answer, value in self.answers.items():
            if key == vocabulary(answer) or (answer.endswith("*") and key.startswith(vocabulary(answer))):
                return value
        return None


class Instrument(Record):
    scale: Scale
    stems: list[str] = []
    """What its columns' names hold, as phq. Instruments that share their first stem are versions of one another."""
    marks: list[str] = []
    """What tells this version, after the stem: 9, ii or sr."""
    measures: str = "depression"
    items: list[Item] = []
    """Empty, if only its total can be read."""
    terms: list[list[int]] = []
    """The total adds, for each of these, the highest of its items. They count from 0."""
    unscored: list[int] = []
    """The numbers of further questions on its form."""
    self_harm: list[int] = []
    """The numbers of its items about that."""

    @property
    def name(self) -> str:
        return self.scale.name

    @property
    def family(self) -> str:
        return vocabulary(self.stems[0]) if self.stems else self.name

    @property
    def reversed_items(self) -> list[int]:
        """Counted from 1."""
        return [number for number, item in enumerate(self.items, 1) if item.is_reversed]

    def term_values(self, values: Sequence[float | None]) -> list[float | None]:
        """What the total adds up, from each item as it is scored."""
        answered = ([value for place in term if (value := values[place]) is not None] for term in self.terms)
        return [max(own, default=None) for own in answered]

    def prorated_total(self, terms: Sequence[float | None]) -> float | None:
        """A missing term counts as the mean of the others, up to its own highest value. Over half must be there."""
        answered = [term for term in terms if term is not None]
        if len(answered) <= len(terms) / 2:
            return None
        room = [self.items[places[0]].highest for places, term in zip(self.terms, terms, strict=True) if term is None]
        return round(sum(answered) + sum(min(sum(answered) / len(answered), highest) for highest in room), 2)

    @classmethod
    def plain_sum(cls, scale: Scale, count: int) -> "Instrument":
        """Of so many items that share its range equally."""
        items = [Item(lowest=scale.lowest / count, highest=scale.highest / count) for _ in range(count)]
        return cls(scale=scale, items=items, terms=[[place] for place in range(count)])


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _item_numbers(text: str) -> list[int]:
    """From “1-3 5 7”."""
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:\s*(?:-|–|to)\s*(\d+))?", text):
        numbers += range(int(first), min(int(last or first), _MOST_ITEMS) + 1)
    if re.sub(r"[\d\s,;–-]|to", "", text):
        raise TccError(f"“{text}” is not a list of items, such as 1 to 4, 7")
    return numbers


def _item(row: Mapping[str, str]) -> Item:
    rule = row["rule"].casefold() or "sum"
    if rule not in get_args(Rule):
        raise TccError(f"“{rule}” is not a rule: choose from {', '.join([*get_args(Rule), _NOT_SCORED])}")
    answers = dict(answer.rsplit("=", 1) for answer in row["answers"].split("|") if answer.strip())
    item = Item(
        lowest=_number(row["lowest"] or "0"),
        highest=_number(row["highest"]),
        rule=rule,
        answers={words.strip(): _number(value) for words, value in answers.items()},
        missing=[_number(code) for code in re.findall(r"-?\d+", row["missing"])],
        not_assessed=[_number(code) for code in re.findall(r"-?\d+", row["not_assessed"])],
    )
    if item.lowest >= item.highest or any(not item.lowest <= each <= item.highest for each in item.answers.values()):
        raise TccError("an item's lowest value must be below its highest, and its answers must lie between them")
    return item


def _instrument(rows: list[Mapping[str, str]]) -> Instrument:
    items: dict[int, Item] = {}
    terms: list[list[int]] = []
    unscored: list[int] = []
    for row in rows:
        numbers = _item_numbers(row["items"])
        if row["rule"].casefold() == _NOT_SCORED:
            unscored += numbers
            continue
        if items.keys() & numbers:
            raise TccError(f"item {min(items.keys() & numbers)} is on two rows")
        item, places = _item(row), [number - 1 for number in numbers]
        items |= dict.fromkeys(numbers, item)
        terms += [places] if item.rule == "highest" else [[place] for place in places]
    if sorted(items) != list(range(1, len(items) + 1)):
        raise TccError("its scored items must be numbered from 1, with no gap")
    ordered = [items[number] for number in sorted(items)]
    counted = [ordered[term[0]] for term in terms] or [_item(rows[0])]  # a row without items is the total's

    def given(column: str) -> str:
        return next((row[column] for row in rows if row[column]), "")

    name = given("instrument")
    bounds = [sum(item.lowest for item in counted), sum(item.highest for item in counted)]
    scale = Scale.from_range(name, [*bounds, _number(given("cutoff"))] if given("cutoff") else bounds)
    if scale.cutoff is not None:
        scale.labels()  # it refuses a cut-off outside the range
    stem, mark = re.split(r"[\W_]*(?=\d|$)", name, maxsplit=1)
    return Instrument(
        scale=scale,
        stems=(given("stems") or stem or name).casefold().split("|"),
        marks=[vocabulary(each) for each in (given("marks") or mark).split("|") if each],
        measures=given("measures").casefold() or "depression",
        items=ordered,
        terms=sorted(terms),
        unscored=unscored,
        self_harm=_item_numbers(given("self_harm")),
    )


COLUMNS = (
    *("instrument", "stems", "marks", "measures", "cutoff", "self_harm"),
    *("items", "lowest", "highest", "rule", "answers", "missing", "not_assessed"),
)


def from_rows(rows: Iterable[Mapping[str, str]], where: str) -> list[Instrument]:
    """From a table that has all of `COLUMNS`, and a row for each group of like items."""
    by_name: dict[str, list[Mapping[str, str]]] = {}
    name = ""
    for row in rows:
        name = row["instrument"] or name  # it may stand on its first row alone
        by_name.setdefault(name_key(name), []).append({**row, "instrument": name})
    instruments = []
    for own in by_name.values():
        try:
            if not own[0]["instrument"]:
                raise TccError("the first row names no instrument")
            instruments.append(_instrument(own))
        except (TccError, ValueError, ValidationError) as error:
            cause = str(error) if isinstance(error, TccError) else "give numbers, and answers as “Never=0|Often=1”"
            raise TccError(f"In {where}, “{own[0]['instrument']}” cannot be read: {cause.rstrip('.')}.") from None
    return instruments
