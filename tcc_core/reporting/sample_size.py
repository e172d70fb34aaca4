"""A sample size, as the page, the command and the Python call all ask for it and give it."""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from tcc_core.errors import TccError
from tcc_core.features.voice.cohorts import MeasuredCohort, measure_cohort
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import NOTICES
from tcc_core.reporting.planned.terms import Terms, unit_of
from tcc_core.reporting.study import reliability
from tcc_core.reporting.study.section import amount
from tcc_core.study import sample_size
from tcc_core.study.pilot import Pilot, PilotOptions, pilot_outcome, read_pilot
from tcc_core.study.planned.named_outcomes import DEFINED
from tcc_core.study.sample_size import MOST_PEOPLE, Test, TooMany, with_dropout

Document = dict[str, Any]
_RANGES: dict[str, tuple[Callable[[float], bool], str]] = {
    "difference": (lambda value: value != 0, "The difference must be above or below 0"),
    "sd": (lambda value: value > 0, "The SD must be above 0"),
    "correlation": (lambda value: 0 < abs(value) < 1, "The correlation must lie between −1 and 1, and not be 0"),
    "auc": (lambda value: 0.5 <= value < 1, "The AUC must be at least 0.5, and under 1"),
    "margin": (lambda value: 0 < value < 0.5, "The margin must lie between 0 and 0.5, as 0.05 does"),
    "prevalence": (lambda value: 0 < value < 1, "The prevalence is a share between 0 and 1, such as 0.3"),
    "power": (lambda value: 0.5 <= value < 1, "The power is a share from 0.5 to under 1, such as 0.8"),
    "alpha": (lambda value: 1e-9 <= value <= 0.2, "The significance level is a share of at most 0.2, such as 0.05"),
    "dropout": (lambda value: 0 <= value < 1, "The dropout is a share from 0 to under 1, such as 0.2"),
    "repeatability": (lambda value: 0 < value <= 1, "The repeatability is an ICC above 0, and at most 1"),
}


@dataclass(frozen=True)
class Request:
    """Just one of `difference`, `correlation` and `auc` is given."""

    difference: float | None = None
    sd: float | None = None
    correlation: float | None = None
    auc: float | None = None
    margin: float | None = None
    prevalence: float | None = None
    power: float = 0.8
    alpha: float = 0.05
    dropout: float = 0
    repeatability: float | None = None

    def check(self, has_pilot: bool) -> None:
        if sum(value is not None for value in (self.difference, self.correlation, self.auc)) != 1:
            raise TccError("Say what the study is to show, and one thing only", "--difference, --correlation or --auc")
        for each in fields(self):
            value, (is_valid, rule) = getattr(self, each.name), _RANGES[each.name]
            if value is not None and not (math.isfinite(value) and is_valid(value)):
                raise TccError(f"{rule}. It is {value:g}", f"--{each.name}")
        if self.difference is None and self.sd is not None:
            raise TccError("An SD belongs to a difference between arms", "--difference")
        if self.auc is None and (self.margin, self.prevalence) != (None, None):
            raise TccError("A margin and a prevalence belong to an AUC", "--auc")
        if self.difference is not None and self.sd is None and not has_pilot:
            raise TccError("A difference needs the outcome's SD, or a pilot cohort to take it from", "--sd or --pilot")
        if self.auc is not None and self.margin is None:
            raise TccError("Say how far the AUC's interval may reach either way", "--margin")

    @property
    def test(self) -> Test:
        return Test(self.power, self.alpha)

    def with_power(self, test: str) -> str:
        return f"with {100 * self.power:g}% power in a two-sided {test} at {100 * self.alpha:g}%"


def _range(size_at: Callable[[float], int], ends: tuple[float, float]) -> list[int | None]:
    """An end is None where no study could be large enough."""
    sizes: list[int | None] = []
    for end in ends:
        size = None
        with contextlib.suppress(TooMany):
            size = size_at(end) if end > 0 else None
        sizes.append(size)
    return sorted(sizes, key=lambda size: size or math.inf)


