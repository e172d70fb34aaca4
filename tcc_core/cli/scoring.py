"""Commands that score recordings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from tcc_core import outputs
from tcc_core.cli import batch, terminal
from tcc_core.cli.arguments import Channel, Device, Interviewer, Json, Recordings, Speaker, Track, Turns
from tcc_core.progress import Progress
from tcc_core.workspace import DEFAULT_CHECKPOINT

if TYPE_CHECKING:
    from tcc_core.audio.recording import Recording


def score(
    paths: Recordings,
    checkpoint: Annotated[str, Option(help="A name from `tcc list checkpoints`, a file, or dam.")] = DEFAULT_CHECKPOINT,
    turns: Turns = None,
    speaker: Speaker = None,
    interviewer: Interviewer = None,
    channel: Channel = None,
    track: Track = None,
    csv: Annotated[Path | None, Option(help="Write one row per segment to this file.")] = None,
    whole_file: Annotated[
        bool, Option("--whole-file", help="For DAM: hear everything, exactly as its makers' pipeline does.")
    ] = False,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Score recordings, segment by segment."""
    from tcc_core import scorers
    from tcc_core.reporting.exports import is_score_table, score_rows
    from tcc_core.training import staleness

    if csv:
        outputs.check(csv, ".csv", "a table of scores", is_score_table)
    files = batch.Batch(paths, turns, speaker, interviewer, channel, track)
    scorer = scorers.find(checkpoint)
    score_recording, rows = scorer.open(device, whole_file), []

    def work(recording: "Recording", progress: Progress) -> batch.Document:
        result = score_recording(recording, progress)
        rows.extend(result.rows())
        return result.to_dict()

    results = files.each(work, exact=whole_file)
    if csv:
        batch.write_csv(csv, results, score_rows)
    if as_json:
        terminal.emit(results)
    elif rows:
        terminal.table(list(rows[0]), [list(row.values()) for row in rows])
    if scorer.notice and rows:
        terminal.warn(scorer.notice)
    if scorer.card and (stale := staleness.of_model(scorer.card)):
        terminal.warn(f"The data that {scorer.name} learned from have changed. {stale.reason}", stale.command_advice)
    raise typer.Exit(int(any("error" in result for result in results)))
