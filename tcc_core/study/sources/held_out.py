"""A run's held-out scores. A visit is known by its sound, so a corrected id keeps its prediction."""

import re
from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from tcc_core.cohorts.lookup import task_heard
from tcc_core.errors import TccError
from tcc_core.evaluation.targets import target_of
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import VOWEL
from tcc_core.records.runs import Run
from tcc_core.study.outcomes import Column, Outcome, Place
from tcc_core.training import staleness


def speech_keys(cohort: Cohort, run: Run) -> dict[tuple[str, str], str]:
    """By participant and visit: the name of the speech that this run would hear."""
    task = task_heard(cohort, run.info.settings)
    spoken = (visit.speech(task) for visit in cohort.visits)
    return {visit.id: visit.key for visit in spoken if visit.files}


def held_out_predictions(cohort: Cohort, run: Run) -> pd.DataFrame:
    """`held_out`, `fold`, any `low` and `high`, and the run's outputs, indexed by participant and visit."""
    if run.info.shared_participants:
        raise TccError(
            f"Run {run.info.id} was tested on people it was trained on, so its predictions are not held out."
        )
    tested = run.by_visit
    table = pd.DataFrame({"held_out": tested.score, "fold": [run.info.folds[number].name for number in tested.fold]})
    table = table.join(tested.filter(["low", "high"]))
    for name in run.info.outputs:
        table[name] = tested.row.map(run.segments.set_index("visit")[name])
    by_sound = table.groupby(tested.key).last()
    keys = {visit_id: key for visit_id, key in speech_keys(cohort, run).items() if key in by_sound.index}
    if not keys:
        raise TccError(f"Run {run.info.id} was tested on none of the speech that cohort {cohort.name} has now.")
    return by_sound.loc[list(keys.values())].set_axis(pd.MultiIndex.from_tuples(keys, names=["participant", "visit"]))


class HeldOutScores:
    def __init__(self, cohort: Cohort, run: Run, title: str | None = None) -> None:
        """`title` tells it from other runs. Without one, it is the only run, and its columns do not name it."""
        self._cohort, self._run, self._info, self._title = cohort, run, run.info, title
        self._predictions, self._target = held_out_predictions(cohort, run), target_of(run.info.cohort)
        self.task = task_heard(cohort, run.info.settings)

    @cached_property
    def stale(self) -> staleness.Staleness | None:
        return staleness.of_run(self._run)

    def _out_of_date(self) -> list[str]:
        return [self.stale.sentence] if self.stale else []

    def outcomes(self) -> list[Outcome]:
        """The run's score, and any further output."""
        info, name = self._info, self._title or self._info.scorer_title
        found = self._predictions.reindex([visit.id for visit in self._cohort.visits]).reset_index(drop=True)
        unit = "on its own scale" if info.is_on_own_scale else self._target.unit
        folds = found.fold if len(info.folds) > 1 else None
        titles = {output: f"{output.capitalize()} value of {name}" for output in info.outputs}
        outcomes: list[Outcome] = []
        for column, title in (titles or {"held_out": f"Held-out score of {name}"}).items():
            outcome_name = f"{info.id} {column}" if outcomes else info.id
            outcomes.append(Outcome("prediction", outcome_name, self.task, title, unit, found[column], folds=folds))
        return outcomes

    def _score_meaning(self) -> str:
        info, meaning = self._info, self._target.score_meaning
        if info.is_on_own_scale:
            meaning = f"It is on the model's own scale, where higher is more like “{info.cohort.labels.positive}”."
        unseen = "" if info.outside else ", which was not trained on this person"
        seed = f", seed {info.settings.seed}" if info.folds_of_later_seeds else ""
        run = f"run {info.id}, {info.protocol} protocol{seed}"
        whose = f"The visit's score by {info.scorer_title}{unseen} ({run})."
        return " ".join([whose, meaning, *self._out_of_date(), *info.remarks])

    def columns(self, places: Sequence[Place]) -> dict[str, Column]:
        info = self._info
        table = self._predictions.reindex([visit.id for visit, _ in places]).reset_index(drop=True)
        table.loc[[task == VOWEL or self.task not in (None, task) for _, task in places]] = None
        if all(fold.name.isdigit() for fold in info.folds):
            table["fold"] = pd.to_numeric(table.fold).astype("Int64")
        columns = {
            "held_out": Column(table.held_out, "", self._score_meaning()),
            "fold": Column(table.fold, "", f"The fold of run {info.id} in which the visit was tested."),
        }
        for name in info.outputs:
            whose = f"The {name} value of {info.scorer_title}, on its own scale."
            meaning = " ".join([whose, *self._out_of_date(), *info.remarks])
            columns[f"held_out_{name}"] = Column(table[name], "", meaning)
        ending = "_" + re.sub(r"\W+", "_", info.id) if self._title else ""
        return {name + ending: column for name, column in columns.items()}

    def warnings(self) -> list[str]:
        """That the cohort itself is invented is said apart."""
        info = self._info
        remarks = (info.but(demonstration=None) if info.demonstration == "invented" else info).remarks
        return self._out_of_date() + remarks

    def methods(self) -> list[str]:
        return []
