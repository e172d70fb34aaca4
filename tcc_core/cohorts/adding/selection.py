"""Merging one recording's task, turns, channel and track."""

from tcc_core.cohorts.adding.conflicts import Conflict, Conflicts
from tcc_core.cohorts.adding.offer import Offered
from tcc_core.cohorts.changes import turns_text, value_text
from tcc_core.records.recordings import AudioFile, Turns
from tcc_core.records.source import SourceFile, selection_of
from tcc_core.records.visits import Visit


def _with_file_of(turns: Turns | None, given: Turns | None) -> Turns | None:
    """Turns that stay are no longer said to be behind their file, and get the words that it has now."""
    if turns and turns.source and given:
        turns = turns.but(source=given.source, source_sha256=given.source_sha256)
    if turns and given and turns.timeline == given.timeline:
        turns = turns.but(turns=given.turns)
    return turns


def _conflict(part: str, here: AudioFile, visit: Visit, given: AudioFile, said: SourceFile) -> Conflict:
    now, ours = (turns_text(each) if part == "turns" else getattr(each, part) for each in (given, here))
    sentence = f"You corrected the {part} of {given.name} ({visit.name}), and the source has changed that too."
    outcomes = f"Keep {value_text(ours)}", f"Take {value_text(now)}"
    was = None if part == "turns" else said.selection.get(part)
    return Conflict(visit, part, sentence, outcomes, was, now, ours, given.name)


def merged(
    here: AudioFile, visit: Visit, offered: Offered, said: SourceFile, replaces: bool, conflicts: Conflicts
) -> AudioFile:
    """The same sound, under its present name.

    What an addition does not say stays as it was, so that it never lets an interviewer back in.
    """
    given, ours = offered.file, selection_of(here)
    changes: dict[str, object] = {"turns": _with_file_of(here.turns, given.turns)}
    for name, now in selection_of(given).items() if offered.place else ():
        was = said.selection.get(name, now)
        if now in (was, ours[name]) or not (now or replaces):
            continue
        # A transcript that comes later wins over an answer to our own proposal.
        is_first_transcript = name == "turns" and not was and not (here.turns and here.turns.origin == "given")
        if ours[name] == was or is_first_transcript or conflicts.source_wins(_conflict(name, here, visit, given, said)):
            changes[name] = getattr(given, name)
    if given.sha256 and not here.stored:
        changes |= {"path": given.path, "member": given.member, "stamp": given.stamp}
    return here.changed(**changes)


def overwritten(
    here: AudioFile, visit: Visit, offered: Offered, said: SourceFile, was_moved: bool, conflicts: Conflicts
) -> tuple[AudioFile, bool]:
    """What was decided about the old sound need not hold for the new.

    Returns the new recording, and whether it stays with the `visit` that the old one `was_moved` to by hand.
    """
    given = offered.file.but(number=here.number)
    unsaid = [name for name in ("task", "channel", "track") if not getattr(given, name) and said.selection.get(name)]
    given = given.but(**{name: said.selection[name] for name in unsaid})
    ours, theirs = selection_of(here), selection_of(given)
    decided = [name for name, value in ours.items() if value not in (theirs[name], said.selection.get(name))]
    if ours["turns"] and not theirs["turns"] and "turns" not in decided:
        decided.append("turns")
    if here.exclusion:
        decided.append("exclusion")
    named = [*decided, "visit"] if was_moved else decided
    sentence = (
        f"{given.name} has other content now. Does what the cohort has of its {' and '.join(named)} "
        f"({visit.name}) hold for the new recording?"
    )
    outcomes = "Yes, keep that", "No, take it as the source gives it"
    hashes = said.sha256[:8], given.sha256[:8]
    if not named or conflicts.source_wins(Conflict(visit, "sound", sentence, outcomes, *hashes, file=given.name)):
        return given, False
    return given.but(**{name: getattr(here, name) for name in decided}), was_moved


def remembered(given: AudioFile, said: SourceFile | None, replaces: bool) -> dict[str, object]:
    earlier = said.selection if said and not replaces else {}
    return {name: now or earlier.get(name, now) for name, now in selection_of(given).items()}
