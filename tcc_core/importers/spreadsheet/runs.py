"""Finding numbered runs of sibling columns, such as phq9_1 to phq9_9. Only their names are looked at."""

import string
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tcc_core.cohorts.known_scales import ITEM_WORDS, Mention, Token, is_total_word
from tcc_core.records.instruments import Instrument

STEM = Token("*", "")
_ABOUT_THE_FORM = {"date", "complete", "binary", "timestamp", "comment", "comments", "notes"}
_FEWEST_ALIKE = 5
"""So many siblings are no coincidence."""


class Place(NamedTuple):
    """A column's name, cut at the number that may be its item's."""

    column: str
    prefix: tuple[str, ...]
    number: Token
    part: str
    """The a of 16a."""
    suffix: tuple[str, ...]

    @property
    def style(self) -> tuple[str, bool]:
        return self.number.gap, self.number.text.startswith("0")


class Run(NamedTuple):
    before: tuple[str, ...]
    after: tuple[str, ...]
    """The words that its columns share before the instrument's name, and between that and the number."""
    suffix: tuple[str, ...]
    items: dict[int, list[str]]
    """By number, the column, or one for each part of the item."""

    @property
    def columns(self) -> list[str]:
        return [column for number in sorted(self.items) for column in self.items[number]]


def _with_letters_as_numbers(names: dict[str, list[Token]]) -> dict[str, list[Token]]:
    """Items may be lettered, as phq9a to phq9i, and 1a to 1i on the PHQ's form."""
    groups: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for column, tokens in names.items():
        for place, token in enumerate(tokens):
            if len(token.text) == 1 and token.text in string.ascii_lowercase and STEM in tokens[:place]:
                groups[tuple(each.text for each in tokens[:place])][column] = token.text
    numbered = dict(names)
    for prefix, letters in groups.items():
        if set(string.ascii_lowercase[:_FEWEST_ALIKE]) <= set(letters.values()):
            kept = len(prefix) - (prefix[-1] == "1")
            for column, letter in letters.items():
                number = Token(str(string.ascii_lowercase.index(letter) + 1), "_")
                numbered[column] = [*names[column][:kept], number, *names[column][len(prefix) + 1 :]]
    return numbered


def _places(column: str, tokens: list[Token]) -> list[Place]:
    places = []
    for at in [at for at, token in enumerate(tokens) if token.text.isdecimal() and len(token.text) < 6][:4]:
        texts = [token.text for token in tokens]
        prefix, rest = tuple(texts[:at]), tokens[at + 1 :]
        if STEM.text not in prefix:  # as in q1_phq9
            places.append(Place(column, (*prefix, *texts[at + 1 :]), tokens[at], "", ()))
            continue
        part = rest[0].text if rest and rest[0].text in ("a", "b") else ""
        places.append(Place(column, prefix, tokens[at], part, tuple(token.text for token in rest[bool(part) :])))
    return places


