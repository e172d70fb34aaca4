"""Formats 1 and 2 kept a cohort's corrections, and not what its source said. That is worked out from them."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import AudioFile
from tcc_core.records.source import SourceFile, SourceVisit, selection_of, source_key
from tcc_core.records.visits import CLASS, DATE, Field, Place, Visit


@dataclass
class _Origin:
    """A row of the source, and the values that were corrected since."""

    place: Place
    corrected: set[Field] = field(default_factory=set)


def _corrected_fields(correction: Correction) -> set[Field]:
    given = {DATE: correction.date, CLASS: correction.label}
    totals = {Field("total", name) for name in correction.scores}
    return totals | {name for name, value in given.items() if value is not None}


class _Trail:
    """Where the corrections took each row and recording."""

    def __init__(self, corrections: list[Correction]) -> None:
        self.origins: dict[Place, list[_Origin]] = {}
        self.removed: list[_Origin] = []
        self.first_place: dict[str, Place] = {}
        self.of_file: dict[str, list[Correction]] = defaultdict(list)
        for correction in corrections:
            self._follow(correction)

    def at(self, place: Place) -> list[_Origin]:
        return self.origins.get(place) or [_Origin(place)]

    def _follow(self, correction: Correction) -> None:
        place = correction.participant, correction.visit
        origins = self.at(place)
        if correction.file:
            self.first_place.setdefault(correction.file, origins[0].place)
            self.of_file[correction.file].append(correction)
            return
        self.origins.pop(place, None)
        for origin in origins:
            origin.corrected |= _corrected_fields(correction)
        if correction.remove:
            self.removed += origins
        else:
            self.origins.setdefault(correction.destination, []).extend(origins)


def _with_answer(file: AudioFile, corrections: list[Correction]) -> AudioFile:
    about_turns = [each for each in corrections if each.turns or each.remove_turns or each.is_one_voice]
    return file.but(needs_no_turns=True) if about_turns and about_turns[-1].turns is None else file


def _rows(visits: list[Visit], trail: _Trail, numbers: Iterator[int], source: str) -> dict[Place, SourceVisit]:
    rows: dict[Place, SourceVisit] = {}
    for visit in visits:
        was_only_saved = bool(visit.files) and all(file.stored for file in visit.files)
        for origin in [] if was_only_saved else trail.at(visit.id):
            said = SourceVisit.of(visit, source=source, unknown=sorted(origin.corrected))
            rows.setdefault(origin.place, said.at(origin.place))
    for origin in trail.removed:
        rows.setdefault(origin.place, SourceVisit(participant="", number=next(numbers), source=source).at(origin.place))
    return rows


def _said_of(file: AudioFile, place: Place, visit: int, corrections: list[Correction], source: str) -> SourceFile:
    selection = selection_of(file)
    if any(each.task is not None for each in corrections):
        del selection["task"]
    if any(each.turns or each.remove_turns for each in corrections):
        del selection["turns"]
    where = {"path": file.path, "member": file.member, "place": place, "visit": visit, "source": source}
    return SourceFile(number=file.number, selection=selection, sha256=file.sha256, stamp=file.stamp, **where)


def with_source_inferred(cohort: Cohort) -> Cohort:
    """With numbers for its visits and recordings, and what its source must have said."""
    cohort, trail, source = cohort.numbered(), _Trail(cohort.corrections), source_key(cohort.source)
    numbers = itertools.count(cohort.last_number + 1)
    visits = [
        visit.with_files([_with_answer(file, trail.of_file[file.name]) for file in visit.files])
        for visit in cohort.visits
    ]
    rows = _rows(visits, trail, numbers, source) if cohort.root else {}
    files = []
    for visit in visits:
        for file in (file for file in visit.files if not file.stored):
            place = trail.first_place.get(file.name) or trail.at(visit.id)[0].place
            files.append(_said_of(file, place, rows.get(place, visit).number, trail.of_file[file.name], source))
    for name in sorted(trail.first_place.keys() - cohort.file_names):
        place = trail.first_place[name]
        if place in rows:
            files.append(SourceFile(number=next(numbers), path=name, place=place, visit=rows[place].number))
    return cohort.but(
        visits=visits,
        source_said=list(rows.values()),
        source_files=files,
        spellings={each.visit: each.destination[1] for each in cohort.corrections if each.only_respells},
        note_sources=dict.fromkeys(cohort.notes, source),
        excluded=[each.but(source=source) for each in cohort.excluded],
        last_number=next(numbers),
    )
