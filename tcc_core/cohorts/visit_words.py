"""What a visit's name suggests: a time, a count, or a stage of the study."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tcc_core import names
from tcc_core.names import vocabulary, words

_DAYS = {
    **dict.fromkeys(["d", "day", "days"], 1.0),
    **dict.fromkeys(["w", "wk", "wks", "week", "weeks"], 7.0),
    **dict.fromkeys(["m", "mo", "month", "months"], 30.4),
    **dict.fromkeys(["y", "yr", "year", "years"], 365.0),
}
_UNITS = {
    **_DAYS,
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 1 / 24),
    **dict.fromkeys(["min", "mins", "minute", "minutes"], 1 / 1440),
}
_COUNTERS = {"v", "t", "visit", "ses", "session", "timepoint", "time", "tp", "wave"}
SCREENING, BASELINE, DURING, END, FOLLOW_UP = range(5)
_STAGES = {
    **dict.fromkeys(["screening", "screen", "enrolment", "enrollment", "consent", "runin"], SCREENING),
    **dict.fromkeys(["baseline", "bl", "pre", "pretest", "pretreatment", "admission", "intake", "before"], BASELINE),
    **dict.fromkeys(["mid", "midpoint", "midtreatment", "treatment"], DURING),
    **dict.fromkeys(["post", "posttest", "posttreatment", "retest", "endpoint", "discharge", "final", "after"], END),
    **dict.fromkeys(["eot", "endoftreatment"], END),
    **dict.fromkeys(["followup", "fu", "eos", "endofstudy"], FOLLOW_UP),
}
_HINTS = _STAGES | {"predose": BASELINE, "postdose": END, "end": END, "exit": END, "last": END}
_HINTS |= dict.fromkeys(["randomisation", "randomization"], BASELINE)
"""These too suggest an order, though a column's or a file's name may hold them for other reasons."""
VISIT_WORDS = frozenset({*_DAYS, *_COUNTERS, *_STAGES, "follow"})
NUMBERED_WORDS = frozenset({*_DAYS, *_COUNTERS, "fu", "followup"})
"""A number after one of these counts visits."""
_NUMBERED = "|".join([*_UNITS, *_COUNTERS, "fu", "followup"])
_VISIT_NAME = re.compile(rf"({'|'.join(_STAGES)})|({_NUMBERED})\d+|\d+({'|'.join(_UNITS)})(fu|followup)?")
_TIME = re.compile(rf"(?<![^\W\d_])({'|'.join(_DAYS)})([ _(]*)([-–−]?)\+?0*(\d+)")
_PHRASES = re.compile(r"follow[\W_]?up|run[\W_]?in|base[\W_]line|end[\W_]of[\W_](study|treatment)")
_TOKEN = re.compile(r"(?P<word>[^\W\d_]+)|(?P<dash>(?<!\d)[-–−])?(?P<number>\d+(?:[.,]\d+)?)")
Sign = Literal["minus", "plus", "unclear"]


def is_visit_name(text: str) -> bool:
    """Whether this is plainly a point in a study, such as baseline, week6, T2 or 3 months."""
    has_two_numbers = re.search(r"\d[^\w.,]+\d|\d_+\d", text)  # as the end of “item_3_2h”
    return not has_two_numbers and bool(_VISIT_NAME.fullmatch("".join(words(text))))


def is_unscheduled(name: str) -> bool:
    """Such a visit falls at another time for each person, so it has no place in the study's order.

    “Week 8 or early termination” has one.
    """
    return bool(
        re.search(
            r"unsched|unplanned|^(uns|et|early(termination|term|discontinuation|withdrawal)(visit)?)\d*$",
            vocabulary(name),
        )
    )


def time_point(name: list[str]) -> str:
    """What a visit's words suggest, by which a file's name is matched: v2 and ses-02, or wk6 and 6 weeks."""
    numbers = [word for word in name if word.isdigit()]
    rest = "".join(word for word in name if not word.isdigit())
    if len(numbers) == 1 and (not rest or rest in _COUNTERS):
        return f"#{numbers[0]}"
    if len(numbers) == 1 and rest in _UNITS:
        return f"{_UNITS[rest] * int(numbers[0]):g} days"
    return " ".join([{"bl": "baseline", "fu": "followup"}.get(rest, rest), *numbers])


class Time(NamedTuple):
    """A unit of time and its number, as they stand in a visit's or a file's name."""

    unit: str
    number: str
    sign: Sign
    """“Day -7” is before the baseline, and “day-7” may be either."""

    @property
    def unsigned(self) -> tuple[float, str]:
        return _DAYS[self.unit], self.number


def times_in(text: str) -> list[Time]:
    times = []
    for unit, gap, dash, number in _TIME.findall(text.casefold()):
        sign: Sign = "plus"
        if dash:
            sign = "minus" if gap or dash == "−" else "unclear"
        times.append(Time(unit, number, sign))
    return times


def sign_of(visit_name: str) -> Sign:
    times = times_in(visit_name)
    return times[-1].sign if times else "plus"


def without_arm(event: str) -> str:
    """REDCap ends each event's name with its arm."""
    return re.sub(r"(_arm_\d+\w?| \(arm \d+.*\))(?= \d+$|$)", "", event, flags=re.IGNORECASE)


