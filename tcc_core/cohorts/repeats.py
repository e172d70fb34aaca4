"""The same sound twice in one cohort, which would count one recording as two."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from tcc_core import spans
from tcc_core.records.cohorts import Cohort, Exclusion
from tcc_core.records.recordings import AudioFile
from tcc_core.records.visits import Visit


def _overlap(first: AudioFile, second: AudioFile) -> bool:
    """Turns may pick two speakers, or two parts, out of one conversation."""
    return first.kept is None or second.kept is None or bool(spans.intersect(first.kept, second.kept))


def same_speech(first: AudioFile, second: AudioFile) -> bool:
    if not first.stats or not second.stats or first.stats.identity != second.stats.identity:
        return False
    return _overlap(first, second)


class _Copy(NamedTuple):
    is_new: bool
    visit: Visit
    file: AudioFile


def _copies(cohort: Cohort, stored: Cohort | None) -> list[list[_Copy]]:
    """By their sound, or by their bytes if they have not been decoded. The established ones come first."""
    established = {(file.number, file.sha256) for visit in (stored.visits if stored else []) for file in visit.files}
    every = [(visit, file) for visit in cohort.visits for file in visit.files_in_use if file.sha256]
    sound_of = {file.sound_key: file.stats.identity for _, file in every if file.stats}
    by_sound = defaultdict(list)
    for visit, file in every:
        copy = _Copy((file.number, file.sha256) not in established, visit, file)
        by_sound[sound_of.get(file.sound_key, file.sound_key)].append(copy)
    return [sorted(copies, key=lambda copy: copy.is_new) for copies in by_sound.values()]


def without_repeats(cohort: Cohort, stored: Cohort | None) -> tuple[Cohort, list[Exclusion]]:
    """Nobody can tell whose it is, so every new copy goes. One that was in the `stored` cohort stays."""
    going: dict[int, tuple[_Copy, _Copy]] = {}
    for copies in _copies(cohort, stored):
        for first, later in combinations(copies, 2):
            if _overlap(first.file, later.file):
                going[later.file.number] = later, first
                if first.is_new and first.visit.id != later.visit.id:
                    going[first.file.number] = first, later
    if not going:
        return cohort, []
    excluded = [
        Exclusion(
            item=f"{copy.file.name} ({copy.visit.name})",
            reason=f"Its audio is identical to {other.file.name} ({other.visit.name}).",
            participant=copy.visit.participant,
        )
        for copy, other in going.values()
    ]
    visits = [visit.with_files([file for file in visit.files if file.number not in going]) for visit in cohort.visits]
    said = [
        each.but(is_refused=True, stats=going[each.number][0].file.stats) if each.number in going else each
        for each in cohort.source_files
    ]
    return cohort.but(visits=visits, source_files=said), excluded
