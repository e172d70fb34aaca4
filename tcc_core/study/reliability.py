"""How much a measure moves when the person has not changed, and so how large a change must be to count."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import fdtri, stdtrit

from tcc_core.cohorts.visit_order import visit_names
from tcc_core.cohorts.visit_words import resolve_visit
from tcc_core.errors import TccError, Unanswerable
from tcc_core.evaluation.adjusting import repeated
from tcc_core.evaluation.effects import check_people, varies
from tcc_core.evaluation.metrics import FEWEST_PEOPLE
from tcc_core.records.scales import Scale
from tcc_core.study.answers import for_each
from tcc_core.study.outcomes import Outcome, Study

STABLE_SHARE = 0.075
"""Of a scale's range. That is 2 points of the PHQ-9, where 5 is usually taken as a change that matters."""
_LEAST_SHARE_WITH_SEX = 0.8
_LOGS_MUST_GAIN = {True: -2, None: 0.5, False: np.inf}
"""In log-likelihood, by whether the measure is expected to need them. Few people seldom overturn the expectation."""
Basis = Literal["repeats", "stable pairs", "halves"]


@dataclass(frozen=True)
class Reliability:
    icc: float
    low: float
    high: float
    is_within_sex: bool
    error: float
    """The standard error of measurement, of the values or of their natural logarithms."""
    margin: float
    """Likewise, the minimal detectable change: 95% of the differences between two repeats are smaller."""
    is_of_logs: bool
    typical: float
    """The mean, or the geometric mean."""
    people: int
    source: Basis

    def band(self, start: float) -> tuple[float, float]:
        """Where a repeat of this value may lie."""
        if self.is_of_logs:
            return start / float(np.exp(self.margin)), start * float(np.exp(self.margin))
        return start - self.margin, start + self.margin

    @property
    def sem(self) -> float:
        """In the measure's unit, at its typical level."""
        return self.error * self.typical if self.is_of_logs else self.error

    @property
    def mdc(self) -> float:
        """A rise, in the measure's unit, from its typical level."""
        return self.band(self.typical)[1] - self.typical if self.is_of_logs else self.margin

    @property
    def mdc_percent(self) -> float | None:
        """A rise from any level, where the error is in proportion to the level."""
        return 100 * float(np.expm1(self.margin)) if self.is_of_logs else None


@dataclass(frozen=True)
class Reliabilities:
    found: dict[Outcome, Reliability]
    left_out: list[str]
    scale: Scale | None
    repeats: list[str]


def stable_points(scale: Scale) -> float:
    points = STABLE_SHARE * (scale.highest - scale.lowest)
    return float(np.floor(points)) if points >= 1 else points


@dataclass(frozen=True)
class _People:
    """An array of each."""

    means: np.ndarray
    sizes: np.ndarray
    squares: np.ndarray
    """The sum of squares around their own mean."""
    sexes: np.ndarray
    """Numbered from 0."""

    @classmethod
    def of(cls, rows: pd.DataFrame, is_of_logs: bool) -> "_People":
        whose, values = pd.factorize(rows.participant)[0], rows.y.to_numpy(float)
        values = np.log(values) if is_of_logs else values
        sizes, sexes = np.bincount(whose), np.zeros(whose.max() + 1, int)
        means = np.bincount(whose, values) / sizes
        if "sex" in rows:
            sexes[whose] = pd.factorize(rows.sex)[0]
        return cls(means, sizes, np.bincount(whose, (values - means[whose]) ** 2), sexes)

    def sum_of_sex(self, values: np.ndarray) -> np.ndarray:
        """For each person, the sum over everyone of their sex."""
        return np.bincount(self.sexes, values)[self.sexes]

    @property
    def between_degrees(self) -> int:
        return len(self.means) - len(set(self.sexes))

    @property
    def within_degrees(self) -> int:
        return int((self.sizes - 1).sum())


def _needs_logs(rows: pd.DataFrame, is_expected: bool | None) -> bool:
    """Whether the error is more even in the logarithms, by the likelihood of the repeats around each person's mean."""
    plain, log_levels = _People.of(rows, False), _People.of(rows, True).means
    levels = np.exp(log_levels - np.average(log_levels, weights=plain.sizes - 1))
    gain = plain.within_degrees / 2 * np.log(plain.squares.sum() / (plain.squares / levels**2).sum())
    return bool(gain > _LOGS_MUST_GAIN[is_expected])


def _icc(people: _People, averaged: int) -> list[float]:
    """With its interval."""
    sizes, degrees = people.sizes, (people.between_degrees, people.within_degrees)
    deviations = people.means - people.sum_of_sex(sizes * people.means) / people.sum_of_sex(sizes)
    between, within = sizes @ deviations**2 / degrees[0], people.squares.sum() / degrees[1]
    ratios = between / max(within, 1e-12 * between) / np.array([1, *fdtri(*degrees, [0.975, 0.025])])
    typical_size = (sizes.sum() - (sizes**2 / people.sum_of_sex(sizes)).sum()) / degrees[0]
    return np.clip((ratios - 1) / np.maximum(ratios + typical_size / averaged - 1, 1e-12), -1, 1).tolist()