def _item_numbers(written: set[str], versions: Sequence[Instrument]) -> tuple[dict[str, int], str]:
    """The item that each written number stands for, and the version if the numbers hold that too."""

    def by(rule: Callable[[str], int | None]) -> dict[str, int]:
        found = {text: number for text in written if (number := rule(text)) is not None}
        is_the_scheme = len(found) >= max(len(written) - 2, _FEWEST_ALIKE) and 1 in found.values()
        return found if is_the_scheme else {}

    for mark in (mark for each in versions for mark in each.marks if mark.isdigit()):  # phq91
        if found := by(lambda text: int(text[len(mark) :]) if text.startswith(mark) and text != mark else None):  # noqa: B023
            return found, mark
    in_tens = by(lambda text: int(text) // 10 if text.endswith("0") else None)  # NHANES: DPQ010
    after_a_code = by(lambda text: int(text) % 100 if int(text) > 100 else None)  # CDISC: PHQ0101
    return in_tens or after_a_code or {text: int(text) for text in written}, ""


def _siblings(every: dict[str, list[Place]], versions: Sequence[Instrument]) -> list[list[Place]]:
    """A name with several numbers joins the group that is most like an instrument's items."""
    groups: dict[tuple[str, ...], list[Place]] = defaultdict(list)
    for place in (place for places in every.values() for place in places):
        groups[place.prefix].append(place)
    ranks = {}
    for prefix, places in groups.items():
        numbers = set(_item_numbers({place.number.text for place in places}, versions)[0].values())
        fits = min(numbers) <= 1 and any(-1 <= len(numbers) - len(each.items) <= 4 for each in versions)
        follows_no_word = prefix[-1] in ITEM_WORDS or not prefix[-1].isalpha()
        ranks[prefix] = len(numbers) > 1, fits, follows_no_word, len(numbers), len(prefix)
    chosen: dict[tuple[str, ...], list[Place]] = defaultdict(list)
    for places in filter(None, every.values()):
        best = max(places, key=lambda place: ranks[place.prefix])
        chosen[best.prefix].append(best)
    return list(chosen.values())


def _is_about_the_form(suffix: tuple[str, ...]) -> bool:
    return bool(suffix) and (is_total_word(suffix[0]) or suffix[-1] in _ABOUT_THE_FORM)


def _by_ending(places: list[Place]) -> dict[tuple[str, ...], list[Place]]:
    """An ending that many share makes a run of its own, as phq9_1_v2 does. Other endings only describe an item."""
    counts = Counter(suffix for suffix, _ in {(place.suffix, place.number.text) for place in places})
    runs: dict[tuple[str, ...], list[Place]] = defaultdict(list)
    for place in places:
        if counts[place.suffix] >= _FEWEST_ALIKE:
            runs[place.suffix].append(place)
        elif not _is_about_the_form(place.suffix):
            runs[()].append(place)
    numbers = [number for own in runs.values() for number in {int(place.number.text) for place in own}]
    if len(runs) > 1 and len(set(numbers)) == len(numbers):  # they fill one another's gaps, as epds_2 and epds_3r do
        return {(): [place for own in runs.values() for place in own]}
    return runs


def _run(places: list[Place], suffix: tuple[str, ...], versions: Sequence[Instrument]) -> Run:
    """Of two columns with one number, such as phq_9 and phq9, the one that is written like the rest is the item."""
    numbers, mark = _item_numbers({place.number.text for place in places}, versions)
    styles = Counter(place.style for place in places)
    padded = any(place.style[1] for place in places)
    parts: dict[int, dict[str, str]] = defaultdict(dict)
    for place in sorted(places, key=lambda each: (len(each.suffix), padded != each.style[1], -styles[each.style])):
        if place.number.text in numbers:
            parts[numbers[place.number.text]].setdefault(place.part, place.column)
    items = {number: [own[""]] if "" in own else [own[part] for part in sorted(own)] for number, own in parts.items()}
    prefix = places[0].prefix
    stem = prefix.index(STEM.text)
    return Run(prefix[:stem], (*filter(None, [mark]), *prefix[stem + 1 :]), suffix, dict(sorted(items.items())))


def find_runs(mentions: dict[str, Mention], versions: Sequence[Instrument]) -> list[Run]:
    """Among the columns that mention one family of instruments."""
    runs = []
    for letters in dict.fromkeys(mention.letters for mention in mentions.values()):
        names = {
            column: [*mention.before, STEM, *([Token(letters, "")] if letters else []), *mention.after]
            for column, mention in mentions.items()
            if mention.letters == letters
        }
        every = {column: _places(column, tokens) for column, tokens in _with_letters_as_numbers(names).items()}
        for places in _siblings(every, versions):
            runs += [_run(own, suffix, versions) for suffix, own in _by_ending(places).items()]
    return [run for run in runs if len(run.items) > 1]
