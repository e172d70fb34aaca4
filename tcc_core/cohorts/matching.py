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
        # A bare number could as well be a visit or a take. It counts only at the level of folders,
        # or of file names, where the most participants are found.
        levels: dict[bool, set[str]] = defaultdict(set)
        for path in paths:
            for level, found in self._by_level(path).items():
                levels[level] |= found
        most = max(map(len, levels.values()), default=0)
        self.levels = {level for level, found in levels.items() if len(found) == most}

    def _in_name(self, part: str) -> set[str]:
        hits = []
        part = re.sub(r"(?<!\d)\d{4}[-_.]\d\d[-_.]\d\d(?!\d)", "", part) if loose(part) not in self.spellings else part
        for first, last, phrase in _phrases(part):
            bare = re.fullmatch(rf"(?:{_PREFIX}[\W_]*)?(\d+)", phrase, re.IGNORECASE)
            if bare and loose(phrase) == loose(bare[1]) and first > 0:
                continue  # "visit_1" is not participant 1
            if loose(phrase) not in self.spellings and bare:
                phrase = bare[1]
            if found := self.spellings.get(loose(phrase)):
                hits.append((first, last, {p for p in found if p.casefold() == phrase.casefold()} or found))
        widest = [hit for hit in hits if not any(o[0] <= hit[0] and hit[1] <= o[1] and o[:2] != hit[:2] for o in hits)]
        return set().union(*(found for _, _, found in widest))

    def _by_level(self, path: str) -> dict[bool, set[str]]:
        *folders, name = _parts(path)
        return {False: set().union(*map(self._in_name, folders)), True: self._in_name(name)}

    def owners(self, path: str) -> set[str]:
        found = self._by_level(path).items()
        return {p for level, people in found for p in people if level in self.levels or not p.isdigit()}


def mentions(path: str, participant: str) -> set[str]:
    """What a path says besides the participant's id, in the spellings that `visit_marks` gives."""
    found = set()
    for part in _parts(path):
        own = next((p for _, _, p in _phrases(part) if loose(p) == loose(participant)), "")
        for _, _, phrase in _phrases(part.replace(own, " ", 1) if own else part):
            found.add(re.sub(rf"^{_VISIT_PREFIX}-(?=\d+$)", "#", loose(phrase)))
    return found


def visit_marks(visit: str, date: str) -> set[str]:
    """How a file's name may refer to a visit. A bare 1 may be a take, so a numbered visit needs "v1" or the like."""
    name = loose(re.sub(r"(_arm_\d+\w?| \(arm \d+.*\))$", "", visit, flags=re.IGNORECASE))  # REDCap's ending
    marks = {re.sub(rf"^({_VISIT_PREFIX}-)?(?=\d+$)", "#", name), loose(date), date.replace("-", "")}
    return marks - {""}