def _without_the_far_out(people: _People) -> _People:
    """Less the one whose mean is farthest from their sex's, if that is more than chance: Grubbs's test."""
    counts = people.sum_of_sex(np.ones(len(people.means)))
    deviations = people.means - people.sum_of_sex(people.means) / counts
    squares, degrees = deviations**2 / np.maximum(1 - 1 / counts, 1e-9), people.between_degrees - 1
    critical = stdtrit(degrees, 1 - 0.025 / len(squares))
    if squares.max() <= critical**2 * ((deviations**2).sum() - squares.max()) / degrees:
        return people
    return _People(*(np.delete(each, squares.argmax()) for each in astuple(people)))


def intraclass(rows: pd.DataFrame, source: Basis, is_of_logs: bool = False) -> Reliability:
    """The one-way ICC (Shrout and Fleiss, 1979) of `y` by participant, which allows unequal numbers of repeats.

    With a column `sex`, people are nested in it, and the difference between the sexes counts for nothing.
    Two halves stand for the whole recording through their mean, which is the Spearman–Brown step.
    """
    people, averaged = _People.of(rows, is_of_logs), 2 if source == "halves" else 1
    icc, low, high = _icc(people, averaged)
    _, other_low, other_high = _icc(_without_the_far_out(people), averaged)
    error, mean = float(np.sqrt(people.squares.sum() / people.within_degrees / averaged)), people.means.mean()
    return Reliability(
        icc=icc,
        low=min(low, other_low),
        high=max(high, other_high),
        is_within_sex="sex" in rows,
        error=error,
        margin=float(stdtrit(people.within_degrees, 0.975) * np.sqrt(2) * error),
        is_of_logs=is_of_logs,
        typical=float(np.exp(mean) if is_of_logs else mean),
        people=len(people.means),
        source=source,
    )


class Repeats:
    """A study's repeated values, from the best source that it has for each outcome."""

    def __init__(self, study: Study, scale: Scale | None, visits: Sequence[str] = ()) -> None:
        """`visits` are those that the user names as repeats."""
        self._study, self.scale = study, scale
        known = visit_names(study.cohort) if visits else []
        self.visits = list(dict.fromkeys(resolve_visit(name, known) for name in visits))
        if len(self.visits) == 1:
            raise TccError("Repeats are two visits or more, between which nobody is expected to change.")
        people = study.visits.participant
        self._sex_of = study.groups("sex").values.groupby(people).first()

    def _stable_pairs(self, scale: Scale, values: pd.Series) -> pd.DataFrame:
        """Each person's first two successive visits over which the scale barely moved."""
        rows = self._study.pairs(self._study.totals(scale).values, values).dropna().reset_index(drop=True)
        is_stable = rows.groupby("participant").x.diff().abs() <= stable_points(scale)
        later = rows[is_stable].drop_duplicates("participant").index
        return rows.loc[later.union(later - 1)]

    def _rows(self, outcome: Outcome, is_used: pd.Series) -> tuple[pd.DataFrame, Basis]:
        visits, values = self._study.visits, outcome.values.where(is_used)
        if self.visits:
            return repeated(visits[["participant"]].assign(y=values)[visits.visit.isin(self.visits)]), "repeats"
        if self.scale and outcome.part_of == self.scale.name:
            raise Unanswerable(f"It is part of {self.scale.name}, so it needs visits that are named as repeats.")
        pairs = self._stable_pairs(self.scale, values) if self.scale else pd.DataFrame()
        if len(pairs) >= 2 * FEWEST_PEOPLE:
            return pairs, "stable pairs"
        if outcome.halves is None:
            raise Unanswerable(f"It needs visits named as repeats, or {FEWEST_PEOPLE} people whose scale barely moved.")
        halves = outcome.halves.assign(participant=visits.participant)[is_used].dropna()
        return halves.drop_duplicates("participant").melt("participant", value_name="y"), "halves"

    def _with_sex(self, rows: pd.DataFrame) -> pd.DataFrame:
        """If nearly everyone's is known, the others are left out. Otherwise the sexes stay together."""
        known = rows.assign(sex=rows.participant.map(self._sex_of)).dropna(subset="sex")
        people = known.participant.nunique()
        is_enough = people >= max(_LEAST_SHARE_WITH_SEX * rows.participant.nunique(), FEWEST_PEOPLE)
        return known if is_enough and known.sex.nunique() <= people / 2 else rows

    def reliability(self, outcome: Outcome, without: str | None = None) -> Reliability:
        """`without` is a participant, whose own change must not make the band that judges it."""
        rows, source = self._rows(outcome, self._study.visits.participant != without)
        check_people(rows.participant.nunique(), "with repeated values")
        rows = self._with_sex(rows)
        if not varies(np.sqrt(_People.of(rows, False).squares), rows.y.to_numpy()):
            raise Unanswerable("It is exactly the same at every repeat, so its error cannot be estimated.")
        is_positive = outcome.values.min() > 0 and rows.y.min() > 0
        return intraclass(rows, source, bool(is_positive) and _needs_logs(rows, outcome.is_in_proportion))

    def reliabilities(self) -> Reliabilities:
        return Reliabilities(*for_each(self._study.measures, self.reliability), self.scale, self.visits)
