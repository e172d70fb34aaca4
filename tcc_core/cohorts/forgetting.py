"""Taking an erased person out of what a cohort remembers, and nobody else."""

from dataclasses import dataclass
from pathlib import PurePath

from tcc_core.cohorts import history
from tcc_core.cohorts.identity import mentions, person_hash
from tcc_core.names import look_alike
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.records.importing import Correction
from tcc_core.records.source import SourceFile, SourceVisit

_NOWHERE = "", ""


@dataclass(frozen=True)
class Traces:
    """All that is one person's in a cohort."""

    ids: set[str]
    """Theirs, and those that they had before and nobody has now."""
    source_ids: set[str]
    """Of those, the ones that the source may still have them under."""
    visits: set[int]
    recordings: set[int]
    file_names: set[str]
    visit_names: set[str]
    """Those that nobody else has. Such a name may be a date of theirs."""


def _file_names(entry: Entry) -> list[str]:
    """The entry of a visit that was added or dropped lists its recordings."""
    if entry.file:
        return [entry.file, entry.old] if entry.field == "file name" else [entry.file]
    visit = entry.old or entry.new
    return visit["recordings"] if entry.field == "visit" and isinstance(visit, dict) else []


def _earlier(entries: list[Entry], field: str) -> set[str]:
    """What these entries have as their participant or visit, also before it was corrected."""
    corrected = {entry.old for entry in entries if entry.field == field and isinstance(entry.old, str)}
    return corrected | {getattr(entry, field) for entry in entries}


def _own_visits(cohort: Cohort, owners: dict[int, str], participant: str) -> set[int]:
    """Also those that were removed under an id that they had then, or under another spelling of theirs."""
    present = set(cohort.participants)
    gone = {number: owner for number, owner in owners.items() if owner not in present}
    visits = {number for number, owner in owners.items() if owner == participant}
    visits |= {number for number, owner in gone.items() if look_alike(owner) == look_alike(participant)}
    seen: set[int] = set()
    for entry in (entry for entry in cohort.history if entry.numbers):
        seen.add(entry.numbers[0])
        if entry.field == "participant" and entry.numbers[0] in visits:
            visits |= {number for number, owner in gone.items() if owner == entry.old and number in seen}
    return visits


def traces_of(cohort: Cohort, participant: str) -> Traces:
    owners = history.owners(cohort)
    visits = _own_visits(cohort, owners, participant)
    others = [visit for visit in cohort.visits if visit.number not in visits]
    taken = {owner for number, owner in owners.items() if number not in visits}
    taken |= {sitting.participant for sitting in cohort.sittings if not sitting.number}
    entries = [entry for entry in cohort.history if entry.numbers and entry.numbers[0] in visits]
    source_ids = {participant} | ({said.participant for said in cohort.source_said if said.number in visits} - taken)
    ids = source_ids | (_earlier(entries, "participant") - taken)

    own = [file for visit in cohort.visits if visit.participant == participant for file in visit.files]
    elsewhere = {file.number: file.name for visit in others for file in visit.files}
    recordings = {file.number for file in own} | {entry.recording for entry in entries if entry.recording}
    recordings |= {said.number for said in cohort.source_files if said.visit in visits}
    recordings -= elsewhere.keys()
    names = {file.name for file in own} | {name for entry in entries for name in _file_names(entry)}
    names |= {said.name for said in cohort.source_files if said.number in recordings}
    names |= {name for entry in cohort.history if entry.recording in recordings for name in _file_names(entry)}
    names |= {file.turns.source for file in own if file.turns and file.turns.source}
    visit_names = {visit.visit for visit in [*cohort.visits, *cohort.source_said] if visit.number in visits}
    visit_names = (visit_names | _earlier(entries, "visit")) - {visit.visit for visit in others}
    return Traces(ids, source_ids, visits, recordings, names - {"", *elsewhere.values()}, visit_names)


