"""Commands that make runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tcc_core.cli import terminal
from tcc_core.cli.arguments import (
    Adapt,
    Balance,
    ClassesFrom,
    CohortName,
    Cutoff,
    Device,
    Download,
    Folds,
    Json,
    Reference,
    Sampling,
    Scheduler,
    Seed,
    Steps,
    Target,
    Task,
)
from tcc_core.cli.transcribing import agrees_to_download
from tcc_core.models.catalog import MODELS, spec_of, usual_model


def train(
    cohort: CohortName,
    model: Annotated[
        str | None,
        Option(help=f"{', '.join(MODELS)}. By default tcc-kernel, or the linear one for --encoder or --features."),
    ] = None,
    heads: Annotated[int, Option(help="1, 2, 4, 8 or 16.")] = 4,
    protocol: Annotated[str, Option(help="speaker, official, site or paper.")] = "speaker",
    folds: Folds = 5,
    seed: Seed = 0,
    seeds: Annotated[int, Option(help="Repeat the whole test with this many seeds, in one run.")] = 1,
    max_steps: Steps = None,
    save: Annotated[
        str | None, Option(help="Also train a model to keep by this name. A fifth of the people set its threshold.")
    ] = None,
    early_stopping: Annotated[bool, Option(help="Stop once validation no longer improves.")] = True,
    augment: Annotated[bool, Option(help="Vary the training segments.")] = True,
    pretrained: Annotated[
        bool, Option(help="Begin TCC at the bundled starting weights, or else from nothing, as the paper does.")
    ] = True,
    teacher: Annotated[
        bool, Option(help="Have an encoder teach TCC. The saved model scores without the encoder.")
    ] = False,
    sampling: Sampling = "windows",
    balance_speakers: Balance = False,
    task: Task = None,
    target: Target = None,
    classes_from: ClassesFrom = None,
    cutoff: Cutoff = None,
    encoder: Annotated[
        str | None,
        Option(help="The hub name or folder of a Whisper, wav2vec 2.0, HuBERT, WavLM or sentence model."),
    ] = None,
    download: Download = False,
    features: Annotated[Path | None, Option(help="A table of your own columns for each visit, to learn from.")] = None,
    adapt_to_site: Adapt = False,
    reference: Reference = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Train a model, and measure it on held-out data."""
    from tcc_core.features.words.model_files import SENTENCE_ENCODER
    from tcc_core.hardware import reuse_memory
    from tcc_core.records.settings import Settings
    from tcc_core.storage import cohort_store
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
        encoder=encoder,
        features=str(features) if features else None,
        adapt_to_site=adapt_to_site,
        reference=reference,
    )
    stored, needs_words = cohort_store.load(cohort), spec_of(settings.model).needs_words
    download = needs_words and agrees_to_download(SENTENCE_ENCODER, encoder, download)
    reuse_memory()
    with terminal.bar() as progress:
        if download:
            SENTENCE_ENCODER.need(encoder, download, progress)
        run, warnings, _ = experiment.train(stored, settings, ExecutionOptions(device, scheduler, progress), save)
    terminal.warn(*warnings)
    if save:
        terminal.warn(f"Saved checkpoint {save}.")
    terminal.show_run(run, as_json)


def validate(
    checkpoint: Annotated[str, Argument(help="A checkpoint's name or file, or dam.")],
    cohort: CohortName,
    ids_differ: Annotated[
        bool, Option("--ids-differ", help="Equal ids in the two cohorts are different people.")
    ] = False,
    adapt_to_site: Adapt = False,
    reference: Reference = None,
    task: Task = None,
    classes_from: ClassesFrom = None,
    cutoff: Cutoff = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Measure a frozen checkpoint on a new cohort, leaving out people it was trained on."""
    from tcc_core import scorers
    from tcc_core.hardware import reuse_memory
    from tcc_core.inference.scorer import ValidationOptions
    from tcc_core.storage import cohort_store

    reuse_memory(largest_mb=32)
    options = ValidationOptions(ids_differ, adapt_to_site, reference, task, classes_from, cutoff)
    with terminal.bar() as progress:
        run = scorers.find(checkpoint).validate(cohort_store.load(cohort), options, device, progress)
    terminal.show_run(run, as_json)


def judge(
    cohort: CohortName,
    table: Annotated[Path, Argument(help="A row for each visit, with participant, visit and the prediction.")],
    name: Annotated[str, Option(help="What to call the model that made them.")],
    column: Annotated[str | None, Option(help="The column of predictions.")] = None,
    threshold: Annotated[
        float | None, Option(help="Where a prediction turns positive. For probabilities, 0.5 by default.")
    ] = None,
    task: Task = None,
    target: Annotated[str | None, Option(help="The predictions are totals of this scale.")] = None,
    classes_from: ClassesFrom = None,
    cutoff: Cutoff = None,
    as_json: Json = False,
) -> None:
    """Make a run from another model's predictions, to judge it by the same evidence."""
    from tcc_core.inference.outside_predictions import judge_predictions
    from tcc_core.records.settings import Settings
    from tcc_core.storage import cohort_store

    settings = Settings(task=task, target=target, classes_from=classes_from, cutoff=cutoff)
    terminal.show_run(judge_predictions(cohort_store.load(cohort), table, name, settings, column, threshold), as_json)


def reproduce(
    cohort: CohortName,
    folds: Folds = 1,
    seed: Seed = 0,
    max_steps: Steps = None,
    sampling: Sampling = "windows",
    balance_speakers: Balance = False,
    task: Task = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Run every experiment of the paper, under its protocol and on unseen speakers. It resumes if repeated."""
    from tcc_core.hardware import reuse_memory
    from tcc_core.records.settings import Settings
    from tcc_core.storage import cohort_store
    from tcc_core.training.reproduce import reproduce_paper
    from tcc_core.training.scheduling import ExecutionOptions

    base = Settings(
        folds=folds, seed=seed, max_steps=max_steps, sampling=sampling, balance_speakers=balance_speakers, task=task
    )
    reuse_memory()
    with terminal.bar() as progress:
        made, warnings = reproduce_paper(cohort_store.load(cohort), base, ExecutionOptions(device, scheduler, progress))
    terminal.warn(
        *warnings, "The paper's tables and figures are on the Evaluation page, under “The paper's experiments”."
    )
    terminal.show_runs(made, as_json)
