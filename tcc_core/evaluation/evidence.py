"""Everything that is worked out about one run. `reporting.run_views` puts it into words and tables."""

from dataclasses import dataclass

import pandas as pd

from tcc_core.evaluation import audits
from tcc_core.evaluation.audits import Checks, Rival
from tcc_core.evaluation.metrics import Bootstrap, Estimate
from tcc_core.evaluation.seeds import bootstrap_run, by_seed, by_split
from tcc_core.evaluation.subgroups import usual_subgroups
from tcc_core.evaluation.targets import target_of
from tcc_core.records.runs import Run

Figures = dict[str, Estimate]
"""By metric."""


@dataclass(frozen=True)
class Evidence:
    draws: Bootstrap
    checks: Checks
    rivals: list[Rival]
    """On the run's own folds. A thing that does not vary in the cohort has no rival."""
    subgroups: dict[str, Figures]
    folds: dict[str, Figures]
    sites: dict[str, Figures]
    seeds: dict[int, Figures]
    splits: dict[str, Figures]


def evaluate(run: Run) -> Evidence:
    target, draws, tested = target_of(run.info.cohort), bootstrap_run(run), run.by_visit
    own = target.bootstrap(tested)

    def of_each(parts: dict[str, pd.DataFrame]) -> dict[str, Figures]:
        return {name: target.bootstrap(visits).estimates() for name, visits in parts.items()}

    return Evidence(
        draws=draws,
        checks=target.checks(run, draws),
        rivals=[
            target.rival(name, tested.assign(score=target.rival_scores(run, name, columns)), own)
            for name, columns in audits.rival_inputs(run).items()
        ],
        subgroups=of_each(usual_subgroups(run)),
        folds=of_each(run.by_fold()),
        sites=of_each(run.by_site()),
        seeds=by_seed(run),
        splits=by_split(run),
    )
