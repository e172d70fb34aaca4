"""What a file's name says about the visit that it was recorded at."""

import datetime
import re
from collections.abc import Iterator

from tcc_core.cohorts.identity import loose
from tcc_core.cohorts.matching import COUNTED, DATE, OCCASION, TAKE, parts, phrases

_VISIT_PREFIX = r"(?:v|t|s|ses|visit|session|timepoint)"
_WORDS = r"baseline|follow[\W_]?up|pre|post|discharge|retest|endpoint|weeks|months|days"
_VISIT = re.compile(rf"(?<![a-z])(({OCCASION})[\W_]*\d|({_WORDS})(?![a-z]))|(?<!\d)\d{{6}}(\d\d)?(?!\d)", re.IGNORECASE)


def _besides(path: str, participant: str) -> Iterator[str]:
    """Each folder's and the file's name, without the participant's id."""
    for part in parts(path):
        own = next((phrase for _, _, phrase in phrases(part) if loose(phrase) == loose(participant)), "")
        yield part.replace(own, " ", 1) if own else part


def names_a_visit(path: str, participant: str) -> bool:
    return any(DATE.search(part) or _VISIT.search(part) for part in _besides(path, participant))


def mentions(path: str, participant: str) -> set[str]:
    """What a path says besides the participant's id, in the spellings that `marks` gives."""
    found = (phrase for part in _besides(path, participant) for _, _, phrase in phrases(part))
    return {re.sub(rf"^{_VISIT_PREFIX}-(?=\d+$)", "#", loose(phrase)) for phrase in found}


def possible_numbers(path: str, participant: str) -> set[str]:
    """The visits that its bare numbers would mean, were they not takes."""
    words = (word for part in _besides(path, participant) for word in re.findall(r"[^\W_]+", COUNTED.sub(" ", part)))
    return {f"#{loose(word)}" for word in words if word.isdigit()}


def without_take(path: str) -> str:
    """The same for every part of one sitting."""
    return loose(TAKE.sub(" ", path.rpartition(".")[0]))


def marks(visit: str, date: str, typed_date: str) -> set[str]:
    """How a file's name may refer to a visit. A bare 1 may be a take, so a numbered visit needs "v1" or the like."""
    name = loose(re.sub(r"(_arm_\d+\w?| \(arm \d+.*\))$", "", visit, flags=re.IGNORECASE))  # REDCap's ending
    spellings = [date, typed_date, *(re.sub(r"\W", "", text) for text in (date, typed_date, date[2:]))]
    if date:
        day = datetime.date.fromisoformat(date)
        spellings += [day.strftime(layout) for layout in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")]
    return {re.sub(rf"^({_VISIT_PREFIX}-)?(?=\d+$)", "#", name), *map(loose, spellings)} - {""}
