"""Hashes by which a person or a recording is known again."""

import functools
import hashlib
import re
from collections.abc import Collection

from tcc_core.names import id_key, look_alike, words
from tcc_core.records.visits import Visit

_COUNTS = re.compile(r"\b(row|line|visit) \d+|\d+ (to|of) (the )?\d+|\bPHQ-\d|\b\d+(\.\d+)? s\b")
"""Numbers in the importers' sentences that are never ids."""
_MOST_WORDS_IN_ID = 8


def short_hash(hex_digest: str) -> int:
    """It fits a 64-bit integer."""
    return int(hex_digest[:15], 16)


@functools.lru_cache(2**16)
def person_hash(participant: str) -> int:
    """The same for all ids that look alike."""
    return short_hash(hashlib.sha256(look_alike(participant).encode()).hexdigest())


def exact_hash(participant: str) -> int:
    return short_hash(hashlib.sha256(id_key(participant).encode()).hexdigest())


def mentions(text: str, people: Collection[int]) -> bool:
    """Whether a run of words or digits in `text` is the id of one of `people`, given as their `person_hash`."""
    found = words(_COUNTS.sub(" ", text))
    for first, word in enumerate(found):
        if word.isdigit() and first and len(found[first - 1]) == 1 and found[first - 1].isalpha():
            continue  # it is part of an id such as P7, and is not participant 7
        longest = min(first + _MOST_WORDS_IN_ID, len(found))
        if any(person_hash(" ".join(found[first:last])) in people for last in range(first + 1, longest + 1)):
            return True
    return False


def audio_hashes(visit: Visit) -> set[int]:
    """Of each file's decoded sound, and of its bytes, which are the same for all its channels and tracks."""
    sounds = {short_hash(file.stats.identity) for file in visit.files if file.stats}
    return sounds | {short_hash(file.sha256) for file in visit.files if file.sha256}


def may_share_ids(first_format: str, second_format: str) -> bool:
    """E-DAIC contains DAIC-WOZ under the same ids. A table may describe any corpus."""
    formats = {first_format, second_format}
    return len(formats) == 1 or "table" in formats or formats == {"daic-woz", "e-daic"}
