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
_VISIT_PREFIX = r"(?:v|t|s|ses|visit|session|timepoint)"
_OCCASION = r"v|visit|ses|session|timepoint|wave|week|wk|month|day|fu"
_DATE = re.compile(r"(?<!\d)(\d{4}[-_.]\d\d[-_.]\d\d|\d\d?[-_.]\d\d?[-_.](19|20)\d\d)(?!\d)")
_VISIT = re.compile(rf"(?<![a-z])(({_OCCASION})[\W_]*\d|(baseline|follow[\W_]?up|pre|post)(?![a-z]))", re.IGNORECASE)
_COUNTED = re.compile(rf"(?<![a-z])({_OCCASION}|take|part|task|trial|run)[\W_]*\d+", re.IGNORECASE)


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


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
                parts = _folded(name if names is self.files else name.rpartition(".")[0]).split("/")
                for start in range(len(parts)):
                    index["/".join(parts[start:])].add(name)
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
            parts = wanted.split("/")
            endings = ["/".join(parts[start:]) for start in range(len(parts))]
            whole = ({n for n in self._by_ending.get(e, ()) if _folded(n) == e} for e in endings)
            found = next(filter(None, whole), set())
        found = {name for name in found if _folded(name) == wanted} or found
        if len(found) != 1:
            fault = f"could be any of {', '.join(sorted(found)[:3])}" if found else "was not found"
            raise TccError(f"“{typed}” {fault} in {self.root.name}.")
        return list(found)


def _phrases(part: str) -> Iterator[tuple[int, int, str]]:
    """Every run of whole words in a name, with its first and last word's place."""
    words = list(re.finditer(r"[^\W_]+", part))
    for first in range(len(words)):
        for last in range(first, min(first + 8, len(words))):
            yield first, last, part[words[first].start() : words[last].end()]


def _parts(path: str) -> list[str]:
    return path.rpartition(".")[0].split("/")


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
        for part in _parts(path):
            part = part if loose(part) in self.spellings else _DATE.sub(" ", part)
            hits = [hit for hit in _phrases(part) if not loose(hit[2]).isdigit() and loose(hit[2]) in self.spellings]
            for first, last, phrase in hits:
                if not any(o[0] <= first and last <= o[1] and o[:2] != (first, last) for o in hits):
                    worded |= self._named(phrase)
            for word in re.findall(r"[^\W_]+", _COUNTED.sub(" ", part)):
                if bare := re.fullmatch(rf"{_PREFIX}?(\d+)", word, re.IGNORECASE):
                    numbers.append(self._named(bare[1]))
        return worded, numbers

    def owners(self, path: str) -> set[str]:
        worded, numbers = self._read[path]
        if worded or len(numbers) <= self.first or not numbers[self.first]:
            return set(worded)
        return set().union(*(numbers[place] for place in (self.first, *self.rivals) if place < len(numbers)))


def _besides(path: str, participant: str) -> Iterator[str]:
    """Each folder's and the file's name, without the participant's id."""
    for part in _parts(path):
        own = next((phrase for _, _, phrase in _phrases(part) if loose(phrase) == loose(participant)), "")
        yield part.replace(own, " ", 1) if own else part


def names_a_visit(path: str, participant: str) -> bool:
    return any(_DATE.search(part) or _VISIT.search(part) for part in _besides(path, participant))


def mentions(path: str, participant: str) -> set[str]:
    """What a path says besides the participant's id, in the spellings that `visit_marks` gives."""
    phrases = (phrase for part in _besides(path, participant) for _, _, phrase in _phrases(part))
    return {re.sub(rf"^{_VISIT_PREFIX}-(?=\d+$)", "#", loose(phrase)) for phrase in phrases}


def visit_marks(visit: str, date: str) -> set[str]:
    """How a file's name may refer to a visit. A bare 1 may be a take, so a numbered visit needs "v1" or the like."""
    name = loose(re.sub(r"(_arm_\d+\w?| \(arm \d+.*\))$", "", visit, flags=re.IGNORECASE))  # REDCap's ending
    marks = {re.sub(rf"^({_VISIT_PREFIX}-)?(?=\d+$)", "#", name), loose(date), date.replace("-", "")}
    return marks - {""}
