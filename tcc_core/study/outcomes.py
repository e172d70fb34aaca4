"""A cohort as the study's questions see it: its visits, and everything that has a value at them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

import pandas as pd

from tcc_core import workspace
from tcc_core.cohorts.columns import Rating, Readings, own_texts, rating_values
from tcc_core.cohorts.covariates import Covariate, groups_of
from tcc_core.cohorts.visit_order import baseline_of, visit_names
from tcc_core.evaluation.metrics import CROSS_VALIDATION_WIDENING
from tcc_core.records.cohorts import Cohort
from tcc_core.records.scales import Scale
from tcc_core.records.visits import Visit

Family = Literal["scale", "rating", "prediction", "measure", "language", "egemaps", "own"]
FAMILIES: dict[Family, str] = {
    "scale": "scales",
    "rating": "items and other ratings",
    "prediction": "model scores",
    "measure": "voice measures",
    "language": "language measures",
    "egemaps": "eGeMAPS features",
    "own": "own columns",
}
"""In the order in which they are shown. Each is corrected by itself for the number of its tests. Otherwise a drug that
moves the scales would loosen the threshold for the voice."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """Anything that has a number at a visit, perhaps for one task."""

    kind: Family
    name: str
    task: str | None
    title: str
    unit: str
    values: pd.Series
    """For each of the study's visits."""
    halves: pd.DataFrame | None = None
    folds: pd.Series | None = None
    """Of cross-validated predictions: whose model gave each."""
    is_in_proportion: bool | None = None
    """Whether its error is expected to grow with its level, as a frequency's does. That of decibels cannot."""
    part_of: str | None = None
    """The scale whose total it counts towards."""

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    @property
    def repeats_a_scale(self) -> bool:
        """It is a total that was chosen as a measure, and so stands among the outcomes twice."""
        return self.name == self.part_of

    @property
    def widening(self) -> float:
        return 1 if self.folds is None else CROSS_VALIDATION_WIDENING


Place = tuple[Visit, str]
"""A visit and one of its tasks. The task is empty where it names none, or the visit has no recording."""


class Column(NamedTuple):
    values: pd.Series
    unit: str
    meaning: str


class MeasureSource(Protocol):
    """Anything that gives a cohort's visits numbers. The study's questions and its table take any such."""

    def outcomes(self) -> list[Outcome]: ...

    def columns(self, places: Sequence[Place]) -> dict[str, Column]:
        """For the analysis table, by their names."""

    def warnings(self) -> list[str]:
        """They name nobody, since the report shows them."""

    def methods(self) -> list[str]:
        """Its sentences for a paper's methods."""


@dataclass(frozen=True, eq=False)
class Study:
    cohort: Cohort
    visits: pd.DataFrame
    """participant, visit and label. Each person's visits are in the order of time."""
    outcomes: list[Outcome]
    sources: Sequence[MeasureSource]
    remarks: Sequence[str] = ()
    """About the cohort's own files."""
    readings: Readings = field(default_factory=dict)
    whole: "Study | None" = None
    """The study before a plan's rules left any values out."""

    @cached_property
    def warnings(self) -> list[str]:
        of_sources = [warning for source in self.sources for warning in source.warnings()]
        return list(dict.fromkeys([*self.remarks, *of_sources]))

    @cached_property
    def fingerprint(self) -> str:
        """Names the data that any of its answers can rest on, whichever questions and runs are chosen.

        Those are the visits' values, order and sound, which recordings have measures, and the measures of their words.
        Where files lie, what they are called, and the cohort's name and history are no part of it.
        """
        if self.whole:
            return self.whole.fingerprint
        cohort, visits = self.cohort, []
        for visit in cohort.visits:
            parts = {task: visit.of_task(task) for task in visit.tasks}
            sound = {task: (part.key, part.timelines) for task, part in parts.items()}
            values = *visit.id, visit.date, cohort.label_name(visit), visit.scores, visit.info, sound
            visits.append((*values, visit.items) if visit.items else values)
        measured = {
            (outcome.task or "", int(row))
            for outcome in self.outcomes
            if outcome.kind == "measure"
            for row in outcome.values.dropna().index
        }
        scales = [scale.model_dump() for scale in cohort.scales]
        of_words = [(each.name, each.task, each.values.to_json()) for each in self.outcomes if each.kind == "language"]
        order = visit_names(cohort), baseline_of(cohort)
        return workspace.digest(visits, sorted(measured), scales, *order, *of_words)[:12]

    @cached_property
    def is_attended(self) -> pd.Series:
        """For each visit, whether it has any value. A wide table also gives those that were missed."""
        has_values = [bool(visit.scores or visit.files or visit.label is not None) for visit in self.cohort.visits]
        return pd.concat([pd.Series(has_values), *(each.values.notna() for each in self.outcomes)], axis=1).any(axis=1)

    @property
    def measures(self) -> list[Outcome]:
        """All that is set against the scales."""
        return [outcome for outcome in self.outcomes if outcome.kind != "scale"]

    def totals(self, scale: Scale) -> Outcome:
        return next(each for each in self.outcomes if each.kind == "scale" and each.name == scale.name)

    def own_column(self, name: str) -> pd.Series:
        return own_texts(self.cohort, name)

    def groups(self, name: str) -> Covariate:
        return groups_of(self.cohort, name, self.readings)

    def pairs(self, x: pd.Series, y: pd.Series) -> pd.DataFrame:
        return pd.DataFrame({"participant": self.visits.participant, "x": x, "y": y})


def open_study(cohort: Cohort, sources: Sequence[MeasureSource], remarks: Sequence[str] = ()) -> Study:
    rows = [(*visit.id, cohort.label_of(visit)) for visit in cohort.visits]
    visits = pd.DataFrame(rows, columns=["participant", "visit", "label"]).astype({"label": float})
    outcomes = []
    for scale in cohort.scales:
        totals = rating_values(cohort, Rating(scale.name))
        outcomes.append(Outcome("scale", scale.name, None, scale.name, "points", totals))
    outcomes += [outcome for source in sources for outcome in source.outcomes()]
    titles = Counter(outcome.title for outcome in outcomes)
    outcomes = [
        replace(each, title=f"{each.title} (your column)") if each.kind == "own" and titles[each.title] > 1 else each
        for each in outcomes
    ]
    outcomes.sort(key=lambda outcome: list(FAMILIES).index(outcome.kind))
    return Study(cohort, visits, outcomes, sources, remarks)
