"""What the columns that mention an instrument are, by their names and their values: items, totals, or neither."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tcc_core.cohorts.known_scales import ITEM_WORDS, Catalogue, Mention, is_total_word
from tcc_core.importers.spreadsheet.runs import Run, find_runs
from tcc_core.records.instruments import Instrument
from tcc_core.tables import cells
from tcc_core.tables.table import Table

_DERIVED = re.compile(
    r"change|chg|diff|delta|reduction|improve|percent|pct|respon[sd]|remi[st]|cat|class|band|level|binary"
    r"|complete|date|time$|duration|missing|mean|avg|^z$|^id$"
)
_MAY_BE_BANDS, _MOST_BANDS = {"severity", "result"}, 5
_HIGHEST_CODE = 9
"""Surveys give an item's answers codes up to this, whatever they score."""


@dataclass
class Block:
    """One column, or one numbered run of them."""

    versions: Sequence[Instrument]
    named: Instrument | None
    """The version, if its name gives one."""
    columns: list[str]
    before: list[str]
    after: list[str]
    """The words of its name that nothing explains, before the instrument's name and after it."""
    items: dict[int, list[str]] = field(default_factory=dict)
    """Of a run, by number."""
    values: list[float] = field(default_factory=list)
    """Of a single column, without the codes for no answer."""
    says_total: bool = False
    may_be_another_version: bool = False

    @property
    def family(self) -> str:
        return self.versions[0].family

    @property
    def qualifier(self) -> str:
        """Those words, which may name a visit, a rater or a subscale."""
        return re.sub(r"(?<=\D) (?=\d)", "", " ".join(self.before + self.after))

    @property
    def holds_totals(self) -> bool:
        return _hold_totals(self.values, _highest_item(self.versions) + 1)

    @property
    def may_be_total(self) -> bool:
        """Of a single column. A change, a flag or a band is none."""
        highest = max(each.scale.highest for each in self.versions)
        in_range = [value for value in self.values if 0 <= value <= highest]
        is_derived = any(_DERIVED.search(word) for word in self.before + self.after)
        return not is_derived and len(in_range) > 0.9 * len(self.values) and not set(in_range) <= {0, 1}

    def numbering(self, version: Instrument) -> list[list[list[str]]]:
        """Each way in which the whole run is this version's items. It may be numbered from 1, or from 0."""
        ways = []
        for shift in (0, 1) if 0 in self.items else (0,):
            numbers = {number + shift for number in self.items} - {0}
            wanted = range(1, len(version.items) + 1)
            if version.items and set(wanted) <= numbers <= {*wanted, *version.unscored}:
                columns = [self.items[number - shift] for number in wanted]
                pairs = zip(columns, version.items, strict=True)
                if all(len(parts) <= 1 or item.rule.endswith("part") for parts, item in pairs):
                    ways.append(columns)
        return ways

    def fitting(self) -> list[Instrument]:
        """The versions that the run may be, the likeliest first.

        A bare name means the usual version, or one that is called after its number of items, as the PHQ-8 is.
        """
        usual, *others = self.versions
        if self.named is None:
            wanted = [usual, *(each for each in others if each.marks[:1] == [str(len(each.items))])]
        elif self.named in others and all(mark.isdigit() and int(mark) in usual.unscored for mark in self.named.marks):
            wanted = [self.named, usual]  # the HAM-D 21 goes on from the HAM-D 17
        else:
            wanted = [self.named]
        return [each for each in wanted if self.numbering(each)]


def _highest_item(versions: Sequence[Instrument]) -> float:
    return max((item.highest for each in versions for item in each.items), default=0)


def _hold_totals(values: list[float], above: float) -> bool:
    return 4 * sum(value > above for value in values) >= len(values) > 0


def _values(table: Table, column: str) -> list[float]:
    """Empty, if the column is mostly text."""
    texts = [text for text in table.texts(column) if not cells.is_no_answer(text)]
    numbers = [number for number in map(cells.number, texts) if number is not None]
    return [each for each in numbers if not cells.is_missing_code(each)] if 2 * len(numbers) >= len(texts) else []


