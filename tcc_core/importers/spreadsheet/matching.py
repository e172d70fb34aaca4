"""Giving files to visits by their names. A file joins one only if every word of its name is explained."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tcc_core.cohorts.tasks import TASK_WORDS
from tcc_core.cohorts.visit_order import order_visits
from tcc_core.cohorts.visit_words import (
    NUMBERED_WORDS,
    VISIT_WORDS,
    abbreviation_key,
    sign_of,
    time_point,
    times_in,
    without_arm,
)
from tcc_core.importers.draft import Match, UnknownWord
from tcc_core.importers.spreadsheet import file_words
from tcc_core.importers.spreadsheet.file_ids import PLAIN, FileIds, phrases
from tcc_core.importers.spreadsheet.file_names import ID_WORDS, TAKES, Words, date_words
from tcc_core.importers.spreadsheet.file_words import Meaning
from tcc_core.names import look_alike, vocabulary, words
from tcc_core.records.visits import Visit

_INTRODUCES_A_VISIT = {"ses", "session", "visit", "timepoint"}
_MOST_TAKES = 30


def _without(name: Words, fits: Callable[[Words], object]) -> tuple[Words, list[Words]]:
    """The name without the phrases that fit, and those phrases in their order."""
    rest, found = list(name), {}
    for first, last in phrases(name):
        if "/" not in rest[first:last] and fits(name[first:last]):
            rest[first:last], found[first] = ["/"] * (last - first), name[first:last]
    return rest, [found[first] for first in sorted(found)]


@dataclass(frozen=True)
class _Reading:
    match: Match
    unexplained: Words = field(default_factory=list)
    dates: frozenset[str] = frozenset()


class _Name(NamedTuple):
    """A file's name as one participant's, without the words whose meaning the user has given."""

    path: str
    words: Words
    task: str
    visits: set[str]


class _Fit(NamedTuple):
    """How a name reads as one visit's."""

    visit: Visit
    is_named: bool
    unexplained: Words
    task: str
    dates: frozenset[str]
    """Those in the name, where the visit has none to check them against."""

    @property
    def rank(self) -> tuple[bool, int]:
        return not self.is_named, len(self.unexplained)


