"""What one cell says of one item: a code, words, both, or nothing."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tcc_core.errors import Question
from tcc_core.names import name_key
from tcc_core.records.instruments import Item
from tcc_core.tables import cells

_CODE_FIRST = re.compile(r"[(\[]?(?P<code>[+-]?\d{1,3})(?:[)\]]\s*|\s*[-–=:.,)]\s*|\s+)(?P<words>[^\W\d].*)", re.DOTALL)
_AN_AMOUNT = re.compile(r"\d+\s+((\w+\s+)?\d|(or|times?|days?|nights?|weeks?|hours?)\b)", re.IGNORECASE)
"""As “2 to 6 days”, whose number is no code."""
_CODE_LAST = re.compile(r"(?P<words>.*\D)[(\[](?P<code>[+-]?\d{1,3})[)\]]", re.DOTALL)
_CODE_AFTER_KNOWN_WORDS = re.compile(r"(?P<words>\D+?)[\s=:–-]+(?P<code>\d)")


class Answer(NamedTuple):
    code: float | None = None
    """As it is written, before any shift or reversal."""
    worth: float | None = None
    """What its words score, if they are this item's."""
    is_stated: bool = False
    """The user has given its code."""
    is_unknown: bool = False


class AnswersQuestion(Question):
    """Each of some unknown answers needs a value."""

    def __init__(self, sentence: str, option: str, texts: dict[str, str], values: Sequence[int]) -> None:
        """`texts` has each answer as it is written, by its key in `ImportOptions.answers`."""
        super().__init__(sentence, option)
        self.texts, self.values = texts, list(values)


def _code_and_words(text: str, item: Item) -> tuple[float | None, str]:
    if (code := cells.number(text)) is not None:
        return code, ""
    found = _CODE_FIRST.fullmatch(text) or _CODE_LAST.fullmatch(text)
    if not found and (after := _CODE_AFTER_KNOWN_WORDS.fullmatch(text)) and item.worth(after["words"]) is not None:
        found = after
    if found and found.re is _CODE_FIRST and _AN_AMOUNT.match(text) and item.worth(found["words"]) is None:
        found = None
    is_one_of_its_own = any(name_key(answer) == name_key(text) for answer in item.answers)  # as “3 or more”
    return (float(found["code"]), found["words"]) if found and not is_one_of_its_own else (None, text)


def read_answer(text: str, label: str, item: Item, stated: Mapping[str, float | None]) -> Answer:
    """`label` is what an SPSS or Stata file calls this code. `stated` has the user's values, by `name_key`."""
    for written in (text, label):
        if name_key(written) in stated:
            return Answer(stated[name_key(written)], is_stated=True)
    code, words = _code_and_words(text, item)
    if label != text:
        words = _code_and_words(label, item)[1]
    worth = item.worth(words) if words else None
    if worth is None and (cells.is_no_answer(text) or (words and cells.is_no_answer(words))):
        return Answer()
    if code is None:
        return Answer(worth=worth, is_unknown=worth is None)
    is_missing = code in item.missing or (cells.is_missing_code(code) and not item.lowest <= code <= item.highest)
    return Answer() if is_missing and worth is None else Answer(code, worth)
