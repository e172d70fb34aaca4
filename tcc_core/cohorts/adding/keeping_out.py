"""Keeping those who were erased out of what a source offers, unless the user lets them back in."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from tcc_core.cohorts import identity, withdrawals
from tcc_core.cohorts.adding.offer import Offer, Offered
from tcc_core.names import id_key
from tcc_core.records.cohorts import Cohort
from tcc_core.records.source import SourceVisit


@dataclass(frozen=True)
class KeptOut:
    rows: list[SourceVisit]
    file_names: set[str]


def readmitting(stored: Cohort, ids: Collection[str]) -> Cohort:
    """It forgets that these were erased, and that visits or recordings of theirs were removed by hand."""
    if not ids:
        return stored
    keys, present = set(map(id_key, ids)), set(stored.by_number())
    present |= {file.number for visit in stored.visits for file in visit.files}
    return stored.but(
        withdrawn=[entry for entry in stored.withdrawn if not any(withdrawals.bars(entry, name) for name in ids)],
        source_said=[row for row in stored.source_said if row.number in present or id_key(row.participant) not in keys],
        source_files=[
            said
            for said in stored.source_files
            if said.number in present or said.is_erased or id_key(said.place[0]) not in keys
        ],
    )


def _is_among(offered: Offered, hashes: set[int]) -> bool:
    return bool(offered.file.sha256) and identity.short_hash(offered.file.sha256) in hashes


def keep_out(offer: Offer, stored: Cohort, readmitted: Collection[str]) -> tuple[Offer, KeptOut]:
    """A new id that comes with an erased person's recording is taken for theirs. One that the cohort has is not."""
    if not stored.withdrawn:
        return offer, KeptOut([], set())
    whole = {value for entry in stored.withdrawn for value in entry.files}
    shared = {value for entry in stored.withdrawn for value in entry.shared_files}
    paths = {value for entry in stored.withdrawn for value in entry.paths}
    held = {file.sha256 for visit in stored.visits for file in visit.files}
    known = {*stored.participants, *(row.participant for row in stored.source_said), *readmitted}
    people = {row.participant for row in offer.rows} | {each.place[0] for each in offer.files if each.place}
    barred = {name for name in people if withdrawals.is_barred(stored, name)}
    barred |= {each.place[0] for each in offer.files if each.place and _is_among(each, whole)} - known
    files, hidden = [], set()
    for each in offer.files:
        is_theirs = each.place is not None and each.place[0] in barred
        was_theirs = _is_among(each, shared) or identity.exact_hash(each.file.name) in paths
        is_erased = _is_among(each, whole) or (each.place is None and was_theirs)
        if (is_theirs or is_erased) and each.file.sha256 not in held:
            turns = each.file.turns
            hidden |= {each.file.name, turns.source} if turns and turns.source else {each.file.name}
        else:
            files.append(each._replace(place=None) if is_theirs else each)
    rows = [row for row in offer.rows if row.participant not in barred]
    return replace(offer, rows=rows, files=files), KeptOut(
        [row for row in offer.rows if row.participant in barred], hidden
    )
