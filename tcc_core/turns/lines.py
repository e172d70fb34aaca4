"""What every format of turns is read into."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tcc_core.errors import TccError
from tcc_core.names import vocabulary
from tcc_core.tables import cells

_TIER_OF_SPEAKERS = re.compile(r"speakers?|speakerids?|turns?|diari[sz]ation|who|roles?")
_TIER_OF_NOBODY = re.compile(r".*(words?|phones?|phonemes?|syllables?)|comments?|notes?|translation|default")
_ROLE = re.compile(r"(participant|patient|subject|interviewer|clinician|therapist|doctor|speaker|spk|par|inv)\d*")


class Line(NamedTuple):
    start_s: float
    end_s: float
    speaker: str
    recording: str = ""


class Interval(NamedTuple):
    """Of an annotation tier, as Praat and ELAN have them."""

    tier: str
    start_s: float
    end_s: float
    text: str


def time_span(where: str, start: str, end: str) -> tuple[float, float]:
    first, last = cells.seconds(start), cells.seconds(end)
    if first is None or last is None:
        raise TccError(f"{where}: “{start if first is None else end}” is not a time in seconds.")
    return first, last


def lines_of_tiers(intervals: Iterable[Interval]) -> list[Line]:
    """Either one tier's labels name the speakers, or each speaker has a tier."""
    tiers: dict[str, list[Interval]] = {}
    for interval in intervals:
        tiers.setdefault(interval.tier, []).append(interval)
    for name, own in tiers.items():
        labels_are_roles = all(_ROLE.fullmatch(vocabulary(each.text)) for each in own)
        is_a_speakers_own = len(tiers) > 1 and _ROLE.fullmatch(vocabulary(name))
        if _TIER_OF_SPEAKERS.fullmatch(vocabulary(name)) or (labels_are_roles and not is_a_speakers_own):
            return [Line(each.start_s, each.end_s, each.text.strip()) for each in own]
    speakers = [name for name in tiers if not _TIER_OF_NOBODY.fullmatch(vocabulary(name))] or list(tiers)
    return [Line(each.start_s, each.end_s, name) for name in speakers for each in tiers[name]]


def has_text(interval: Interval) -> bool:
    """Praat's intervals fill the whole tier, and its tables write "?" for an empty one."""
    return interval.text.strip() not in ("", "?")
