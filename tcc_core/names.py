"""When two spellings are the same name. A name is resolved once, where it enters, and what it resolved to is stored."""

import functools
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable

from tcc_core.errors import TccError

_MINUS = re.compile(r"(?<![^\W_])[-–](?=\.?\d)|(?<=[^\W_])-$")
"""A hyphen that joins nothing, as in “Day -7” and “HIV-”."""
_MAY_BE_MINUS = re.compile(r"(?<=[^\W\d_])[-–](?=\d)")
"""As in “Day-7”, where it is a sign, and “week-6”, where it is not."""
_PART = re.compile(r"(?P<number>\d+(?:[.,]\d+)*|(?<![^\W_])\.\d+)|(?P<sign>[−+±≤≥%]|[#*]$|[<>]=?(?=\s*[−+]?\.?\d))|.")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _plain_number(number: str) -> str:
    """06 is 6, “2,5” is 2.5, and a spreadsheet's 1.0 is 1. Three zeros may be a thousand's, and stay."""
    whole, _, decimals = number.replace(",", ".").partition(".")
    whole = whole.lstrip("0") or "0"
    return whole if decimals in ("", "0", "00") else f"{whole}.{decimals}"


@functools.lru_cache(2**16)
def name_key(name: str) -> str:
    """Equal for two spellings of one name: a visit's, arm's, task's, site's, scale's, class's or speaker's.

    It folds letter case, spacing, punctuation and leading zeros, and keeps signs and decimal points.
    """
    text, key = _MINUS.sub("−", _folded(name).strip()), ""
    for part in _PART.finditer(text):
        if part["number"]:
            key += "/" if key[-1:].isdigit() else ""  # “1/2 dose” is not “12 dose”
            key += _plain_number(part["number"])
        elif part["sign"] or unicodedata.category(part[0]).startswith(("L", "M", "N")):
            key += part[0]
    return key or text


@functools.lru_cache(2**16)
def signed_key(name: str) -> str:
    """`name_key`, with every hyphen that could be a minus sign read as one. Where these agree, there is no doubt."""
    return name_key(_MAY_BE_MINUS.sub("−", name))


def column_key(name: str) -> str:
    """`name_key`, with the leading zeros that tell the item PHQ09 from the total PHQ9."""
    return f"{name_key(name)} {vocabulary(name)}"


@functools.lru_cache(2**16)
def vocabulary(text: str) -> str:
    """Its letters and digits, to look up in a list of usual words. That suggests a meaning, and joins no two names."""
    return re.sub(r"[\W_]+", "", _folded(text))


def find(name: str, known: Collection[str]) -> str | None:
    """The one of `known` that this names. Of “Day-7” and “Day 7”, the one that is written like it."""
    if name in known:
        return name
    same = [other for other in known if signed_key(other) == signed_key(name)]
    same = same or [other for other in known if name_key(other) == name_key(name)]
    return same[0] if same else None


def resolve(name: str, known: Collection[str], what: str) -> str:
    """As `find`, with a refusal that lists what there is."""
    if (found := find(name, known)) is None:
        raise TccError(f"There is no {what} “{name}”. The cohort has: {', '.join(list(known)[:30]) or 'none'}.")
    return found


class Spellings:
    """Gives each name in the first spelling that it has met. One that is among `known` stays as it is."""

    def __init__(self, known: Iterable[str] = (), key: Callable[[str], str] = name_key) -> None:
        self._known, self._key = dict.fromkeys(known), key
        self._first = {key(name): name for name in reversed(self._known)}

    def __call__(self, name: str) -> str:
        return name if name in self._known else self._first.setdefault(self._key(name), name)


def id_key(participant: str) -> str:
    """An id is a code, in which any mark may matter. Only its letter case does not. Erasures store its hash."""
    return participant.casefold()


def words(text: str) -> list[str]:
    """Its runs of letters and of digits, without letter case and leading zeros."""
    runs = re.findall(r"\d+|[^\W\d_]+", _folded(text))
    return [(run.lstrip("0") or "0") if run.isdigit() else run for run in runs]


def look_alike(participant: str) -> str:
    """Equal for ids that spreadsheets and typists turn into one another, such as P-007 and p7.

    That is a reason to ask or to propose, and never makes two people one. Checkpoints and erasures store its hash.
    """
    return "-".join(words(participant))
