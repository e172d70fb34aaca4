"""Merging one recording's task, turns, channel and track."""

from collections.abc import Callable

from tcc_core.records.recordings import AudioFile, Turns
from tcc_core.records.source import SourceFile, selection_of


def _with_file_of(turns: Turns | None, given: Turns | None) -> Turns | None:
    """Turns that stay are no longer said to be behind their file."""
    if turns and turns.source and given:
        return turns.but(source=given.source, source_sha256=given.source_sha256)
    return turns


def merged_selection(
    here: AudioFile, given: AudioFile, said: SourceFile, replaces: bool, source_wins: Callable[[str], bool]
) -> AudioFile:
    """`source_wins` is asked about each part that both sides have changed.

    What an addition does not say stays as it was, so that it never lets an interviewer back in.
    """
    ours, theirs, changes = selection_of(here), selection_of(given), {"turns": _with_file_of(here.turns, given.turns)}
    for name, now in theirs.items():
        was = said.selection.get(name, now)
        if now in (was, ours[name]) or not (now or replaces):
            continue
        # A transcript that comes later wins over an answer to our own proposal.
        is_first_transcript = name == "turns" and not was and not (here.turns and here.turns.origin == "given")
        if ours[name] == was or is_first_transcript or source_wins(name):
            changes[name] = getattr(given, name)
    return here.changed(**changes)


def remembered_selection(given: AudioFile, said: SourceFile | None, replaces: bool) -> dict[str, object]:
    earlier = said.selection if said and not replaces else {}
    return {name: now or earlier.get(name, now) for name, now in selection_of(given).items()}
