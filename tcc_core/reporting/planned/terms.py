"""The words and the number formats of a paper."""

import math
import re
from collections.abc import Sequence

from tcc_core.cohorts.visit_order import visit_names
from tcc_core.cohorts.visit_words import without_arm
from tcc_core.evaluation.effects import Effect
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import VOWEL
from tcc_core.reporting.numbers import Number
from tcc_core.study.outcomes import Outcome
from tcc_core.study.planned.endpoints import Observed
from tcc_core.study.planned.named_outcomes import DEFINED

EVERYONE = "All"
_UNIT_AND_NUMBER = re.compile(r"(week|wk|day|month|year|hour|visit|session)s?[ _]?(\d+)", re.IGNORECASE)
_SEXES = {"f": "Female", "m": "Male"}
_UNITS = {"share": "", "0 to 1": "", "−1 to 1": "", "on a scale of 0 to 1": "", "on its own scale": ""}


def capitalised(text: str) -> str:
    """A name that has a capital anywhere is as its user wants it, as rTMS is."""
    return text[:1].upper() + text[1:] if text == text.lower() else text


def _visit_title(name: str) -> str:
    plain = without_arm(name).replace("_", " ").strip()
    if match := _UNIT_AND_NUMBER.fullmatch(plain):
        return f"{'Week' if match[1].lower() == 'wk' else match[1].capitalize()} {int(match[2])}"
    return f"Visit {plain}" if plain.isdigit() else capitalised(plain) or name


def task_title(task: str | None) -> str:
    return "sustained vowel" if task == VOWEL else task or "speech"


class Terms:
    """What one cohort's visits and outcomes are called in print."""

    def __init__(self, cohort: Cohort, notices: Sequence[str] = ()) -> None:
        titles = {name: _visit_title(name) for name in visit_names(cohort)}
        self._visits = titles if len(set(titles.values())) == len(titles) else {name: name for name in titles}
        self._names_tasks = len(cohort.tasks) > 1
        self.footnote = " ".join(["Invented data."] * cohort.invented + list(notices))
        """A figure that is saved leaves its report's notices behind."""

    def visit(self, name: str) -> str:
        return self._visits.get(name) or _visit_title(name)

    def outcome(self, outcome: Outcome) -> str:
        if outcome.kind not in DEFINED:
            return outcome.title
        term = DEFINED[outcome.kind][outcome.name].term
        return f"{term}, {task_title(outcome.task)}" if outcome.task and self._names_tasks else term

    def in_sentence(self, outcome: Outcome) -> str:
        """As “mean pause duration (reading)” and “CPPS (reading)”."""
        if outcome.kind == "prediction":
            return f"the {outcome.title[0].lower()}{outcome.title[1:]}"
        if outcome.kind not in DEFINED:
            return outcome.title
        term = DEFINED[outcome.kind][outcome.name].term
        term = term[0].lower() + term[1:] if term[1].islower() else term
        return f"{term} ({task_title(outcome.task)})" if outcome.task and self._names_tasks else term

    def heading(self, outcome: Outcome) -> str:
        return f"{self.outcome(outcome)} ({unit_of(outcome)})" if unit_of(outcome) else self.outcome(outcome)


def unit_of(outcome: Outcome) -> str:
    return _UNITS.get(outcome.unit, outcome.unit)


def group_title(name: str | None) -> str:
    return EVERYONE if name is None else capitalised(name)


def level_title(column: str, level: str) -> str:
    return _SEXES.get(level, level) if column == "sex" else level


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_counts(losses: dict[str, int]) -> str:
    return "; ".join(f"{reason}, {count}" for reason, count in losses.items())


def digits_for(spreads: Sequence[float]) -> int:
    """The decimals that give the largest of these three figures."""
    largest = max((each for each in spreads if math.isfinite(each)), default=0)
    return min(max(2 - math.floor(math.log10(largest)), 0), 10) if largest > 0 else 2


def number(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−") if math.isfinite(value) else "–"


def interval(effect: Effect, digits: int = 2) -> str:
    return f"{number(effect.low, digits)} to {number(effect.high, digits)}"


def effect_cell(effect: Effect | None, digits: int = 2) -> Number | None:
    if effect is None:
        return None
    text = f"{number(effect.value, digits)} ({interval(effect, digits)})"
    return Number(text, {"": effect.value, "low": effect.low, "high": effect.high})


def p_cell(p: float) -> Number:
    """Rounding must not hide on which side of 0.05 it lies."""
    text = f"{p:.4f}" if f"{p:.3f}" == "0.050" else f"{p:.3f}"
    return Number("< 0.001" if p < 0.001 else text, {"": p})


def p_in_words(p: float) -> str:
    return f"p {'' if p < 0.001 else '= '}{p_cell(p)}"


def observed_cell(found: Observed, digits: int, with_count: bool = True) -> Number:
    text = f"{number(found.mean, digits)} ({number(found.sd, digits)})" if found.people else "–"
    parts = {"": found.mean, "SD": found.sd, "n": found.people}
    return Number(f"{text}, n = {found.people}" if with_count else text, parts)


def percent(count: int, total: int) -> str:
    """Neither a few nor nearly all are rounded to none or all."""
    share = 100 * count / total
    return f"{share:.1f}%" if 0 < share < 1 or 99 < share < 100 else f"{share:.0f}%"


def count_cell(count: int, total: int, with_total: bool = False) -> Number:
    text = f"{count}/{total}" if with_total else str(count)
    return Number(f"{text} ({percent(count, total)})" if total else "–", {"": count, "of": total})
