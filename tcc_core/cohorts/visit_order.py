"""The order in time of visits' names: week 10 comes after week 2, and both after baseline."""

import datetime
import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from tcc_core.names import Spellings, signed_key, words
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit

_DAYS = {
    **dict.fromkeys(["d", "day", "days"], 1.0),
    **dict.fromkeys(["w", "wk", "wks", "week", "weeks"], 7.0),
    **dict.fromkeys(["m", "mo", "month", "months"], 30.4),
    **dict.fromkeys(["y", "yr", "year", "years"], 365.0),
}
Sign = Literal["minus", "plus", "unclear"]
_COUNTERS = {"v", "t", "visit", "ses", "session", "timepoint", "time", "tp", "wave"}
_BEFORE_BASELINE, _DURING = 0.5, 2
_STAGES = {
    **dict.fromkeys(["screening", "screen", "enrolment", "enrollment", "consent"], 0),
    **dict.fromkeys(["baseline", "bl", "pre", "pretest", "pretreatment", "admission", "intake", "before"], 1),
    **dict.fromkeys(["mid", "midpoint", "midtreatment", "treatment"], _DURING),
    **dict.fromkeys(["post", "posttest", "posttreatment", "retest", "endpoint", "discharge", "final", "after"], 3),
    **dict.fromkeys(["followup", "fu"], 4),
}
VISIT_WORDS = frozenset({*_DAYS, *_COUNTERS, *_STAGES, "follow"})
_NUMBERED = "|".join([*_DAYS, *_COUNTERS, "fu", "followup"])
_VISIT_NAME = re.compile(rf"({'|'.join(_STAGES)})|({_NUMBERED})\d+|\d+({'|'.join(_DAYS)})(fu|followup)?")
_TIME = re.compile(rf"(?<![^\W\d_])({'|'.join(_DAYS)})([ _(]*)([-–−]?)\+?0*(\d+)")


def is_visit_name(text: str) -> bool:
    """Whether this is plainly a point in a study, such as baseline, week6, T2 or 3 months."""
    return bool(_VISIT_NAME.fullmatch("".join(words(text))))


def time_point(name: list[str]) -> str:
    """What a visit's words suggest, by which a file's name is matched: v2 and ses-02, or wk6 and 6 weeks."""
    numbers = [word for word in name if word.isdigit()]
    rest = "".join(word for word in name if not word.isdigit())
    if len(numbers) == 1 and (not rest or rest in _COUNTERS):
        return f"#{numbers[0]}"
    if len(numbers) == 1 and rest in _DAYS:
        return f"{_DAYS[rest] * int(numbers[0]):g} days"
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


def _position_by_name(name: str) -> tuple[float, ...]:
    own = words(re.sub(r"follow\W?up", "followup", without_arm(name), flags=re.IGNORECASE).replace("follow_up", "fu"))
    numbers = [float(word) for word in own if word.isdigit()]
    unit = next((_DAYS[word] for word in own if word in _DAYS), None)
    if unit and numbers and sign_of(name) == "minus":
        return _BEFORE_BASELINE, -unit * numbers[0], *numbers[1:]
    if unit and numbers:
        return _DURING, unit * numbers[0], *numbers[1:]
    return next((_STAGES[word] for word in own if word in _STAGES), _DURING), *numbers


def _typical_days(visits: Sequence[Visit]) -> dict[str, float]:
    """For each name, the median time from a person's first dated visit."""
    dated = [(visit, datetime.date.fromisoformat(visit.date).toordinal()) for visit in visits if visit.date]
    first: dict[str, int] = {}
    for visit, day in dated:
        first[visit.participant] = min(day, first.get(visit.participant, day))
    days = defaultdict(list)
    for visit, day in dated:
        days[visit.visit].append(day - first[visit.participant])
    return {name: statistics.median(values) for name, values in days.items()}


def order_visits(visits: Sequence[Visit]) -> list[str]:
    """By their dates if every name has some, else by what the names say, else as they first appear."""
    names = sorted(dict.fromkeys(visit.visit for visit in visits), key=_position_by_name)
    days = _typical_days(visits)
    return sorted(names, key=days.__getitem__) if len(days) == len(names) else names


def visit_names(cohort: Cohort) -> list[str]:
    """In time, or as the user has ordered them."""
    found = order_visits(cohort.visits)
    spelled = Spellings(found, signed_key)  # a visit may have been respelled since it was ordered
    chosen = [name for name in map(spelled, cohort.visit_order) if name in found]
    return list(dict.fromkeys(chosen + found))


def with_visits(cohort: Cohort, visits: list[Visit]) -> Cohort:
    """With these in place of its own, put in order. A person's dates decide, if all their visits have one."""
    place = {name: number for number, name in enumerate(visit_names(cohort.but(visits=visits)))}
    undated = {visit.participant for visit in visits if not visit.date}

    def position(visit: Visit) -> tuple[str, str, int]:
        return visit.participant, "" if visit.participant in undated else visit.date or "", place[visit.visit]

    return cohort.but(visits=sorted(visits, key=position))
