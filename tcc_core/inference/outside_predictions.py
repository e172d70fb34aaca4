"""A table of another model's predictions, as a run."""

import shlex

import numpy as np
import pandas as pd

from tcc_core import visit_values, workspace
from tcc_core.cohorts.lookup import resolved
from tcc_core.errors import TccError
from tcc_core.evaluation.targets import choose_target
from tcc_core.inference.outside_runs import store_outside_run
from tcc_core.names import vocabulary
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import Margin
from tcc_core.records.runs import Run, RunInfo
from tcc_core.records.settings import Settings
from tcc_core.tables.reading import TableSource
from tcc_core.tables.table import Table
from tcc_core.training import options
from tcc_core.training.selection import usable_visits

_USUAL_COLUMNS = ("probability", "prob", "score", "prediction", "predicted", "pred", "estimate", "heldout", "ypred")
_UNCHECKED = (
    "These predictions were made elsewhere. The workbench cannot check that their model was kept from these people."
)


def _usual_column(table: Table) -> str | None:
    found = [column for column in table.columns if vocabulary(column) in _USUAL_COLUMNS]
    return found[0] if len(found) == 1 else None


def prediction_columns(source: TableSource) -> tuple[list[str], str | None]:
    """A table's columns, and the one that plainly holds the predictions."""
    table = visit_values.read(source, _USUAL_COLUMNS)
    return table.columns, _usual_column(table)


def _prediction_column(table: Table, chosen: str | None) -> str:
    if column := chosen or _usual_column(table):
        return table.need(column)
    raise TccError(
        f"Say which column of {table.name} holds the predictions: it has {', '.join(table.columns[:40])}",
        option="--column NAME",
    )


def judge_predictions(
    cohort: Cohort,
    source: TableSource,
    name: str,
    settings: Settings,
    column: str | None = None,
    threshold: float | None = None,
) -> Run:
    """Store and return the run. `settings` gives the task, and the total or the classes that were predicted."""
    workspace.check_name(name, "model")
    settings = resolved(cohort, options.check(settings))
    target = choose_target(cohort, settings)
    named = (*_USUAL_COLUMNS, vocabulary(column or ""))
    matched = visit_values.match_rows(source, cohort, settings.task, named)
    column = _prediction_column(matched.table, column)
    values = matched.means([column])[column].dropna()
    usable = usable_visits(cohort, settings, target)
    if not (visits := [visit for visit in usable if visit.id in values.index]):
        raise TccError(f"{matched.table.name} has no prediction for any visit with speech and a true value.")
    scores = pd.Series([values[visit.id] for visit in visits])
    calibration = target.outside_calibration(scores, np.array([target.truth(visit) for visit in visits]), threshold)
    if isinstance(calibration, Margin):
        scores = scores.clip(calibration.lowest, calibration.highest)
    warnings = [_UNCHECKED, *matched.warnings]
    if without := len(usable) - len(visits):
        warnings.append(f"{without} visit(s) have no prediction, and were left out.")
    command = ["tcc", "judge", cohort.name, matched.table.name, "--name", name, "--column", column]
    if threshold is not None:
        command += ["--threshold", f"{threshold:g}"]
    return store_outside_run(
        cohort,
        visits,
        target,
        settings.but(model=name),
        pd.DataFrame({"score": scores, "fold": matched.folds([visit.id for visit in visits])}),
        calibration,
        checkpoint=name,
        outside="table",
        command=shlex.join(command + options.flags(settings.model_dump(exclude_defaults=True))),
        warnings=warnings,
    )


def methods(info: RunInfo) -> dict[str, str]:
    return {
        "Features": "They were computed outside the workbench.",
        "Model": f"The model, {info.settings.model}, was run outside the workbench.",
        "Design": "The predictions were taken as given. How their model was trained and tested is for "
        "the author to state.",
    }
