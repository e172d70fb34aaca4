"""Commands that score recordings."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tcc_core.commands import terminal
from tcc_core.commands.arguments import (
    Channel,
    Device,
    Json,
    Speaker,
)
from tcc_core.errors import TccError


def _recordings(paths: list[Path]) -> Iterator[Path]:
    from tcc_core.cohorts.sources import audio_files

    for path in paths:
        yield from (audio_files(path) if path.is_dir() else []) or [path]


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
        header = exports.to_csv(exports.score_rows([])).strip()
        if csv.is_file() and (content := csv.read_bytes()) and header not in content[: len(header) + 3]:
            raise TccError(f"{csv} exists and is not a table of scores, so it is left alone: give --csv a new name.")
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


def encoder(folder: Annotated[Path | None, Argument(help="A Whisper model's folder.")] = None) -> None:
    """Download the Whisper encoder, or name a folder that holds one."""
    from tcc_core.models import encoder as whisper

    if folder:
        whisper.choose(folder)
    terminal.say(f"The encoder is {whisper.load().identity}, in {whisper.find()}.")
