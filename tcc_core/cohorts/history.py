"""A cohort's history: who changed what and when, with the old value and the new."""

from collections.abc import Sequence
from typing import Literal

from tcc_core import login, workspace
from tcc_core.cohorts import corrections as correcting
from tcc_core.cohorts.changes import list_changes
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.records.importing import Correction

Action = Literal[
    "import", "add", "replace", "save", "correct", "relocate", "propose turns", "erase", "export", "pack", "unpack"
]


def stamped(entries: list[Entry], action: Action) -> list[Entry]:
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
    for name in ("source", "root", "visit_order", "baseline", "protocol", "plan"):
        if getattr(before, name) != getattr(after, name):
            entries.append(Entry(field=name, old=getattr(before, name), new=getattr(after, name)))
    return entries


def _of_forgotten(before: Cohort, after: Cohort) -> list[Entry]:
    entries = []
    for each in before.corrections:
        if each not in after.corrections:
            said = each.model_dump(exclude_defaults=True, exclude={"turns"})
            entries.append(
                Entry(participant=each.participant, visit=each.visit, file=each.file, field="correction", old=said)
            )
    return entries


def of_change(before: Cohort | None, after: Cohort, action: Action, corrections: Sequence[Correction]) -> list[Entry]:
    before = before or Cohort(source_format=after.source_format, root="")
    entries = _of_whole_cohort(before, after)
    if action == "correct":
        entries += _of_forgotten(before, after)
    moves = [each.but(date=None, label=None, scores={}) for each in corrections if each.moves_visit]
    if moves:
        entries += [entry for move in moves for entry in _of_move(move)]
        before = correcting.apply(before, moves)
    return stamped(entries + [change.entry for change in list_changes(before, after)], action)
