"""Any of a cohort's columns by its name: one of the user's own, a scale's total, or an item."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from tcc_core import names
from tcc_core.cohorts.doubts import checked_word
from tcc_core.cohorts.lookup import find_scale_name
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort

Readings = Mapping[str, Sequence[str]]
"""By column, the words of `doubts.HOW` that the user has given."""


class Rating(NamedTuple):
    scale: str
    item: int | None = None
    """From 1. Without it, the total."""


def item_name(scale: str, number: int) -> str:
    """As the exported table has it."""
    return f"{scale}_item_{number}"


def own_texts(cohort: Cohort, name: str) -> pd.Series:
    return pd.Series([visit.info.get(name) or None for visit in cohort.visits], dtype=object)


def ratings(cohort: Cohort) -> dict[str, Rating]:
    """The totals, and the items under the names that they had in the user's table."""
    found = {scale.name: Rating(scale.name) for scale in cohort.scales}
    as_typed = {Rating(*item): name for name, item in cohort.item_columns.items()}
    for scale in cohort.scales:
        count = max((len(visit.items.get(scale.name, [])) for visit in cohort.visits), default=0)
        for item in (Rating(scale.name, number) for number in range(1, count + 1)):
            found[as_typed.get(item) or item_name(scale.name, item.item or 0)] = item
    return found


def rating_values(cohort: Cohort, rating: Rating) -> pd.Series:
    if rating.item is None:
        return pd.Series([visit.scores.get(rating.scale) for visit in cohort.visits], dtype=float)
    answers = (dict(enumerate(visit.items.get(rating.scale, []), 1)) for visit in cohort.visits)
    return pd.Series([own.get(rating.item) for own in answers], dtype=float)


def resolve_column(cohort: Cohort, typed: str) -> tuple[str, Rating | None]:
    """Its name, and what it is if it is none of the user's own columns."""
    own, rated = cohort.own_columns, ratings(cohort)
    exported = {item_name(each.scale, each.item): each for each in rated.values() if each.item}
    known: dict[str, Rating | None] = {**exported, **rated, **dict.fromkeys(own)}
    alike = [name for name in known if names.column_key(name) == names.column_key(typed)]
    if typed not in known and len({known[name] or name for name in alike}) > 1:
        raise TccError(f"“{typed}” could be “{alike[0]}” or “{alike[1]}”. Spell it exactly as one of them.")
    name = typed if typed in known else alike[0] if alike else None
    name = name or find_scale_name(typed, [scale.name for scale in cohort.scales])
    name = name or names.resolve(typed, [*own, *rated], "column")
    return name, known[name]


def parse_readings(texts: Sequence[str]) -> dict[str, list[str]]:
    """From a command's COLUMN=HOW."""
    readings: dict[str, list[str]] = {}
    for text in texts:
        column, _, word = text.rpartition("=")
        if not column.strip():
            raise TccError(f"“{text}” does not say how to read a column: write COLUMN=HOW, such as device=groups.")
        readings.setdefault(column.strip(), []).append(word)
    return readings


def checked_words(given: str | Sequence[str]) -> list[str]:
    return [checked_word(word) for word in ([given] if isinstance(given, str) else given)]


def resolve_readings(cohort: Cohort, readings: Readings) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for typed, given in readings.items():
        found.setdefault(resolve_column(cohort, typed)[0], []).extend(checked_words(given))
    return found


def check_is_even(cohort: Cohort, name: str) -> None:
    if name not in cohort.uneven_columns:
        return
    if by_task := list(cohort.columns_by_task(name).values()):
        raise TccError(f"“{name}” has a value for each task. Choose one of them, such as “{by_task[0]}”.")
    raise TccError(
        f"“{name}” has different values in the rows of one visit, and only the first was kept. Give each visit one "
        "value in your table, and import it again in place of this cohort."
    )
