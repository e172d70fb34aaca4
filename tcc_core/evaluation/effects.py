"""An estimate with its uncertainty, and what the statistics that give one share."""

from dataclasses import dataclass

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
