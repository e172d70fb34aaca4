"""Table 1: what the people were like at the baseline, by arm or by class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from tcc_core.cohorts.columns import rating_values, ratings
from tcc_core.cohorts.covariates import Covariate, column_and_visit, covariate, covariate_name
from tcc_core.cohorts.identifiers import likely_identifiers
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.plans import Plan
from tcc_core.study.covariates import VISIT, has_too_many_groups
from tcc_core.study.outcomes import Outcome, Study
from tcc_core.study.planned.layout import Groups, Layout
from tcc_core.study.planned.named_outcomes import DEFINED, find_outcome

USUAL = ("age", "sex", "site")


@dataclass(frozen=True)
class Characteristic:
    name: str
    values: pd.Series
    """By participant: amounts, or the names of groups."""
    outcome: Outcome | None = None

    @cached_property
    def levels(self) -> list[str]:
        """Empty for an amount. Numbers stand in their order, and before words."""
        if pd.api.types.is_numeric_dtype(self.values):
            return []
        distinct = pd.Series(self.values.dropna().unique(), dtype=object)
        order = pd.DataFrame({"number": pd.to_numeric(distinct, errors="coerce"), "text": distinct.str.casefold()})
        return distinct[order.sort_values(["number", "text"]).index].tolist()


@dataclass(frozen=True)
class BaselineTable:
    groups: Groups
    everyone: pd.Index
    """In a trial, all who have an arm."""
    characteristics: list[Characteristic]


def column_named(cohort: Cohort, typed: str) -> str:
    """A column, a scale, an item or a voice measure. The user's own columns come first."""
    try:
        return covariate_name(cohort, typed)
    except TccError:
        named = find_outcome(cohort, typed)[0]
        if named.kind not in DEFINED:
            raise
        return named.name


def _is_column(cohort: Cohort, name: str) -> bool:
    return all(name not in each for each in DEFINED.values()) or name in cohort.own_columns


def usual_columns(cohort: Cohort, scale: str | None, baseline: str | None, adjust: Sequence[str] = ()) -> list[str]:
    """Age, sex, site, what is adjusted for, and the main scale."""
    adjusted = []
    for name in (name for name in adjust if name != VISIT):
        column, visit = column_and_visit(cohort, name)
        adjusted.append(column if visit == baseline else name)
    usual = [name for name in USUAL if name in cohort.own_columns]
    return list(dict.fromkeys([*usual, *adjusted, *filter(None, [scale])]))


def columns_of(study: Study, plan: Plan) -> list[Covariate]:
    """A column that would list people one by one is refused, since a report names nobody."""
    cohort = study.cohort
    chosen = usual_columns(cohort, plan.scale, plan.baseline, plan.adjust) if plan.table1 is None else plan.table1
    found = [
        covariate(cohort, name, study.readings) for name in chosen if name != plan.arm and _is_column(cohort, name)
    ]
    suspects = likely_identifiers(cohort) if plan.table1 else {}
    for column in found:
        if has_too_many_groups(column, len(cohort.participants)):
            raise TccError(
                f"Table 1 cannot have “{column.name}”, whose {column.values.nunique()} groups are too many for "
                f"{len(cohort.participants)} people."
            )
        if column.name in suspects and column.name not in USUAL and _lists_people(column, study):
            raise TccError(f"Table 1 cannot have “{column.name}”, which may identify people. {suspects[column.name]}")
    return found


def _lists_people(column: Covariate, study: Study) -> bool:
    people = study.visits.participant.groupby(column.values).nunique()
    return not column.is_amount and (people == 1).mean() > 0.5


def _at_baseline(layout: Layout, values: pd.Series) -> pd.Series:
    """A value that nobody has at the baseline, such as a screening's, is each person's last before it."""
    table = layout.wide(values).loc[:, : layout.baseline]
    found = table[layout.baseline] if table[layout.baseline].notna().any() else table.ffill(axis=1)[layout.baseline]
    return found.astype(float if pd.api.types.is_numeric_dtype(values) else object)


def _characteristic(study: Study, layout: Layout, column: Covariate) -> Characteristic:
    if column.name not in study.cohort.own_columns and (rating := ratings(study.cohort).get(column.name)):
        totals = rating_values(study.cohort, rating)
        return Characteristic(column.name, _at_baseline(layout, totals))
    values = _at_baseline(layout, column.values) if column.changes else layout.of_person(column.values)
    return Characteristic(column.name, values)


def _classes(study: Study, layout: Layout) -> Groups:
    """A class that follows from a total is that of the baseline. One that is given is the person's first."""
    labels, of_visits = study.cohort.labels, study.visits.label
    if labels is None:
        return {None: layout.people}
    label_of = _at_baseline(layout, of_visits) if labels.scale else layout.of_person(of_visits)
    groups: Groups = {labels[label]: layout.people[label_of == label] for label in (0, 1)}
    return groups if all(map(len, groups.values())) else {None: layout.people}


def baseline_table(study: Study, layout: Layout, plan: Plan, primary: Outcome) -> BaselineTable:
    """Voice measures come last, with a row for each task. The usual columns end with the primary outcome."""
    found = [_characteristic(study, layout, column) for column in columns_of(study, plan)]
    if plan.table1 is None:
        is_listed = primary.kind in ("scale", "rating", "own") and primary.name in [each.name for each in found]
        outcomes = [] if is_listed else [primary]
    else:
        voice = [name for name in plan.table1 if not _is_column(study.cohort, name)]
        outcomes = [each for name in voice for each in study.outcomes if each.kind in DEFINED and each.name == name]
    found += [Characteristic(each.name, _at_baseline(layout, each.values), each) for each in outcomes]
    if layout.trial is None:
        return BaselineTable(_classes(study, layout), layout.people, found)
    return BaselineTable(layout.arms, layout.people[layout.of_person(layout.trial.arm_of).notna()], found)
