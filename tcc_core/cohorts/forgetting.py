"""Taking an erased person out of a cohort's history, and nobody else."""

from tcc_core.cohorts.identity import mentions, person_hash
from tcc_core.records.cohorts import Cohort, Entry


def _recordings(entry: Entry) -> list[str]:
    """The entry of a visit that was added or dropped lists them."""
    if entry.file:
        return [entry.file]
    visit = entry.old or entry.new
    return visit["recordings"] if entry.field == "visit" and isinstance(visit, dict) else []


def owners(cohort: Cohort) -> list[str | None]:
    """Whom each entry is about. A visit's entries follow it when its id is corrected, here or in the source."""
    holder = {file.name: visit.participant for visit in cohort.visits for file in visit.files}
    owner_of: dict[tuple[str | None, str | None], str | None] = {}
    found = []
    for entry in reversed(cohort.history):
        place = entry.participant, entry.visit
        was_dropped = entry.field == "visit" and isinstance(entry.old, dict)
        if was_dropped and (heirs := [holder[name] for name in _recordings(entry) if name in holder]):
            owner_of[place] = heirs[0]
        owner = owner_of.get(place, entry.participant)
        if entry.field == "participant":
            owner_of[entry.old, entry.visit] = owner
        elif entry.field == "visit" and isinstance(entry.old, str):
            renamed = [person for person, name in owner_of if name == entry.visit and owner_of[person, name] == owner]
            owner_of |= {(person, entry.old): owner for person in [entry.participant, *renamed]}
        found.append(owner)
    return found[::-1]


def _names(entry: Entry, participant: str, own_visits: set[str]) -> bool:
    """Whether its values hold this id, or the name of a visit that only they had, which may be a date of theirs."""
    if entry.field == "participant":
        return participant in (entry.old, entry.new)
    if entry.field == "correction" and isinstance(entry.old, dict):
        return participant in (entry.old["participant"], entry.old.get("new_participant"))
    if entry.field == "visit_order" and entry.participant is None:
        return not own_visits.isdisjoint(entry.old + entry.new)
    is_path = entry.field in ("source", "root") and entry.participant is None
    return is_path and mentions(f"{entry.old} {entry.new}", {person_hash(participant)})


def _without_recordings(entry: Entry, names: set[str]) -> Entry:
    if entry.file or names.isdisjoint(_recordings(entry)):
        return entry
    side, visit = ("old", entry.old) if entry.old else ("new", entry.new)
    return entry.but(**{side: visit | {"recordings": [name for name in visit["recordings"] if name not in names]}})


def without_person(before: Cohort, after: Cohort, participant: str) -> list[Entry]:
    """The history of `before`, less what is theirs. An entry that bears their id but is another's gets that one's."""
    owned = list(zip(before.history, owners(before), strict=True))
    files = {name for entry, owner in owned if owner == participant for name in _recordings(entry)}
    own_files = (files | before.file_names) - after.file_names
    own_visits = {visit.visit for visit in before.visits} - {visit.visit for visit in after.visits}
    kept = []
    for entry, owner in owned:
        if owner != participant and entry.file not in own_files and not _names(entry, participant, own_visits):
            entry = _without_recordings(entry, own_files)
            kept.append(entry.but(participant=owner) if entry.participant == participant else entry)
    return kept
