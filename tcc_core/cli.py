"""The `tcc` command. Each command imports what it needs, so that `tcc --help` is quick."""

import os
import subprocess
import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tcc_core import terminal
from tcc_core.errors import TccError, describe
from tcc_core.models.catalog import MODELS

cli = typer.Typer(
    help="Study depression in speech with the TCC model. For research, never diagnosis.",
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False,
)  # fmt: skip

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or mps.")]
Speaker = Annotated[str | None, Option(help="The participant's name in the turns.")]
Channel = Annotated[int | None, Option(help="Use only this channel: 1 is left, 2 is right.")]
CohortName = Annotated[str, Argument(help="A name from `tcc list cohorts`.")]
RunId = Annotated[str, Argument(help="A run from `tcc list runs`.")]
Folds = Annotated[int, Option(help="Of the speaker protocol. 1 is a single held-out quarter.")]
Seed = Annotated[int, Option(help="Decides the splits, the first weights and the batches.")]
Steps = Annotated[int | None, Option(help="Per fit. By default 400 to 3000, with the cohort's size.")]
Scheduler = Annotated[str | None, Option(help="Send the fits to this Dask scheduler.")]
Sampling = Annotated[str, Option(help="windows, or the paper's turns of 3 to 12 s: turns.")]
Balance = Annotated[bool, Option("--balance-speakers", help="Choose equally many people per class, as the paper did.")]


@cli.command()
def app(port: Annotated[int | None, Option(help="8501, or the next free one.")] = None) -> None:
    """Open the workbench in the browser."""
    command = [sys.executable, "-m", "tcc_ui", *[f"--server.port={port}"] * bool(port)]
    if os.name == "posix":
        os.execv(sys.executable, command)
    raise typer.Exit(subprocess.call(command))


def _recordings(paths: list[Path]) -> Iterator[Path]:
    from tcc_core.cohorts.sources import audio_files

    for path in paths:
        yield from (audio_files(path) if path.is_dir() else []) or [path]


