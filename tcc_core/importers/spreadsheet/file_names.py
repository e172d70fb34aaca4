"""A recording's path as words. A number in a date, a time or a recorder's counter is never an id."""

import datetime
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tcc_core.cohorts.tasks import TASK_WORDS
from tcc_core.cohorts.visit_words import VISIT_WORDS
from tcc_core.names import look_alike, words

Words = list[str]
"""A date or a time is one word that starts with @, a counter one that starts with #, and a folder ends with /."""
ID_WORDS = {"p", "s", "id", "pt", "sub", "subj", "subject", "participant", "patient", "record"}
TAKES = {"take", "part", "task", "trial", "run", "clip"}
_RECORDER_WORDS = {"recording", "rec", "voice", "audio", "sound", "memo", "note", "track", "zoom", "untitled", "wa"}
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)"
)
_DAY, _HOUR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:[01]?\d|2[0-3])"
_CLOCK = rf"{_HOUR}(?:[.:h][0-5]\d(?:[.:m][0-5]\ds?)?)(?:\s?[ap]\.?m\b\.?)?"
_DATE = (
    r"\d{4}[-_. ]\d\d[-_. ]\d\d|\d{4}[-.]\d\d?[-.]\d\d?|\d\d?[-_. ]\d\d?[-_. ](?:19|20)\d\d|(?:19|20)\d\d[01]\d[0-3]\d"
    rf"|(?<![a-z]){_DAY}\.?[-_. ]?{_MONTH}[-_. ]?\d{{4}}|(?<![a-z]){_DAY}(?:-{_MONTH}-|{_MONTH})\d\d"
    rf"|(?<![a-z]){_MONTH}[ _-]{_DAY}(?:,?[ _-]\d{{4}})?|(?<![^\W_]){_DAY} {_MONTH}(?![a-z])"
    r"|(?<![^\W_])\d\d?-\d\d?-\d\d(?!-)|(?<![^\W_])\d\d?\.\d\d?\.\d\d(?!\.\d)"
)
_MOMENT = re.compile(
    rf"(?<!\d)(?:(?P<date>{_DATE})"
    rf"(?:[ _T-]\d\d[-_.: ]?\d\d[-_.: ]?\d\d|[ _T]{_HOUR}-[0-5]\d|,?(?:[ _]+[^\W\d_]{{1,4}}){{0,2}}[ _T-]+{_CLOCK})?"
    rf"|(?<![^\W_]){_CLOCK}(?<!^\d\.\d\d))(?!\d)",
    re.IGNORECASE,
)
_DATED_FOLDERS = re.compile(r"(?<![^/])((?:19|20)\d\d)/(\d\d?)/(\d\d?)(?=/)")
_DATE_LAYOUTS = (
    *("%Y-%m-%d", "%Y%m%d", "%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
    *("%d-%m-%y", "%m-%d-%y", "%y-%m-%d", "%d %b %y", "%d %b", "%d %B", "%b %d", "%B %d"),
)
_COUNTED = re.compile(r"(?<![^\W\d_])(?P<word>[^\W\d_]+)(?P<gap>[ _-]?[(#]?)(?P<number>\d+)\)?(?![^\W_])")
_COPY = re.compile(r" ?\((\d{1,2})\)$")
"""What a file manager adds to a second file of the same name."""


def date_words(date: str | None) -> set[str]:
    """The ways in which a file's name may give this date."""
    if not date:
        return set()
    day = datetime.date.fromisoformat(date)
    return {f"@{look_alike(day.strftime(layout))}" for layout in _DATE_LAYOUTS} | {look_alike(day.strftime("%y%m%d"))}


class _Numbered(NamedTuple):
    """A word with a number after it, in a file's own name."""

    word: str
    number: str
    is_a_recorders: bool
    """It is spelled as recorders spell theirs: “Voice 007” or ZOOM0007, and not voice_007."""


def _numbered(found: re.Match[str]) -> _Numbered:
    word, gap = found["word"], found["gap"]
    is_a_recorders = gap[:1] in (" ", "(", "#") or (not gap and word.isupper())
    return _Numbered(word.casefold(), look_alike(found["number"]), is_a_recorders)


class FileNames:
    """Reads a study's paths together, since only all of them show whether a number counts the recordings."""

    def __init__(self, paths: Sequence[str], ids: Collection[str], explained: Collection[str]) -> None:
        """`ids` are as `look_alike` has them. After the words in `explained`, a number may be an id."""
        self._ids = ids
        numbers = defaultdict(list)
        for path in paths:
            for piece in self._pieces(path.rpartition("/")[2].rpartition(".")[0]):
                for found in () if piece.startswith("@") else _COUNTED.finditer(piece):
                    numbers[found["word"].casefold()].append(_numbered(found))
        id_parts = {word for each in ids for word in each.split("-")}
        not_counting = {*ID_WORDS, *TAKES, *VISIT_WORDS, *TASK_WORDS, *id_parts, *explained}
        self.counting = {word for word, own in numbers.items() if word not in not_counting and self._count(word, own)}
        """The words after which a number is a recorder's counter."""

    def _count(self, word: str, numbered: list[_Numbered]) -> bool:
        """Any counter would fit ids that run from 1. Otherwise it gives itself away by numbers that are nobody's."""
        if not all(each.is_a_recorders for each in numbered):
            return word == "memo"
        ids_run_from_1 = "1" in self._ids and "2" in self._ids
        strangers = sum(each.number not in self._ids for each in numbered)
        return word in _RECORDER_WORDS or ids_run_from_1 or 3 * strangers > len(numbered)

    def _pieces(self, part: str) -> list[str]:
        """Its dates and times, marked, and the text between them."""
        pieces, start = [], 0
        for found in _MOMENT.finditer(part):
            if look_alike(found[0]) not in self._ids:
                pieces += [part[start : found.start()].lstrip("@"), f"@{look_alike(found['date'] or found[0])}"]
                start = found.end()
        return [*pieces, part[start:].lstrip("@")]

    def _own_name(self, text: str) -> Words:
        """A recorder's words and its counter become one word."""
        found, start = [], 0
        for counted in (each for each in _COUNTED.finditer(text) if each["word"].casefold() in self.counting):
            before = words(text[start : counted.start()])
            while before and before[-1] in ("new", *_RECORDER_WORDS):
                before.pop()
            found += [*before, f"#{counted['word'].casefold()}"]
            start = counted.end()
        rest = text[start:]
        is_a_copy = _COPY.search(rest) and (found or words(_COPY.sub("", rest)))
        return [*found, *words(_COPY.sub("", rest)), "#"] if is_a_copy else found + words(rest)

    def words(self, path: str) -> Words:
        *folders, own = _DATED_FOLDERS.sub(r"\1-\2-\3", path.rpartition(".")[0]).split("/")
        found = []
        for place, part in enumerate([*folders, own]):
            read = self._own_name if place == len(folders) else words
            for piece in self._pieces(part):
                found += [piece] if piece.startswith("@") else read(piece)
            found.append("/")
        return found
