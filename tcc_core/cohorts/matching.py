"""Finding each row's recordings: by the path that it gives, or by its participant's id in names and folders."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from tcc_core.cohorts import sources
from tcc_core.cohorts.identity import loose
from tcc_core.errors import TccError

_PREFIX = r"(?:p|s|id|pt|sub|subj|subject|participant|patient|record|rec|recording|audio|interview)"
_MONTH = (
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sept?(ember)?|oct(ober)?|(nov|dec)(ember)?"
)
OCCASION = r"v|visit|ses|session|timepoint|wave|week|wk|month|day|fu"
DATE = re.compile(
    r"(?<!\d)(\d{4}[-_.]\d\d[-_.]\d\d|\d\d?[-_.]\d\d?[-_.](19|20)\d\d)(?!\d)"
    rf"|(?<![^\W_])\d\d?[-. ]?({_MONTH})(?![a-z])([-. ]?(\d\d){{1,2}}(?!\d))?"
    rf"|(?<![a-z])({_MONTH})[\W_]?((19|20)\d\d|\d\d?)(?!\d)",
    re.IGNORECASE,
)
TAKE = re.compile(r"(?<![a-z])(take|part|task|trial|run)[\W_]*\d+", re.IGNORECASE)
COUNTED = re.compile(
    rf"{TAKE.pattern}|(?<![a-z])({OCCASION}|new[\W_]*recording|voice[\W_]*memo)[\W_]*\d+"
    r"|(?<!\d)\d\d?[\W_]*(weeks|months|days)",
    re.IGNORECASE,
)
"""Numbers that count something other than people."""


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _endings(path: str) -> list[str]:
    steps = path.split("/")
    return ["/".join(steps[start:]) for start in range(len(steps))]


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def files(self) -> list[str]:
        return [sources.relative(path, self.root) for path in sources.walk(self.root)]

    @cached_property
    def audio(self) -> list[str]:
        return [name for name in self.files if Path(name).suffix.lower() in sources.AUDIO_SUFFIXES]

    @cached_property
    def _by_ending(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for names in (self.files, self.audio):
            for name in names:
                for ending in _endings(_folded(name if names is self.files else name.rpartition(".")[0])):
                    index[ending].add(name)
        return index

    def resolve(self, typed: str) -> list[str]:
        """The file that a cell names, or the recordings in the folder that it names."""
        text = typed.replace("\\", "/")
        path = self.root / text
        try:
            if path.is_file():
                return [sources.relative(path, self.root)]
            if path.is_dir() and (inside := sources.audio_files(path)):
                return [sources.relative(file, self.root) for file in inside]
        except (OSError, ValueError):  # too long, or holding a character that no path may
            raise TccError(f"“{typed}” is not a path.") from None
        # Another letter case, no extension, or a bare name; or a full path on another computer.
        wanted = _folded(text).removeprefix("./")
        found = self._by_ending.get(wanted, set())
        if not found and re.match(r"/|[a-z]:/", wanted):
            whole = ({n for n in self._by_ending.get(e, ()) if _folded(n) == e} for e in _endings(wanted))
            found = next(filter(None, whole), set())
        found = {name for name in found if _folded(name) == wanted} or found
        if len(found) != 1:
            fault = f"could be any of {', '.join(sorted(found)[:3])}" if found else "was not found"
            raise TccError(f"“{typed}” {fault} in {self.root.name}.")
        return list(found)


def phrases(part: str) -> Iterator[tuple[int, int, str]]:
    """Every run of whole words in a name, with its first and last word's place."""
    words = list(re.finditer(r"[^\W_]+", part))
    for first in range(len(words)):
        for last in range(first, min(first + 8, len(words))):
            yield first, last, part[words[first].start() : words[last].end()]


def parts(path: str) -> list[str]:
    return unicodedata.normalize("NFC", path).rpartition(".")[0].split("/")


class Ids:
    """Matches participants to paths by whole words, so that P1 never takes the files of P10."""

    def __init__(self, participants: set[str], paths: list[str]) -> None:
        self.spellings = defaultdict(set)
        for participant in participants:
            self.spellings[loose(participant)].add(participant)
        # A bare number could as well be a session or a take. The first place among a path's numbers that holds
        # ids is taken to be theirs. If a later place holds more of them, the two must agree.
        self._read = {path: self._ids_in(path) for path in paths}
        places: dict[int, set[str]] = defaultdict(set)
        for _, numbers in self._read.values():
            for place, found in enumerate(numbers):
                places[place] |= found
        self.first = min((place for place in places if places[place]), default=0)
        self.rivals = [place for place in list(places) if len(places[place]) > len(places[self.first])]

    def _named(self, phrase: str) -> set[str]:
        found = self.spellings.get(loose(phrase), set())
        return {participant for participant in found if participant.casefold() == phrase.casefold()} or found

    def _ids_in(self, path: str) -> tuple[set[str], list[set[str]]]:
        """The ids that are more than a number, and whose id each bare number would be."""
        worded: set[str] = set()
        numbers = []
        for part in parts(path):
            if loose(part) not in self.spellings:  # an id such as MAR01 only looks like a date
                part = DATE.sub(lambda date: date[0] if loose(date[0]) in self.spellings else " ", part)
            hits = [hit for hit in phrases(part) if not loose(hit[2]).isdigit() and loose(hit[2]) in self.spellings]
            for first, last, phrase in hits:
                if not any(o[0] <= first and last <= o[1] and o[:2] != (first, last) for o in hits):
                    worded |= self._named(phrase)
            for word in re.findall(r"[^\W_]+", COUNTED.sub(" ", part)):
                if bare := re.fullmatch(rf"{_PREFIX}?(\d+)", word, re.IGNORECASE):
                    numbers.append(self._named(bare[1]))
        return worded, numbers

    def owners(self, path: str) -> set[str]:
        worded, numbers = self._read[path]
        if worded or len(numbers) <= self.first or not numbers[self.first]:
            return set(worded)
        return set().union(*(numbers[place] for place in (self.first, *self.rivals) if place < len(numbers)))
