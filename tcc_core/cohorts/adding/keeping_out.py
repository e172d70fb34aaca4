"""Keeping those who were erased out of what a source offers, unless the user lets them back in."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from tcc_core.cohorts import history, identity, withdrawals
from tcc_core.cohorts.adding.offer import Offer
from tcc_core.names import id_key
from tcc_core.records.cohorts import Cohort, Withdrawn
from tcc_core.records.recordings import AudioFile
from tcc_core.records.source import SourceVisit


@dataclass(frozen=True)
class KeptOut:
    rows: list[SourceVisit]
    file_names: set[str]
    new_ids: list[Withdrawn]
    """For ids that came with an erased person's recording, so that they stay out once that file is deleted."""


def readmitting(stored: Cohort, ids: Collection[str]) -> Cohort:
    """It forgets that these were erased, and that visits or recordings of theirs were removed by hand."""
    if not ids:
        return stored
    keys, present = set(map(id_key, ids)), set(stored.by_number())
    present |= {file.number for visit in stored.visits for file in visit.files}
    theirs = {number for number, owner in history.owners(stored).items() if id_key(owner) in keys}
    theirs |= {row.number for row in stored.source_said if id_key(row.participant) in keys}
    lifted = [entry for entry in stored.withdrawn if any(withdrawals.bars(entry, name) for name in ids)]
    people = {entry.person for entry in lifted} - {0}
    return stored.but(
        withdrawn=[entry for entry in stored.withdrawn if entry not in lifted and entry.person not in people],
        source_said=[row for row in stored.source_said if row.number in present or row.number not in theirs],
        source_files=[
            said for said in stored.source_files if said.number in present or said.is_erased or said.visit not in theirs
        ],
    )


def _was_ever_theirs(stored: Cohort, file: AudioFile) -> bool:
    path, content = identity.exact_hash(file.name), file.sha256 and identity.short_hash(file.sha256)
    return any(path in entry.paths or content in entry.other_files for entry in stored.withdrawn)


def keep_out(offer: Offer, stored: Cohort, readmitted: Collection[str]) -> tuple[Offer, KeptOut]:
    """A new id that comes with an erased person's recording is taken for theirs. One that the cohort has is not."""
    if not stored.withdrawn:
        return offer, KeptOut([], set(), [])
    erased = [
        [entry for entry in stored.withdrawn if withdrawals.holds_audio(entry, each.file)] for each in offer.files
    ]
    people = {row.participant for row in offer.rows} | {each.place[0] for each in offer.files if each.place}
    barred = {name for name in people if withdrawals.is_barred(stored, name)}
    known = {*barred, *stored.participants, *(row.participant for row in stored.source_said), *readmitted}
    new_ids = {
        each.place[0]: withdrawals.for_id(each.place[0], files=[], sizes=[], person=entries[0].person)
        for each, entries in zip(offer.files, erased, strict=True)
        if entries and each.place and each.place[0] not in known
    }
    barred |= new_ids.keys()
    held = {file.sha256 for visit in stored.visits for file in visit.files}
    parts_held = {identity.part_hash(file) for visit in stored.visits for file in visit.files}
    files, hidden = [], set()
    for each, entries in zip(offer.files, erased, strict=True):
        is_theirs = each.place is not None and each.place[0] in barred
        is_erased = bool(entries) and identity.part_hash(each.file) not in parts_held
        if not (is_theirs or is_erased or (each.place is None and _was_ever_theirs(stored, each.file))):
            files.append(each)
        elif each.file.sha256 in held:  # someone else has it, or another part of it
            files.append(each._replace(place=None))
        else:
            turns = each.file.turns
            hidden |= {each.file.name, turns.source} if turns and turns.source else {each.file.name}
    rows = [row for row in offer.rows if row.participant not in barred]
    out = KeptOut([row for row in offer.rows if row.participant in barred], hidden, list(new_ids.values()))
    return replace(offer, rows=rows, files=files), out
