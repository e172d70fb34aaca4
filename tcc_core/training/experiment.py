"""A run from start to end: split, fit, predict, store."""

import dataclasses
import platform
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
import pandas as pd

from tcc_core import workspace
from tcc_core.cohorts.lookup import resolved
from tcc_core.errors import TccError
from tcc_core.features.interviewer import interviewer_keys, interviewer_table
from tcc_core.models.catalog import spec_of, training_inputs
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Fold, Run, RunInfo
from tcc_core.records.settings import Settings
from tcc_core.storage import checkpoint_store, erasures, run_store
from tcc_core.training import options, scheduling, splits
from tcc_core.training.basis import basis_of_new_run
from tcc_core.training.export import make_checkpoint
from tcc_core.training.folds import FoldPlan
from tcc_core.training.planned import PlannedFit
from tcc_core.training.prepared import PreparedCohort, prepare
from tcc_core.training.scheduling import ExecutionOptions
from tcc_core.version import __version__ as __version__

_LIBRARIES = ["torch", "numpy", "scikit-learn", "av", "soxr", "silero-vad"]


def versions(prepared: PreparedCohort) -> dict[str, str]:
    own = {"tcc-workbench": __version__, "python": platform.python_version()}
    libraries = [library for extractor in prepared.extractors.values() for library in extractor.libraries]
    return own | {name: version(name) for name in _LIBRARIES + libraries}


class Experiment:
    """One model under one protocol. Making one checks that the cohort can be split, and trains nothing."""

    def __init__(self, prepared: PreparedCohort, settings: Settings, reproduction: str | None = None) -> None:
        self.prepared, self.reproduction = prepared, reproduction
        self.settings = options.settle(resolved(prepared.cohort, settings), prepared.facts.segments)
        try:
            self.seeds = [
                [
                    FoldPlan(prepared, own, split)
                    for split in splits.make_splits(prepared.visits, prepared.data.visit, own)
                ]
                for own in self.settings.each_seed()
            ]
        except TccError as error:
            sentences = [str(error), prepared.data.target.words.strata_remark, *prepared.warnings]
            raise TccError(" ".join(filter(None, sentences))) from error
        self.folds = self.seeds[0]
        self.visits, self.details = prepared.tables()
        tag = workspace.digest(
            [each.path.name for each in self.fits()],
            self.settings.model_dump(),
            prepared.facts.model_dump(),
            self.visits.to_json(),
            self.details.to_json(),
            reproduction,
            prepared.caveats,
            *interviewer_keys(prepared.visits),
        )
        self.id = f"{prepared.cohort.name}-{settings.model}-{settings.protocol}-{tag[:6]}".replace(" ", "-")

    def fits(self) -> list[PlannedFit]:
        return [each for folds in self.seeds for fold in folds for each in fold.fits()]

    def final(self) -> FoldPlan:
        split = splits.final_split(self.prepared.visits, self.prepared.data.visit, self.settings.seed)
        return FoldPlan(self.prepared, self.folds[0].settings, split)

    def _scores(self, segments: np.ndarray, outputs: np.ndarray, fold: int) -> pd.DataFrame:
        data = self.prepared.data
        columns = {"visit": data.visit[segments], "segment": data.row[segments], "fold": fold}
        return pd.DataFrame(columns | {"score": np.round(data.target.score(outputs), 8)})

    def _run_of_seed(self, plans: list[FoldPlan]) -> Run:
        data, person = self.prepared.data, self.visits.participant.to_numpy()
        folds, tables, shared, dev = [], [], set(), pd.DataFrame()
        for number, plan in enumerate(plans):
            (fit, calibration), split = plan.result(), plan.split
            folds.append(Fold(name=split.name, calibration=calibration, learning=fit.learning))
            tables.append(self._scores(split.test, fit.test, number))
            shared |= set(person[plan.trained_visits()]) & set(person[data.visit[split.test]])
            if split.validates_on_dev:
                dev = self._scores(split.validation, fit.validation, number)
        inputs = {"mfcc", *training_inputs(self.settings)}
        info = RunInfo(
            id=self.id,
            settings=self.settings,
            cohort=self.prepared.facts,
            folds=folds,
            shared_participants=len(shared),
            command=options.command(self.prepared.cohort.name, self.settings),
            versions=versions(self.prepared),
            extractors={name: ref for name, ref in data.extractors.items() if name in inputs},
            reproduction=self.reproduction,
            demonstration="invented" if self.prepared.cohort.invented else None,
            warnings=self.prepared.caveats,
        )
        trained = [plan.trained_visits().tolist() for plan in plans]
        return Run(info, self.visits, pd.concat(tables, ignore_index=True), trained, self.details, dev)

    def run(self) -> Run:
        """Once its fits are finished."""
        first, *later = map(self._run_of_seed, self.seeds)
        info = first.info.but(folds_of_later_seeds=[run.info.folds for run in later])
        return dataclasses.replace(
            first,
            info=info,
            interviewer=interviewer_table(self.prepared.cohort, self.prepared.visits),
            later_seeds=[dataclasses.replace(run, info=info.of_later_seed(n)) for n, run in enumerate(later)],
        )


def store_run(cohort: Cohort, run: Run) -> Run:
    """A run that is stored already came out the same from the cohort as it is now, so it gets the present basis."""
    basis = basis_of_new_run(cohort, run)
    with erasures.writing(cohort):
        run_store.save(dataclasses.replace(run, info=run.info.but(basis=basis)))
        with workspace.lock("runs"):
            path = run_store.locate(run.info.id)
            if (stored := run_store.read_info(path)).basis != basis:
                workspace.write(path / "run.json", stored.but(basis=basis).encode())
    return run_store.load(run.info.id)


class Trained(NamedTuple):
    run: Run
    warnings: list[str]
    saved_as: str | None


def train(
    cohort: Cohort, settings: Settings, execution: ExecutionOptions, save: str | None = None, may_rename: bool = False
) -> Trained:
    """The run is stored. With `save`, one more fit, which tests nobody, becomes a checkpoint.

    A name that is taken is refused at once, unless `may_rename` lets it get a number.
    """
    if save is not None and not (spec := spec_of(settings.model)).can_be_saved:
        inputs = "words" if spec.needs_words else "your own columns"
        raise TccError(f"A model of {inputs} cannot be saved, since a new recording would lack them.")
    prepared = prepare(cohort, settings, execution.progress)
    experiment = Experiment(prepared, settings)
    prepared.warnings.extend(options.without_starting_weights(settings))
    if save is not None and not may_rename:
        checkpoint_store.place_for(save, experiment.id)
    final = experiment.final().fits() if save else []
    scheduling.finish(prepared, experiment.fits() + final, execution)
    run = store_run(cohort, experiment.run())
    name = None
    if save:
        execution.progress(1, "Writing the checkpoint")
        encoded = make_checkpoint(save, experiment.final(), run.info).encode()
        with workspace.lock("checkpoints"), erasures.writing(cohort):
            name = checkpoint_store.free_name(save, experiment.id) if may_rename else save
            workspace.write(checkpoint_store.place_for(name, experiment.id), encoded)
        if name != save:
            prepared.warnings.append(f"The name {save} was taken meanwhile, so the model was saved as {name}.")
    return Trained(run, prepared.warnings, name)
