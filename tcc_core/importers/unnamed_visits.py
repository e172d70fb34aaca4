"""A table without visits or dates gives each person the one visit “1”. When it later names them, that gets its name."""

from collections import Counter, defaultdict

from tcc_core.cohorts import corrections
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.visits import Visit

UNNAMED = "1"


def _name_among(old: Visit, own: list[Visit], column: str | None) -> str | None:
    """`own` are the same person's visits in the new table."""
    if column in old.info:
        return old.info[column]
    if any(visit.visit == UNNAMED for visit in own):
        return None
    is_empty = not (old.scores or old.files) and old.label is None
    same = [visit for visit in own if old.scores.items() <= visit.scores.items() and old.label in (None, visit.label)]
    return same[0].visit if same and (is_empty or len(same) == 1 or old.scores) else None


def new_names(stored: Cohort, visits: list[Visit], column: str | None) -> dict[str, str]:
    """By person. `visits` are those of the table that is added, and `column` is its visit column."""
    if any(visit.visit != UNNAMED for visit in stored.visits):
        return {}
    by_person = defaultdict(list)
    for visit in visits:
        by_person[visit.participant].append(visit)
    found = {old.participant: _name_among(old, by_person[old.participant], column) for old in stored.visits}
    names = {person: name for person, name in found.items() if name}
    if len(common := Counter(names.values())) == 1 and column:  # those whom the table lacks were seen at that visit too
        names = {person: min(common) for person in found if person in names or not by_person[person]}
    return {person: name for person, name in names.items() if name != UNNAMED}


def renamed(stored: Cohort, names: dict[str, str]) -> Cohort:
    """With its corrections, which must go on applying."""
    moves = [Correction(participant=person, visit=UNNAMED, new_visit=name) for person, name in names.items()]
    kept = [
        each.but(visit=names.get(each.destination[0], UNNAMED)) if each.visit == UNNAMED else each
        for each in stored.corrections
    ]
    return corrections.apply(stored, moves).but(corrections=kept) if names else stored