def _range_text(sizes: list[int | None]) -> str:
    return " to ".join(f"{size:,}" if size else f"over {MOST_PEOPLE:,}" for size in sizes)


def _after_dropout(request: Request, completers: int, of: str = "") -> list[str]:
    if not request.dropout:
        return []
    return [f"That allows for {100 * request.dropout:g}% dropping out, and leaves {completers:,}{of}."]


def _of_difference(request: Request, difference: float, icc: float | None, pilot: Pilot | None) -> Document:
    sd = request.sd or (pilot.sd if pilot else math.nan)
    completers = sample_size.per_arm(difference / sd, request.test)
    people = with_dropout(completers, request.dropout)
    found: Document = {"per_arm": people, "total": 2 * people, "completers": 2 * completers, "sd": sd}
    sentences = [
        f"You need {people:,} people in each of two arms, {2 * people:,} in all, to show a difference of "
        f"{abs(difference):g} where the SD is {amount(sd, sign='')} (d = {abs(difference) / sd:.2f}), "
        f"{request.with_power('t test')}.",
        *_after_dropout(request, completers, " in each"),
    ]
    if pilot and request.sd is None:
        found["range"] = _range(
            lambda end: with_dropout(sample_size.per_arm(difference / end, request.test), request.dropout),
            pilot.sd_interval,
        )
        sentences.append(f"Over the interval of the pilot's SD, it is {_range_text(found['range'])} in each arm.")
    elif pilot:
        sentences.append("That takes the SD that you gave. Leave it out to take the pilot's.")
    if icc is not None:
        fewer = sample_size.per_arm_given_baseline(difference / sd, icc, request.test)
        found["per_arm_given_baseline"] = min(with_dropout(fewer, request.dropout), people)
        sentences.append(
            f"Adjusting for each person's baseline could bring that down to {found['per_arm_given_baseline']:,} in "
            f"each arm, at best. That takes baseline and follow-up to correlate by {icc:.2f}, as well as repeats do, "
            "and over weeks of treatment they seldom will."
        )
    return found | {"sentences": sentences}


def _with_icc_range(
    found: Document, size_at: Callable[[float], int], request: Request, pilot: Pilot | None
) -> Document:
    if not (pilot and pilot.reliability and request.repeatability is None):
        return found
    sizes = _range(
        lambda end: with_dropout(size_at(end), request.dropout), (pilot.reliability.low, pilot.reliability.high)
    )
    sentence = f"Over the interval of the pilot's repeatability, it is {_range_text(sizes)} people."
    return found | {"range": sizes, "sentences": [*found["sentences"], sentence]}


def _of_correlation(request: Request, correlation: float, icc: float | None, pilot: Pilot | None) -> Document:
    def size_at(repeatability: float) -> int:
        return sample_size.for_correlation(sample_size.observed_correlation(correlation, repeatability), request.test)

    completers = size_at(icc or 1)
    people = with_dropout(completers, request.dropout)
    sentences = [
        f"You need {people:,} people to show a correlation of {correlation:g}, {request.with_power('test')}.",
        *_after_dropout(request, completers),
    ]
    if icc is not None:
        sentences.append(
            f"That takes {correlation:g} for the correlation without measurement error. A repeatability of {icc:.2f} "
            f"weakens it to {sample_size.observed_correlation(correlation, icc):.2f}. Leave the repeatability out if "
            "your figure is one that a study observed."
        )
    return _with_icc_range({"total": people, "completers": completers, "sentences": sentences}, size_at, request, pilot)


