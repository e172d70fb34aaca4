"""A cohort's history: who changed what and when, with the old value and the new."""

from collections.abc import Sequence
from typing import Literal

from tcc_core import login, workspace
from tcc_core.cohorts import corrections as correcting
from tcc_core.cohorts.changes import list_changes
from tcc_core.cohorts.identity import mentions, person_hash
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.records.importing import Correction

Action = Literal["import", "add", "replace", "save", "correct", "relocate", "propose turns", "erase"]


def _stamped(entries: list[Entry], action: Action) -> list[Entry]:
    at, by = workspace.now(), login.current()
    return [entry.but(at=at, by=by, action=action) for entry in entries]


def _of_move(correction: Correction) -> list[Entry]:
    participant, visit = correction.destination
    both = {"visit": (correction.visit, visit), "participant": (correction.participant, participant)}
    return [
        Entry(participant=participant, visit=visit, field=name, old=old, new=new)
        for name, (old, new) in both.items()
        if old != new
    ]


def _of_whole_cohort(before: Cohort, after: Cohort) -> list[Entry]:
    entries = []
    for name in ("source", "root", "visit_order", "protocol", "plan"):
        if getattr(before, name) != getattr(after, name):
            entries.append(Entry(field=name, old=getattr(before, name), new=getattr(after, name)))
    return entries


def _of_forgotten(before: Cohort, after: Cohort) -> list[Entry]:
    forgotten = [each for each in before.corrections if each not in after.corrections]
    return [
        Entry(participant=each.participant, visit=each.visit, file=each.file, field="correction", old=each.describe())
        for each in forgotten
    ]


def of_change(before: Cohort | None, after: Cohort, action: Action, corrections: Sequence[Correction]) -> list[Entry]:
    before = before or Cohort(source_format=after.source_format, root="")
    entries = _of_whole_cohort(before, after)
    if action == "correct":
        entries += _of_forgotten(before, after)
    for move in (each for each in corrections if each.moves_visit):
        entries += _of_move(move)
        before = correcting.apply(before, [move.but(date=None, label=None, scores={})])
    return _stamped(entries + [change.entry for change in list_changes(before, after)], action)


def _names(entry: Entry, participant: str, visit_names: set[str]) -> bool:
    """Whether its values hold this id, or one of these visits' names, which may be a person's own date."""
    if entry.field == "visit_order":
        return any(name in str([entry.old, entry.new]) for name in visit_names)
    return entry.field in ("participant", "correction") and mentions(str(entry.old), {person_hash(participant)})


def _without_files(entry: Entry, names: set[str]) -> Entry:
    """The entry of a visit that was added or dropped lists its recordings."""
    for side in ("old", "new"):
        if entry.field == "visit" and isinstance(values := getattr(entry, side), dict):
            recordings = [name for name in values["recordings"] if name not in names]
            entry = entry.but(**{side: values | {"recordings": recordings}})
    return entry


def after_erasing(before: Cohort, after: Cohort, participant: str) -> list[Entry]:
    """Without the person's entries, also those from when a visit or a recording of theirs was under another id."""
    own = [entry for entry in before.history if entry.participant == participant]
    dropped = [entry.old for entry in own if entry.field == "visit" and isinstance(entry.old, dict)]
    files = {entry.file for entry in own if entry.file} | {name for visit in dropped for name in visit["recordings"]}
    gone_files = (files | before.file_names) - after.file_names
    gone_names = {visit.visit for visit in before.visits} - {visit.visit for visit in after.visits}
    places = {(participant, visit.visit) for visit in before.visits} | {(participant, entry.visit) for entry in own}
    kept = []
    for entry in reversed(before.history):
        if (entry.participant, entry.visit) in places:
            if entry.field == "participant":
                places.add((str(entry.old), entry.visit))
            elif entry.field == "visit" and isinstance(entry.old, str):
                places |= {(person, entry.old) for person, name in places if name == entry.visit}
        elif entry.file not in gone_files and not _names(entry, participant, gone_names):
            kept.append(_without_files(entry, gone_files))
    return kept[::-1] + _stamped([Entry()], "erase")
