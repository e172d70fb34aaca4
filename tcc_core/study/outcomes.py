"""A cohort as the study's questions see it: its visits, and everything that has a value at them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

import pandas as pd

from tcc_core import workspace
from tcc_core.cohorts.visit_order import baseline_of, visit_names
from tcc_core.evaluation.metrics import CROSS_VALIDATION_WIDENING
from tcc_core.records.cohorts import Cohort
from tcc_core.records.scales import Scale
from tcc_core.records.visits import Visit


@dataclass(frozen=True, eq=False)
class Outcome:
    """A measure, perhaps of one task, or a scale, or a run's held-out predictions."""

    kind: Literal["measure", "scale", "prediction"]
    name: str
    task: str | None
    title: str
    unit: str
    values: pd.Series
    """For each of the study's visits."""
    halves: pd.DataFrame | None = None
    folds: pd.Series | None = None
    """Of cross-validated predictions: whose model gave each."""

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})"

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

    @cached_property
    def warnings(self) -> list[str]:
        of_sources = [warning for source in self.sources for warning in source.warnings()]
        return list(dict.fromkeys([*self.remarks, *of_sources]))

    @cached_property
    def fingerprint(self) -> str:
        """Names the data that any of its answers can rest on, whichever questions and runs are chosen.

        Those are the visits' values, order and sound, and which recordings have measures. Where files lie, what they
        are called, and the cohort's name and history are no part of it.
        """
        cohort, visits = self.cohort, []
        for visit in cohort.visits:
            parts = {task: visit.of_task(task) for task in visit.tasks}
            sound = {task: (part.key, part.timelines) for task, part in parts.items()}
            visits.append((*visit.id, visit.date, cohort.label_name(visit), visit.scores, visit.info, sound))
        measured = {
            (outcome.task or "", int(row))
            for outcome in self.outcomes
            if outcome.kind == "measure"
            for row in outcome.values.dropna().index
        }
        scales = [scale.model_dump() for scale in cohort.scales]
        return workspace.digest(visits, sorted(measured), scales, visit_names(cohort), baseline_of(cohort))[:12]

    @property
    def measures(self) -> list[Outcome]:
        """All that is set against the scales."""
        return [outcome for outcome in self.outcomes if outcome.kind != "scale"]

    def totals(self, scale: Scale) -> Outcome:
        return next(each for each in self.outcomes if each.kind == "scale" and each.name == scale.name)

    def own_column(self, name: str) -> pd.Series:
        return pd.Series([visit.info.get(name) or None for visit in self.cohort.visits], dtype=object)

    def pairs(self, x: pd.Series, y: pd.Series) -> pd.DataFrame:
        return pd.DataFrame({"participant": self.visits.participant, "x": x, "y": y})


def open_study(cohort: Cohort, sources: Sequence[MeasureSource], remarks: Sequence[str] = ()) -> Study:
    rows = [(*visit.id, cohort.label_of(visit)) for visit in cohort.visits]
    visits = pd.DataFrame(rows, columns=["participant", "visit", "label"]).astype({"label": float})
    outcomes = []
    for scale in cohort.scales:
        totals = pd.Series([visit.scores.get(scale.name) for visit in cohort.visits], dtype=float)
        outcomes.append(Outcome("scale", scale.name, None, scale.name, "points", totals))
    outcomes += [outcome for source in sources for outcome in source.outcomes()]
    outcomes.sort(key=lambda outcome: ["scale", "prediction", "measure"].index(outcome.kind))
    return Study(cohort, visits, outcomes, sources, remarks)
