"""Settling how a scale's items are coded: what their words and codes are worth."""

import dataclasses
import re
from collections import Counter
from typing import NamedTuple

from tcc_core.cohorts.known_scales import KNOWN
from tcc_core.cohorts.lookup import find_scale_name
from tcc_core.errors import Choice, Question
from tcc_core.importers.remarks import listed
from tcc_core.importers.spreadsheet.answers import Answer, AnswersQuestion
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.exports import status_column
from tcc_core.importers.spreadsheet.reversal import settle_reversal
from tcc_core.importers.spreadsheet.totals import ScaleColumns
from tcc_core.names import Spellings, column_key, name_key
from tcc_core.records.instruments import Instrument, Item
from tcc_core.tables import cells

_ENOUGH_TO_MISS_A_ZERO = 100
_MORE_THAN_A_SLIP = 3


class _Seen(NamedTuple):
    """One answer to one item."""

    column: str
    text: str
    item: Item
    answer: Answer


def _stated_answers(source: ScaleColumns, answers: dict[str, float | None]) -> dict[str, dict[str, float | None]]:
    """By column. What is said of a column overrules what is said of its scale, and that what is said of all."""
    general = {name_key(key): value for key, value in answers.items()}
    scoped = [(key.partition(":")[0], name_key(key.partition(":")[2]), value) for key, value in answers.items()]
    general |= {text: value for scope, text, value in scoped if text and find_scale_name(scope, [source.scale.name])}
    stated = {}
    for _, column in source.item_columns:
        own = {text: value for scope, text, value in scoped if text and column_key(scope) == column_key(column)}
        stated[column] = general | own
    return stated


class _Coding:
    def __init__(self, source: ScaleColumns, context: Context) -> None:
        self.source, self.options, self.remarks = source, context.options, context.remarks
        self.context, self.name, self.table = context, source.scale.name, source.table
        self.seen: list[tuple[_Seen, int]] = []
        """With how often each occurs."""
        for place, column in source.item_columns:
            rows = {row[column]: row for row in self.table.sound_rows if row[column]}
            for text, count in Counter(self.table.texts(column)).items():
                answer = source.answer(rows[text], place, column)
                if answer != Answer():
                    self.seen.append((_Seen(column, text, source.form.items[place], answer), count))

    def _codes(self) -> list[tuple[_Seen, float, int]]:
        """Those that stand as the table has them."""
        own = [(seen, count) for seen, count in self.seen if self.source.is_coded(seen.answer)]
        return [(seen, seen.answer.code or 0, count) for seen, count in own if not seen.answer.is_stated]

    def knows_the_words(self) -> bool:
        """A stray word costs only its row. Where many are unknown, a total stands in for the items, or we ask."""
        unknown: Counter[str] = Counter()
        spelled = Spellings()
        for seen, count in self.seen:
            if seen.answer.is_unknown:
                unknown[spelled(seen.text)] += count
        are_most = 2 * unknown.total() > sum(count for _, count in self.seen)
        if not are_most and max(unknown.values(), default=0) < _MORE_THAN_A_SLIP:
            return True
        texts = sorted(unknown, key=lambda text: re.sub(r"\d+", lambda number: number[0].zfill(9), text))
        sentence = f"The {self.name} items in {self.table.name} hold answers that are not known here ({listed(texts)})"
        flag = f'--answer "{texts[0]}=VALUE" for each, where VALUE may be missing'
        if self.table.texts(self.source.total):
            self.remarks.assume(f"{sentence}, so only its total is read", flag)
            return False
        items = self.source.form.items
        values = range(int(min(item.lowest for item in items)), int(max(item.highest for item in items)) + 1)
        keyed = {f"{self.name}:{text}": text for text in texts}
        raise AnswersQuestion(f"{sentence}: say what each is worth", flag, keyed, values)

    def settle_codes_beside_words(self) -> None:
        """A code wins, unless the words show that all the codes are a survey's own: shifted, or by position."""
        both = [
            (seen.item, seen.answer.code, seen.answer.worth, seen.text)
            for seen, _ in self.seen
            if seen.answer.code is not None and seen.answer.worth is not None
            if seen.answer.code not in seen.item.not_assessed or seen.answer.worth != seen.item.lowest
        ]
        if not (differing := [text for _, code, worth, text in both if code != worth]):
            return
        shifts = [
            {code - worth for _, code, worth, _ in both},
            {code - (item.mirrored(worth) if item.is_reversed else worth) for item, code, worth, _ in both},
        ]
        if not self.source.form.reversed_items:
            shifts.append({code - item.mirrored(worth) for item, code, worth, _ in both})
        is_beyond = any(not item.lowest <= code <= item.highest for item, code, _, _ in both)
        if is_beyond or {0} in shifts or {1} in shifts:
            self.source.trusts_words = True
            self.source.code_offset = int({1} in shifts[:2])
            self.remarks.note(f"The {self.name} is scored by its answers' words, as their codes are the survey's own.")
        else:
            self.remarks.assume(
                f"In the {self.name}, the code in “{differing[0]}” is not what those words usually score. "
                "The code was used",
                '--answer "COLUMN:ANSWER=VALUE"',
            )

    def _ask_start(self, zeros: int, beyond: int) -> int:
        """From how often an item is 0, and one more than its highest value."""
        source = self.source
        if not zeros and dataclasses.replace(source, code_offset=1).agreement() > 0.5:
            return 1
        flag = f'--items-from 0 or 1, or for this scale alone --codes-from "{self.name}=0" or 1'
        choices = [
            Choice(f"The lowest answer is coded {start}", {"codes_from": {self.name: start}}) for start in (0, 1)
        ]
        is_small = sum(count for _, _, count in self._codes()) < _ENOUGH_TO_MISS_A_ZERO
        if not beyond and is_small and self.table.texts(source.total):
            sentence = f"No {self.name} item is ever 0. Its codes are taken to start at 0, as its total has them"
            self.remarks.assume(sentence, flag, choices)
            return 0
        highest = max(item.highest for item in source.form.items)
        raise Question(
            f"The {self.name} items in {self.table.name} may be coded 1 to {highest + 1:g} and not 0 to "
            f"{highest:g}, which would make every total too high: say what the lowest answer's code is",
            flag,
            choices[::-1],
        )

    def settle_start(self) -> None:
        """Whether the codes start at 0 or at 1. What is said of all scales gives way to this one's own zeros."""
        source, codes = self.source, self._codes()
        zeros = sum(count for _, code, count in codes if code == 0)
        beyond = sum(count for seen, code, count in codes if code == seen.item.highest + 1)
        by_words = any(seen.answer.worth is not None for seen, _ in self.seen if seen.answer.code is not None)
        if stated := [start for name, start in self.options.codes_from.items() if find_scale_name(name, [self.name])]:
            source.code_offset = stated[0]
        elif zeros > beyond or (zeros and zeros == beyond and self.options.items_from is None):
            source.code_offset = 0
        elif self.options.items_from is not None:
            source.code_offset = self.options.items_from
        elif codes and not by_words:
            source.code_offset = self._ask_start(zeros, beyond)
        if codes and (zeros or source.code_offset):
            self.context.remember(codes_from={self.name: source.code_offset})

    def check_ranges(self) -> None:
        """Where an item runs past its highest value again and again, its other codes cannot be trusted either."""
        beyond: Counter[str] = Counter()
        items = {}
        for seen, code, count in self._codes():
            value = code - self.source.code_offset
            if seen.item.highest < value <= min(seen.item.highest + 3, 6) and value not in seen.item.not_assessed:
                beyond[seen.column] += count
                items[seen.column] = seen.item
        for column, count in beyond.items():
            # The BDI's 1a to 3b are often stored as 1 to 6, where a single 4 gives the others away.
            if items[column].worth("1a") or count >= max(2, len(self.table.texts(column)) / 20):
                texts = sorted({seen.text for seen, _ in self.seen if seen.column == column})
                sentence = (
                    f"In the {self.name}, “{column}” runs to {items[column].highest:g}, but holds {listed(texts)}"
                )
                is_their_sum = any(
                    cells.number(row[self.source.total]) == self.source.sum_of_codes(row)
                    for row in self.table.sound_rows
                    if (cells.number(row[column]) or 0) > items[column].highest + self.source.code_offset
                )
                if self.table.texts(self.source.total) and not is_their_sum:
                    self.remarks.assume(f"{sentence}, so only the total is read", f'--answer "{column}:CODE=VALUE"')
                    self.source.items = []
                    return
                raise AnswersQuestion(
                    f"{sentence}: correct the table, or say what each code is worth",
                    f'--answer "{column}:CODE=VALUE" for each',
                    {f"{column}:{text}": text for text in texts},
                    range(int(items[column].lowest), int(items[column].highest) + 1),
                )

    def note_unassessed(self) -> None:
        for seen, code, _ in self._codes():
            if code - self.source.code_offset in seen.item.not_assessed:
                key = f"{seen.column}:{seen.text}"
                self.remarks.assume(
                    f"A {code:g} in “{seen.column}” is taken for “not assessed”, and adds nothing to the {self.name}",
                    f'--answer "{key}=missing"',
                    [
                        Choice("It adds nothing", {"answers": {key: 0}}),
                        Choice("It is missing", {"answers": {key: None}}),
                    ],
                )


