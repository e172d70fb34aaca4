"""What a table says of a person, and not of one visit."""

from collections import defaultdict
from dataclasses import replace

from tcc_core.cohorts.adding.offer import Offer
from tcc_core.records.cohorts import Cohort
from tcc_core.records.source import SourceVisit
from tcc_core.records.visits import UNNAMED, Field, Place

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


def spread_over_visits(offer: Offer, stored: Cohort) -> Offer:
    """A table of people, with no visits, dates or ratings, describes every visit that each of them has."""
    if any(row.visit != UNNAMED or row.date or row.scores or row.label is not None for row in offer.rows):
        return offer
    visits = _visits_by_person(stored)
    place_of = {said.name: said.place for said in stored.source_files}
    files = []
    for each in offer.files:
        known = place_of.get(each.file.name)
        is_theirs = each.place and known and each.place == (known[0], UNNAMED) and known in visits.get(known[0], [])
        files.append(each._replace(place=known) if is_theirs else each)
    recorded = {each.place for each in files}
    rows = []
    for row in offer.rows:
        places = visits.get(row.participant, [])
        if not places or (row.id in recorded and row.id not in places):
            places = [*places, row.id]
        rows += [row.at(place) for place in places]
    return replace(offer, rows=rows, files=files)


def with_known_traits(offer: Offer, stored: Cohort) -> Offer:
    """Sex, age and site are often typed on a person's first row only, or left out of a later table."""
    here, visits, known = {row.id for row in offer.rows}, stored.by_number(), defaultdict(set)
    for said in stored.source_said:
        if not said.is_superseded and said.number in visits and visits[said.number].participant == said.participant:
            for trait in said.info.keys() & _TRAITS:
                field = Field("column", trait)
                is_given_again = said.id in here and field in offer.fields
                if not is_given_again and field not in said.outdated:
                    known[said.participant, trait].add(said.info[trait])

    earlier = {said.id for said in stored.source_said}
    with_column = [trait for trait in _TRAITS if Field("column", trait) in offer.fields]

    def filled(row: SourceVisit) -> SourceVisit:
        """A visit that the cohort has keeps its traits anyway, unless a blank cell would empty them."""
        wanted = with_column if row.id in earlier else _TRAITS
        lacking = [trait for trait in wanted if trait not in row.info and len(known[row.participant, trait]) == 1]
        traits = {trait: min(known[row.participant, trait]) for trait in lacking}
        return row.but(info=row.info | traits) if traits else row

    return replace(offer, rows=list(map(filled, offer.rows)))
