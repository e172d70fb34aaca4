"""Taking back a correction, from its entries in the history."""

from tcc_core.cohorts import door
from tcc_core.cohorts.changes import turns_mark
from tcc_core.cohorts.editing import screened
from tcc_core.cohorts.visit_order import with_visits
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort, Entry, Reversal
from tcc_core.records.recordings import AudioFile
from tcc_core.records.source import SourceVisit, last_word
from tcc_core.records.visits import Field, Visit

_OF_THE_COHORT = {"visit_order": "the order", "passages": "the passage", "protocol": "the protocol"}


def undoable(cohort: Cohort) -> dict[int, list[Entry]]:
    """The corrections that have not been undone, by their numbers."""
    undone, found = {entry.undoes for entry in cohort.history}, dict[int, list[Entry]]()
    for entry in cohort.history:
        is_reversible = entry.reversal or entry.field in _OF_THE_COHORT
        if entry.action == "correct" and is_reversible and entry.change not in undone:
            found.setdefault(entry.change, []).append(entry)
    return found


def _changed_since(entry: Entry) -> TccError:
    of_visit = entry.visit and f"participant {entry.participant}, visit {entry.visit}"
    what = entry.file or of_visit or _OF_THE_COHORT.get(entry.field or "", "the order")
    return TccError(
        f"Nothing was undone, since {what} has changed again. Undo the later correction first, or correct it."
    )


class _Undoing:
    def __init__(self, cohort: Cohort) -> None:
        self.cohort, self.visits = cohort, {visit.number: visit for visit in cohort.visits}
        self.said = {said.number: said for said in cohort.source_files}

    def _visit(self, entry: Entry, number: int) -> Visit:
        if number not in self.visits:
            raise _changed_since(entry)
        return self.visits[number]

    def _file(self, entry: Entry) -> tuple[Visit, AudioFile]:
        for visit in self.visits.values():
            for file in visit.files:
                if file.number == entry.recording:
                    return visit, file
        raise _changed_since(entry)

    def _put(self, visit: Visit) -> None:
        self.visits[visit.number] = visit

    def _still_in_source(self, files: list[AudioFile]) -> list[AudioFile]:
        """Under their present names. One that has come back, or was overwritten or erased meanwhile, is left out."""
        held = {file.number for visit in self.visits.values() for file in visit.files}
        known = [(file, self.said.get(file.number)) for file in files if file.number not in held]
        return [
            file.but(path=said.path)
            for file, said in known
            if said and said.sha256 == file.sha256 and not said.is_erased
        ]

    def restore_visit(self, reversal: Reversal) -> None:
        visit = Visit.model_validate(reversal.old)
        own = {visit.number, *visit.joined}
        for other in list(self.visits.values()):
            if own & set(other.joined):
                self._put(other.but(joined=[number for number in other.joined if number not in own]))
        self._put(visit.with_files(self._still_in_source(visit.files)))

    def _reverse_of_file(self, entry: Entry, reversal: Reversal) -> None:
        visit, file = self._file(entry)
        now: object
        if reversal.kind == "place":
            now, changes = visit.number, {}
        elif reversal.kind == "turns":
            now, changes = turns_mark(file), reversal.old
        else:
            now, changes = getattr(file, reversal.name), {reversal.name: reversal.old}
        if now != reversal.new:
            raise _changed_since(entry)
        if reversal.kind == "place":
            back = self._visit(entry, reversal.old)
            self._put(visit.with_files([other for other in visit.files if other is not file]))
            self._put(back.with_files(sorted([*back.files, file], key=lambda each: each.number)))
        else:
            self._put(visit.with_files([file.changed(**changes) if each is file else each for each in visit.files]))

    def _reverse_of_visit(self, entry: Entry, reversal: Reversal) -> None:
        visit, field = self._visit(entry, entry.numbers[0]), Field(reversal.kind, reversal.name)
        if reversal.kind == "recording":
            if not (files := self._still_in_source([AudioFile.model_validate(reversal.old)])):
                raise _changed_since(entry)
            self._put(visit.with_files(sorted(visit.files + files, key=lambda each: each.number)))
        elif reversal.kind == "id" and getattr(visit, reversal.name) == reversal.new:
            self._put(visit.but(**{reversal.name: reversal.old}))
        elif reversal.kind != "id" and visit.values().get(field) == reversal.new:
            self._put(visit.with_values(visit.values() | {field: reversal.old}))
        else:
            raise _changed_since(entry)

    def reverse(self, entry: Entry, reversal: Reversal) -> None:
        if reversal.kind in ("place", "turns", "attribute"):
            self._reverse_of_file(entry, reversal)
        else:
            self._reverse_of_visit(entry, reversal)

    def drop_if_empty(self, number: int) -> None:
        """A visit that was made only to take a recording."""
        visit = self.visits.get(number)
        if visit and not (visit.files or visit.values() or visit.joined):
            del self.visits[number]