def abbreviation_key(name: str) -> str:
    """Equal for a name and its abbreviation, as wk6, “Week 6” and “6 weeks”. “Day 7” is not “Week 1”, nor V2 T2."""
    own = words(without_arm(name))
    letters = "".join(word for word in own if not word.isdigit())
    unit = _UNITS.get(letters) or (letters[0] if letters in _COUNTERS else "")
    has_dash = bool(re.search(r"[-–−]\d", name)) and letters not in _COUNTERS - {"t"}
    return f"{time_point(own)} {unit} {'minus' if has_dash else ''}"


def find_visit(typed: str, known: Collection[str]) -> str | None:
    """The one of `known` that this names, also by an abbreviation."""
    if found := names.find(typed, known):
        return found
    same = [name for name in known if abbreviation_key(name) == abbreviation_key(typed)]
    return same[0] if len(same) == 1 else None


def resolve_visit(typed: str, known: Collection[str]) -> str:
    """As `find_visit`, with a refusal that lists what there is."""
    return find_visit(typed, known) or names.resolve(typed, known, "visit")


@dataclass
class Moment:
    """Everything that one name says of its time."""

    pattern: list[str]
    """Its words, without the numbers."""
    numbers: list[float]
    stage: int | None = None
    days: float | None = None
    """From the start of the study, where it has a unit."""
    count: float | None = None
    """Its number as a visit, as in V2, s2 or “2. Baseline”."""
    is_in_hours: bool = False
    has_unclear_sign: bool = False

    @property
    def unexplained(self) -> set[str]:
        """Words that may put it in another phase, as in “Open-label week 2” and “Postnatal 6 weeks”."""
        return set(self.pattern) - _UNITS.keys() - _COUNTERS - _HINTS.keys() - {"of", "at", "the", "dose", "prior"}


def _tokens(name: str, spaced: Collection[str]) -> tuple[list[str | float], bool]:
    """Words and signed numbers, and whether a sign is in doubt.

    The hyphen in “Day-7” is taken for a sign if its word is among `spaced`, those that other names write without one.
    """
    text = _PHRASES.sub(lambda found: vocabulary(found[0]), without_arm(name).casefold())
    text = re.sub(r"minus[ _]?(?=\d)", " -", text)
    text = re.sub(rf"(?<=\d)({'|'.join(_UNITS)})(fu|followup)\b", r"\1 \2", text)
    tokens: list[str | float] = []
    is_unclear = False
    for found in _TOKEN.finditer(text):
        if found["word"]:
            tokens.append(found["word"])
            continue
        number, is_negative = float(found["number"].replace(",", ".")), bool(found["dash"])
        if found["dash"] in ("-", "–") and text[: found.start()][-1:].isalpha():
            may_be_sign = tokens[-1] in (*_UNITS, "t")
            is_unclear, is_negative = is_unclear or may_be_sign, may_be_sign and tokens[-1] in spaced
        tokens.append(-number if is_negative else number)
    return tokens, is_unclear


def _moment(name: str, spaced: Collection[str], has_hours: bool) -> Moment:
    tokens, is_unclear = _tokens(name, spaced)
    pattern = [token for token in tokens if isinstance(token, str)]
    stages = [_HINTS[word] for word in pattern if word in _HINTS]
    moment = Moment(pattern, [], has_unclear_sign=is_unclear)
    moment.stage = next((stage for stage in stages if stage != DURING), DURING) if stages else None
    if SCREENING in stages or stages[:2] == [BASELINE, BASELINE]:  # as in “Pre-screening” and “pre-baseline”
        moment.stage = SCREENING if SCREENING in stages or "baseline" in pattern[1:2] else BASELINE
    units = {place: _UNITS[token] for place, token in enumerate(tokens) if isinstance(token, str) and token in _UNITS}
    for place, number in enumerate(tokens):
        if isinstance(number, str):
            continue
        unit = units.pop(place - 1, None)
        # As in “Period 1 Week 4”, and not “2 weeks 3 days”.
        unit_has_its_own_number = isinstance([*tokens, "", ""][place + 2], float) and place + 3 not in units
        if unit is None and not unit_has_its_own_number:
            unit = units.pop(place + 1, None)
            if unit and {"before", "pre", "prior"} & set(pattern):  # as in “2 weeks before”
                number, moment.stage = -abs(number), None
        if unit == _DAYS["m"] and "m" in pattern and has_hours and number > 12:  # “40m”, beside “24h”
            unit = _UNITS["min"]
        if unit and not (moment.stage == SCREENING and number > 0):  # a run-in counts its own weeks
            moment.days, moment.is_in_hours = (moment.days or 0) + unit * number, unit < 1
        elif not unit and moment.count is None:
            moment.count = number
        moment.numbers.append(number)
    return moment


def moments(visit_names: Collection[str]) -> dict[str, Moment]:
    """Of one study's visits, which are read together."""
    spaced = {word for name in visit_names for word in re.findall(r"([^\W\d_]+)[ _]*\+?\d", name.casefold())}
    has_hours = any(0 < _UNITS.get(word, 1) < 1 for name in visit_names for word in words(name))
    return {name: _moment(name, spaced, has_hours) for name in visit_names}