class Matcher:
    def __init__(
        self,
        paths: list[str],
        visits: list[Visit],
        names_visits: bool,
        tasks: Iterable[str],
        class_words: dict[int | None, str],
        stated_words: Mapping[str, str],
    ) -> None:
        """`paths` are to be matched. The table `names_visits` in a column, and `tasks` are its words for tasks."""
        self._paths, self._names_visits, self._class_words = paths, names_visits, class_words
        self._meanings = file_words.meanings(stated_words, dict.fromkeys(visit.visit for visit in visits))
        self._tasks = TASK_WORDS | {vocabulary(task): task for task in tasks if task}
        self._order = order_visits(visits)
        self._visits: dict[str, list[Visit]] = defaultdict(list)
        self._signs: dict[tuple[float, str], set[bool]] = defaultdict(set)
        for visit in visits:
            for time in times_in(visit.visit):
                self._signs[time.unsigned].add(time.sign == "plus")
            self._visits[visit.participant].append(visit)
        self._counts_from_0 = any(time_point(words(name)) == "#0" for name in self._order)
        self._shared: set[str] = set()
        self.passed_over: set[str] = set()
        """The words that nothing explains but that every file has them."""
        self.unknown_words: list[UnknownWord] = []
        known = {*self._tasks, *(word for name in class_words.values() for word in words(name))}
        self._ids = FileIds(paths, visits, known, self._meanings)

    def _task(self, name: Words) -> tuple[Words, str]:
        rest, _ = _without(name, lambda phrase: len(phrase) == 2 and phrase[0] in TAKES and phrase[1].isdigit())
        rest, named = _without(
            rest,
            lambda phrase: (
                "".join(phrase) in self._tasks or (len(phrase) == 2 and phrase[0] == "task" and phrase[1] != "id")
            ),
        )
        if not named:
            return rest, ""
        word = "".join(named[-1]).removeprefix("task")
        return rest, self._tasks.get(word, word)

    def _is_take(self, path: str, name: Words, place: int, participant: str) -> bool:
        """A small number or a letter after the id, where there are no visits that it could name."""
        word, previous, following = name[place], name[place - 1], name[place + 1]
        if "id" not in name[:place]:
            return False
        if word.isdigit():
            is_short = any(len(digits) < 3 and look_alike(digits) == word for digits in self._ids.names.numbers(path))
            return (
                len(word) < 3
                and int(word) <= _MOST_TAKES
                and (is_short or not participant.isdigit())
                and previous not in NUMBERED_WORDS
            )
        return len(word) == 1 and word.isalpha() and not (word in NUMBERED_WORDS and following.isdigit())

    def _is_explained(self, path: str, name: Words, place: int, visit: Visit, is_named: bool) -> bool:
        word, has_visits = name[place], self._names_visits or len(self._visits[visit.participant]) > 1
        if word == "/" or (is_named and word in _INTRODUCES_A_VISIT and name[place + 1] == "/"):
            return True
        if word.startswith("@") or (word.isdigit() and len(word) <= 2 and has_visits):
            return False
        if not has_visits and self._is_take(path, name, place, visit.participant):
            return True
        if word in NUMBERED_WORDS and name[place + 1].isdigit() and name[place + 1] not in self._shared:
            return False  # as the T of T1 and T2, which a table without visits cannot tell apart
        if word in self._ids.ids and name[place - 1] in ID_WORDS:
            return False  # it is someone else's id, even if every file has it
        if word.startswith("#"):
            return word != "#" and (is_named or not has_visits)  # a copy may be another take, or the same one
        if word in VISIT_WORDS and has_visits:
            return False
        site_and_class = words(f"{visit.info.get('site', '')} {self._class_words.get(visit.label, '')}")
        if word in PLAIN or word in site_and_class or word.removesuffix("s") in site_and_class:
            return True
        if word in self._shared and not is_named:
            self.passed_over.add(word)
        return word in self._shared

    def _proposed_visit(self, own: list[Visit], unexplained: Words) -> str:
        """Words that may name another visit get a visit of their own, so that they never take this one's score."""
        if any(word.startswith("#") for word in unexplained):  # a counter is no visit's name
            return own[0].visit if len(own) == 1 else ""
        key = time_point(unexplained)
        if self._names_visits and (numbered := re.fullmatch(r"#(\d+)", key)):
            by_number = [visit.visit for visit in own if time_point(words(visit.visit)) == key]
            return next(iter(by_number + self._order[max(int(numbered[1]) - 1, 0) :]), key[1:])
        may_name_visit = self._names_visits or any(word in VISIT_WORDS or word.startswith("@") for word in unexplained)
        if unexplained and (may_name_visit or len(own) > 1):
            return "".join(unexplained).replace("@", " ").strip()
        return own[0].visit if len(own) == 1 else ""

    def _has_sign_of(self, visit: Visit, path: str, phrase: Words) -> bool:
        """Whether this phrase of a file's name lies on the same side of the baseline as the visit."""
        written = {time for time in times_in(path) if time.unit in phrase and time.number in phrase}
        if len(written) != 1:
            return not written and sign_of(visit.visit) != "minus"
        time, own_sign = written.pop(), sign_of(visit.visit)
        if len(self._signs[time.unsigned]) > 1:
            # The study has a day -7 and a day 7, so a hyphen is a minus sign, unless the name has others too.
            is_separator_too = time.sign == "unclear" and path.rpartition("/")[2].count("-") > 1
            return not is_separator_too and (time.sign == "plus") == (own_sign == "plus")
        if time.sign == "unclear" and own_sign == "minus":  # week-2 is no way to write Day -14
            return time.unsigned in [own.unsigned for own in times_in(visit.visit)]
        return {time.sign, own_sign} != {"minus", "plus"}

    def _with_meanings(self, path: str, name: Words) -> tuple[_Name, list[Meaning]]:
        rest, found = _without(name, lambda phrase: "".join(phrase) in self._meanings) if self._meanings else (name, [])
        said = [self._meanings["".join(phrase)] for phrase in found]
        tasks = [meaning.name for meaning in said if meaning.kind == "task"]
        visits = {meaning.name for meaning in said if meaning.kind == "visit"}
        return _Name(path, rest, tasks[-1] if tasks else "", visits), said

    def _fit(self, name: _Name, visit: Visit) -> _Fit:
        key, own_dates = time_point(words(without_arm(visit.visit))), date_words(visit.date)

        def is_its_name(phrase: Words) -> bool:
            is_bare_number = len(phrase) == 1 and phrase[0].isdigit()  # which may as well be a take
            is_alike = self._names_visits and not is_bare_number and time_point(phrase) == key
            if is_alike and key.startswith("#") and self._counts_from_0:  # “visit 1” may be T0 or T1
                is_alike = abbreviation_key(" ".join(phrase)) == abbreviation_key(visit.visit) or visit.visit.isdigit()
            return is_alike and self._has_sign_of(visit, name.path, phrase)

        rest, named = _without(name.words, is_its_name)
        is_named = bool(named) or visit.visit in name.visits
        is_dated = bool(own_dates & set(rest))
        rest, task = self._task([word for word in rest if word not in own_dates])
        may_be_any_date = not visit.date and (is_named or not self._names_visits)
        dates = frozenset(word for word in rest if word.startswith("@") and may_be_any_date)
        unexplained = [
            word
            for place, word in enumerate(rest)
            if word not in dates and not self._is_explained(name.path, rest, place, visit, is_named or is_dated)
        ]
        return _Fit(visit, is_named or is_dated, unexplained, name.task or task, dates)

    def _read(self, path: str, participant: str, marked: Words) -> _Reading:
        own, (name, _) = self._visits[participant], self._with_meanings(path, marked)
        possible = [visit for visit in own if {visit.visit} >= name.visits]
        if not possible:
            doubt = f"Its name means the visit “{min(name.visits)}”, which {participant} does not have in the table."
            return _Reading(Match(path, participant, min(name.visits), name.task or self._task(name.words)[1], doubt))
        best, *others = sorted((self._fit(name, visit) for visit in possible), key=lambda fit: fit.rank)
        is_unique = not others or (best.is_named and others[0].rank != best.rank)
        if is_unique and not best.unexplained:
            return _Reading(Match(path, participant, best.visit.visit, best.task), [], best.dates)
        if shown := " ".join(word.lstrip("@") for word in best.unexplained if not word.startswith("#")):
            doubt = f"Its name has “{shown}”, which the table does not explain."
        elif "#" in best.unexplained:
            doubt = "Its name marks it as a copy, or as a second file of the same name."
        else:
            doubt = f"Its name fits no single visit of {participant} ({', '.join(each.visit for each in own[:6])})."
        proposal = best.visit.visit if is_unique and best.is_named else self._proposed_visit(own, best.unexplained)
        return _Reading(Match(path, participant, proposal, best.task, doubt), best.unexplained)

    def _best(self, path: str, name: Words, people: dict[str, Words]) -> _Reading:
        _, said = self._with_meanings(path, next(iter(people.values()), name))
        if any(meaning.kind == "leave-out" for meaning in said):
            return _Reading(Match(path, doubt="A word in its name says to leave it out.", is_settled=True))
        readings = [self._read(path, *each) for each in people.items()]
        if not readings:
            if counters := [word for word in name if word.startswith("#") and word != "#"]:
                doubt = "The number in its name may be a recorder's counter, so it is not taken for an id."
                return _Reading(Match(path, doubt=doubt), counters)
            return _Reading(Match(path, doubt="Its name and folder hold no id from the table."))
        fewest = min(len(reading.unexplained) for reading in readings)
        best = [reading for reading in readings if len(reading.unexplained) == fewest]
        if len(best) > 1:
            rivals = sorted(reading.match.participant for reading in best)
            return _Reading(Match(path, doubt=f"Its name fits several participants ({', '.join(rivals)})."))
        return best[0]

    def task_of(self, path: str) -> str:
        name, _ = self._with_meanings(path, self._ids.names.words(path))
        return name.task or self._task(name.words)[1]

    def match(self) -> list[Match]:
        paths, file_names = self._paths, self._ids.names
        names = {path: file_names.words(path) for path in paths}
        people = {path: self._ids.people(path, name) for path, name in names.items()}
        with_ids = [set(names[path]) for path in paths if people[path]]
        self._shared = set.intersection(*with_ids) if len(with_ids) > 1 else set()
        readings = [self._best(path, names[path], people[path]) for path in paths]
        unexplained = {
            each.match.file: [
                word for word in each.unexplained if not (each.match.participant and word.startswith("#"))
            ]
            for each in readings
        }
        self.unknown_words = file_words.unknown_words(unexplained, file_names.counting)
        dates: dict[tuple[str, str], set[str]] = defaultdict(set)
        for reading in readings:
            dates[reading.match.participant, reading.match.visit] |= reading.dates
        return [
            reading.match._replace(
                visit=min(reading.dates)[1:], doubt="The table has one visit for files of several dates."
            )
            if reading.dates and len(dates[reading.match.participant, reading.match.visit]) > 1
            else reading.match
            for reading in readings
        ]