def _in_source_now(cohort: Cohort, entry: Entry, reversal: Reversal) -> list[object]:
    """What the source last said of the value that an entry is about, if it said anything."""
    if reversal.kind == "attribute":
        own = [said.selection for said in cohort.source_files if said.number == entry.recording]
        return [selection[reversal.name] for selection in own if reversal.name in selection]
    rows = [said for said in cohort.source_said if said.number == entry.numbers[0]]
    if reversal.kind == "id":
        return [getattr(said, reversal.name) for said in rows if not said.is_superseded][-1:]
    field = Field(reversal.kind, reversal.name)
    has_column = any(field in said.values() or field in cohort.tables.get(said.source, []) for said in rows)
    return [last_word(rows).get(field)] if has_column and field.kind in ("total", "date", "class") else []


def _after_additions(cohort: Cohort, entries: list[Entry]) -> list[Entry]:
    """The correction, as it must be taken back now that later imports have rested on it.

    A value that was kept against the source goes back to what that says now. Visits that were added under a corrected
    id go back with it.
    """
    later = [entry for entry in cohort.history if entry.change > entries[0].change and entry.numbers]
    disputed = {entry.numbers[0] for entry in later if entry.field == "disagreement"}
    added = {entry.numbers[0] for entry in later if entry.field == "visit" and entry.old is None}
    earlier = [entry for change, own in undoable(cohort).items() if change < entries[0].change for entry in own]
    corrected_before = {(entry.numbers[0], entry.field) for entry in earlier if entry.numbers}
    visits, found, following = cohort.by_number(), [], {}
    new_rows = [said for said in cohort.source_said if said.number in added and said.number in visits]
    for entry in entries:
        reversal = entry.reversal
        if reversal and entry.numbers[0] in disputed and (entry.numbers[0], entry.field) not in corrected_before:
            for now in _in_source_now(cohort, entry, reversal):
                reversal = reversal if now == reversal.new else reversal.but(old=now)
            entry = entry.but(reversal=reversal)
        if reversal and (reversal.kind, reversal.name) == ("id", "participant"):
            for said in new_rows:
                if (said.participant, visits[said.number].participant) == (reversal.old, reversal.new):
                    following[said.number] = entry.but(numbers=[said.number])
        found.append(entry)
    return found + list(following.values())


def _asked_anew(cohort: Cohort, visits: dict[int, Visit]) -> list[SourceVisit]:
    """An answer that turned a row or a value down was about the visit as it stood then."""
    before, rows = cohort.by_number(), []
    for said in cohort.source_said:
        if said.number in visits and said.number not in before:
            said = said.but(declined="")
        elif said.refused and visits.get(said.number) != before.get(said.number):
            said = said.but(refused=[])
        rows.append(said)
    return rows


def _rests_on_protocol(cohort: Cohort, entry: Entry) -> bool:
    """Whether a visit may have been collected under the protocol that this entry gave."""
    is_under_way = any(sitting.key and not sitting.finished_at for sitting in cohort.sittings)
    return is_under_way or any(later.action == "collect" and later.change > entry.change for later in cohort.history)


def _undone(cohort: Cohort, entries: list[Entry]) -> Cohort:
    for entry in entries:
        if entry.field in _OF_THE_COHORT and not entry.numbers:
            if getattr(cohort, entry.field) != entry.new:
                raise _changed_since(entry)
            if entry.field == "protocol" and _rests_on_protocol(cohort, entry):
                raise TccError(
                    "Nothing was undone, since visits have been collected under that protocol: change it again."
                )
            cohort = cohort.but(**{entry.field: entry.old})
    undoing, steps = _Undoing(cohort), [(entry, entry.reversal) for entry in entries if entry.reversal]
    for _, reversal in steps:
        if reversal.kind == "visit" and reversal.old:
            undoing.restore_visit(reversal)
    for entry, reversal in steps:
        if reversal.kind != "visit":
            undoing.reverse(entry, reversal)
    for entry, reversal in steps:
        if reversal.kind == "visit" and not reversal.old:
            undoing.drop_if_empty(entry.numbers[0])
    renamed = {(reversal.old, reversal.new) for _, reversal in steps if reversal.kind == "id"}
    spellings = {old: new for old, new in cohort.spellings.items() if (old, new) not in renamed}
    rows = _asked_anew(cohort, undoing.visits)
    return with_visits(cohort.but(spellings=spellings, source_said=rows), list(undoing.visits.values()))


def undo(name: str, change: int) -> Cohort:
    """Put back what one correction changed, all or nothing. The history keeps both."""
    with door.opened(name, "undo") as opened:
        if not (entries := undoable(opened.cohort).get(change)):
            raise TccError(f"Change {change} of cohort {name} is no correction that could be undone, or it has been.")
        cohort = _undone(opened.cohort, _after_additions(opened.cohort, entries))
        return opened.save(screened(cohort), also=[Entry(field="undone", new=f"change {change}", undoes=change)])