def _names_them(entry: Entry, traces: Traces) -> bool:
    if entry.file and not traces.file_names.isdisjoint(_file_names(entry)):
        return True
    if entry.field == "participant":
        return entry.old in traces.ids or entry.new in traces.ids
    if entry.field in ("recording of", "disagreement"):
        return mentions(f"{entry.old} {entry.new}", set(map(person_hash, traces.ids)))
    if entry.participant is not None:
        return False
    if entry.field == "visit_order":
        return not traces.visit_names.isdisjoint(entry.old + entry.new)
    if entry.field == "baseline":
        return not traces.visit_names.isdisjoint([entry.old, entry.new])
    tables = " ".join(PurePath(path).name for path in (entry.old, entry.new) if path) if entry.field == "source" else ""
    return mentions(tables, set(map(person_hash, traces.ids)))  # a table may be named after its person


def _without_recordings(entry: Entry, names: set[str]) -> Entry:
    if entry.file or names.isdisjoint(_file_names(entry)):
        return entry
    side, visit = ("old", entry.old) if entry.old else ("new", entry.new)
    return entry.but(**{side: visit | {"recordings": [name for name in visit["recordings"] if name not in names]}})


def _history_without(cohort: Cohort, traces: Traces) -> list[Entry]:
    """An entry that bears their id, and is another's by now, gets that one's.

    A correction that loses a part can no longer be undone.
    """
    owners, kept, torn = history.owners(cohort), [], set()
    for entry in cohort.history:
        is_theirs = not traces.visits.isdisjoint(entry.numbers) or entry.recording in traces.recordings
        is_theirs = is_theirs or (entry.participant in traces.ids and not entry.numbers)
        if is_theirs or _names_them(entry, traces):
            torn.add(entry.change)
            continue
        cleaned = _without_recordings(entry, traces.file_names)
        if entry.participant in traces.ids:
            cleaned = cleaned.but(participant=owners[entry.numbers[0]])
        if cleaned is not entry:
            torn.add(entry.change)
        kept.append(cleaned)
    return [entry.but(reversal=None) if entry.change in torn and entry.reversal else entry for entry in kept]


def _rows_without(cohort: Cohort, traces: Traces) -> list[SourceVisit]:
    """A visit that was moved here from someone who stays must not go back to them at the next import."""
    rows = []
    for said in cohort.source_said:
        if said.participant not in traces.ids and said.number not in traces.visits:
            rows.append(said)
        elif said.participant not in traces.ids and not said.is_superseded:
            blank = SourceVisit(participant=said.participant, visit=said.visit, number=said.number, source=said.source)
            rows.append(blank.but(is_erased=True, declined=said.mark()))
    return rows


def _files_without(cohort: Cohort, traces: Traces) -> list[SourceFile]:
    """Nor must a recording."""
    files = []
    for said in cohort.source_files:
        is_theirs_in_source = said.place[0] in traces.ids
        if said.number not in traces.recordings:
            files.append(said.but(place=_NOWHERE) if is_theirs_in_source else said)
        elif not is_theirs_in_source:
            where = {"number": said.number, "place": said.place, "visit": said.visit}
            files.append(SourceFile(path="", sha256=said.sha256, is_erased=True, **where))
    return files


def _is_about(correction: Correction, traces: Traces) -> bool:
    return correction.file in traces.file_names or bool(
        {correction.participant, correction.new_participant} & traces.ids
    )


def without_visit_names(cohort: Cohort, names: set[str]) -> Cohort:
    return cohort.but(
        visit_order=[name for name in cohort.visit_order if name not in names],
        baseline=None if cohort.baseline in names else cohort.baseline,
        spellings={old: new for old, new in cohort.spellings.items() if new not in names},
    )


def without(cohort: Cohort, traces: Traces) -> Cohort:
    return without_visit_names(cohort, traces.visit_names).but(
        visits=[visit for visit in cohort.visits if visit.number not in traces.visits],
        history=_history_without(cohort, traces),
        source_said=_rows_without(cohort, traces),
        source_files=_files_without(cohort, traces),
        sittings=[
            each for each in cohort.sittings if each.number not in traces.visits and each.participant not in traces.ids
        ],
        corrections=[each for each in cohort.corrections if not _is_about(each, traces)],
    )
