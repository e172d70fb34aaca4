"""Rebuild the bundled runs and checkpoints: `python -m tcc_core.bundle CORPORA VOICES`."""

import dataclasses
import os
import shutil
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tcc_core import hardware, workspace
from tcc_core.cli import terminal
from tcc_core.evaluation import listing
from tcc_core.importers.importing import import_cohort
from tcc_core.importers.previews import ImportRequest
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import ImportOptions
from tcc_core.records.runs import Run
from tcc_core.records.settings import USUAL_HEADS, Settings
from tcc_core.storage import checkpoint_store, run_store
from tcc_core.training import reproduce, scheduling
from tcc_core.training.experiment import Experiment
from tcc_core.training.export import make_checkpoint
from tcc_core.training.prepared import prepare
from tcc_core.training.scheduling import ExecutionOptions

DEMONSTRATIONS = {"acted": "acted", "voices": "control"}
CHECKPOINTS = {
    "acted-tcc-kernel-taught-speaker-3-seeds",
    "acted-tcc-softmax-taught-speaker-3-seeds",
    "acted-tcc-kernel-speaker",
    "acted-tcc-softmax-speaker",
    "acted-tcc-whisper-speaker",
    "acted-encoder-linear-speaker",
}
"""The runs whose model is also saved."""
TAUGHT = Settings(pretrained=True, teacher=True, seeds=3)
STAGES = {
    "attention": ("acted", [Settings(model=model) for model in ("tcc-kernel", "tcc-softmax")]),
    "whisper": ("acted", [Settings(model=model) for model in ("tcc-whisper", "whisper-logistic", "mfcc-logistic")]),
    "measures": ("acted", [Settings(model="measures-linear", protocol=name) for name in ("speaker", "site")]),
    "paper": ("acted", [Settings(model=model, protocol="paper") for model in ("tcc-kernel", "tcc-softmax")]),
    "control": ("voices", [Settings(), Settings(protocol="paper")]),
    "sites": ("acted", [Settings(model=model, protocol="site") for model in ("whisper-logistic", "mfcc-logistic")]),
    "sites-tcc": ("acted", [Settings(model=model, protocol="site") for model in ("tcc-kernel", "tcc-whisper")]),
    "sites-softmax": ("acted", [Settings(model="tcc-softmax", protocol="site")]),
    "seeds": ("acted", [Settings(model=model, seeds=3) for model in ("tcc-kernel", "tcc-softmax")]),
    "encoder": (
        "acted",
        [
            Settings(model="encoder-linear"),
            Settings(model="encoder-linear", protocol="site"),
            Settings(model="encoder-linear", protocol="site", adapt_to_site=True),
        ],
    ),
    "pretrained": ("acted", [Settings(pretrained=True, protocol=name, seeds=3) for name in ("speaker", "site")]),
    "taught": ("acted", [TAUGHT, TAUGHT.but(protocol="site")]),
    "taught-softmax": (
        "acted",
        [TAUGHT.but(model="tcc-softmax"), TAUGHT.but(model="tcc-softmax", protocol="site", seeds=1)],
    ),
    "taught-control": ("voices", [Settings(pretrained=True), TAUGHT.but(seeds=1)]),
}
# TCC's validation UA leaves chance only after about 150 steps, so a smaller budget would compare untrained models.
REPRODUCTION = Settings(folds=1, max_steps=300)
NAMES = [*STAGES, "reproduction"]


def _model_name(settings: Settings) -> str:
    return f"{settings.model}-{settings.recipe}" if settings.recipe else settings.model


def _run_name(experiment: Experiment) -> str:
    settings, words = experiment.settings, [experiment.prepared.cohort.name]
    if experiment.reproduction:
        words.append("reproduction")
    words.append(_model_name(settings))
    if settings.heads != USUAL_HEADS:
        words.append(f"{settings.heads}h")
    words.append(settings.protocol)
    if settings.seeds > 1:
        words.append(f"{settings.seeds}-seeds")
    if settings.adapts:
        words.append("adapted")
    return "-".join(words)


def _store(experiment: Experiment) -> Run:
    run, name = experiment.run(), _run_name(experiment)
    info = run.info
    run = dataclasses.replace(run, info=info.but(id=name, demonstration=DEMONSTRATIONS[info.cohort.name]))
    shutil.rmtree(run_store.BUNDLED / name, ignore_errors=True)
    run_store.save(run, run_store.BUNDLED)
    return run


def _bundle(cohort: Cohort, settings: Settings, execution: ExecutionOptions) -> None:
    prepared = prepare(cohort, settings, execution.progress)
    experiment = Experiment(prepared, settings)
    is_saved = _run_name(experiment) in CHECKPOINTS
    scheduling.finish(prepared, experiment.fits() + (experiment.final().fits() if is_saved else []), execution)
    run = _store(experiment)
    if is_saved:
        name = _model_name(settings)
        encoded = make_checkpoint(name, experiment.final(), run.info).encode()
        (workspace.BUNDLED_CHECKPOINTS / f"{name}{checkpoint_store.SUFFIX}").write_bytes(encoded)


def _reproduction(cohort: Cohort, execution: ExecutionOptions) -> None:
    prepared = prepare(cohort, REPRODUCTION, execution.progress)
    experiments = reproduce.plan(prepared, REPRODUCTION)
    scheduling.finish(prepared, [each for experiment in experiments for each in experiment.fits()], execution)
    for experiment in experiments:
        _store(experiment)


def main(
    corpora: Annotated[Path, Argument(help="A folder that holds RAVDESS, EmoDB and nEMO, unpacked.")],
    voices: Annotated[Path | None, Argument(help="The coin-toss control's table. Without it, its runs stay.")] = None,
    work: Annotated[Path, Option(help="A workspace for features and finished fits.")] = Path("build/bundle"),
    scheduler: Annotated[str | None, Option(help="Send the fits to this Dask scheduler.")] = None,
    only: Annotated[list[str] | None, Option(help=f"A stage to run, of {', '.join(NAMES)}. Repeat for more.")] = None,
) -> None:
    """Each stage is stored as it ends, and the command resumes if repeated."""
    chosen = only or NAMES
    if unknown := set(chosen) - set(NAMES):
        raise typer.BadParameter(f"There is no stage named {', '.join(sorted(unknown))}.")
    os.environ["TCC_HOME"] = str(work)
    hardware.reuse_memory()
    for folder in (run_store.BUNDLED, workspace.BUNDLED_CHECKPOINTS):
        folder.mkdir(exist_ok=True)
    requests = [ImportRequest(corpora, "acted", ImportOptions(format="acted"), "replace")]
    if voices:
        requests.append(ImportRequest(voices, "voices", mode="replace"))
    with terminal.bar() as progress:
        execution = ExecutionOptions(scheduler=scheduler, progress=progress)
        cohorts = {request.name: import_cohort(request, progress) for request in requests}
        for stage, (name, every) in STAGES.items():
            if stage in chosen and name in cohorts:
                for settings in every:
                    _bundle(cohorts[name], settings, execution)
        if "reproduction" in chosen:
            _reproduction(cohorts["acted"], execution)
    listing.write_bundled()


if __name__ == "__main__":
    typer.run(main)
