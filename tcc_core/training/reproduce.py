"""Every experiment of the paper's section 4, under its protocol and on unseen speakers."""

from tcc_core import workspace
from tcc_core.cohorts.lookup import resolved
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Run
from tcc_core.records.settings import Settings
from tcc_core.training import scheduling
from tcc_core.training.experiment import Experiment, store_run
from tcc_core.training.options import paper_experiments, settle
from tcc_core.training.prepared import PreparedCohort, prepare
from tcc_core.training.scheduling import ExecutionOptions


def plan(prepared: PreparedCohort, base: Settings) -> list[Experiment]:
    every = paper_experiments(resolved(prepared.cohort, base))
    tag = workspace.digest(prepared.facts.model_dump(), settle(every[0], prepared.facts.segments).model_dump())[:6]
    return [Experiment(prepared, settings, tag) for settings in every]


def reproduce_paper(cohort: Cohort, base: Settings, execution: ExecutionOptions) -> tuple[list[Run], list[str]]:
    """The stored runs, and warnings. `base` gives the folds, seed, steps and sampling."""
    prepared = prepare(cohort, base, execution.progress)
    experiments = plan(prepared, base)
    scheduling.finish(prepared, [each for experiment in experiments for each in experiment.fits()], execution)
    return [store_run(cohort, experiment.run()) for experiment in experiments], prepared.warnings
