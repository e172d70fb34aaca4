"""Whose ids a file's name may hold."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from tcc_core.cohorts.visit_words import NUMBERED_WORDS
from tcc_core.importers.spreadsheet.file_names import ID_WORDS, TAKES, FileNames, Words
from tcc_core.names import look_alike, words
from tcc_core.records.visits import Visit

PLAIN = {"/", "rec", "recording", "recordings", "audio", "wav", "voice", "speech", "beh", "data", "documents"}
PLAIN |= ID_WORDS
_COUNTED = NUMBERED_WORDS | TAKES
_LONGEST_PHRASE = 8


def phrases(name: Words) -> list[tuple[int, int]]:
    """Every run of words within one folder's or file's name, the longest first."""
    runs = [
        (first, last + 1)
        for first in range(len(name))
        for last in range(first, min(name.index("/", first), first + _LONGEST_PHRASE))
    ]
    return sorted(runs, key=lambda run: run[0] - run[1])


class FileIds:
    def __init__(
        self, paths: Sequence[str], visits: list[Visit], known: Collection[str], stated: Collection[str]
    ) -> None:
        """`known` are the words for the table's tasks and classes, and `stated` those that the user has explained."""
        people = {visit.participant for visit in visits}
        self.ids: dict[str, set[str]] = defaultdict(set)
        """The spellings of each, by `look_alike`."""
        for person in people:
            self.ids[look_alike(person)].add(person)
        names = {name for visit in visits for name in (visit.visit, visit.cell("site"))}
        self._own_words = {*known, *(word for name in names for word in words(name))}
        whole = [*("".join(words(name)) for name in {visit.visit for visit in visits}), *stated]
        self._numbered_names = {phrase for phrase in whole if not phrase.isdigit()}
        self.names = FileNames(paths, people, {*stated, *self._own_words})

    def _spelled_in(self, path: str, phrase: Words) -> set[str]:
        """Those with this id. Where the table has both 7 and 007, the name's own spelling decides."""
        spellings = self.ids.get("-".join(phrase), set())
        if len(spellings) < 2:
            return spellings
        return {
            each for each in spellings if re.search(rf"(?<![^\W_]){re.escape(each)}(?![^\W_])", path, re.I)
        } or spellings

    def _within_names(self, name: Words) -> set[int]:
        """The places of the numbers that belong to a visit's name, or to a word that the user has explained."""
        pairs = [(place, "".join(name[place : place + 2])) for place in range(len(name) - 1)]
        known = [
            place for place, text in pairs if text in self._numbered_names and not set(name[place : place + 2]) & {"/"}
        ]
        return {place + offset for place in known for offset in (0, 1) if name[place + offset].isdigit()}

    def _is_outdone(self, path: str, name: Words, place: int, participant: str) -> bool:
        """Whether another number is more like an id, as the 045 of “site1/045” is, though nobody has it yet."""
        if not participant.isdigit():
            return False
        written = self.names.numbers(path)
        others = [digits for digits in written if look_alike(digits) != name[place] and len(digits) >= 3]
        if participant not in written and any(len(digits) == len(participant) for digits in others):
            return True
        previous = name[place - 1]
        follows_a_word = previous.isalpha() and previous not in PLAIN and previous not in self._own_words
        is_short = all(len(digits) < 3 for digits in written if look_alike(digits) == name[place])
        has_rival = any(not re.fullmatch(r"(19|20)\d\d", digits) for digits in others)  # a year is none
        return follows_a_word and is_short and (has_rival or any(word.startswith("#") for word in name))

    def people(self, path: str, name: Words) -> dict[str, Words]:
        """Each participant whose id is in the name, and the name with the word "id" in its place."""
        places: dict[str, list[tuple[int, int]]] = defaultdict(list)
        within_names = self._within_names(name)
        for first, last in phrases(name):
            counts = name[first - 1] in _COUNTED or name[last] in ("weeks", "months", "days")
            if name[first].isdigit() and (counts or (last - first == 1 and first in within_names)):
                continue  # it counts visits or takes
            for participant in self._spelled_in(path, name[first:last]):
                if not self._is_outdone(path, name, first, participant):
                    places[participant].append((first, last))
        found = {}
        for participant, own in places.items():
            # In “woche4/004”, the number that follows no word is the id.
            clear = [(first, last) for first, last in own if not name[first].isdigit() or name[first - 1] in PLAIN]
            marked = found[participant] = list(name)
            for first, last in clear or own:
                marked[first:last] = ["/"] * (last - first - 1) + ["id"]
        return found
