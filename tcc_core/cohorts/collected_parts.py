"""What of a visit was collected here, and what a table said of it.

If the nurse picked the wrong person or visit, only the first is misfiled. The arm and the ratings must stay behind.
"""

import datetime
from typing import Any, NamedTuple

from tcc_core.cohorts import sittings
from tcc_core.cohorts.entering import SAME_AT_EVERY_VISIT, traits_of
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.source import FOLLOW_THE_TOTAL, last_word
from tcc_core.records.visits import DATE, Field, Visit


class Parts(NamedTuple):
    collected: dict[Field, Any]
    from_tables: dict[Field, Any]


def _day_of_consent(cohort: Cohort, numbers: set[int]) -> str:
    times = [each.at for sitting in cohort.sittings if sitting.number in numbers for each in sitting.consents]
    return datetime.datetime.fromisoformat(min(times)).astimezone().date().isoformat()


def parts_of(cohort: Cohort, visit: Visit) -> Parts:
    """Of the values of a visit that has a sitting. Where both gave one, each has its own."""
    numbers, now = {visit.number, *visit.joined}, visit.values()
    said = last_word(row for row in cohort.source_said if row.number in numbers)
    answered = {Field("total", name): total for name, total in sittings.collected_totals(cohort)[visit.number].items()}
    own = answered | {DATE: _day_of_consent(cohort, numbers)}
    collected = {field: value for field, value in now.items() if field not in said}
    collected |= {field: value for field, value in own.items() if field in said}
    from_tables = {field: value if field in own else now.get(field) for field, value in said.items()}
    for field in (field for field in now if field.kind in FOLLOW_THE_TOTAL):
        total = Field("total", field.name)
        if total in said and answered.get(total) != now.get(total):
            from_tables[field] = collected.pop(field)
    return Parts(collected, from_tables)


def _with_traits(cohort: Cohort, visit: Visit, participant: str) -> Visit:
    """It had taken over the sex and site of the person whom it was collected under."""
    info = {name: text for name, text in visit.info.items() if name not in SAME_AT_EVERY_VISIT}
    return visit.but(info=info | traits_of([each for each in cohort.visits if each.participant == participant]))


def ready_to_move(cohort: Cohort, correction: Correction) -> tuple[Cohort, Visit | None]:
    """If this moves a collected visit: the cohort in which that has only what goes along, and any visit that stays."""
    visit = next((each for each in cohort.visits if each.id == (correction.participant, correction.visit)), None)
    if visit is None or visit.number not in sittings.collected_totals(cohort):
        return cohort, None
    if not correction.moves_visit or correction.only_respells or correction.remove:
        return cohort, None
    parts, person = parts_of(cohort, visit), correction.destination[0]
    is_other_person = person != visit.participant
    imported = [file for file in visit.files if not file.stored]
    moving, staying = visit, None
    if imported or any(is_other_person or field.kind != "column" for field in parts.from_tables):
        numbers, number = {visit.number, *visit.joined}, cohort.last_number + 1
        staying = visit.with_values(parts.from_tables).but(number=number, joined=[], files=imported)
        moving = visit.with_values(parts.collected).with_files([file for file in visit.files if file.stored])
        cohort = cohort.but(
            last_number=number,
            source_said=[row.but(number=number) if row.number in numbers else row for row in cohort.source_said],
            source_files=[said.but(visit=number) if said.visit in numbers else said for said in cohort.source_files],
        )
    if is_other_person or staying:
        moving = _with_traits(cohort, moving, person)
    return cohort.but(visits=[moving if each is visit else each for each in cohort.visits]), staying
