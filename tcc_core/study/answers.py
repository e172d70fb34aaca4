"""What the study's questions share: many outcomes tested at once, and a correction for how many."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from tcc_core.errors import Unanswerable
from tcc_core.evaluation.effects import Effect
from tcc_core.study.outcomes import Outcome

DISCOVERY_RATE = 0.05
_MOST_NAMED = 12
NO_MEASURES = "There are no voice measures, and no column was chosen as a measure."
T = TypeVar("T")


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    effect: Effect
    q: float
    """Benjamini and Hochberg's, over the outcomes of its family that the same question tested."""

    @property
    def stands_out(self) -> bool:
        return self.q < DISCOVERY_RATE


@dataclass(frozen=True)
class Findings:
    found: list[Finding]
    left_out: list[str]
    """A sentence for each reason. Where nothing was found, these say why."""

    @property
    def standing_out(self) -> list[Finding]:
        """The largest first. In few people, the p-values of strong correlations hardly differ."""
        return sorted((each for each in self.found if each.stands_out), key=lambda each: -abs(each.effect.value))

    @property
    def clearest(self) -> Finding:
        return (self.standing_out or [min(self.found, key=lambda each: each.effect.p_to_name)])[0]

    def of(self, outcome: Outcome) -> Finding | None:
        return next((each for each in self.found if each.outcome is outcome), None)


def q_values(outcomes: Sequence[Outcome], p_values: Sequence[float]) -> list[float]:
    """Each p-value is of the outcome at the same place."""
    from statsmodels.stats.multitest import fdrcorrection

    families = pd.Series([outcome.kind for outcome in outcomes], dtype=object)
    by_family = pd.Series(p_values, dtype=float).groupby(families)
    return by_family.transform(lambda family: fdrcorrection(family)[1]).tolist()


def for_each(outcomes: Iterable[Outcome], analyse: Callable[[Outcome], T]) -> tuple[dict[Outcome, T], list[str]]:
    """The results, and why the other outcomes have none."""
    results, reasons = {}, dict[str, list[str]]()
    for outcome in outcomes:
        try:
            results[outcome] = analyse(outcome)
        except Unanswerable as reason:
            reasons.setdefault(str(reason), []).append(outcome.title)
    if not results and len(reasons) < 2:
        return results, list(reasons) or [NO_MEASURES]
    return results, [f"Left out: {_listed(titles)}. {reason}" for reason, titles in reasons.items()]


def _listed(titles: list[str]) -> str:
    rest = f"; and {len(titles) - _MOST_NAMED} more" if len(titles) > _MOST_NAMED else ""
    return "; ".join(titles[:_MOST_NAMED]) + rest


def corrected(effects: Mapping[Outcome, Effect], left_out: list[str]) -> Findings:
    q = q_values(list(effects), [effect.p_to_name for effect in effects.values()])
    return Findings(list(map(Finding, effects, effects.values(), q)), left_out)
