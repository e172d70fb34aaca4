"""Taking an erased person out of a cohort's history, and nobody else."""

from pathlib import PurePath

from tcc_core.cohorts.identity import mentions, person_hash
from tcc_core.names import look_alike
from tcc_core.records.cohorts import Cohort, Entry


def _recordings(entry: Entry) -> list[str]:
    """The entry of a visit that was added or dropped lists them."""
    if entry.file:
        return [entry.file]
    visit = entry.old or entry.new
    return visit["recordings"] if entry.field == "visit" and isinstance(visit, dict) else []


def owners(cohort: Cohort) -> list[str | None]:
    """Whom each entry is about. A visit's entries follow it when its id is corrected, here or in the source."""
    heir_of: dict[tuple[str, str], str | None] = {}
    owner_of: dict[tuple[str | None, str | None], str | None] = {}
    found = []
    for entry in reversed(cohort.history):
        place = entry.participant, entry.visit
        is_whole_visit = entry.field == "visit" and isinstance(entry.old or entry.new, dict)
        # A visit that one import drops and adds again, with the same recording, has only changed its id.
        marks = [(entry.at, name) for name in _recordings(entry)] if is_whole_visit else []
        if entry.old and (heirs := [heir_of[mark] for mark in marks if mark in heir_of]):
            owner_of[place] = heirs[0]
        owner = owner_of.get(place, entry.participant)
        if entry.new:
            heir_of |= dict.fromkeys(marks, owner)

        if entry.field == "participant":
            owner_of[entry.old, entry.visit] = owner
        elif entry.field == "visit" and isinstance(entry.old, str):
            renamed = [person for person, name in owner_of if name == entry.visit and owner_of[person, name] == owner]
            owner_of |= {(person, entry.old): owner for person in [entry.participant, *renamed]}
        found.append(owner)
    return found[::-1]


def _ids(cohort: Cohort, participant: str, owned: list[tuple[Entry, str | None]]) -> set[str | None]:
    """Theirs, and those that they had before and nobody has now."""
    earlier = {entry.participant for entry, owner in owned if owner == participant}
    earlier |= {owner for _, owner in owned if owner and look_alike(owner) == look_alike(participant)}
    return {participant} | (earlier - set(cohort.participants))


def _names(entry: Entry, participant: str, own_visits: set[str]) -> bool:
    """Whether its values hold this id, or the name of a visit that only they had, which may be a date of theirs."""
    if entry.field == "participant":
        return participant in (entry.old, entry.new)
    if entry.field == "correction" and isinstance(entry.old, dict):
        return participant in (entry.old["participant"], entry.old.get("new_participant"))
    if entry.field == "visit_order" and entry.participant is None:
        return not own_visits.isdisjoint(entry.old + entry.new)
    if entry.field == "baseline" and entry.participant is None:
        return not own_visits.isdisjoint([entry.old, entry.new])
    if entry.field == "source" and entry.participant is None:  # a table may be named after its person
        tables = " ".join(PurePath(path).name for path in (entry.old, entry.new) if path)
        return mentions(tables, {person_hash(participant)})
    return False


def _without_recordings(entry: Entry, names: set[str]) -> Entry:
    if entry.file or names.isdisjoint(_recordings(entry)):
        return entry
    side, visit = ("old", entry.old) if entry.old else ("new", entry.new)
    return entry.but(**{side: visit | {"recordings": [name for name in visit["recordings"] if name not in names]}})


def without_person(before: Cohort, after: Cohort, participant: str) -> list[Entry]:
    """The history of `before`, less what is theirs. An entry that bears their id but is another's gets that one's."""
    owned = list(zip(before.history, owners(before), strict=True))
    ids = _ids(before, participant, owned)
    files = {name for entry, owner in owned if owner in ids for name in _recordings(entry)}
    own_files = (files | before.file_names) - after.file_names
    own_visits = {visit.visit for visit in before.visits} - {visit.visit for visit in after.visits}
    kept = []
    for entry, owner in owned:
        if owner not in ids and entry.file not in own_files and not _names(entry, participant, own_visits):
            entry = _without_recordings(entry, own_files)
            kept.append(entry.but(participant=owner) if entry.participant in ids else entry)
    return kept
