"""A questionnaire from the text that a researcher pastes. The instruments' table settles what each answer scores.

A line such as “0 = Never” is an answer, and any other line is a question. Answers belong to all the questions above
them that have none yet.
"""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from tcc_core import limits
from tcc_core.errors import Question, TccError
from tcc_core.names import name_key
from tcc_core.records.instruments import Instrument, Item
from tcc_core.records.protocols import FormItem, Option, Questionnaire
from tcc_core.tables import cells

_ANSWER = re.compile(r"(?P<code>-?\d{1,3})[ab]?\s*=\s*(?P<text>.+)")
_NUMBERED = re.compile(r"(\d+)[.)]\s")
_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\ufeff"
_NO_ANSWER_CODE = 99
LAYOUT = "Give each question one line, and below them each answer as “0 = Never”."


class _Typed(NamedTuple):
    """A question, with its answers' codes and words as they stand."""

    text: str
    answers: list[tuple[int, str]]


def _parse(text: str) -> list[_Typed]:
    if len(text) > limits.PROTOCOL_CHARACTERS:
        raise TccError(f"The text is longer than the limit of {limits.PROTOCOL_CHARACTERS:,} characters.")
    lines = filter(None, (" ".join(line.split()).strip(_DIRECTION_MARKS + " ") for line in text.splitlines()))
    typed, waiting = list[_Typed](), list[str]()
    for are_answers, run in itertools.groupby(lines, key=lambda line: bool(_ANSWER.fullmatch(line))):
        if not are_answers:
            waiting = list(run)
            continue
        answers = [(int(found["code"]), found["text"]) for found in map(_ANSWER.fullmatch, run) if found]
        if not waiting:
            raise TccError(f"The answer “{answers[0][1]}” has no question above it. {LAYOUT}")
        typed += [_Typed(question, answers) for question in waiting]
        waiting = []
    if waiting:
        raise TccError(f"“{waiting[-1]}” has no answers below it. {LAYOUT}")
    return typed


def _check_count(typed: list[_Typed], instrument: Instrument) -> None:
    scored, further = len(instrument.items), len(instrument.unscored)
    has_further = len(typed) > scored > 0
    # A wrapped line, a heading, or the ninth item of a PHQ-9 would pass for a further question, and shift the others.
    repeats_answers = has_further and typed[scored].answers == typed[scored - 1].answers
    if not scored <= len(typed) <= scored + further or repeats_answers:
        more = f", and up to {further} further question(s) with answers of their own" if further else ""
        raise TccError(
            f"The {instrument.name} has {scored} items{more}, and the text has {len(typed)} questions. "
            f"{LAYOUT} A heading belongs in the introduction."
        )
    if further and scored > 2 and instrument.items[-1] == instrument.items[0]:
        *others, last = (each.answers for each in typed[:scored])
        if last != others[0] and all(answers == others[0] for answers in others):
            raise TccError(
                f"Question {scored} has other answers than the items before it, as a further question has. "
                f"Is an item missing, or is this a shorter version than the {instrument.name}?"
            )
    numbers = [int(found[1]) if (found := _NUMBERED.match(each.text)) else None for each in typed[:scored]]
    for place, number in enumerate(numbers, 1):
        if number not in (None, place):
            raise TccError(f"Question {number} stands in place {place}: the items must be in their usual order.")


def _is_no_answer(code: int, item: Item) -> bool:
    return code in item.missing or (cells.is_missing_code(code) and not item.lowest <= code <= item.highest + 1)


def _options(typed: _Typed, item: Item, number: int) -> list[Option]:
    """As they are coded, less 1 if the codes start there. A form has all of an item's answers, so that is certain."""
    if len({name_key(text) for _, text in typed.answers}) < len(typed.answers):
        raise TccError(f"Question {number} has the same answer twice.")
    codes = {code for code, _ in typed.answers if not _is_no_answer(code, item)}
    if codes - set(item.not_assessed) and min(codes) == item.lowest:
        codes -= set(item.not_assessed)
    shift = min(codes, default=0) - item.lowest
    # Two answers that are coded 1 and 2 are as often yes and no as no and yes.
    shifts = (0, 1) if item.highest - item.lowest > 1 else (0,)
    if not codes or shift not in shifts or max(codes) - shift != item.highest:
        raise TccError(
            f"Item {number} is scored from {item.lowest:g} to {item.highest:g}, and its answers have the codes "
            f"{', '.join(str(code) for code, _ in typed.answers)}. Put each answer's score before it, or "
            f"{_NO_ANSWER_CODE} if it stands for no answer."
        )

    def score(code: int) -> float | None:
        if code in codes:
            return code - shift
        return item.lowest if code in item.not_assessed else None

    return [Option(text=text, score=score(code)) for code, text in typed.answers]


