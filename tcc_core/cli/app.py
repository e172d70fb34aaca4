"""The list of commands, and how a refusal ends one."""

import os
import subprocess
import sys
from typing import Annotated

import typer
from typer import Option

from tcc_core.cli import (
    checking,
    cohorts,
    collecting,
    downloads,
    importing,
    measuring,
    packing,
    planning,
    results,
    scoring,
    speakers,
    studying,
    terminal,
    training,
    transcribing,
)
from tcc_core.errors import TccError, describe

cli = typer.Typer(
    help="Study depression in speech with the TCC model. For research, never diagnosis.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@cli.command()
def app(port: Annotated[int | None, Option(help="8501, or the next free one.")] = None) -> None:
    """Open the workbench in the browser."""
    command = [sys.executable, "-m", "tcc_ui"]
    if port:
        command.append(f"--server.port={port}")
    if os.name == "posix":
        os.execv(sys.executable, command)
    raise typer.Exit(subprocess.call(command))


cli.command()(scoring.score)
cli.command("import")(importing.import_)
cli.command()(importing.example)
cli.command()(collecting.collect)
cli.command()(checking.check)
cli.command()(measuring.measure)
cli.command()(speakers.speakers)
cli.command()(transcribing.transcribe)
cli.command()(measuring.export)
cli.command()(packing.pack)
cli.command()(packing.unpack)
cli.command()(packing.key)
cli.command("sample-size")(planning.sample_size)
cli.command()(planning.plan)
cli.command()(studying.study)
cli.command()(training.train)
cli.command()(training.validate)
cli.command()(training.judge)
cli.command()(training.reproduce)
cli.command()(results.compare)
cli.command()(transcribing.words)
cli.command()(results.report)
cli.command("list")(results.list_)
cli.command()(cohorts.history)
cli.command()(cohorts.relocate)
cli.command()(cohorts.remove)
cli.command()(downloads.download)
cli.command()(downloads.encoder)


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        cli(prog_name="tcc")
    except Exception as error:
        if os.environ.get("TCC_DEBUG"):
            raise
        terminal.warn(str(error) if isinstance(error, TccError) else describe(error))
        sys.exit(1)
