"""Rebuild the bundled runs and checkpoints: `python -m tcc_core.bundle CORPORA VOICES`."""

import dataclasses
import os
import shutil
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tcc_core import workspace
from tcc_core.cohorts import importing
from tcc_core.cohorts.manifest import Cohort
from tcc_core.cohorts.options import ImportOptions
from tcc_core.commands import terminal
from tcc_core.evaluation import runs
from tcc_core.evaluation.runs import Run
from tcc_core.models import cards
from tcc_core.training import reproduce, tasks
from tcc_core.training.experiment import Experiment
from tcc_core.training.export import make_checkpoint
from tcc_core.training.material import gather
from tcc_core.training.settings import Settings
from tcc_core.training.tasks import Venue

NOTICES = {
    "acted": "Demonstration only: this model learned acted sadness. It does not measure depression.",
    "voices": "A control: each person's label is a coin toss, so there is nothing to learn.",
}
CHECKPOINTS = {("acted", model, "speaker") for model in ("tcc-kernel", "tcc-softmax", "tcc-whisper")}
STAGES = {
    "attention": ("acted", [Settings(model=model) for model in ("tcc-kernel", "tcc-softmax")]),
    "whisper": ("acted", [Settings(model=model) for model in ("tcc-whisper", "whisper-logistic", "mfcc-logistic")]),
    "paper": ("acted", [Settings(model=model, protocol="paper") for model in ("tcc-kernel", "tcc-softmax")]),
    "control": ("voices", [Settings(), Settings(protocol="paper")]),
    "sites": ("acted", [Settings(model=model, protocol="site") for model in ("whisper-logistic", "mfcc-logistic")]),
    "sites-tcc": ("acted", [Settings(model=model, protocol="site") for model in ("tcc-kernel", "tcc-whisper")]),
}
# TCC's validation UA leaves chance only after about 150 steps, so a smaller budget would compare untrained models.
REPRODUCTION = Settings(folds=1, max_steps=300)
NAMES = [*STAGES, "reproduction"]


def _store(experiment: Experiment) -> Run:
    run = experiment.run()
    info, heads = run.info, run.info.settings.heads
    words = [info.cohort.name, *["reproduction"] * bool(info.reproduction), info.settings.model]
    name = "-".join([*words, *[f"{heads}h"] * (heads != 4), info.protocol])
    run = dataclasses.replace(run, info=info.model_copy(update={"id": name, "notice": NOTICES[info.cohort.name]}))
    shutil.rmtree(runs.BUNDLED / name, ignore_errors=True)
    runs.save(run, runs.BUNDLED)
    return run


def _stage(cohort: Cohort, every: list[Settings], venue: Venue) -> None:
    needy = max(every, key=lambda settings: "whisper" in settings.model)
    material = gather(cohort, needy, venue.progress)
    experiments = [Experiment(material, settings) for settings in every]
    saved = [e for e in experiments if (cohort.name, e.settings.model, e.settings.protocol) in CHECKPOINTS]
    finals = [task for experiment in saved for task in experiment.final().tasks()]
    tasks.finish(material, finals + [task for experiment in experiments for task in experiment.tasks()], venue)
    for experiment in experiments:
        run, name = _store(experiment), experiment.settings.model
        if experiment in saved:
            encoded = make_checkpoint(name, experiment.final(), run.info).encode()
            (workspace.BUNDLED_CHECKPOINTS / f"{name}{cards.SUFFIX}").write_bytes(encoded)


def _reproduction(cohort: Cohort, venue: Venue) -> None:
    material = gather(cohort, REPRODUCTION, venue.progress)
    experiments = reproduce.plan(material, REPRODUCTION)
    tasks.finish(material, [task for experiment in experiments for task in experiment.tasks()], venue)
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
    for folder in (runs.BUNDLED, workspace.BUNDLED_CHECKPOINTS):
        folder.mkdir(exist_ok=True)
    with terminal.bar() as progress:
        venue = Venue(scheduler=scheduler, progress=progress)
        drafts = {"acted": importing.preview(corpora, ImportOptions(format="acted"))}
        drafts |= {"voices": importing.preview(voices, ImportOptions())} if voices else {}
        cohorts = {name: importing.import_cohort(draft, name, True, progress) for name, draft in drafts.items()}
        for stage, (name, every) in STAGES.items():
            if stage in chosen and name in cohorts:
                _stage(cohorts[name], every, venue)
        if "reproduction" in chosen:
            _reproduction(cohorts["acted"], venue)


if __name__ == "__main__":
    typer.run(main)
