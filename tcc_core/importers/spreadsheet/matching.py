"""Giving files to visits by their names. A file joins one only if every word of its name is explained."""

import datetime
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from tcc_core.cohorts.tasks import TASK_WORDS
from tcc_core.cohorts.visit_order import VISIT_WORDS, order_visits, sign_of, time_point, times_in, without_arm
from tcc_core.importers.draft import Match
from tcc_core.names import look_alike, vocabulary, words
from tcc_core.records.visits import Visit

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"(?<!\d)(\d{{4}}[-_.]\d\d[-_.]\d\d|\d\d?[-_.]\d\d?[-_.]\d{{4}}|(?:19|20)\d\d[01]\d[0-3]\d"
    rf"|(?<![a-z])\d\d?[-_. ]?{_MONTH}[-_. ]?\d{{4}}|{_MONTH} \d\d?,? \d{{4}})"
    r"(?:[ _T-]\d\d[-_.:]?\d\d[-_.:]?\d\d)?(?!\d)",
    re.IGNORECASE,
)
_DATE_LAYOUTS = ("%Y-%m-%d", "%Y%m%d", "%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_TAKES = {"take", "part", "task", "trial", "run", "clip"}
_COUNTED = VISIT_WORDS | _TAKES
_PLAIN = {"/", "p", "s", "id", "pt", "sub", "subj", "subject", "participant", "patient", "record", "rec", "recording"}
_PLAIN |= {"recordings", "audio", "wav", "voice", "speech", "beh", "data", "documents"}
_COUNTS_RECORDINGS = {"new", "memo"}
"""As in "New Recording 3", which is never participant 3."""
_LONGEST_PHRASE = 8
Words = list[str]
"""A date is one word that starts with @, and a folder ends with the word /."""


def _words_of(path: str, ids: Container[str]) -> Words:
    found = []
    for part in path.rpartition(".")[0].split("/"):
        for place, piece in enumerate(_DATE.split(part)):
            is_date = place % 2 and look_alike(piece) not in ids
            found += [f"@{look_alike(piece)}"] if is_date else words(piece)
        found.append("/")
    return found


def _phrases(name: Words) -> list[tuple[int, int]]:
    """Every run of words within one folder's or file's name, the longest first."""
    runs = [
        (first, last + 1)
        for first in range(len(name))
        for last in range(first, min(name.index("/", first), first + _LONGEST_PHRASE))
    ]
    return sorted(runs, key=lambda run: run[0] - run[1])


def _without(name: Words, fits: Callable[[Words], object]) -> tuple[Words, list[Words]]:
    """The name without the phrases that fit, and those phrases in their order."""
    rest, found = list(name), {}
    for first, last in _phrases(name):
        if "/" not in rest[first:last] and fits(name[first:last]):
            rest[first:last], found[first] = ["/"] * (last - first), name[first:last]
    return rest, [found[first] for first in sorted(found)]


def _date_words(date: str | None) -> set[str]:
    if not date:
        return set()
    day = datetime.date.fromisoformat(date)
    return {f"@{look_alike(day.strftime(layout))}" for layout in _DATE_LAYOUTS} | {look_alike(day.strftime("%y%m%d"))}


@dataclass(frozen=True)
class _Reading:
    match: Match
    unexplained: int
    dates: frozenset[str] = frozenset()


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
        self, visits: list[Visit], names_visits: bool, tasks: Iterable[str], class_words: dict[int | None, str]
    ) -> None:
        """`names_visits` is whether the table has a visit column. `tasks` are its own words for tasks."""
        self._names_visits, self._class_words = names_visits, class_words
        self._tasks = TASK_WORDS | {vocabulary(task): task for task in tasks if task}
        self._order = order_visits(visits)
        self._visits: dict[str, list[Visit]] = defaultdict(list)
        self._ids: dict[str, set[str]] = defaultdict(set)
        self._signs: dict[tuple[float, str], set[bool]] = defaultdict(set)
        for visit in visits:
            for time in times_in(visit.visit):
                self._signs[time.unsigned].add(time.sign == "plus")
            self._visits[visit.participant].append(visit)
            self._ids[look_alike(visit.participant)].add(visit.participant)
        self._shared: set[str] = set()

    def _spelled_in(self, path: str, phrase: Words) -> set[str]:
        """Those with this id. Where the table has both 7 and 007, the name's own spelling decides."""
        spellings = self._ids.get("-".join(phrase), set())
        if len(spellings) < 2:
            return spellings
        return {
            each for each in spellings if re.search(rf"(?<![^\W_]){re.escape(each)}(?![^\W_])", path, re.I)
        } or spellings

    def _people(self, path: str, name: Words) -> dict[str, Words]:
        """Each participant whose id is in the name, and the name with the word "id" in its place."""
        found: dict[str, Words] = {}
        for first, last in _phrases(name):
            if name[first].isdigit() and (name[first - 1] in _COUNTED or name[last] in ("weeks", "months", "days")):
                continue  # it counts visits or takes
            for participant in self._spelled_in(path, name[first:last]):
                marked = found.setdefault(participant, list(name))
                for place in range(first, last):
                    marked[place] = "id" if place == last - 1 else "/"
        return found

    def _task(self, name: Words) -> tuple[Words, str]:
        rest, _ = _without(name, lambda phrase: len(phrase) == 2 and phrase[0] in _TAKES and phrase[1].isdigit())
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

    def _is_explained(self, word: str, visit: Visit, follows_id: bool) -> bool:
        has_visits = self._names_visits or len(self._visits[visit.participant]) > 1
        if word.startswith("@"):
            return False
        if word.isdigit() and len(word) <= 2 and (has_visits or follows_id):
            return not has_visits  # without visits, it can only number a person's takes
        if len(word) == 1 and word.isalpha() and follows_id and not has_visits:
            return True  # a take too
        if word in _COUNTS_RECORDINGS or (word in VISIT_WORDS and has_visits):
            return False
        if word in _PLAIN or word in self._shared:
            return True
        site_and_class = words(f"{visit.info.get('site', '')} {self._class_words.get(visit.label, '')}")
        return word in site_and_class or word.removesuffix("s") in site_and_class

    def _proposed_visit(self, own: list[Visit], unexplained: Words) -> str:
        """Words that may name another visit get a visit of their own, so that they never take this one's score."""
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

    def _fit(self, path: str, name: Words, visit: Visit) -> _Fit:
        key, own_dates = time_point(words(without_arm(visit.visit))), _date_words(visit.date)

        def is_its_name(phrase: Words) -> bool:
            is_bare_number = len(phrase) == 1 and phrase[0].isdigit()  # which may as well be a take
            is_alike = self._names_visits and not is_bare_number and time_point(phrase) == key
            return is_alike and self._has_sign_of(visit, path, phrase)

        rest, named = _without(name, is_its_name)
        is_dated = bool(own_dates & set(rest))
        rest, task = self._task([word for word in rest if word not in own_dates])
        may_be_any_date = not visit.date and (named or not self._names_visits)
        dates = frozenset(word for word in rest if word.startswith("@") and may_be_any_date)
        unexplained = [
            word
            for place, word in enumerate(rest)
            if word not in dates and not self._is_explained(word, visit, follows_id="id" in rest[:place])
        ]
        return _Fit(visit, bool(named) or is_dated, unexplained, task, dates)

    def _read(self, path: str, participant: str, name: Words) -> _Reading:
        own = self._visits[participant]
        best, *others = sorted((self._fit(path, name, visit) for visit in own), key=lambda fit: fit.rank)
        is_unique = not others or (best.is_named and others[0].rank != best.rank)
        if is_unique and not best.unexplained:
            return _Reading(Match(path, participant, best.visit.visit, best.task), 0, best.dates)
        if best.unexplained:
            doubt = f"Its name has “{' '.join(best.unexplained).replace('@', '')}”, which the table does not explain."
        else:
            doubt = f"Its name fits no single visit of {participant} ({', '.join(each.visit for each in own[:6])})."
        proposal = best.visit.visit if is_unique and best.is_named else self._proposed_visit(own, best.unexplained)
        return _Reading(Match(path, participant, proposal, best.task, doubt), len(best.unexplained))

    def _best(self, path: str, people: dict[str, Words]) -> _Reading:
        readings = sorted((self._read(path, *each) for each in people.items()), key=lambda reading: reading.unexplained)
        if not readings:
            return _Reading(Match(path, doubt="Its name and folder hold no id from the table."), 0)
        rivals = [reading.match.participant for reading in readings if reading.unexplained == readings[0].unexplained]
        if len(rivals) > 1:
            return _Reading(Match(path, doubt=f"Its name fits several participants ({', '.join(sorted(rivals))})."), 0)
        return readings[0]

    def task_of(self, path: str) -> str:
        return self._task(_words_of(path, self._ids))[1]

    def match(self, paths: list[str]) -> list[Match]:
        names = {path: _words_of(path, self._ids) for path in paths}
        people = {path: self._people(path, name) for path, name in names.items()}
        with_ids = [set(names[path]) for path in paths if people[path]]
        self._shared = set.intersection(*with_ids) if len(with_ids) > 1 else set()
        readings = [self._best(path, people[path]) for path in paths]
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