def _mirrored(options: list[Option], item: Item) -> list[Option]:
    return [each if each.score is None else each.but(score=item.mirrored(each.score)) for each in options]


def _scores(options: list[Option]) -> dict[str, float]:
    return {name_key(each.text): each.score for each in options if each.score is not None}


def _rises(options: list[Option]) -> bool:
    first, *_, last = _scores(options).values()
    return first < last


def _contradicted(options: list[Option], item: Item) -> list[Option]:
    """Those whose words the instrument knows, with another score."""
    return [each for each in options if item.worth(each.text) not in (None, each.score)]


def _needs_reversing(options: list[Option], item: Item, plain: list[list[Option]]) -> bool | None:
    """Of an item that the instrument reverses. `plain` are the other items' answers. None if nothing settles it."""
    if any(item.worth(each.text) is not None for each in options):
        return bool(_contradicted(options, item))
    if item.rule == "reversed on the form":
        return False if plain and all(_rises(other) != _rises(options) for other in plain) else None
    if any(_scores(other) == _scores(options) for other in plain):
        return True
    return False if any(_scores(other) == _scores(_mirrored(options, item)) for other in plain) else None


def _scored(typed: list[_Typed], instrument: Instrument, reverse: bool | None) -> list[list[Option]]:
    numbered = dict(enumerate(instrument.items, 1))
    coded = {number: _options(typed[number - 1], item, number) for number, item in numbered.items()}
    plain = [coded[number] for number, item in numbered.items() if not item.is_reversed]
    needs = {number: _needs_reversing(coded[number], numbered[number], plain) for number in instrument.reversed_items}
    if reverse is None and (unsettled := [str(number) for number, need in needs.items() if need is None]):
        raise Question(f"The {instrument.name} reverses item(s) {', '.join(unsettled)}. Are their codes reversed yet?")
    for number, need in needs.items():
        if reverse if need is None else need:
            coded[number] = _mirrored(coded[number], numbered[number])
    for number, item in numbered.items():
        for option in _contradicted(coded[number], item):
            raise TccError(
                f"In item {number} of the {instrument.name}, “{option.text}” scores {item.worth(option.text):g}: "
                "correct its code."
            )
    return list(coded.values())


def read_form(
    instrument: Instrument,
    text: str,
    introduction: str = "",
    self_harm: Sequence[int] = (),
    reverse: bool | None = None,
) -> Questionnaire:
    """`self_harm` adds to the items that the instrument is known to have about that.

    It raises a `Question` if only the researcher knows whether the codes have yet to be reversed. `reverse` answers it.
    """
    if not instrument.items:
        raise TccError(f"Only the total of the {instrument.name} is known here, and not its items.")
    typed = _parse(text)
    _check_count(typed, instrument)
    options = _scored(typed, instrument, reverse)
    options += [[Option(text=words, score=code) for code, words in each.answers] for each in typed[len(options) :]]
    marked = sorted({*instrument.self_harm, *self_harm})
    for number in marked:
        if not 1 <= number <= len(typed):
            raise TccError(f"There is no question {number}, which is marked as about self-harm.")
        if number > len(instrument.items) and min(code for code, _ in typed[number - 1].answers) != 0:
            raise TccError(f"Question {number} is about self-harm: give its mildest answer, such as no, the code 0.")
    items = [FormItem(text=each.text, options=own) for each, own in zip(typed, options, strict=True)]
    return Questionnaire(instrument=instrument, introduction=introduction.strip(), items=items, self_harm=marked)


def text_of(form: Questionnaire) -> str:
    """For editing it. The codes are the scores."""
    blocks = []
    for options, items in itertools.groupby(form.items, key=lambda item: item.options):
        answers = [f"{_NO_ANSWER_CODE if each.score is None else each.score:g} = {each.text}" for each in options]
        blocks.append("\n".join([*(item.text for item in items), *answers]))
    return "\n\n".join(blocks)
