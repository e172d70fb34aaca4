"""An estimate with its uncertainty, and what the statistics that give one share."""

from dataclasses import asdict, dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from tcc_core.errors import Unanswerable
from tcc_core.evaluation.metrics import FEWEST_PEOPLE


@dataclass(frozen=True)
class Effect:
    """An estimate with its 95% interval and two-sided p-value."""

    value: float
    low: float
    high: float
    p: float
    people: int

    @property
    def p_to_name(self) -> float:
        """The p-value that decides whether it is called a finding."""
        return self.p

    def __str__(self) -> str:
        return f"{self.value:+z.2f} ({self.low:+z.2f} to {self.high:+z.2f})"


@dataclass(frozen=True)
class CheckedEffect(Effect):
    """It is called a finding only if it also holds in ranks, which a skewed measure cannot mislead."""

    p_of_checks: float
    """One-sided, since a check only confirms a direction that is already given."""

    @property
    def p_to_name(self) -> float:
        return max(self.p, self.p_of_checks)


def one_sided_p(effect: Effect, direction: float) -> float:
    return effect.p / 2 if effect.value * direction > 0 else 1 - effect.p / 2


def checked(effect: Effect, of_ranks: Effect) -> CheckedEffect:
    return CheckedEffect(**asdict(effect), p_of_checks=one_sided_p(of_ranks, effect.value))


def t_effect(value: float, error: float, degrees: float, people: int) -> Effect:
    margin = stdtrit(degrees, 0.975) * error
    p = 2 * stdtr(degrees, -abs(value / error))
    return Effect(float(value), float(value - margin), float(value + margin), float(p), people)


def varies(residual: np.ndarray, original: np.ndarray) -> bool:
    """Whether more is left than rounding error."""
    return bool(np.abs(residual).max() > 1e-9 * np.abs(original).max())


def check_people(count: int, which: str) -> None:
    if count < FEWEST_PEOPLE:
        raise Unanswerable(f"It needs at least {FEWEST_PEOPLE} people {which}, and there are {count}.")
