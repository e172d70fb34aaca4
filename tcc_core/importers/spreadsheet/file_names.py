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
ID_WORDS |= {"case", "pat", "pp", "client", "person", "speaker", "proband", "study"}
TAKES = {"take", "part", "task", "trial", "run", "clip", "arm"}
_RECORDER_WORDS = {"recording", "rec", "voice", "audio", "sound", "memo", "note", "track", "zoom", "untitled", "wa"}
_RECORDER_WORDS |= {"ste", "img", "mic", "file"}
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)"
)
_DAY, _HOUR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:[01]?\d|2[0-3])"
_CLOCK = rf"(?:{_HOUR}(?:[.:h][0-5]\d(?:[.:m][0-5]\ds?)?)(?:\s?[ap]\.?m\b\.?)?|{_HOUR}\s?[ap]m\b)"
_DATE = (
    r"(?:19|20)\d\d(?:[-_.]\d\d[-_.]\d\d| \d\d \d\d|[-.]\d\d?[-.]\d\d?)(?![-_.](?:19|20)\d\d(?!\d))"
    r"|\d\d?[-_. ]\d\d?[-_. ](?:19|20)\d\d|(?:19|20)\d\d[01]\d[0-3]\d"
    rf"|(?<![a-z]){_DAY}\.?[-_. ]?{_MONTH}[-_. ]?\d{{4}}|(?<![a-z]){_DAY}(?:-{_MONTH}-|{_MONTH})\d\d"
    rf"|(?<![a-z]){_MONTH}[ _-]{_DAY}(?:,?[ _-]\d{{4}})?|(?<![^\W_]){_DAY} {_MONTH}(?![a-z])"
    r"|(?<![^\W_])\d\d?-\d\d?-\d\d(?!-)|(?<![^\W_])\d\d?\.\d\d?\.\d\d(?!\.\d)"
)
_MOMENT = re.compile(
    rf"(?<!\d)(?:(?P<date>{_DATE})"
    rf"(?:[ _T-](?P<digits>\d{{6}}|(?:[01]\d|2[0-3])[0-5]\d)|[ _T-]\d\d[-_.: ]?\d\d[-_.: ]?\d\d"
    rf"|[ _T-](?:[01]\d|2[0-3])[-_][0-5]\d|,?(?:[ _]+[^\W\d_]{{1,4}}){{0,2}}[ _T-]+{_CLOCK})?"
    rf"|(?<![^\W_]){_CLOCK}(?<!^\d\.\d\d))(?!\d)",
    re.IGNORECASE,
)
_DATED_FOLDERS = re.compile(r"(?<![^/])((?:19|20)\d\d)/(\d\d?)/(\d\d?)(?=/)")
_DATE_LAYOUTS = (
    *("%Y-%m-%d", "%Y%m%d", "%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
    *("%d-%m-%y", "%m-%d-%y", "%y-%m-%d", "%d %b %y", "%d %b", "%d %B", "%b %d", "%B %d"),
)
_COUNTED = re.compile(
    r"(?:(?<![^\W\d_])(?P<word>[^\W\d_]+)|(?<=\d{4})(?=[_-]))(?P<gap>[ _-]?[(#]?)(?P<number>\d+)\)?(?![^\W_])"
)
_COPY = re.compile(r" ?\((\d{1,2})\)$")
"""What a file manager adds to a second file of the same name."""


def date_words(date: str | None) -> set[str]:
    """The ways in which a file's name may give this date."""
    if not date:
        return set()
    day = datetime.date.fromisoformat(date)
    return {f"@{look_alike(day.strftime(layout))}" for layout in _DATE_LAYOUTS} | {look_alike(day.strftime("%y%m%d"))}


class _Numbered(NamedTuple):
    """A number in a path, and the word before it. That is empty after another number."""

    word: str
    gap: str
    digits: str
    is_stamped: bool
    """Telegram puts an @ and the time after its counter."""

    @property
    def key(self) -> str:
        return self.word.casefold() or "@"

    @property
    def is_spaced(self) -> bool:
        """As phones write theirs: “New Recording 7”."""
        return self.gap[:1] in (" ", "(", "#")


class FileNames:
    """Reads a study's paths together, since only all of them show whether a number counts the recordings."""

    def __init__(self, paths: Sequence[str], ids: Collection[str], explained: Collection[str]) -> None:
        """`ids` are as the table spells them. After the words in `explained`, a number may be an id."""
        self._spelled, self._ids = set(ids), set(map(look_alike, ids))
        after_dates = [found["digits"] for path in paths for found in _MOMENT.finditer(path) if found["digits"]]
        self._ids_follow_dates = 3 * sum(digits in self._spelled for digits in after_dates) > 2 * len(after_dates)
        numbers = defaultdict(list)
        for piece in (piece for path in paths for piece in self._pieces(path.rpartition(".")[0])):
            for found in () if piece.startswith("@") else _COUNTED.finditer(piece):
                if not self._starts_a_longer_id(piece[found.start("number") :]):
                    is_stamped = piece[found.end() :] == "@"
                    numbered = _Numbered(found["word"] or "", found["gap"], found["number"], is_stamped)
                    numbers[numbered.key].append(numbered)
        id_parts = {word for each in self._ids for word in each.split("-")}
        not_counting = {*ID_WORDS, *TAKES, *VISIT_WORDS, *TASK_WORDS, *id_parts, *explained}
        self.counting = {word for word, own in numbers.items() if word not in not_counting and self._count(word, own)}
        """The words after which a number is a recorder's counter."""

    def _starts_a_longer_id(self, text: str) -> bool:
        """As the 01 of 01-001."""
        own = words(text)
        return any("-".join(own[:length]) in self._ids for length in range(2, min(len(own), 4) + 1))

    def _count(self, word: str, numbered: list[_Numbered]) -> bool:
        """A counter gives itself away by its padding, or by numbers that are nobody's. But any fits ids from 1."""
        numbers = {look_alike(each.digits) for each in numbered}
        if numbers <= self._ids and len(numbers) > 1 and all(len(number) > 2 for number in numbers):
            return False  # no counter hits only ids in the hundreds
        if all(re.fullmatch(r"0\d{3,}", each.digits) and each.digits not in self._spelled for each in numbered):
            return True
        has_strangers = 3 * len(numbers - self._ids) > len(numbers)
        could_count = has_strangers or {"1", "2"} <= self._ids
        is_as_in_the_table = all(each.digits[0] == "0" and each.digits in self._spelled for each in numbered)
        if word in _RECORDER_WORDS:
            if all(each.is_spaced or each.is_stamped or each.word.isupper() for each in numbered):
                return True
            if numbered[0].word.islower() and not has_strangers:  # people write audio_7, and recorders Audio_7
                return False
            is_everyone = numbers <= self._ids and len(numbers) >= 0.8 * len(self._ids)
            return could_count and not is_as_in_the_table and not is_everyone
        is_a_phones = all(each.is_spaced and not each.word.isupper() for each in numbered)
        return is_a_phones and could_count and (numbered[0].word.istitle() or not is_as_in_the_table)

    def _pieces(self, part: str) -> list[str]:
        """Its dates and times, marked, and the text between them."""
        pieces, start = [], 0
        for found in _MOMENT.finditer(part):
            if look_alike(found[0]) not in self._ids:
                pieces += [part[start : found.start()].lstrip("@"), f"@{look_alike(found['date'] or found[0])}"]
                is_an_id = self._ids_follow_dates and found["digits"] in self._spelled
                start = found.end("date") if is_an_id else found.end()
        return [*pieces, part[start:].lstrip("@")]

    def _with_counters(self, text: str) -> Words:
        """A recorder's words and its counter become one word."""
        found, start = [], 0
        for counted in _COUNTED.finditer(text):
            if (word := (counted["word"] or "@").casefold()) in self.counting:
                before = words(text[start : counted.start()])
                while before and before[-1] in ("new", *_RECORDER_WORDS):
                    before.pop()
                found += [*before, f"#{word}"]
                start = counted.end()
        rest = text[start:]
        is_a_copy = _COPY.search(rest) and (found or words(_COPY.sub("", rest)))
        return [*found, *words(_COPY.sub("", rest)), "#"] if is_a_copy else found + words(rest)

    def words(self, path: str) -> Words:
        found = []
        for part in _DATED_FOLDERS.sub(r"\1-\2-\3", path.rpartition(".")[0]).split("/"):
            for piece in self._pieces(part):
                found += [piece] if piece.startswith("@") else self._with_counters(piece)
            found.append("/")
        return found

    def numbers(self, path: str) -> list[str]:
        """As they are written, without those of dates and times."""
        pieces = self._pieces(path.rpartition(".")[0])
        return [digits for piece in pieces if not piece.startswith("@") for digits in re.findall(r"\d+", piece)]
