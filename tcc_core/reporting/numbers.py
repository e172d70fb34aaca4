"""Cells that read as text on a page, and export as numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcc_core.evaluation.metrics import Estimate


@dataclass(frozen=True)
class Number:
    text: str
    parts: dict[str, float]
    """By what is added to the column's name. The value itself is under ""."""

    def __str__(self) -> str:
        return self.text


def of_estimate(found: Estimate, digits: int = 2, scale: float = 1) -> Number:
    low, high = (np.nan, np.nan) if found.sample.too_few else found.interval
    parts = {"": found.value, "low": low, "high": high}
    return Number(found.text(digits, scale), {name: scale * value for name, value in parts.items()})


def of_p(p: float) -> Number:
    return Number("< 0.001" if p < 0.001 else f"{p:.3f}", {"": p})


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(object).map(lambda cell: str(cell) if isinstance(cell, Number) else cell)


def as_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Each column of such cells becomes a column for each of their parts."""
    columns = []
    for place, name in enumerate(table.columns):
        cells = table.iloc[:, place]
        if cells.dtype != object or not any(isinstance(cell, Number) for cell in cells):
            columns.append(cells.to_frame())
            continue
        parts = pd.DataFrame([cell.parts if isinstance(cell, Number) else {"": cell} for cell in cells], cells.index)
        columns.append(parts.rename(columns=lambda part, name=name: f"{name}, {part}" if part else name))
    return pd.concat(columns, axis=1) if columns else table


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"
