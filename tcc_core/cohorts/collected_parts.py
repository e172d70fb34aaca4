"""What of a visit was collected here, and what a table said of it.

If the nurse picked the wrong person or visit, only the first is misfiled. The arm and the ratings must stay behind.
"""

import datetime
from collections.abc import Collection
from typing import Any, NamedTuple

from tcc_core.cohorts import sittings
from tcc_core.cohorts.entering import SAME_AT_EVERY_VISIT, traits_of
from tcc_core.cohorts.lookup import typed_visit
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.sittings import QUESTION
from tcc_core.records.source import FOLLOW_THE_TOTAL, last_word
from tcc_core.records.visits import DATE, Field, Place, Visit


class Parts(NamedTuple):
    """Where a table and the participant both gave a value, each part has its own."""

    collected: dict[Field, Any]
    from_tables: dict[Field, Any]
    others: dict[Field, Any]
    """Such as a rating that was typed in."""


def _is_asked(field: Field, scales: Collection[str]) -> bool:
    if field.kind == "column":
        return field.name.rpartition(QUESTION)[0] in scales
    return field == DATE or field.name in scales


def parts_of(cohort: Cohort, visit: Visit) -> Parts:
    """Of the values of a visit that has a sitting."""
    numbers, now = {visit.number, *visit.joined}, visit.values()
    own = [sitting for sitting in cohort.sittings if sitting.number in numbers]
    results = {name: result for sitting in own for name, result in sitting.results.items()}
    said = last_word(row for row in cohort.source_said if row.number in numbers)
    collected = {field: value for field, value in now.items() if _is_asked(field, results)}
    from_tables = {field: value if field in collected else now.get(field) for field, value in said.items()}
    if DATE in said:
        consented = datetime.datetime.fromisoformat(min(each.at for sitting in own for each in sitting.consents))
        collected[DATE] = consented.astimezone().date().isoformat()
    for name in (field.name for field in said if field.kind == "total"):
        if name not in results or results[name].total != visit.scores.get(name):
            from_tables |= {Field(kind, name): now.get(Field(kind, name)) for kind in FOLLOW_THE_TOTAL}
        if name in results:
            collected |= results[name].values(name)
    others = {field: value for field, value in now.items() if field not in collected | from_tables}
    return Parts(collected, from_tables, others)


def _with_traits(cohort: Cohort, visit: Visit, participant: str) -> Visit:
    """It had taken over the sex and site of the person whom it was collected under."""
    info = {name: text for name, text in visit.info.items() if name not in SAME_AT_EVERY_VISIT}
    return visit.but(info=info | traits_of([each for each in cohort.visits if each.participant == participant]))


def _check_destination(cohort: Cohort, moving: Visit, place: Place) -> None:
    own = [visit for visit in cohort.visits if visit.participant == place[0]]
    name = typed_visit([visit.visit for visit in cohort.visits], place[1])
    if (there := next((visit for visit in own if visit.visit == name and visit.id != moving.id), None)) is None:
        return
    has_answers = any(each.results for each in cohort.sittings if each.number in (there.number, *there.joined))
    if has_answers or any(file.device for file in there.files):
        raise TccError(f"The cohort's {there.name} has been collected too: move or remove that one first.")
    if None not in (moving.date, there.date) and moving.date != there.date:
        raise TccError(
            f"The cohort has {there.name} on {there.date}, and this was collected on {moving.date}: correct or empty "
            "that date first."
        )


def ready_to_move(cohort: Cohort, correction: Correction) -> tuple[Cohort, Visit | None]:
    """If this moves a collected visit: the cohort in which that has only what goes along, and any visit that stays."""
    if not correction.moves_visit or correction.only_respells or correction.remove:
        return cohort, None
    visit = next((each for each in cohort.visits if each.id == (correction.participant, correction.visit)), None)
    if visit is None or visit.number not in sittings.collected_totals(cohort):
        return cohort, None
    numbers, person = {visit.number, *visit.joined}, correction.destination[0]
    rows = [row for row in cohort.source_said if row.number in numbers]
    moving, staying = visit, None
    # A row that has only a date is of that day's visit, whatever its name.
    if any(person != visit.participant or row.visit != row.date for row in rows):
        parts, number = parts_of(cohort, visit), cohort.last_number + 1
        imported = [file for file in visit.files if not file.stored]
        staying = visit.with_values(parts.from_tables | parts.others).but(number=number, joined=[], files=imported)
        moving = visit.with_values(parts.collected).with_files([file for file in visit.files if file.stored])
        cohort = cohort.but(
            last_number=number,
            source_said=[row.but(number=number) if row.number in numbers else row for row in cohort.source_said],
            source_files=[said.but(visit=number) if said.visit in numbers else said for said in cohort.source_files],
        )
    if staying or person != visit.participant:
        moving = _with_traits(cohort, moving, person)
    _check_destination(cohort, moving, correction.destination)
    return cohort.but(visits=[moving if each is visit else each for each in cohort.visits]), staying
