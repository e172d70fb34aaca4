"""The whole merge. It decodes no audio, and stores nothing."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

from tcc_core.cohorts import repeats, standing
from tcc_core.cohorts.adding.conflicts import Conflict, Conflicts, Side
from tcc_core.cohorts.adding.file_pairs import FilePair, pair_files
from tcc_core.cohorts.adding.files import FileMerger
from tcc_core.cohorts.adding.looking import Disk
from tcc_core.cohorts.adding.memory import Memory
from tcc_core.cohorts.adding.offer import Offer
from tcc_core.cohorts.adding.row_pairs import RowPairs
from tcc_core.cohorts.adding.rows import RowMerger
from tcc_core.cohorts.merging import check_spellings
from tcc_core.cohorts.visit_order import with_visits
from tcc_core.records.cohorts import Cohort, Exclusion
from tcc_core.records.source import SourceVisit
from tcc_core.records.visits import Place


@dataclass(frozen=True)
class Merged:
    cohort: Cohort
    """With the new visits, and what the source said. All else is as it was."""
    conflicts: list[Conflict]
    excluded: list[Exclusion]
    known_files: set[str]
    """The names of the offered files that the cohort knows, which need raise no doubt."""
    kept_out: list[SourceVisit]


def _where_recordings_went(pairs: list[FilePair]) -> dict[Place, set[Place]]:
    went: dict[Place, set[Place]] = {pair.said.place: set() for pair in pairs if pair.said}
    for pair in pairs:
        if pair.said and pair.offered and pair.offered.place and pair.has_same_content:
            went[pair.said.place].add(pair.offered.place)
    return went


def merge(stored: Cohort, offer: Offer, disk: Disk, answers: Mapping[str, Side]) -> Merged:
    """Until it is answered, a disagreement takes the cohort's side."""
    conflicts, numbers = Conflicts(answers), itertools.count(stored.last_number + 1)
    file_pairs = pair_files(stored.source_files, offer.files, disk.is_there)
    memory = Memory(stored, offer)
    row_pairs = RowPairs(memory, offer, stored.by_number(), _where_recordings_went(file_pairs), conflicts)
    rows = RowMerger(stored, offer, row_pairs, conflicts, numbers)
    files = FileMerger(rows, offer, file_pairs, disk.is_there, conflicts, numbers)
    visits, found = files.merged_visits(), list(conflicts.found.values())
    if not offer.replaces and not any(conflict.is_open for conflict in found):
        check_spellings(stored, visits)
    remembered = memory.after(rows.said.values(), rows.last_words, rows.dropped)
    cohort = stored.but(**remembered, source_files=files.said, last_number=next(numbers) - 1)
    cohort, repeated = repeats.without_repeats(with_visits(cohort, visits), stored)
    removed = [standing.left_out_by_hand(row) for row in rows.kept_out]
    known = {pair.offered.file.name for pair in file_pairs if pair.said and pair.offered and not pair.said.is_refused}
    return Merged(cohort, found, removed + files.excluded + repeated, known, rows.kept_out)
