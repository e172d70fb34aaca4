"""The user's own columns that a cohort is not to store, such as names."""

from collections.abc import Collection
from typing import TypeVar

from tcc_core import names
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import VisitValues

V = TypeVar("V", bound=VisitValues)


def resolved(asked: Collection[str], stored: Collection[str], known: Collection[str]) -> list[str]:
    """As the table or the cohort spells them. One that is `stored` may be missing from a later table."""
    if unknown := [name for name in asked if name not in stored and names.find(name, known) is None]:
        raise TccError(
            f"There is no column of your own named “{unknown[0]}”. These can be left out: {', '.join(known)}."
        )
    keys = {names.column_key(name) for name in asked}
    return sorted(
        {*(names.find(name, known) or name for name in asked), *(n for n in known if names.column_key(n) in keys)}
    )


def without(cohort: Cohort, columns: Collection[str]) -> Cohort:
    gone = {*columns, *(name for column in columns for name in cohort.columns_by_task(column).values())}

    def stripped(visits: list[V]) -> list[V]:
        return [each.but(info={name: text for name, text in each.info.items() if name not in gone}) for each in visits]

    return cohort.but(visits=stripped(cohort.visits), source_said=stripped(cohort.source_said)) if columns else cohort
