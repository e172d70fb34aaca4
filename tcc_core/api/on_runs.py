"""The public calls that make and compare runs."""

from pathlib import Path

import pandas as pd

from tcc_core import scorers
from tcc_core.api.arguments import stored_cohort, stored_run
from tcc_core.api.results import Cohort, Comparison, Run
from tcc_core.features.words.model_files import SENTENCE_ENCODER
from tcc_core.inference.scorer import ValidationOptions
from tcc_core.models.catalog import spec_of, usual_model
from tcc_core.progress import silent
from tcc_core.records.settings import Settings
from tcc_core.reporting.run_documents import compare_stored_runs
from tcc_core.storage import run_store


def train(
    cohort: Cohort | str,
    *,
    model: str | None = None,
    heads: int = 4,
    protocol: str = "speaker",
    folds: int = 5,
    seed: int = 0,
    seeds: int = 1,
    max_steps: int | None = None,
    save: str | None = None,
    early_stopping: bool = True,
    augment: bool = True,
    pretrained: bool = True,
    teacher: bool = False,
    sampling: str = "windows",
    balance_speakers: bool = False,
    task: str | None = None,
    target: str | None = None,
    classes_from: str | None = None,
    cutoff: float | None = None,
    encoder: str | Path | None = None,
    download: bool = False,
    features: str | Path | None = None,
    adapt_to_site: bool = False,
    reference: str | None = None,
    device: str = "auto",
    scheduler: str | None = None,
) -> Run:
    """Train a model, and test it on held-out data. Returns the run, with the DataFrames `metrics` and `predictions`.

    model: "tcc-kernel" (the default), "tcc-softmax", or another in docs/models.md. heads: 1, 2, 4, 8 or 16.
    protocol: test on new people ("speaker", in `folds` folds), on each "site" in turn, on the "official" split, or
        as the "paper" did, on other segments of the same people.
    seed, seeds: the first seed, and with how many the whole test is repeated.
    max_steps, early_stopping, augment: a network's steps for each fit (by default 400 to 3,000, and twice that with a
        teacher), and its training.
    pretrained: TCC begins at the bundled starting weights. False trains it from nothing, as the paper does.
    teacher: TCC also learns from an `encoder`, which the saved model then does not need.
    save: also train a model to keep under this name, for `score` and `validate`.
    sampling, balance_speakers: "turns" and True choose the data as the paper did. task: use only this speech task.
    target: a scale whose total to estimate. classes_from, cutoff: or else a scale to make the two classes from.
    encoder: a pretrained encoder's hub name or folder. features: a table of your own columns to learn from.
    download: agree to fetch the sentence encoder of "words-linear", if it is not on this machine.
    adapt_to_site, reference: centre each site on its own visits, or on those named as "COLUMN=VALUE".
    device, scheduler: where the fits run. `scheduler` is a Dask scheduler's address.

    Finished fits are kept, so a call that was interrupted resumes when it is repeated.
    """
    from tcc_core.training import experiment
    from tcc_core.training.scheduling import ExecutionOptions

    settings = Settings(
        model=model or usual_model(encoder, features, teacher),
        heads=heads,
        protocol=protocol,
        folds=folds,
        seed=seed,
        seeds=seeds,
        max_steps=max_steps,
        early_stopping=early_stopping,
        augment=augment,
        pretrained=pretrained,
        teacher=teacher,
        sampling=sampling,
        balance_speakers=balance_speakers,
        task=task,
        target=target,
        classes_from=classes_from,
        cutoff=cutoff,
        encoder=str(encoder) if encoder else None,
        features=str(features) if features else None,
        adapt_to_site=adapt_to_site,
        reference=reference,
    )
    if download and spec_of(settings.model).needs_words:
        SENTENCE_ENCODER.need(settings.encoder, may_download=True)
    trained = experiment.train(stored_cohort(cohort), settings, ExecutionOptions(device, scheduler), save)
    return Run(trained.run, trained.warnings)


def validate(
    checkpoint: str | Path,
    cohort: Cohort | str,
    *,
    ids_differ: bool = False,
    adapt_to_site: bool = False,
    reference: str | None = None,
    task: str | None = None,
    classes_from: str | None = None,
    cutoff: float | None = None,
    device: str = "auto",
) -> Run:
    """Test a frozen `checkpoint`, named as for `score`, on another cohort. Returns the run.

    People whom it was trained on are left out. They are known by their audio, and by their ids unless `ids_differ`
    says that equal ids are different people. The other arguments are those of `train`.
    """

    options = ValidationOptions(ids_differ, adapt_to_site, reference, task, classes_from, cutoff)
    return Run(scorers.find(checkpoint).validate(stored_cohort(cohort), options, device, silent))


def judge(
    cohort: Cohort | str,
    table: str | Path | pd.DataFrame,
    *,
    name: str,
    column: str | None = None,
    threshold: float | None = None,
    task: str | None = None,
    target: str | None = None,
    classes_from: str | None = None,
    cutoff: float | None = None,
) -> Run:
    """Make a run from the predictions of another model, called `name`, to judge it by the same evidence.

    table: a file or DataFrame with a row for each visit: participant, visit, and the prediction under `column`.
    threshold: where a prediction turns positive. For probabilities it is 0.5 unless given.
    target: the scale whose totals were predicted. The other arguments are those of `train`.
    """
    from tcc_core.inference.outside_predictions import judge_predictions

    settings = Settings(task=task, target=target, classes_from=classes_from, cutoff=cutoff)
    source = ("predictions.csv", table.to_csv(index=False).encode()) if isinstance(table, pd.DataFrame) else Path(table)
    return Run(judge_predictions(stored_cohort(cohort), source, name, settings, column, threshold))


def load_run(run: str) -> Run:
    """Open a stored or bundled run by its `id`. `tcc list runs` shows them."""
    return Run(run_store.load(run))


def compare(first: Run | str, second: Run | str) -> Comparison:
    """Say whether two runs differ per visit in balanced accuracy, or for a total in mean error.

    Returns the `difference` (first minus second), its 95% `difference_ci`, a `verdict` in words, and `cautions`.
    """
    found = compare_stored_runs(stored_run(first), stored_run(second))
    return Comparison(found.main.value, found.main.interval, found.main.sample.people, found.verdict, found.cautions)
