"""Stored visits that get their proper names when a table is added.

A table without visits gives each person the one visit “1”, or names them by their dates. And while REDCap's events
are of one arm, they keep its number.
"""

from collections import defaultdict
from typing import NamedTuple

from tcc_core.cohorts import corrections
from tcc_core.cohorts.visit_order import order_visits
from tcc_core.importers.spreadsheet.exports import arm_of, event_of
from tcc_core.importers.spreadsheet.visit_column import is_unnamed, visit_name
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.visits import UNNAMED, Place, Visit


class Renaming(NamedTuple):
    name: str
    info: dict[str, str]
    """What its old name said besides."""


Renamings = dict[Place, Renaming]
"""By person and old name."""


def without_arms(stored: Cohort, arm_column: str) -> Renamings:
    arms = {visit.id: arm for visit in stored.visits if (arm := arm_of(visit.visit))}
    return {place: Renaming(event_of(place[1]), {arm_column: arm[1]}) for place, arm in arms.items()}


def by_own_column(stored: Cohort, column: str) -> Renamings:
    """The column that now names the visits was kept with each, as the user's own."""
    known = [visit for visit in stored.visits if is_unnamed(visit) and column in visit.info]
    found = {visit.id: Renaming(visit_name(column, visit.info[column]), {}) for visit in known}
    are_distinct = len({(person, new.name) for (person, _), new in found.items()}) == len(found)
    return found if are_distinct else {}


def as_first_visits(stored: Cohort, visits: list[Visit]) -> Renamings:
    """Where the table has all the cohort's people again, and each one's first visit repeats what is stored."""
    if any(visit.visit != UNNAMED for visit in stored.visits) or any(visit.visit == UNNAMED for visit in visits):
        return {}
    place, own = {name: number for number, name in enumerate(order_visits(visits))}, defaultdict(list)
    for visit in sorted(visits, key=lambda visit: place[visit.visit]):
        own[visit.participant].append(visit)
    firsts = [(old, own[old.participant][0]) for old in stored.visits if own[old.participant]]
    is_repeated = len(firsts) == len(stored.visits) and all(
        old.scores.items() <= new.scores.items()
        and old.label in (None, new.label)
        and (new.visit == new.date or place[new.visit] == 0)
        for old, new in firsts
    )
    is_empty = {old.id: not (old.scores or old.files) and old.label is None for old in stored.visits}
    return {old.id: Renaming(new.visit, {}) for old, new in firsts if is_repeated or is_empty[old.id]}


def renamed(stored: Cohort, renamings: Renamings) -> Cohort:
    """With its order, and with what its source said, which is compared with the new table."""
    if not renamings:
        return stored
    names = {old: new.name for (_, old), new in renamings.items()}

    described = [
        each.but(info=renamings[each.id].info | each.info) if each.id in renamings else each for each in stored.visits
    ]
    moves = [Correction(participant=person, visit=old, new_visit=new.name) for (person, old), new in renamings.items()]
    visits = stored.by_number()

    def renamed_place(place: Place, number: int) -> Place:
        new = renamings.get(place) or (renamings.get(visits[number].id) if number in visits else None)
        return place[0], new.name if new else names.get(place[1], place[1])

    stored = stored.but(
        source_said=[said.at(renamed_place(said.id, said.number)) for said in stored.source_said],
        source_files=[said.but(place=renamed_place(said.place, said.visit)) for said in stored.source_files],
        visits=described,
        visit_order=list(dict.fromkeys(names.get(name, name) for name in stored.visit_order)),
        baseline=stored.baseline and names.get(stored.baseline, stored.baseline),
    )
    return corrections.apply(stored, moves)
