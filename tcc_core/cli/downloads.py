"""Commands that fetch other people's models."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tcc_core.cli import terminal


class Downloadable(StrEnum):
    dam = "dam"


def download(
    what: Downloadable,
    source: Annotated[
        Path | None, Option("--from", help="Install from this file, on a machine that is offline.")
    ] = None,
) -> None:
    """Fetch DAM, Kintsugi Health's model of depression and anxiety in English speech."""
    from tcc_core import scorers

    model = scorers.DOWNLOADS[what]
    if source is None:
        terminal.warn(model.offer)
    with terminal.bar() as progress:
        warnings = model.install(source, progress) if source else model.fetch(progress)
    terminal.warn(*filter(None, [scorers.find(what.upper()).notice]), *warnings)
    if scorers.is_own_name(what):
        terminal.warn(f"A checkpoint of your own is named {what}, and keeps it. For this one, write {what.upper()}.")
    terminal.say(f"{model.title} is installed. Use it as a checkpoint: tcc score FILE --checkpoint {what}")


def encoder(folder: Annotated[Path | None, Argument(help="An encoder's folder.")] = None) -> None:
    """Download the usual Whisper encoder, or name a folder that holds an encoder."""
    from tcc_core.features import encoder_files
    from tcc_core.features.encoder import choose, load

    with terminal.bar() as progress:
        found = choose(folder) if folder else load(None, progress)
    terminal.say(f"The encoder is {found.identity}, in {folder.resolve() if folder else encoder_files.find()}.")
