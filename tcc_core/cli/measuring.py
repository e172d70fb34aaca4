"""Commands that measure voices."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from tcc_core import outputs
from tcc_core.cli import batch, terminal
from tcc_core.cli.arguments import Channel, CohortName, Interviewer, Json, Recordings, Runs, Speaker, Track, Turns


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
) -> None:
    """Write one table for the statistician: a row for each participant, visit and task, with a data dictionary."""
    from tcc_core.features.voice.cohorts import measure_cohort
    from tcc_core.records.models import NOTICES
    from tcc_core.reporting.analysis_files import check_table_path, write_analysis_table
    from tcc_core.storage import cohort_store, run_store
    from tcc_core.study.sources import usual_sources
    from tcc_core.study.table import analysis_table

    check_table_path(output)
    runs = [run_store.load(name) for name in dict.fromkeys(run or [])]
    with terminal.bar() as progress:
        measured = measure_cohort(cohort_store.load(cohort), progress)
    written = write_analysis_table(analysis_table(measured.cohort, usual_sources(measured, runs)), output)
    terminal.warn(*measured.warnings, f"Wrote {' and '.join(map(str, written))}.")
    if measured.cohort.invented:
        terminal.warn(NOTICES["invented"])
