"""Where a column's cells allow several readings: the one that was taken, and how the user overrules it."""

from collections.abc import Iterable
from dataclasses import dataclass

from tcc_core.errors import TccError, with_options

HOW = {
    "marks": {"thousands": "Thousands", "decimals": "Decimals"},
    "codes": {"codes-missing": "A missing value", "codes-real": "A real value"},
    "kind": {"groups": "Groups", "amounts": "Amounts"},
    "empty": {"empty-unknown": "Not known", "empty-none": "None, or 0", "empty-unchanged": "As at the visit before"},
}
"""For each kind of doubt, the words that settle it, and what a page calls them."""


@dataclass(frozen=True)
class Doubt:
    column: str
    about: str
    """A key of `HOW`."""
    question: str
    words: tuple[str, ...]
    """Those that could settle it, the likeliest first."""
    taken: str
    """The word that the user gave, or else the likeliest."""
    consequence: str
    """Of that, as a sentence."""
    is_stated: bool
    needs_answer: bool = False
    """No convention speaks for any reading."""

    def options(self, words: Iterable[str]) -> str:
        return " or ".join(f'--read "{self.column}={word}"' for word in words)


def assumptions(doubts: Iterable[Doubt]) -> list[str]:
    """What the user has not settled, each with the options that would overrule it."""
    return with_options({doubt.consequence: doubt.options(doubt.words[1:]) for doubt in doubts if not doubt.is_stated})


def check_are_answered(doubts: Iterable[Doubt]) -> None:
    """A page shows each as a question. A command cannot, and so stops."""
    for doubt in doubts:
        if doubt.needs_answer and not doubt.is_stated:
            raise TccError(f"{doubt.question} Say which", doubt.options(doubt.words))
