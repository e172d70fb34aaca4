"""A run of a model that was not trained here, from one score for each visit."""

import platform

import pandas as pd

from tcc_core import workspace
from tcc_core.cohorts import summary
from tcc_core.errors import TccError
from tcc_core.evaluation.targets import Target
from tcc_core.features.interviewer import interviewer_keys, interviewer_table
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import Calibration, CutPoint, Margin
from tcc_core.records.runs import Fold, Run, RunInfo
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit
from tcc_core.training.experiment import store_run
from tcc_core.training.prepared import cohort_facts
from tcc_core.training.splits import smaller_class
from tcc_core.version import __version__ as __version__


def store_outside_run(
    cohort: Cohort,
    visits: list[Visit],
    target: Target,
    settings: Settings,
    scores: pd.DataFrame,
    calibration: Calibration | CutPoint | Margin,
    **about: object,
) -> Run:
    """`scores` has a row for each visit, with its score and its fold's name. `about` gives the rest of its RunInfo."""
    if not smaller_class(visits):
        raise TccError(f"Only one class of cohort {cohort.name} has scores, so nothing could be measured.")
    numbers, names = pd.factorize(scores.fold, sort=True)
    segments = scores.assign(visit=range(len(visits)), segment=0, fold=numbers)
    table, details = summary.audit_table(cohort, visits), summary.details_table(cohort, visits)
    facts = cohort_facts(cohort, visits, target, len(visits), settings.sampling)
    made_of = facts.model_dump(), calibration.model_dump(), about, table.to_json(), details.to_json(), scores.to_json()
    tag = workspace.digest(*made_of, *interviewer_keys(visits))[:6]
    info = RunInfo.model_validate(
        {
            "id": f"{cohort.name}-{about['checkpoint']}-external-{tag}".replace(" ", "-"),
            "settings": settings,
            "cohort": facts,
            "folds": [Fold(name=name, calibration=calibration) for name in names],
            "shared_participants": 0,
            "versions": {"tcc-workbench": __version__, "python": platform.python_version()},
            "demonstration": "invented" if cohort.invented else None,
            **about,
        }
    )
    interviewer = interviewer_table(cohort, visits)
    return store_run(cohort, Run(info, table, segments, [[] for _ in names], details, interviewer=interviewer))