class _Family:
    def __init__(self, table: Table, catalogue: Catalogue, mentions: dict[str, Mention]) -> None:
        self.table, self.catalogue, self.mentions = table, catalogue, mentions
        self.name = next(iter(mentions.values())).family
        self.versions = catalogue.versions(self.name)
        self.marks = {mark for each in self.versions for mark in each.marks}
        self.values = {column: _values(table, column) for column in mentions}

    def _holds_totals(self, column: str, above: float = 0) -> bool:
        return _hold_totals(self.values[column], max(above, _highest_item(self.versions) + 1))

    def _unexplained(self, words: Iterable[str]) -> list[str]:
        def is_explained(word: str) -> bool:
            return is_total_word(word) or word in ITEM_WORDS or self.catalogue.mention(word) is not None

        return [word for word in words if not is_explained(word)]

    def _version_and_rest(self, words: Sequence[str]) -> tuple[Instrument | None, list[str]]:
        """The version stands first among the words after the instrument's name."""
        marks: list[str] = []
        rest = self._unexplained(words)
        while rest and rest[0] not in marks and self.catalogue.version(self.name, [*marks, rest[0]]):
            marks.append(rest.pop(0))
        return self.catalogue.version(self.name, marks), rest

    def of_run(self, run: Run) -> Block:
        named, between = self._version_and_rest(run.after)
        between = [word for word in between if word != str(len(run.items))]  # as in madrs10_1
        items = {number: own for number, own in run.items.items() if number or self.table.texts(own[0])}
        after = between + self._unexplained(run.suffix)
        block = Block(self.versions, named, run.columns, self._unexplained(run.before), after, items)
        block.may_be_another_version = bool(between)
        return block

    def of_column(self, column: str, numbers_are_visits: bool) -> Block:
        mention = self.mentions[column]
        before, after = [token.text for token in mention.before], [token.text for token in mention.after]
        named, rest = self._version_and_rest([*filter(None, [mention.letters]), *after])
        if numbers_are_visits and not mention.letters and sum(word.isdigit() for word in after) == 1:
            named, rest = None, self._unexplained(after)
        says_total = any(map(is_total_word, before + after))
        if (bands := _MAY_BE_BANDS & {*before, *after}) and 0 < max(self.values[column], default=0) <= _MOST_BANDS:
            rest += bands
        if not says_total and ITEM_WORDS & set(after):
            rest = after  # phq_q9 is an item, though phq_9 may be a total
        return Block(
            self.versions, named, [column], self._unexplained(before), rest, {}, self.values[column], says_total
        )

    def _ends_in_its_sum(self, block: Block) -> bool:
        """CDISC numbers a total as if it were one more item."""
        *others, last = block.columns
        if self._holds_totals(last, _HIGHEST_CODE):
            return True
        is_only_item = len(block.items) <= len(self.versions[0].items) and not block.named
        added = [
            (total, sum(cells.number(row[column]) or 0 for column in others))
            for row in self.table.sound_rows
            if (total := cells.number(row[last]))
        ]
        return not is_only_item and self._holds_totals(last) and 2 * sum(a == b for a, b in added) > len(added)

    def _items_and_total(self, block: Block) -> list[Block]:
        """Nothing, if the run's columns are totals: of several visits, or of several versions."""
        above = _HIGHEST_CODE if block.fitting() else 0
        with_totals = [column for column in block.columns if self._holds_totals(column, above)]
        is_versions = not block.named and {str(number) for number in block.items} <= self.marks
        if is_versions or 2 * len(with_totals) >= len([column for column in block.columns if self.values[column]]) > 0:
            return []
        if not self._ends_in_its_sum(block):
            return [block]
        number, (column, *_) = block.items.popitem()
        block.columns.remove(column)
        named = block.named or self.catalogue.version(self.name, [str(number)] if not block.fitting() else [])
        return [block, Block(self.versions, named, [column], block.before, block.after, {}, self.values[column], True)]

    def _first_number(self, column: str) -> int | None:
        after = self.mentions[column].after
        return next((int(token.text) for token in after if token.text.isdecimal() and len(token.text) < 6), None)

    def blocks(self) -> list[Block]:
        runs = [self.of_run(run) for run in find_runs(self.mentions, self.versions)]
        blocks = [block for run in runs for block in self._items_and_total(run)]
        taken = {column for block in blocks for column in block.columns}
        singles = [column for column in self.mentions if column not in taken]
        # No version is called 0 or 1, so bdi_2 beside bdi_1 is the second visit, and not the BDI-II.
        numbers = {self._first_number(column) for column in singles if self._holds_totals(column)}
        are_visits = bool(numbers & {0, 1}) or numbers >= {2, 3}
        return blocks + [self.of_column(column, are_visits) for column in singles]


def survey(table: Table, catalogue: Catalogue, columns: Iterable[str]) -> list[Block]:
    by_family: dict[str, dict[str, Mention]] = defaultdict(dict)
    for column in columns:
        if mention := catalogue.mention(column):
            by_family[mention.family][column] = mention
    return [block for mentions in by_family.values() for block in _Family(table, catalogue, mentions).blocks()]
