"""Merging the source's recordings into the cohort's visits."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from tcc_core.cohorts.adding.conflicts import Conflict, Conflicts
from tcc_core.cohorts.adding.file_pairs import FilePair
from tcc_core.cohorts.adding.offer import Offer, Offered
from tcc_core.cohorts.adding.rows import RowMerger
from tcc_core.cohorts.adding.selection import merged_selection, remembered_selection
from tcc_core.cohorts.changes import turns_text, value_text
from tcc_core.records.cohorts import Exclusion
from tcc_core.records.recordings import AudioFile
from tcc_core.records.source import SourceFile, selection_of
from tcc_core.records.visits import Place, Visit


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
        self._with_rows = {visit.number for place in rows.pairs.rows if (visit := self._visit_at(place))}
        self._gaining = {
            visit.number
            for pair in pairs
            if pair.offered and pair.offered.place and not (pair.said and pair.has_same_content)
            if (visit := self._visit_at(pair.offered.place))
        }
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
            now["selection"] = remembered_selection(file, said, self.offer.replaces)
            now["visit"] = said.visit if said and said.place == offered.place else self._number_at[offered.place]
        self.said.append(said.but(**now) if said else SourceFile.model_validate(now))

    def _merge(self, pair: FilePair) -> None:
        said, offered = pair
        if said and said.number in self.held:
            self._merge_held(pair, said, *self.held[said.number])
        elif said and pair.has_same_content and not self._is_wanted_again(said, offered):
            if offered and not said.is_erased:
                self._remember(said.number, offered, said)
            elif not said.is_refused or self.is_there(said.number):
                self.said.append(said)
        elif offered and offered.place and (visit := self._visit_at(offered.place)):
            self._take(offered, visit, said if said and said.is_refused and pair.has_same_content else None)

    def _is_wanted_again(self, said: SourceFile, offered: Offered | None) -> bool:
        """One that was removed by hand stays out of that visit, and may come in for another."""
        if not (offered and offered.place):
            return False
        visit = self._visit_at(offered.place)
        if said.is_refused or (offered.place in self.rows.begun_again and not said.is_erased):
            return True
        return offered.place != said.place and visit is not self.rows.visit_of(said.visit)

    def _take(self, offered: Offered, visit: Visit, refused: SourceFile | None) -> None:
        """A file that was refused would be again, unless something about it or its visit has changed."""
        file = offered.file.but(number=refused.number if refused else next(self.numbers))
        if visit.number in self.rows.dropped and not self.offer.replaces:
            return
        if refused and refused.selection == selection_of(file) and refused.place == offered.place:
            if refused.fault and visit.number not in self._gaining:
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
        is_replaced = self.offer.replaces and not (is_given or file.stored or (offered and not is_where_given))
        if goes_with_row or is_replaced or (offered and offered.is_turned_down):
            del self.held[file.number]
            return
        if not is_given and (said := self._unless_withdrawn(said, visit, file, offered)).number not in self.held:
            return
        if offered is None:
            self.said.append(said)
            return
        if pair.has_same_content:
            place, merged = self._merged_visit(said, offered, visit), self._merged_file(said, offered, visit, file)
        else:
            place, merged = self._overwritten(said, offered, visit, file)
        if offered.place and (offered.place in self.rows.begun_again or not pair.has_same_content):
            said = said.but(visit=self._number_at[offered.place])
        del self.held[file.number]
        if place:
            self.held[file.number] = place, merged
        self._remember(file.number, offered, said, **({"declined": ""} if is_given else {}))

    def _unless_withdrawn(self, said: SourceFile, visit: Visit, file: AudioFile, lying: Offered | None) -> SourceFile:
        """Drops a recording that the source no longer gives, if the user says so."""
        is_gone = lying is None and not self.is_there(said.number)
        is_unnamed = self.offer.names_files and said.source in self.rows.pairs.whole
        given_to = self.rows.visit_of(said.visit)
        if file.stored or not (given_to and given_to.number in self._with_rows and (is_gone or is_unnamed)):
            return said
        has_successor = given_to.number in self._gaining and (is_gone or said.source == self.offer.source)
        fact = f"{file.name} is gone from its folder" if is_gone else f"The source no longer names {file.name}"
        sentence = f"{fact}{', and its visit has a new recording' if has_successor else ''} ({visit.name})."
        conflict = Conflict(
            visit,
            "recording",
            sentence,
            ("Keep it", "Drop it"),
            file.name,
            None,
            file.name,
            file.name,
            not has_successor,
        )
        answer = None if conflict.key == said.declined else self.conflicts.answer(conflict)
        if answer == "source":
            del self.held[file.number]
        return said.but(declined=conflict.key) if answer else said

    def _merged_visit(self, said: SourceFile, offered: Offered, visit: Visit) -> Visit | None:
        if offered.place in (None, said.place, visit.id):
            goes_with_row = offered.place == said.place and offered.place in self.rows.begun_again
            return self._visit_at(said.place) if goes_with_row else visit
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

    def _merged_file(self, said: SourceFile, offered: Offered, visit: Visit, file: AudioFile) -> AudioFile:
        given = offered.file

        def source_wins(part: str) -> bool:
            now, here = (turns_text(each) if part == "turns" else getattr(each, part) for each in (given, file))
            sentence = f"You corrected the {part} of {given.name} ({visit.name}), and the source has changed it too."
            outcomes = f"Keep {value_text(here)}", f"Take {value_text(now)}"
            was = None if part == "turns" else said.selection.get(part)
            return self.conflicts.source_wins(Conflict(visit, part, sentence, outcomes, was, now, here, given.name))

        if offered.place:
            file = merged_selection(file, given, said, self.offer.replaces, source_wins)
        if file.stored or not given.sha256:
            return file
        return file.but(path=given.path, member=given.member, stamp=given.stamp)

    def _overwritten(
        self, said: SourceFile, offered: Offered, visit: Visit, file: AudioFile
    ) -> tuple[Visit | None, AudioFile]:
        """What was decided about the old sound need not hold for the new."""
        given, was = offered.file, self.rows.visit_of(said.visit)
        now = self._visit_at(offered.place) if offered.place else was
        if offered.place is None:
            given = given.but(
                **{name: said.selection.get(name) or getattr(given, name) for name in ("task", "channel")}
            )
        fresh = given.but(number=file.number)
        ours, theirs = selection_of(file), selection_of(given)
        decided = [name for name, value in ours.items() if value != theirs[name] and value != said.selection.get(name)]
        decided += ["turns"] * bool(ours["turns"] and not theirs["turns"] and "turns" not in decided)
        decided += ["exclusion"] * bool(file.exclusion) + ["visit"] * (was is not visit and now is not visit)
        sentence = (
            f"{given.name} was overwritten with other sound. Does what the cohort has of its "
            f"{' and '.join(decided)} ({visit.name}) hold for the new recording?"
        )
        outcomes = "Yes, keep that", "No, take it as the source gives it"
        hashes = said.sha256[:8], given.sha256[:8], said.sha256[:8]
        if not decided or self.conflicts.source_wins(Conflict(visit, "sound", sentence, outcomes, *hashes, given.name)):
            return now, fresh
        kept = {name: getattr(file, name) for name in decided if name != "visit"}
        return visit if "visit" in decided else now, fresh.but(**kept)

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
            if number in self.rows.dropped and not any(file.stored for file in files):
                visit = visit.with_values({})
            is_nothing = not files and not visit.values() and (visit.files or number not in self.rows.visits)
            if number in with_rows or files or not (is_nothing or number in self.rows.dropped):
                visits.append(visit if files == visit.files else visit.with_files(files))
        return visits
