"""The command that tells the voices of one microphone apart."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tcc_core.cli import terminal
from tcc_core.cli.arguments import Channel, Json, Track

if TYPE_CHECKING:
    pass


def speakers(
    file: Annotated[Path, Argument(help="A recording.", readable=False)],
    voices: Annotated[int | None, Option(help="How many speak. Without it, one voice is told from two.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the turns, as .rttm or .TextGrid.")] = None,
    channel: Channel = None,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Propose who speaks when. Nothing is removed until you give the turns to another command."""
    from tcc_core.hardware import reuse_memory
    from tcc_core.opening import find_speakers
    from tcc_core.records.recordings import REMOVED
    from tcc_core.turns.writing import RTTM_LIMIT, check_turns_path, write_turns

    if output:
        check_turns_path(output)
    name = os.fsencode(file).decode(errors="replace")
    reuse_memory(largest_mb=32)
    with terminal.bar() as progress:
        proposal, duration_s = find_speakers(file, name, voices, channel, track, progress)
    terminal.warn(*proposal.warnings)
    if output:
        written = write_turns(output, name, proposal.turns, duration_s)
        if written != output:
            terminal.warn(f"{output} holds other turns, which may have been corrected, so it is left as it was.")
        terminal.warn(f"Wrote {written}. Listen, and then name the participant's voice with --turns and --speaker.")
        if written.suffix.lower() == ".rttm" and proposal.seconds_of(REMOVED):
            terminal.warn(RTTM_LIMIT)
    if as_json:
        terminal.emit(proposal.summary(name))
        return
    rows = []
    for voice in proposal.voices:
        own = [turn for turn in proposal.turns if turn.speaker == voice]
        longest = max(own, key=lambda turn: turn.end_s - turn.start_s)
        heard = f"{longest.start_s:.1f} s to {longest.end_s:.1f} s"
        rows.append((voice, f"{proposal.seconds_of(voice):.0f} s", len(own), heard))
    terminal.table(["Voice", "Time", "Turns", "Its longest turn"], rows)
    terminal.say(f"{proposal.seconds_of(REMOVED):.0f} s are doubtful, and were given to nobody.")