@cli.command()
def score(
    paths: Annotated[list[Path], Argument(help="Recordings, or folders of them.", readable=False)],
    checkpoint: Annotated[str, Option(help="A name from `tcc list checkpoints`, or a file.")] = "tcc-kernel",
    turns: Annotated[Path | None, Option(help="RTTM, Audacity labels or a start/end/speaker table.")] = None,
    speaker: Speaker = None,
    channel: Channel = None,
    csv: Annotated[Path | None, Option(help="Write one row per segment to this file.")] = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Score recordings, segment by segment."""
    from tcc_core import scoring
    from tcc_core.cohorts.turns import check_covers
    from tcc_core.models import checkpoint as checkpoints
    from tcc_core.reporting import exports

    files = list(_recordings(paths))
    if csv:
        terminal.check_output(csv, ".csv")
    if turns:
        check_covers(turns, len(files))
    notice, results = checkpoints.load(checkpoint, device).card.notice, []
    with terminal.bar() as progress:
        for done, file in enumerate(files):
            progress(done / len(files), file.name)
            try:
                if file.is_dir():
                    raise TccError(f"{file} holds no recordings.")
                result = scoring.score(file, checkpoint, turns=turns, speaker=speaker, channel=channel, device=device)
                terminal.warn(*(f"{file}: {warning}" for warning in result.warnings))
                results.append(result.to_dict())
            except TccError as error:
                terminal.warn(str(error))
                results.append({"file": str(file), "error": str(error)})
    if csv:
        csv.write_bytes(exports.to_csv(exports.score_rows(results)))
    scored = [r for r in results if "error" not in r]
    if as_json:
        terminal.emit(results)
    elif scored:
        title = f"Score (0 {scored[0]['negative_label']}, 1 {scored[0]['positive_label']})"
        rows = [
            (r["file"], f"{r['score']:.2f}", f"{r['threshold']:.2f}", f"{r['speech_s']:.0f} s", len(r["segments"]))
            for r in scored
        ]
        terminal.table(["File", terminal.printable(title), "Threshold", "Speech", "Segments"], rows)
    if notice and scored:
        terminal.warn(notice)
    raise typer.Exit(int(len(scored) < len(results)))


@cli.command("import")
def import_(
    source: Annotated[Path, Argument(help="A corpus's folder, or a table (CSV, TSV or xlsx).")],
    name: Annotated[str, Option(help="The cohort's name.")],
    format_: Annotated[str | None, Option("--format", help="table, daic-woz, e-daic, modma, eatd or androids.")] = None,
    audio: Annotated[Path | None, Option(help="The folder of recordings, if not the table's.")] = None,
    column: Annotated[list[str] | None, Option(help="ROLE=NAME, such as participant=MRN. May be repeated.")] = None,
    positive: Annotated[str | None, Option(help="The class column's positive value.")] = None,
    negative: Annotated[str | None, Option(help="Its negative value.")] = None,
    cutoff: Annotated[float | None, Option(help="The lowest positive score. 10 for the PHQ.")] = None,
    highest: Annotated[float | None, Option(help="The highest score of another questionnaire.")] = None,
    missing_items: Annotated[int, Option(help="How many PHQ items may be missing.")] = 1,
    dates: Annotated[str | None, Option(help="The order in dates: dmy, mdy or ymd.")] = None,
    speaker: Speaker = None,
    channel: Channel = None,
    task: Annotated[str, Option(help="Of Androids: interview, reading or both.")] = "interview",
    replace: Annotated[bool, Option("--replace", help="Replace a cohort of this name.")] = False,
    as_json: Json = False,
) -> None:
    """Make a cohort from a corpus or a table. The source is never changed."""
    from tcc_core.cohorts import importing
    from tcc_core.cohorts.options import ImportOptions

    if any("=" not in pair for pair in column or []):
        raise TccError("Write each --column as ROLE=NAME, such as participant=MRN.")
    options = ImportOptions(
        format=format_, audio=audio, columns=dict(pair.split("=", 1) for pair in column or []), positive=positive,
        negative=negative, cutoff=cutoff, highest=highest, missing_items=missing_items, dates=dates,
        speaker=speaker, channel=channel, task=task,
    )  # fmt: skip
    with terminal.bar() as progress:
        cohort = importing.import_cohort(importing.preview(source, options), name, replace, progress)
    terminal.warn(*cohort.notes, *(f"Excluded {each.item}: {each.reason}" for each in cohort.excluded))
    terminal.warn(*(f"{visit.name}: {warning}" for visit in cohort.visits for warning in visit.warnings()))
    if as_json:
        terminal.emit(cohort.summary())
    else:
        line = (
            "{name}: {participants} participants, {visits} visits ({positive_visits} “{positive_label}”), {files} files"
        )
        terminal.say(f"{line.format_map(cohort.summary())}, {len(cohort.excluded)} exclusions.")


@cli.command()
def train(
    cohort: CohortName,
    model: Annotated[str, Option(help=", ".join(MODELS))] = "tcc-kernel",
    heads: Annotated[int, Option(help="1, 2, 4, 8 or 16.")] = 4,
    protocol: Annotated[str, Option(help="speaker, official, site or paper.")] = "speaker",
    folds: Folds = 5,
    seed: Seed = 0,
    max_steps: Steps = None,
    save: Annotated[str | None, Option(help="Also train on everyone, and keep that checkpoint by this name.")] = None,
    early_stopping: Annotated[bool, Option(help="Stop once validation no longer improves.")] = True,
    augment: Annotated[bool, Option(help="Vary the training segments.")] = True,
    sampling: Sampling = "windows",
    balance_speakers: Balance = False,
    device: Device = "auto",
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Train a model, and measure it on held-out data."""
    from tcc_core.cohorts import store
    from tcc_core.training import experiment
    from tcc_core.training.settings import Settings
    from tcc_core.training.tasks import Venue

    settings = Settings(
        model=model, heads=heads, protocol=protocol, folds=folds, seed=seed, max_steps=max_steps,
        early_stopping=early_stopping, augment=augment, sampling=sampling, balance_speakers=balance_speakers,
    )  # fmt: skip
    with terminal.bar() as progress:
        run, warnings = experiment.train(store.load(cohort), settings, Venue(device, scheduler, progress), save)
    terminal.warn(*warnings, *[f"Saved checkpoint {save}."] * bool(save))
    terminal.show_run(run, as_json)


@cli.command()
def validate(
    checkpoint: Annotated[str, Argument(help="A checkpoint's name or file.")],
    cohort: CohortName,
    ids_differ: Annotated[
        bool, Option("--ids-differ", help="Equal ids in the two cohorts are different people.")
    ] = False,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Measure a frozen checkpoint on a new cohort, leaving out people it was trained on."""
    from tcc_core.cohorts import store
    from tcc_core.models.checkpoint import load
    from tcc_core.training.validate import validate as run_validation

    with terminal.bar() as progress:
        run = run_validation(load(checkpoint, device), store.load(cohort), ids_differ, progress)
    terminal.show_run(run, as_json)


@cli.command()
def reproduce(
    cohort: CohortName,
    folds: Folds = 1,
    seed: Seed = 0,
    max_steps: Steps = None,
    sampling: Sampling = "windows",
    balance_speakers: Balance = False,
    device: Device = "auto",
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Run every experiment of the paper, under its protocol and on unseen speakers. It resumes if repeated."""
    from tcc_core.cohorts import store
    from tcc_core.training.reproduce import reproduce as run_all
    from tcc_core.training.settings import Settings
    from tcc_core.training.tasks import Venue

    base = Settings(folds=folds, seed=seed, max_steps=max_steps, sampling=sampling, balance_speakers=balance_speakers)
    with terminal.bar() as progress:
        made, warnings = run_all(store.load(cohort), base, Venue(device, scheduler, progress))
    terminal.warn(
        *warnings, "The paper's tables and figures are on the Evaluation page, under “The paper's experiments”."
    )
    terminal.show_runs(made, as_json)


@cli.command()
def compare(first: RunId, second: RunId, as_json: Json = False) -> None:
    """Say whether two runs differ in UA per visit (the first minus the second)."""
    from tcc_core.evaluation import runs
    from tcc_core.evaluation.compare import compare as compare_runs

    found = compare_runs(runs.load(first), runs.load(second))
    terminal.warn(*found.cautions)
    if as_json:
        values = {"difference": found.ua.value, "difference_ci": found.ua[1:], "verdict": found.verdict}
        terminal.emit(
            values | {"auc_difference": found.auc.value, "auc_difference_ci": found.auc[1:], "paired": found.paired}
        )
    else:
        terminal.say(found.verdict)


@cli.command()
def report(
    run: RunId,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")],
    prevalence: Annotated[float | None, Option(help="For predictive values. By default the cohort's own.")] = None,
) -> None:
    """Write a run's report: one file that opens offline, with no audio, paths or participant ids."""
    from tcc_core.evaluation import evidence, runs
    from tcc_core.reporting.report import render

    terminal.check_output(output, ".html")
    output.write_text(render(evidence.weigh(runs.load(run)), prevalence), encoding="utf-8")
    terminal.warn(f"Wrote {output}.")


class Listed(StrEnum):
    cohorts = "cohorts"
    runs = "runs"
    checkpoints = "checkpoints"


@cli.command("list")
def list_(what: Listed, as_json: Json = False) -> None:
    """List what is stored, bundled runs and checkpoints included."""
    from tcc_core import workspace
    from tcc_core.cohorts import store
    from tcc_core.evaluation import runs
    from tcc_core.models import cards

    if what == Listed.runs:
        opened, problems = workspace.open_each(runs.paths(), runs.read)
        terminal.show_runs(opened, as_json)
    else:
        if what == Listed.cohorts:
            cohorts, problems = store.listing()
            rows, keys = (
                [cohort.summary() for cohort in cohorts],
                "name participants visits positive_visits positive_label",
            )
        else:
            found, problems = cards.listing()
            rows, keys = [card.summary(path) for path, card in found], "name model cohort positive_label notice"
        if as_json:
            terminal.emit(rows)
        else:
            header = [key.replace("_", " ").capitalize() for key in keys.split()]
            terminal.table(header, ([row[key] if row[key] is not None else "" for key in keys.split()] for row in rows))
    terminal.warn(*problems)


@cli.command()
def relocate(cohort: CohortName, folder: Annotated[Path, Argument(help="Where its files are now.")]) -> None:
    """Point a cohort at its folder's new place."""
    from tcc_core.cohorts import upkeep

    terminal.say(f"Cohort {cohort} now reads its files from {upkeep.relocate(cohort, folder).root}.")


@cli.command()
def remove(
    cohort: CohortName,
    participant: Annotated[str | None, Option(help="Remove only this person.")] = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Erase a cohort or a participant, with saved recordings and cached features. Source files stay."""
    from tcc_core.cohorts import upkeep
    from tcc_core.training.usage import users_of

    for kind, names in zip(("Runs", "Checkpoints"), users_of(cohort, participant), strict=True):
        terminal.warn(f"{kind} that used this data, which stay: {', '.join(names) or 'none'}.")
    if yes or typer.confirm("Erase it for good?", err=True, abort=True):
        upkeep.remove(cohort, participant)


@cli.command()
def encoder(folder: Annotated[Path | None, Argument(help="A Whisper model's folder.")] = None) -> None:
    """Download the Whisper encoder, or name a folder that holds one."""
    from tcc_core.models import encoder as whisper

    if folder:
        whisper.choose(folder)
    terminal.say(f"The encoder is {whisper.load().identity}, in {whisper.find()}.")


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        cli(prog_name="tcc")
    except Exception as error:
        if os.environ.get("TCC_DEBUG"):
            raise
        terminal.warn(describe(error))
        sys.exit(1)


if __name__ == "__main__":
    main()
