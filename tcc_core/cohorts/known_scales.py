"""The instruments that are known by name, and what a name says of them. docs/clinic-table.md gives their sources."""

import csv
import functools
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tcc_core.names import name_key, vocabulary
from tcc_core.records import instruments
from tcc_core.records.instruments import Instrument

TABLE = Path(__file__).with_name("instruments.csv")
KNOWN = {
    each.name: each for each in instruments.from_rows(csv.DictReader(TABLE.read_text("utf-8").splitlines()), TABLE.name)
}
"""Of several in one table, the first here gives the label."""
TOTAL_WORDS = frozenset(
    {"total", "totl", "tot", "tl", "sum", "score", "scores", "severity", "result", "raw"}
    | {"summe", "summen", "gesamt", "wert", "totale", "totaal", "somme", "puntuación", "puntaje"}
)
ITEM_WORDS = frozenset({"item", "question", "q", "i", "sq", "no", "nr"})
_TOTAL = "|".join(sorted(TOTAL_WORDS, key=len, reverse=True))
_GLUED = rf"(?:{_TOTAL}|item|q)*"
_LONGEST_NAME = 400


def is_total_word(word: str) -> bool:
    return bool(re.fullmatch(f"(?:{_TOTAL})+", word))


class Token(NamedTuple):
    """A run of letters or of digits in a name."""

    text: str
    gap: str
    """What stands before it."""


class Mention(NamedTuple):
    """A name that holds an instrument's, as “mood/PHQ9_1” does."""

    family: str
    letters: str
    """The version, where letters tell it, as in QIDS-C. A number may be a version, an item or a visit."""
    before: tuple[Token, ...]
    after: tuple[Token, ...]


def _tokens(text: str) -> tuple[Token, ...]:
    return tuple(Token(found[2], found[1]) for found in re.finditer(r"([\W_]*)(\d+|[^\W\d_]+)", text))


def without_group(column: str) -> str:
    """KoBo and ODK put a question's groups before its name, as in “mood/phq9_1”."""
    return column.rpartition("/")[2] if re.fullmatch(r"(\w+/)+\w+", column) else column


class Catalogue:
    """The known instruments, and then a user's own. One of the same name takes the known one's place."""

    def __init__(self, own: Sequence[Instrument] = ()) -> None:
        replacing = {name_key(each.name): each for each in own}
        self.instruments = []
        for known in KNOWN.values():
            mine = replacing.pop(name_key(known.name), None)
            if mine:
                mine = mine.but(stems=known.stems, marks=known.marks, self_harm=mine.self_harm or known.self_harm)
            self.instruments.append(mine or known)
        self.instruments += replacing.values()
        self._family_of = {vocabulary(stem): each.family for each in self.instruments for stem in each.stems}
        stems = sorted({stem for each in self.instruments for stem in each.stems}, key=len, reverse=True)
        spelled = "|".join(r"[\W_]?".join(map(re.escape, re.findall(r"[^\W_]+", stem))) for stem in stems)
        letters = "|".join({mark for each in self.instruments for mark in each.marks if mark.isalpha()})
        # One letter that starts a word, as in madrs_s0 or MADRS[SQ001], is no version, but for the QIDS-C16's.
        version = rf"[\W_]*(?P<letters>{letters})(?!(?<=[\W_].)(?!16)[^\W_])"
        starts, ends = r"(?:(?<![^\W\d_])|(?<=^pre)|(?<=^post))", rf"(?={_GLUED}(?:pre|post)?(?![^\W\d_]))"
        self._pattern = re.compile(rf"{starts}{_GLUED}(?P<stem>{spelled})(?:{version})?{ends}")
        self.mention = functools.cache(self._mention)

    def versions(self, family: str) -> list[Instrument]:
        """The first is what its bare name means."""
        return [each for each in self.instruments if each.family == family]

    def _mention(self, name: str) -> Mention | None:
        name = name[:_LONGEST_NAME]
        if without_group(name) != name and (inner := self.mention(without_group(name))):
            return inner
        plain = unicodedata.normalize("NFKC", re.sub(r"\(\d+ ?(-|–|to) ?\d+\)$", "", name))
        for text in (plain.casefold(), re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain).casefold()):
            if found := self._pattern.search(text):
                family, letters, end = self._family_of[vocabulary(found["stem"])], found["letters"] or "", found.end()
                if letters and not any(letters in each.marks for each in self.versions(family)):
                    letters, end = "", found.end("stem")
                return Mention(family, letters, _tokens(text[: found.start()]), _tokens(text[end:]))
        return None

    def version(self, family: str, marks: Sequence[str]) -> Instrument | None:
        """The one that has all these marks. With none, nothing is named."""
        marks = [mark for mark in marks if mark]
        return next((each for each in self.versions(family) if marks and set(marks) <= set(each.marks)), None)

    def named(self, name: str) -> Instrument | None:
        """By its own name, or one such as “phq9_total” or “HDRS”. A bare “phq” names none."""
        if same := [each for each in self.instruments if name_key(each.name) == name_key(name)]:
            return same[0]
        if (mention := self.mention(name)) is None:
            return None
        rest = [token.text for token in mention.before + mention.after if not is_total_word(token.text)]
        if rest or mention.letters:
            return self.version(mention.family, [mention.letters, *rest])
        return None if mention.family == "phq" else self.versions(mention.family)[0]


USUAL = Catalogue()
