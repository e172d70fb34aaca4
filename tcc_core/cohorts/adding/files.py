"""Merging the source's recordings into the cohort's visits."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from tcc_core.cohorts.adding import selection
from tcc_core.cohorts.adding.conflicts import Conflict, Conflicts
from tcc_core.cohorts.adding.file_pairs import FilePair
from tcc_core.cohorts.adding.offer import Offer, Offered
from tcc_core.cohorts.adding.rows import RowMerger
from tcc_core.cohorts.collected_parts import parts_of
from tcc_core.records.cohorts import Exclusion
from tcc_core.records.recordings import AudioFile
from tcc_core.records.source import SourceFile, selection_of
from tcc_core.records.visits import Place, Visit

_NO_VISIT = 0


class FileMerger:
    """Making one does the merge."""

    def __init__(
        self,
        rows: RowMerger,
        offer: Offer,
        pairs: list[FilePair],
        is_there: Callable[[int], bool],
        conflicts: Conflicts,
        numbers: Iterator[int],
    ) -> None:
        self.rows, self.offer, self.is_there, self.conflicts, self.numbers = rows, offer, is_there, conflicts, numbers
        self.visits = dict(rows.visits)
        self.held = {file.number: (visit, file) for visit in rows.visits.values() for file in visit.files}
        self.said: list[SourceFile] = []
        """What is remembered for next time."""
        self.excluded: list[Exclusion] = []
        self._number_at = {visit.id: visit.number for visit in [*self.visits.values(), *rows.stored.visits]}
        self._number_at |= {place: said.number for place, said in rows.said.items() if place in rows.pairs.rows}
        in_use = {visit.id: visit.number for visit in rows.visits.values()}
        # An id that another table has given to its rightful owner names that one's files, whatever this table says.
        self._number_at |= {
            said.id: said.number
            for said in rows.pairs.memory.others
            if in_use.get(said.id) == said.number and not said.is_superseded
        }
        self._number_at |= {row.id: _NO_VISIT for row in rows.kept_out if rows.visit_of(rows.said[row.id].number)}
        self._with_rows = {visit.number for place in rows.pairs.rows if (visit := self._visit_at(place))}
        self._given = {visit.number for each in offer.files if each.place and (visit := self._visit_at(each.place))}
        self._with_any_row = rows.visits_with_rows() | rows.dropped
        self._new_tasks: dict[int, set[str]] = defaultdict(set)
        """Of the recordings that each visit is about to gain."""
        for pair in pairs:
            place = pair.offered.place if pair.offered and not (pair.said and pair.has_same_content) else None
            if pair.offered and place and (visit := self._visit_at(place)):
                self._new_tasks[visit.number].add(pair.offered.file.task)
        for pair in pairs:
            self._merge(pair)

    def _visit_at(self, place: Place) -> Visit | None:
        """The visit that the source means, which is made if need be. None if it was removed."""
        if place not in self._number_at:
            self._number_at[place] = number = next(self.numbers)
            self.visits[number] = Visit(participant=place[0], visit=place[1], number=number)
        return self.rows.visit_of(self._number_at[place]) or self.visits.get(self._number_at[place])

    def _remember(self, number: int, offered: Offered, said: SourceFile | None, **more: object) -> None:
        file = offered.file
        now = {"number": number, "path": file.path, "member": file.member, "stamp": offered.stamp} | more
        now["sha256"] = file.sha256 or (said.sha256 if said else "")
        if offered.place:
            now |= {"place": offered.place, "source": self.offer.source}
            now["selection"] = selection.remembered(file, said, self.offer.replaces)
            now["visit"] = said.visit if said and said.place == offered.place else self._number_at[offered.place]
        self.said.append(said.but(**now) if said else SourceFile.model_validate(now))

    def _merge(self, pair: FilePair) -> None:
        said, offered = pair
        if said and said.number in self.held:
            self._merge_held(pair, said, *self.held[said.number])
        elif said and not self._is_wanted_again(pair, said):
            if offered and not said.is_erased:
                self._remember(said.number, offered, said)
            elif not said.is_refused or self.is_there(said.number):
                self.said.append(said)
        elif offered and offered.place and (visit := self._visit_at(offered.place)):
            self._take(offered, visit, said if said and said.is_refused and pair.has_same_content else None)

    def _is_wanted_again(self, pair: FilePair, said: SourceFile) -> bool:
        """One that was removed by hand stays out of that visit, and may come in for another."""
        offered = pair.offered
        if offered is None or offered.place is None:
            return not pair.has_same_content
        visit = self._visit_at(offered.place)
        if said.is_refused or (offered.place in self.rows.begun_again and not said.is_erased):
            return True
        if visit is None or (offered.place != said.place and visit is not self.rows.visit_of(said.visit)):
            return visit is not None
        if pair.has_same_content:
            return False
        sentence = f"You removed {said.name} ({visit.name}), and {offered.file.name} has other content now."
        outcomes, hashes = ("Leave it out", "Take it in"), (said.sha256[:8], offered.file.sha256[:8])
        return self.conflicts.source_wins(Conflict(visit, "sound", sentence, outcomes, *hashes, file=offered.file.name))

    def _take(self, offered: Offered, visit: Visit, refused: SourceFile | None) -> None:
        """A file that was refused would be again, unless something about it or its visit has changed."""
        file = offered.file.but(number=refused.number if refused else next(self.numbers))
        if visit.number in self.rows.dropped and not self.offer.replaces:
            return
        if refused and refused.selection == selection_of(file) and refused.place == offered.place:
            if refused.fault and not self._new_tasks[visit.number]:
                self.excluded.append(Exclusion(item=file.name, reason=refused.fault, participant=visit.participant))
                self._remember(file.number, offered, refused)
                return
            file = file.but(stats=refused.stats)
        self.held[file.number] = visit, file
        self._remember(file.number, offered, None)

    def _merge_held(self, pair: FilePair, said: SourceFile, visit: Visit, file: AudioFile) -> None:
        offered, is_where_given = pair.offered, self.rows.visit_of(said.visit) is visit
        goes_with_row = is_where_given and visit.number in self.rows.dropped and not self.offer.replaces
        is_given = offered is not None and offered.place is not None
        is_theirs_by_hand = not is_where_given or visit.number not in self._with_any_row
        is_replaced = self.offer.replaces and not (is_given or file.stored or (offered and is_theirs_by_hand))
        if goes_with_row or is_replaced or (offered and offered.is_turned_down):
            del self.held[file.number]
            return
        if not is_given and (said := self._unless_withdrawn(said, visit, file, offered)).number not in self.held:
            return
        if offered is None:
            self.said.append(said)
            return
        if pair.has_same_content:
            place = self._merged_visit(said, offered, visit)
            merged = selection.merged(file, visit, offered, said, self.offer.replaces, self.conflicts)
        else:
            was = self.rows.visit_of(said.visit)
            now = self._visit_at(offered.place) if offered.place else was
            if now and offered.place is None and (later := self._later_visit(now, offered)):
                now, said = later, said.but(visit=later.number, place=later.id)
            merged, stays = selection.overwritten(file, visit, offered, said, visit not in (was, now), self.conflicts)
            place = visit if stays else now
            said = said.but(visit=self._number_at[offered.place]) if offered.place else said
        del self.held[file.number]
        if place:
            self.held[file.number] = place, merged
            self._remember(file.number, offered, said, **({"declined": ""} if is_given else {}))

    def _later_visit(self, visit: Visit, offered: Offered) -> Visit | None:
        """A file whose name tells no visit may have been overwritten by the person's next recording."""
        for other in self.visits.values():
            is_new = other.number > self.rows.stored.last_number and other.number not in self._given
            if is_new and other.participant == visit.participant:
                name, outcomes = offered.file.name, (f"It is of {visit.name}", f"It is of {other.name}")
                sentence = f"{name} has other content now, and the source has a new {other.name}. Whose is it?"
                conflict = Conflict(visit, "sound", sentence, outcomes, source=offered.file.sha256[:8], file=name)
                return other if self.conflicts.source_wins(conflict) else None
        return None

    def _unless_withdrawn(self, said: SourceFile, visit: Visit, file: AudioFile, lying: Offered | None) -> SourceFile:
        """Drops a recording that the source no longer gives for one of its rows, if the user says so."""
        given_to = self.rows.visit_of(said.visit)
        if file.stored or given_to is None or given_to.number not in self._with_rows:
            return said
        if lying and not self.offer.names_files:
            return said  # only its name has become doubtful
        has_successor = said.selection.get("task", file.task) in self._new_tasks[given_to.number]
        is_gone = lying is None and not self.is_there(said.number)
        if not (has_successor or is_gone or said.source == self.offer.source):
            return said
        fact = f"{file.name} is gone from its folder" if is_gone else f"The source no longer gives {file.name}"
        sentence = f"{fact}{', and its visit has a new recording' if has_successor else ''} ({visit.name})."
        outcomes = "Keep both" if has_successor else "Keep it", f"Drop {file.name}"
        conflict = Conflict(visit, "recording", sentence, outcomes, file=file.name, can_wait=not has_successor)
        answer = None if said.declined == conflict.key else self.conflicts.answer(conflict)
        if answer == "source":
            del self.held[file.number]
        return said.but(declined=conflict.key) if answer else said

    def _merged_visit(self, said: SourceFile, offered: Offered, visit: Visit) -> Visit | None:
        if offered.place in (None, said.place, visit.id):
            return visit
        assert offered.place
        was, now = self.rows.visit_of(said.visit), self._visit_at(offered.place)
        if now in (was, visit):
            return visit
        if was is visit or now is None:
            return now
        name = offered.file.name
        sentence = f"You gave {name} to {visit.name}, and the source now gives it to {now.name}."
        outcomes = f"It is of {visit.name}", f"It is of {now.name}"
        conflict = Conflict(visit, "recording", sentence, outcomes, was and was.name, now.name, visit.name, name)
        return now if self.conflicts.source_wins(conflict) else visit

    def _stays_empty(self, visit: Visit) -> bool:
        """One with neither a row nor a recording goes if it was dropped, or was there only to hold recordings."""
        was_for_recordings = bool(visit.files) or visit.number not in self.rows.visits
        return visit.number not in self.rows.dropped and (bool(visit.values()) or not was_for_recordings)

    def merged_visits(self) -> list[Visit]:
        """A visit that holds what it held keeps the order of its files, on which its features rest."""
        files_of = defaultdict(list)
        for visit, file in self.held.values():
            files_of[visit.number].append(file)
        with_rows, visits = self.rows.visits_with_rows(), []
        for number, visit in self.visits.items():
            files, order = files_of[number], [file.number for file in visit.files]
            if sorted(order) == sorted(file.number for file in files):
                files.sort(key=lambda file: order.index(file.number))
            is_collected = number in self.rows.collected
            if number in self.rows.dropped and is_collected:
                parts = parts_of(self.rows.stored, visit)
                visit = visit.with_values(parts.collected | parts.others)
            elif number in self.rows.dropped and not any(file.stored for file in files):
                visit = visit.with_values({})
            if number in with_rows or files or is_collected or self._stays_empty(visit):
                visits.append(visit if files == visit.files else visit.with_files(files))
        return visits
