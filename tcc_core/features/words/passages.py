"""How much of a known passage was read."""

import contextlib
import re
from collections.abc import Sequence

from num2words import num2words
from rapidfuzz.distance import LCSseq

from tcc_core.errors import TccError
from tcc_core.features.words.tokens import tokens

LONGEST_WORDS, FEWEST_WORDS = 5000, 10
LEAST_SHARE = 0.4
"""Of a passage that was read at all. Any text of the same language shares a few of its small words."""
_MOST_READINGS = 2
_YEARS = range(1100, 2100)


def checked(text: str) -> str:
    text = " ".join(text.split())
    if not FEWEST_WORDS <= (count := len(tokens(text))) <= LONGEST_WORDS:
        raise TccError(f"A passage must have {FEWEST_WORDS} to {LONGEST_WORDS:,} words, and this has {count:,}.")
    return text


def _spelled_out(token: str, language: str | None) -> str:
    if language and (found := re.fullmatch(r"(\d{1,12})(st|nd|rd|th)?", token)):
        number = int(found[1])
        with contextlib.suppress(NotImplementedError, OverflowError):  # it lacks the language, or such a number
            return num2words(
                number, lang=language, to="ordinal" if found[2] else "year" if number in _YEARS else "cardinal"
            )
    return token


def _comparable(counted: Sequence[str], language: str | None) -> list[str]:
    """With numbers spelled out, and without hyphens and apostrophes, in which writers differ."""
    spelled = (_spelled_out(token, language).replace("'", "").casefold() for token in counted)
    return [part for token in spelled for part in re.split(r"[\s,-]+", token)]


def compare(passage: str, said: Sequence[str], language: str | None) -> tuple[float, bool]:
    """The share of the passage's words that were said in their order, and whether this is a reading of it.

    Long talk holds many of a short passage's words by chance, so it counts against a reading too.
    """
    wanted, heard = _comparable(tokens(passage), language), _comparable(said, language)
    matched = LCSseq.similarity(wanted, heard)
    return matched / len(wanted), matched >= LEAST_SHARE * max(len(wanted), len(heard) / _MOST_READINGS)