def _of_auc(request: Request, auc: float, icc: float | None, pilot: Pilot | None) -> Document:
    margin, prevalence = request.margin or math.nan, request.prevalence or 0.5

    def size_at(repeatability: float) -> int:
        return sample_size.for_auc(sample_size.observed_auc(auc, repeatability), margin, prevalence, request.alpha)

    completers = size_at(icc or 1)
    people = with_dropout(completers, request.dropout)
    sentences = [
        f"You need {people:,} people, {100 * prevalence:g}% of them positive, to know an AUC of {auc:g} to within "
        f"±{margin:g} ({100 - 100 * request.alpha:g}% interval).",
        *_after_dropout(request, completers),
        "They are the people that a finished model is tested on, once each. Training it takes others.",
    ]
    if icc is not None:
        sentences.append(
            f"That takes {auc:g} for the AUC without measurement error. A repeatability of {icc:.2f} lowers it to "
            f"{sample_size.observed_auc(auc, icc):.2f}."
        )
    return _with_icc_range({"total": people, "completers": completers, "sentences": sentences}, size_at, request, pilot)


def _about_pilot(pilot: Pilot) -> tuple[Document, list[str]]:
    terms, found = Terms(pilot.cohort), pilot.reliability
    low, high = (amount(end, sign="") for end in pilot.sd_interval)
    sentences = [
        f"In the pilot, the SD of {terms.in_sentence(pilot.outcome)} at {terms.visit(pilot.visit)}"
        f"{', within the arms,' if pilot.is_within_arms else ''} is {amount(pilot.sd, unit_of(pilot.outcome), '')} "
        f"(95% interval {low} to {high}), from {pilot.people} people. A skewed outcome's is less certain than that."
    ]
    if not pilot.is_within_arms:
        sentences.append(
            "That is of everyone together. If the pilot had arms, name their column, or the SD is too large."
        )
    if found:
        source = reliability.source(found.source, pilot.cohort.main_scale, pilot.repeats)
        sentences.append(
            f"Its repeatability (ICC{' within sex' if found.is_within_sex else ''}) is {found.icc:z.2f} "
            f"({found.low:z.2f} to {found.high:z.2f}), in {found.people} people, going by {source}."
        )
        sentences += ["That is no better than chance, and is not used."] if found.icc <= 0 else []
    else:
        sentences.append("The pilot gives no repeatability. That needs two visits that are named as repeats.")
    document: Document = {"cohort": pilot.cohort.name, "outcome": pilot.outcome.name, "task": pilot.outcome.task}
    document |= {"visit": pilot.visit, "sd": pilot.sd, "sd_ci": list(pilot.sd_interval), "participants": pilot.people}
    document |= {"icc": found and found.icc, "icc_ci": found and [found.low, found.high]}
    return document, [*sentences, *pilot.remarks, *([NOTICES["invented"]] if pilot.cohort.invented else [])]


def answer(request: Request, pilot: Pilot | None = None) -> Document:
    """As `tcc sample-size --json` prints it. A figure that is given wins over the pilot's."""
    request.check(pilot is not None)
    of_pilot = pilot.reliability.icc if pilot and pilot.reliability and pilot.reliability.icc > 0 else None
    icc = request.repeatability or of_pilot
    if request.difference is not None:
        found = _of_difference(request, request.difference, icc, pilot)
    elif request.correlation is not None:
        found = _of_correlation(request, request.correlation, icc, pilot)
    else:
        found = _of_auc(request, request.auc or math.nan, icc, pilot)
    about, remarks = _about_pilot(pilot) if pilot else (None, [])
    empty = dict.fromkeys(["per_arm", "total", "completers", "range", "per_arm_given_baseline", "sd"])
    return empty | found | {"repeatability": icc, "pilot": about, "sentences": found["sentences"] + remarks}


def work_out(request: Request, pilot: Cohort | None, options: PilotOptions, progress: Progress = silent) -> Document:
    """As `answer`. A pilot's voices are measured if they need to be."""
    request.check(pilot is not None)
    if pilot is None:
        if any(vars(options).values()):
            raise TccError("An outcome, a task and visits are those of a pilot cohort", "--pilot COHORT")
        return answer(request)
    is_measured = pilot_outcome(pilot, options)[0].kind in DEFINED
    measured = measure_cohort(pilot, progress) if is_measured else MeasuredCohort.without_measures(pilot)
    return answer(request, read_pilot(measured, options))
