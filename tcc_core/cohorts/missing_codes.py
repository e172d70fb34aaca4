"""Numbers such as 999 that may stand for a missing value. Their place among the other values decides."""

from typing import Literal

import numpy as np
import pandas as pd

from tcc_core.tables import cells

Suspicion = Literal["likely", "open", "slight"]
_OFTEN = 3


def may_be_code(value: float) -> bool:
    return cells.is_missing_code(value) or value == 9


def _suspicion(value: float, count: int, rest: pd.Series) -> Suspicion | None:
    """`rest` counts the values that are no codes, from the lowest."""
    lowest, highest = rest.index[0], rest.index[-1]
    distance = max(lowest - value, value - highest)
    is_next_step = distance <= np.quantile(np.diff(rest.index), 0.9, method="higher")
    is_spike = abs(value) > 9 and count > _OFTEN * rest.max()
    if value < 0 <= lowest:
        return "open" if is_next_step and (rest.index % 1 == 0).all() and len(rest) < 12 else "likely"
    if is_next_step:
        return "likely" if is_spike and len(rest) > 12 else None
    if is_spike or distance >= (highest - lowest) * (1 if value == 9 else 0.5):
        return "likely"
    return "open" if count >= _OFTEN else "slight"


def suspected_codes(values: pd.Series) -> dict[float, Suspicion]:
    counts = values.value_counts().sort_index()
    candidates = list(filter(may_be_code, counts.index))
    rest = counts.drop(candidates)
    if len(rest) < 2:
        return {}
    found = {value: _suspicion(value, counts[value], rest) for value in candidates}
    return {value: suspicion for value, suspicion in found.items() if suspicion}
