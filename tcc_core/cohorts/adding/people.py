"""What a table says of a person, and not of one visit."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from tcc_core.cohorts.adding.offer import Offer, Offered
from tcc_core.records.cohorts import Cohort
from tcc_core.records.source import SourceVisit
from tcc_core.records.visits import UNNAMED, Field, Place, VisitValues

_TRAITS = ("sex", "age", "site")


def _visits_by_person(stored: Cohort) -> dict[str, list[Place]]:
    """Also under an id that the source still uses, and that was corrected here."""
    own, in_source = defaultdict[str, list[Place]](list), defaultdict[str, list[Place]](list)
    visits = stored.by_number()
    for visit in stored.visits:
        own[visit.participant].append(visit.id)
    for said in stored.source_said:
        if said.number in visits and said.id not in in_source[said.participant]:
            in_source[said.participant].append(said.id)
    return in_source | own


def _at_known_visits(files: list[Offered], stored: Cohort, visits: dict[str, list[Place]]) -> list[Offered]:
    """A table of people names no visit for a person's file, so one that the cohort knows stays at its visit."""
    place_of = {said.name: said.place for said in stored.source_files}

    def placed(offered: Offered) -> Offered:
        if (known := place_of.get(offered.file.name)) is None:
            return offered
        person = known[0]
        stays = offered.place == (person, UNNAMED) and known in visits.get(person, [])
        return offered._replace(place=known) if stays else offered

    return list(map(placed, files))


def is_of_people(rows: Sequence[VisitValues]) -> bool:
    return not any(row.visit != UNNAMED or row.date or row.scores or row.label is not None for row in rows)


def spread_over_visits(offer: Offer, stored: Cohort) -> Offer:
    """A table of people, with no visits, dates or ratings, describes every visit that each of them has."""
    if not is_of_people(offer.rows):
        return offer
    visits = _visits_by_person(stored)
    files = _at_known_visits(offer.files, stored, visits)
    recorded = {each.place for each in files}
    rows, first_visit = [], next(iter(stored.planned_visits), UNNAMED)
    for row in offer.rows:
        places = visits.get(row.participant, [])
        if row.id in recorded and row.id not in places:
            places = [*places, row.id]
        places = places or [(row.participant, first_visit)]
        rows += [row.at(place) for place in places]
    return replace(offer, rows=rows, files=files)


def _traits(rows: list[SourceVisit]) -> dict[tuple[str, str], set[str]]:
    """By participant and trait."""
    found = defaultdict(set)
    for said in rows:
        for trait in said.info.keys() & _TRAITS:
            if Field("column", trait) not in said.outdated:
                found[said.participant, trait].add(said.info[trait])
    return found


def with_known_traits(offer: Offer, stored: Cohort) -> Offer:
    """Sex, age and site are often typed on a person's first row only, or left out of a later table."""
    here, earlier = {row.id for row in offer.rows}, {said.id for said in stored.source_said}
    owners = {number: visit.participant for number, visit in stored.by_number().items()}
    rows = [
        said for said in stored.source_said if not said.is_superseded and owners.get(said.number) == said.participant
    ]
    elsewhere, anywhere = _traits([said for said in rows if said.id not in here]), _traits(rows)

    def filled(row: SourceVisit) -> SourceVisit:
        traits = {}
        for trait in (trait for trait in _TRAITS if trait not in row.info):
            known = elsewhere.get((row.participant, trait), set())
            if not known and row.id not in earlier and Field("column", trait) not in offer.fields:
                known = anywhere.get((row.participant, trait), set())
            if len(known) == 1:
                traits[trait] = min(known)
        return row.but(info=row.info | traits) if traits else row

    return replace(offer, rows=list(map(filled, offer.rows)))