def _plain_sum(source: ScaleColumns) -> Instrument:
    """For a scale of which only the range is known. It may share the PHQ's answers, as the PHQ-4 does."""
    instrument, phq = Instrument.plain_sum(source.scale, len(source.items)), KNOWN["PHQ-9"].items[0]
    texts = {source.table.in_words(row, column) for row in source.table.sound_rows for column in source.columns}
    shares_answers = instrument.items[0] == phq.but(answers={}) and any(phq.worth(text) for text in texts)
    return instrument.but(items=[phq] * len(source.items)) if shares_answers else instrument


def _check_against_total(source: ScaleColumns) -> None:
    """A row whose total its items contradict costs only itself. Where most do, one of the two is something else."""
    contradicted = []
    for row in source.table.sound_rows:
        if cells.number(row[source.total]) is not None and source.sum_of_codes(row):
            contradicted.append(source.is_contradicted(row))
    if sum(contradicted) >= _MORE_THAN_A_SLIP and 2 * sum(contradicted) > len(contradicted):
        name = source.scale.name
        raise Question(
            f"In most rows, “{source.total}” is not what the {name} items add up to: say which to read",
            f'--column score= for the items, or --items "{name}=" for the total',
            [Choice("The items", {"columns": {"score": ""}}), Choice("The total", {"items": {name: []}})],
        )


def settle(source: ScaleColumns, context: Context) -> None:
    options = context.options
    source.may_miss = options.missing_items
    source.status = None if options.keep_unfinished else status_column(source.table, source.scale.name, source.columns)
    if source.total and not any(source.table.texts(column) for _, column in source.item_columns):
        source.items = []
    if not source.items:
        return
    source.instrument = source.instrument or _plain_sum(source)
    source.stated = _stated_answers(source, options.answers)
    coding = _Coding(source, context)
    if not coding.knows_the_words():
        source.items = []
        return
    coding.settle_codes_beside_words()
    if all(item.lowest == 0 for item in source.form.items):
        coding.settle_start()
    coding.check_ranges()
    if source.items:
        coding.note_unassessed()
        settle_reversal(source, context)
    if source.items:
        _check_against_total(source)
