"""Merging the source's rows into the cohort's visits."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from tcc_core.cohorts.adding.conflicts import Conflict, Conflicts
from tcc_core.cohorts.adding.offer import Offer
from tcc_core.cohorts.adding.row_pairs import RowPairs
from tcc_core.cohorts.adding.values import Heard, ValueMerger, differences, remembered
from tcc_core.cohorts.changes import value_text
from tcc_core.cohorts.merging import are_days_near, same_visit
from tcc_core.cohorts.sittings import collected_totals
from tcc_core.names import name_key
from tcc_core.records.cohorts import Cohort
from tcc_core.records.source import SourceVisit, stated
from tcc_core.records.visits import Field, Place, Visit


def _merged_name(was: str, now: str, here: str) -> str | None:
    """None if the source and the user have each changed it their own way."""
    if here in (was, now):
        return now
    return here if name_key(now) == name_key(was) else None


class RowMerger:
    """Making one does the merge. The visits keep the recordings that they had."""

    def __init__(
        self, stored: Cohort, offer: Offer, pairs: RowPairs, conflicts: Conflicts, numbers: Iterator[int]
    ) -> None:
        self.stored, self.offer, self.pairs, self.conflicts, self.numbers = stored, offer, pairs, conflicts, numbers
        self.collected = collected_totals(stored)
        self.values = ValueMerger(conflicts, stored.labels, self.collected)
        self.visits = {visit.number: visit for visit in stored.visits}
        self._number = {number: visit.number for number, visit in stored.by_number().items()}
        self._stored_ids = {visit.id for visit in stored.visits}
        self.said: dict[Place, SourceVisit] = {}
        """What is remembered for next time."""
        self.last_words: dict[int, dict[Field, Any]] = {}
        self.kept_out: list[SourceVisit] = []
        """Rows whose visit was removed, or that the user has left out."""
        self.begun_again: set[Place] = set()
        """Rows that the user has said are no longer the visit that they were."""
        self.dropped: set[int] = set()
        """Visits whose row is gone, and that go too unless they hold a recording from elsewhere."""
        for row in offer.rows:
            if row.id in pairs.earlier_of:
                self._continue(row, pairs.earlier[pairs.earlier_of[row.id]])
        self._rename_with_their_person()
        self._add([row for row in offer.rows if row.id not in self.said])
        self._settle_clashes()
        self._settle_missing()

    def visit_of(self, number: int) -> Visit | None:
        """None for one that was removed."""
        while self._number.get(number, number) != number:
            number = self._number[number]
        return self.visits.get(number)

    def visits_with_rows(self) -> set[int]:
        """Of any table."""
        others = [] if self.offer.replaces else [said for said in self.pairs.memory.others if not said.is_superseded]
        return {
            visit.number for said in [*self.said.values(), *others] if (visit := self.visit_of(said.number))
        } - self.dropped

    def _keep_out(self, row: SourceVisit, said: SourceVisit) -> None:
        self.said[row.id] = said.at(row.id)
        self.kept_out.append(row)

    def _leave_out(self, row: SourceVisit, said: SourceVisit, sentence: str, taking: str) -> bool:
        """Asks whether a row stays out. If so, it is asked again only when the row changes."""
        was, now = ({field.title: value for field, value in stated(each).items()} for each in (said, row))
        conflict = Conflict(row.but(number=said.number), "visit", sentence, ("Leave this row out", taking), was, now)
        if self.conflicts.source_wins(conflict):
            return False
        self._keep_out(row, said.but(declined=row.mark()))
        return True

    def _continue_removed(self, row: SourceVisit, said: SourceVisit) -> None:
        """A row whose visit was removed by hand stays out, unless it has changed and the user takes it in."""
        sentence = f"You removed {row.name}, and the source has changed it."
        if said.is_erased:
            sentence = f"The row of {row.name} was of someone who has been erased, and has other values now."
        elif not (differences(row, said, None) or self.pairs.has_other_recordings(said, row)):
            is_unknown = not stated(said)  # it was removed under format 2
            self._keep_out(row, remembered(row, said, ()) if is_unknown else said.but(source=row.source))
            return
        if not self._leave_out(row, said, sentence, "Take it in"):
            self.begun_again.add(row.id)

    def _is_rival(self, visit: Visit, row: SourceVisit, said: SourceVisit) -> bool:
        """Whether another table's row looks like another occasion under the same name."""
        if self.offer.replaces or said.source == row.source:
            return False
        count = differences(row, said, visit)
        is_another_day = row.date is not None and said.date is not None and row.date not in (said.date, visit.date)
        if is_another_day and (count > 1 or said.source not in self.pairs.whole):
            return True
        return count > 0 and self.pairs.has_other_recordings(said, row)

    def _has_other_row(self, visit: Visit, row: SourceVisit) -> bool:
        other = self.pairs.earlier.get(self.pairs.earlier_of.get(visit.id, row.id))
        return other is not None and other.id != row.id and self.visit_of(other.number) is visit

    def _fills_or_empties(self, visit: Visit, row: SourceVisit, said: SourceVisit) -> bool:
        was, now, here = stated(said), stated(row), stated(visit)
        return any(now.get(field) != here.get(field) for field in (was.keys() ^ now.keys()) & self.offer.fields)

    def _is_another_visit(self, visit: Visit, row: SourceVisit, said: SourceVisit) -> bool:
        """A row under an id that the user has corrected may be that of its rightful owner by now."""
        count, pairs = differences(row, said, visit), self.pairs
        is_reused = self._has_other_row(visit, row) or row.id in self._stored_ids
        if is_reused and self._fills_or_empties(visit, row, said):
            is_the_same = False
        elif said.source == row.source:
            is_edited_in_place = said.source in pairs.whole and not is_reused
            is_slip = count == 1 and is_edited_in_place and not pairs.has_lost_recordings(said, row)
            is_the_same = count == 0 or is_slip
        else:
            is_the_same = count == 0 and said.source in pairs.memory.same_kind
        if is_the_same and not pairs.has_other_recordings(said, row):
            return False
        sentence = f"The cohort has {said.name} as {visit.name}. This table has other values or sound for it."
        outcomes = f"It is still {visit.name}", f"It is the real {row.name}, and new"
        now = value_text({field.title: value for field, value in stated(row).items()})
        return self.conflicts.source_wins(Conflict(visit, "id", sentence, outcomes, said.name, now, visit.name))

    def _merged_id(self, visit: Visit, row: SourceVisit, said: SourceVisit) -> Place:
        person = row.participant if visit.participant == said.participant else visit.participant
        name = _merged_name(said.visit, row.visit, visit.visit)
        if name is not None and row.participant in (said.participant, person):
            return visit.id if self._has_other_row(visit, row) else (person, name)
        sentence = f"You corrected {said.name} to {visit.name}, and the source has made it {row.name}."
        outcomes = f"It is {visit.name}", f"It is {row.name}"
        conflict = Conflict(visit, "id", sentence, outcomes, said.name, row.name, visit.name)
        return row.id if self.conflicts.source_wins(conflict) else visit.id

    def _continue(self, row: SourceVisit, said: SourceVisit) -> None:
        if said.declined == row.mark():
            self._keep_out(row, said)
            return
        if (visit := self.visit_of(said.number)) is None:
            self._continue_removed(row, said)
            return
        if said.id == row.id != visit.id:
            if self._is_another_visit(visit, row, said):
                self.begun_again.add(row.id)
                return
        elif self._is_rival(visit, row, said):
            sentence = (
                f"This table has {row.name} with another date or recording, and other values. "
                "If it is another visit, leave it out and give it a name of its own."
            )
            if self._leave_out(row, said, sentence, "It corrects the visit that the cohort has"):
                return
        heard = self.pairs.memory.heard(said)
        fields = self.offer.fields | ({*heard.last, *stated(said)} if self.offer.replaces else set())
        merged, self.last_words[said.number], refused = self.values.merge(visit, row, heard, fields)
        self.visits[visit.number] = merged.at(self._merged_id(visit, row, said))
        kept = remembered(row, said, fields, said.source in self.pairs.memory.covered)
        self.said[row.id] = kept.but(refused=refused) if refused else kept

    def _is_renamed_everywhere(self, old: Visit, person: str) -> bool:
        sentence = f"This table has renamed participant {old.participant} to {person}. Do their other visits follow?"
        outcomes = f"No, those stay {old.participant}'s", f"Yes, they are all {person}'s"
        return self.conflicts.source_wins(Conflict(old, "id", sentence, outcomes, old.participant, person))

    def _rename_with_their_person(self) -> None:
        """Visits that this table has no row for. Those saved from the Analyze page follow unasked."""
        paired = {self._number.get(self.pairs.earlier[place].number) for place in self.pairs.now_of}
        with_rows = {self._number.get(said.number) for said in self.stored.source_said}
        became, known = defaultdict(set), set(self.stored.participants)
        for old in self.stored.visits:
            if old.number in paired:
                became[old.participant].add(self.visits[old.number].participant)
        renamed = {old: min(new) for old, new in became.items() if len(new) == 1 and old not in new}
        others = [old for old in self.stored.visits if old.number not in paired and old.participant in renamed]
        for old in (old for old in others if old.number in with_rows and old.participant in renamed):
            person = renamed[old.participant]
            if self.offer.replaces or person in known or not self._is_renamed_everywhere(old, person):
                del renamed[old.participant]
        for old in (old for old in others if old.participant in renamed):
            self.visits[old.number] = old.at((renamed[old.participant], old.visit))

    def _corrected_people(self) -> dict[str, str]:
        """Ids that the source still uses, and that the user has corrected into one other at every visit."""
        became = defaultdict(set)
        unpaired = [said for said in self.pairs.unpaired() if said.source not in self.pairs.whole]
        for said in [*self.said.values(), *unpaired]:
            if visit := self.visit_of(said.number):
                became[said.participant].add(visit.participant)
        return {old: min(new) for old, new in became.items() if len(new) == 1 and old not in new}

    def _new_place(self, row: SourceVisit, corrected: dict[str, str]) -> Place:
        if (person := corrected.get(row.participant)) is None:
            return row.id
        there = row.at((person, row.visit))
        sentence = f"The cohort has participant {row.participant} as {person}, and the source has a new {row.name}."
        outcomes = f"It is {there.name}", f"It is {row.name}"
        conflict = Conflict(there, "id", sentence, outcomes, None, row.name, there.name)
        return row.id if self.conflicts.source_wins(conflict) else there.id

    def _collected_near(self, new: Visit, own: list[Visit]) -> Visit | None:
        """A row that is named by its date may be of a visit that was collected here a few days apart."""
        free = [each for each in own if each.number in self.collected and each.id not in self.pairs.rows]
        for other in free if new.visit == new.date else ():
            if are_days_near(new.date, other.date) and (other.participant, other.date) not in self.pairs.rows:
                sentence = f"The source has a new {new.name}, and {other.name} was collected on {other.date}."
                outcomes = "They are one visit", "They are two"
                conflict = Conflict(other, "id", sentence, outcomes, None, new.name, other.name)
                return None if self.conflicts.source_wins(conflict) else other
        return None

    def _add(self, rows: list[SourceVisit]) -> None:
        corrected, of_person = self._corrected_people(), defaultdict(list)
        for visit in self.visits.values():
            of_person[visit.participant].append(visit)
        for row in rows:
            visit = Visit.of(row, number=next(self.numbers)).at(self._new_place(row, corrected))
            same = same_visit(visit, of_person[visit.participant])
            same = same or self._collected_near(visit, of_person[visit.participant])
            if same and same.id != visit.id and same.id not in self.pairs.rows:  # one of them is named by its date
                if same.visit == same.date:
                    self.visits[same.number] = same.at(visit.id)
                else:
                    visit = visit.at(same.id)
            self.visits[visit.number] = visit
            self.said[row.id] = remembered(row.but(number=visit.number), None, ())

    def _clashes(self) -> list[list[Visit]]:
        by_id = defaultdict(list)
        for visit in self.visits.values():
            by_id[visit.id].append(visit)
        return [same for same in by_id.values() if len(same) > 1]

    def _settle_clashes(self) -> None:
        """Two visits have come to one id. If a correction put one of them there, it may have been mistaken."""
        row_of = {
            visit.number: said
            for said in self.said.values()
            if said.id in self.pairs.earlier_of and (visit := self.visit_of(said.number))
        }
        while doubtful := [visit for same in self._clashes() for visit in same if visit.number in row_of]:
            for visit in doubtful:
                row = row_of.pop(visit.number)
                sentence = f"You corrected {row.name} to {visit.name}, and the source now has a row for each."
                outcomes = "They are one visit", "They are two: undo my correction"
                conflict = Conflict(visit, "id", sentence, outcomes, row.name, "both", visit.name)
                if row.id != visit.id and self.conflicts.source_wins(conflict):
                    self.visits[visit.number] = visit.at(row.id)
        from_rows = self.visits_with_rows()
        for same in self._clashes():
            first, *others = sorted(same, key=lambda visit: (visit.number in from_rows, visit.number))
            for other in others:
                first = self.values.merge(first, other, Heard(), ()).visit
                first = first.but(files=first.files + other.files, joined=[*first.joined, other.number, *other.joined])
                self._number[other.number] = first.number
                del self.visits[other.number]
            self.visits[first.number] = first

    def _missing_conflict(self, visit: Visit, said: SourceVisit) -> Conflict:
        sentence = f"The source no longer has a usable row for {visit.name}."
        return Conflict(visit, "row", sentence, ("Keep the visit", "Drop it"), said.name, None, visit.name, None, True)

    def _settle_missing(self) -> None:
        """A table may hold only the new rows, so adding drops a visit only if the user says so."""
        with_rows = {visit.number for said in self.said.values() if (visit := self.visit_of(said.number))}
        if self.offer.replaces:
            of_others = (self.visit_of(said.number) for said in self.pairs.memory.others)
            self.dropped |= {visit.number for visit in of_others if visit} - with_rows
        for said in self.pairs.unpaired():
            visit, is_missed = self.visit_of(said.number), said.source in self.pairs.whole
            if visit and visit.number in with_rows and (is_missed or said.id in self.said):
                continue  # the source has caught up with a correction that made one visit of two
            if visit and is_missed:
                conflict = self._missing_conflict(visit, said)
                is_settled = self.offer.replaces or conflict.key == said.declined
                answer = None if is_settled else self.conflicts.answer(conflict)
                if self.offer.replaces or answer == "source":
                    self.dropped.add(visit.number)
                    continue
                said = said.but(source=self.offer.source, declined=conflict.key if answer else said.declined)
            self.said.setdefault(said.id, said)
