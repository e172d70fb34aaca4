"""Which of the source's files is which of those that it had. A recording is known by its content, then by its name."""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from tcc_core.cohorts.adding.offer import Offered
from tcc_core.records.source import SourceFile, selection_of
from tcc_core.records.visits import Place

_MARKS = (
    ("content", "name", "place"),
    ("content", "place"),
    ("content", "name"),
    ("content",),
    ("name", "place"),
    ("name",),
    ("stem", "place"),
)
"""What two files must share, from the surest. The last finds one that was converted to another format."""


class FilePair(NamedTuple):
    said: SourceFile | None
    offered: Offered | None

    @property
    def has_same_content(self) -> bool:
        """A hash that is not known speaks against nothing."""
        hashes = self.said and self.said.sha256, self.offered and self.offered.file.sha256
        return not all(hashes) or hashes[0] == hashes[1]


def _key(marks: Collection[str], sha256: str, name: str, place: Place | None) -> tuple[object, ...]:
    has = {"content": sha256, "name": name, "stem": name.rpartition(".")[0], "place": place}
    return tuple(has[mark] for mark in marks)


def _is_another_speaker(said: SourceFile, offered: Offered) -> bool:
    """One conversation may serve two visits, by its channels or its turns."""
    now = selection_of(offered.file)
    parts = [(said.selection.get(name), now[name]) for name in ("channel", "track", "turns")]
    return any(old and new and old != new for old, new in parts)


def _may_pair(said: SourceFile, offered: Offered, marks: Collection[str], is_there: Callable[[int], bool]) -> bool:
    if "place" not in marks and _is_another_speaker(said, offered):
        return False
    may_be_beside_it = marks in (("content",), ("stem", "place"))
    return not (may_be_beside_it and is_there(said.number))


def pair_files(earlier: list[SourceFile], offered: list[Offered], is_there: Callable[[int], bool]) -> list[FilePair]:
    """Each once: those that are offered, in their order, and then those that no longer are.

    `is_there` says whether the recording of a number still lies where it did.
    """
    paired: dict[int, SourceFile] = {}
    waiting = {said.number: said for said in earlier}
    for marks in _MARKS if earlier else ():
        alike: dict[tuple[object, ...], list[SourceFile]] = defaultdict(list)
        for said in waiting.values():
            alike[_key(marks, said.sha256, said.name, said.place)].append(said)
        for index, each in enumerate(offered):
            key = _key(marks, each.file.sha256, each.file.name, each.place)
            for said in alike[key] if all(key) and index not in paired else ():
                if said.number in waiting and _may_pair(said, each, marks, is_there):
                    paired[index] = waiting.pop(said.number)
                    break
    pairs = [FilePair(paired.get(index), each) for index, each in enumerate(offered)]
    return pairs + [FilePair(said, None) for said in waiting.values()]
