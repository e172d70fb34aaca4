"""How much a measure moves when the person has not changed, and so how large a change must be to count."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import fdtri, stdtrit

from tcc_core.cohorts.visit_order import visit_names
from tcc_core.cohorts.visit_words import resolve_visit
from tcc_core.errors import TccError, Unanswerable
from tcc_core.evaluation.correlations import check_people, repeated, varies
from tcc_core.evaluation.metrics import FEWEST_PEOPLE
from tcc_core.records.scales import Scale
from tcc_core.study.answers import for_each
from tcc_core.study.outcomes import Outcome, Study

STABLE_SHARE = 0.075
"""Of a scale's range. That is 2 points of the PHQ-9, where 5 is usually taken as a change that matters."""
Basis = Literal["repeats", "stable pairs", "halves"]


@dataclass(frozen=True)
class Reliability:
    icc: float
    low: float
    high: float
    sem: float
    """The standard error of measurement, in the measure's unit."""
    mdc: float
    """The minimal detectable change: 95% of the differences between two repeats are smaller."""
    people: int
    source: Basis


@dataclass(frozen=True)
class Reliabilities:
    found: dict[Outcome, Reliability]
    left_out: list[str]
    scale: Scale | None
    repeats: list[str]


def stable_points(scale: Scale) -> float:
    points = STABLE_SHARE * (scale.highest - scale.lowest)
    return float(np.floor(points)) if points >= 1 else points


def intraclass(rows: pd.DataFrame, source: Basis) -> Reliability:
    """The one-way ICC (Shrout and Fleiss, 1979) of `y` by participant, which allows unequal numbers of repeats.

    Two halves stand for the whole recording through their mean, which is the Spearman–Brown step.
    """
    by_person = rows.groupby("participant").y
    check_people(people := by_person.ngroups, "with repeated values")
    sizes, residuals = by_person.size().to_numpy(), (rows.y - by_person.transform("mean")).to_numpy()
    if not varies(residuals, rows.y.to_numpy()):
        raise Unanswerable("It is exactly the same at every repeat, so its error cannot be estimated.")
    degrees = len(rows) - people
    within = float((residuals**2).sum() / degrees)
    between = sizes @ (by_person.mean().to_numpy() - rows.y.mean()) ** 2 / (people - 1)
    ratios = between / within / np.array([1, *fdtri(people - 1, degrees, [0.975, 0.025])])
    typical_size = (len(rows) - (sizes**2).sum() / len(rows)) / (people - 1)
    averaged = 2 if source == "halves" else 1
    icc, low, high = np.clip((ratios - 1) / np.maximum(ratios + typical_size / averaged - 1, 1e-12), -1, 1).tolist()
    sem = float(np.sqrt(within / averaged))
    return Reliability(icc, low, high, sem, float(stdtrit(degrees, 0.975) * np.sqrt(2) * sem), people, source)


def _stable_pairs(study: Study, scale: Scale, outcome: Outcome) -> pd.DataFrame:
    """Each person's first two successive visits over which the scale barely moved."""
    rows = study.pairs(study.totals(scale).values, outcome.values).dropna().reset_index(drop=True)
    is_stable = rows.groupby("participant").x.diff().abs() <= stable_points(scale)
    later = rows[is_stable].drop_duplicates("participant").index
    return rows.loc[later.union(later - 1)]


def _halves(study: Study, halves: pd.DataFrame) -> pd.DataFrame:
    """Those of each person's first recording."""
    rows = halves.assign(participant=study.visits.participant).dropna().drop_duplicates("participant")
    return rows.melt("participant", value_name="y")


def reliabilities(study: Study, scale: Scale | None, repeats: Sequence[str] = ()) -> Reliabilities:
    named = list(dict.fromkeys(resolve_visit(name, visit_names(study.cohort)) for name in repeats))
    if len(named) == 1:
        raise TccError("Repeats are two visits or more, between which nobody is expected to change.")

    def reliability(outcome: Outcome) -> Reliability:
        if named:
            rows = study.visits[["participant"]].assign(y=outcome.values)
            return intraclass(repeated(rows[study.visits.visit.isin(named)]), "repeats")
        pairs = _stable_pairs(study, scale, outcome) if scale else pd.DataFrame()
        if len(pairs) >= 2 * FEWEST_PEOPLE:
            return intraclass(pairs, "stable pairs")
        if outcome.halves is None:
            raise Unanswerable(f"It needs visits named as repeats, or {FEWEST_PEOPLE} people whose scale barely moved.")
        return intraclass(_halves(study, outcome.halves), "halves")

    return Reliabilities(*for_each(study.measures, reliability), scale, named)
