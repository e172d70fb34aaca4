"""Commands that measure voices."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from tcc_core import outputs
from tcc_core.cli import batch, terminal
from tcc_core.cli.arguments import Channel, CohortName, Interviewer, Json, Recordings, Runs, Speaker, Track, Turns
from tcc_core.cli.packing import Deidentify, Keep, LeaveOut


def measure(
    paths: Recordings,
    task: Annotated[str, Option(help="vowel for a sustained vowel. Any other task is measured as speech.")] = "",
    turns: Turns = None,
    speaker: Speaker = None,
    interviewer: Interviewer = None,
    channel: Channel = None,
    track: Track = None,
    csv: Annotated[Path | None, Option(help="Write one row per recording to this file.")] = None,
    as_json: Json = False,
) -> None:
    """Measure rate, pauses, pitch and voice quality, with Praat."""
    from tcc_core.cohorts.tasks import task_name
    from tcc_core.features.voice.definitions import measures_of
    from tcc_core.features.voice.measuring import measure_file
    from tcc_core.reporting.exports import is_measure_table, measure_rows

    if csv:
        outputs.check(csv, ".csv", "a table of measures", is_measure_table)
    task = task_name(task)
    results = batch.Batch(paths, turns, speaker, interviewer, channel, track).each(measure_file, task)
    if csv:
        batch.write_csv(csv, results, measure_rows)
    measured = [result for result in results if "error" not in result]
    if as_json:
        terminal.emit(results)
    else:
        for result in measured:
            terminal.say(result["file"])
            rows = [(each.title, each.text(result["measures"][each.name]), each.unit) for each in measures_of(task)]
            terminal.table(["Measure", "Value", "Unit"], rows)
            terminal.say("")
    raise typer.Exit(int(len(measured) < len(results)))


def export(
    cohort: CohortName,
    output: Annotated[Path, Option("--output", "-o", help="The CSV or xlsx file to write.")],
    run: Runs = None,
    deidentify: Deidentify = False,
    keep: Keep = None,
    leave_out: LeaveOut = None,
    leave_out_identifiers: Annotated[
        bool, Option("--leave-out-identifiers", help="Leave out every column that is pointed out as a likely one.")
    ] = False,
    egemaps: Annotated[bool, Option("--egemaps", help="Add the 88 eGeMAPS features. It needs openSMILE.")] = False,
) -> None:
    """Write one table for the statistician: a row for each participant, visit and task, with a data dictionary."""
    from tcc_core.errors import with_options
    from tcc_core.handing.disclosure import Disclosure
    from tcc_core.handing.exporting import export_cohort
    from tcc_core.records.models import NOTICES
    from tcc_core.storage import cohort_store, run_store
    from tcc_core.training import staleness

    stored = cohort_store.load(cohort)
    runs = [run_store.load(name) for name in dict.fromkeys(run or [])]
    disclosure = Disclosure(deidentify, tuple(keep or ()), tuple(leave_out or ()), leave_out_identifiers)
    with terminal.bar() as progress:
        made, written = export_cohort(stored, runs, disclosure, output, progress, egemaps)
    terminal.warn(*made.warnings, *with_options(made.identifiers), *made.remarks)
    terminal.warn(*(stale.command_advice for stale in staleness.of_runs(runs).values()))
    terminal.warn(f"Wrote {' and '.join(map(str, written))}.")
    if stored.invented:
        terminal.warn(NOTICES["invented"])
