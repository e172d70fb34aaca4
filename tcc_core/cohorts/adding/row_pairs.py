"""Which of the source's rows is which of those that it had. An id alone cannot say: ids get corrected and reused."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from tcc_core.cohorts.adding.conflicts import Conflict, Conflicts
from tcc_core.cohorts.adding.memory import Memory
from tcc_core.cohorts.adding.offer import Offer
from tcc_core.cohorts.adding.values import differences
from tcc_core.names import name_key, signed_key
from tcc_core.records.source import SourceVisit, stated
from tcc_core.records.visits import Place, Visit

_FEWEST_BEYOND_CHANCE = 3


class _Candidate(NamedTuple):
    """The best sorts first."""

    has_other_values: bool
    has_other_id: bool
    lacks_recording: bool
    is_less_usual: bool
    earlier: Place
    now: Place


class RowPairs:
    def __init__(
        self,
        memory: Memory,
        offer: Offer,
        visits: Mapping[int, Visit],
        recordings_went: Mapping[Place, set[Place]],
        conflicts: Conflicts,
    ) -> None:
        """`recordings_went` has, for each earlier row that had any, the rows that have its recordings now."""
        earlier, self.memory = memory.compared, memory
        self.earlier, self.rows = {row.id: row for row in earlier}, {row.id: row for row in offer.rows}
        self.offer, self.visits, self.went, self.conflicts = offer, visits, recordings_went, conflicts
        self._recorded = {each.place for each in offer.files}
        self.now_of: dict[Place, Place] = {}
        self.earlier_of: dict[Place, Place] = {}
        self._new_by_values: dict[frozenset[object], list[Place]] = defaultdict(list)
        for row in offer.rows if earlier else ():
            if row.id not in self.earlier:
                self._new_by_values[frozenset(stated(row).items())].append(row.id)
        self.whole = self._whole_sources()
        """The tables that this one is a later state of. One that holds only the new rows is none's."""
        self._pair_displaced()
        for candidate in sorted(each for said in earlier for each in self._candidates(said)):
            self._pair(candidate.earlier, candidate.now)
        self._pair_respelled()
        self._pair_renamed()

    def _pair(self, earlier: Place, now: Place) -> None:
        if earlier not in self.now_of and now not in self.earlier_of:
            self.now_of[earlier], self.earlier_of[now] = now, earlier

    def unpaired(self) -> list[SourceVisit]:
        return [said for said in self.earlier.values() if said.id not in self.now_of]

    def has_other_recordings(self, said: SourceVisit, row: SourceVisit) -> bool:
        """Whether it had some and has some, and none is the same."""
        return self.has_lost_recordings(said, row) and row.id in self._recorded

    def has_lost_recordings(self, said: SourceVisit, row: SourceVisit) -> bool:
        return said.id in self.went and row.id not in self.went[said.id]

    def _is_free(self, place: Place) -> bool:
        return place in self.rows and place not in self.earlier_of

    def _own_ids(self, said: SourceVisit) -> list[Place]:
        """Its id in the source, and the one that it was corrected to."""
        return [said.id, self.visits.get(said.number, said).id]

    def _twins(self, said: SourceVisit) -> list[Place]:
        """New rows with just its values, and either its participant or its visit's name."""
        values = frozenset(item for item in stated(said).items() if item[0] in self.offer.fields)
        alike = self._new_by_values.get(values, []) if values else []
        return [place for place in alike if said.participant == place[0] or said.visit == place[1]]

    def _whole_sources(self) -> set[str]:
        every, present = Counter[str](), Counter[str]()
        for said in self.earlier.values():
            every[said.source] += 1
            places = (*self._own_ids(said), *self.went.get(said.id, ()))
            present[said.source] += any(place in self.rows for place in places)
        whole = {source for source, count in every.items() if self.offer.replaces or 2 * present[source] >= count}
        whole &= self.memory.same_kind
        return whole | ({self.offer.source} if self._has_only_new_ids() else set())

    def _has_only_new_ids(self) -> bool:
        """Whether all that this very table had is there again under other ids, which is no chance."""
        own = [said for said in self.earlier.values() if said.source == self.offer.source]
        has_twin = (any(place[0] != said.participant for place in self._twins(said)) for said in own)
        return len(own) >= _FEWEST_BEYOND_CHANCE and all(has_twin)

    def _differences(self, place: Place, said: SourceVisit) -> int:
        return differences(self.rows[place], said, self.visits.get(said.number))

    def _agrees(self, place: Place, said: SourceVisit) -> bool:
        """No value is another, and none has been emptied."""
        is_complete = stated(self.rows[place]).keys() >= stated(said).keys() & self.offer.fields
        return is_complete and not self._differences(place, said)

    def _pair_displaced(self) -> None:
        """A row's recording has gone to a free id, whose values are nearer to it than those under its own id now."""
        held = {place for place in self.earlier if place not in self.went or self.went[place] <= {place}}
        for said in self.earlier.values():
            went, own_ids = self.went.get(said.id, set()), self._own_ids(said)
            if said.id in self.rows and went.isdisjoint(own_ids):
                for place in sorted(went & self.rows.keys() - held):
                    is_nearer = self._differences(place, said) <= self._differences(said.id, said)
                    is_doubtful = is_nearer and not self._agrees(place, said)
                    if is_doubtful and self._is_renamed(said, self.rows[place], "its recording"):
                        self._pair(said.id, place)

    def _candidates(self, said: SourceVisit) -> list[_Candidate]:
        own_ids, went, found = self._own_ids(said), self.went.get(said.id, set()), []
        for place in {*own_ids, *went} & self.rows.keys():
            differs = self._differences(place, said) > 0
            if place in own_ids or (self._agrees(place, said) and said.source in self.whole):
                # A corrected id that the source has newly taken up is likelier than the old one, which may be reused.
                is_taken_up = own_ids[1] in self.rows and own_ids[1] not in self.earlier
                usual = own_ids[1] if is_taken_up else said.id
                found.append(
                    _Candidate(differs, place not in own_ids, place not in went, place != usual, said.id, place)
                )
        return found

    def _pair_respelled(self) -> None:
        key = name_key if self.offer.replaces else signed_key
        free = {(place[0], key(place[1])): place for place in self.rows if place not in self.earlier}
        for said in self.unpaired():
            if place := free.get((said.participant, key(said.visit))):
                self._pair(said.id, place)

    def _renamings(self, part: int) -> dict[str, str]:
        """The participants (0) or the visits' names (1) that became one other in every row that is paired."""
        became = defaultdict(set)
        for earlier, now in self.now_of.items():
            became[earlier[part]].add(now[part])
        return {old: min(new) for old, new in became.items() if len(new) == 1 and old not in new}

    def _follow_renamings(self) -> None:
        people, names = self._renamings(0), self._renamings(1)
        for said in self.unpaired():
            place = people.get(said.participant, said.participant), names.get(said.visit, said.visit)
            if self._is_free(place) and not self._differences(place, said):
                self._pair(said.id, place)

    def _is_renamed(self, said: SourceVisit, row: SourceVisit, evidence: str) -> bool:
        visit = self.visits.get(said.number, said)
        has_saved_audio = isinstance(visit, Visit) and any(file.stored for file in visit.files)
        is_as_given = (visit.id, stated(visit)) == (said.id, stated(said)) and said.number in self.visits
        if self.offer.replaces and is_as_given and not has_saved_audio:
            return False  # both answers would give the same
        sentence = f"The source had {said.name}, and has a new {row.name} with {evidence}. Was it renamed?"
        outcomes = "They are two visits", f"It is now {row.name}"
        conflict = Conflict(visit, "id", sentence, outcomes, said.name, row.name, visit.name)
        return self.conflicts.source_wins(conflict)

    def _pair_renamed(self) -> None:
        """Rows that are gone, and may be there under another id."""
        self._follow_renamings()
        asked: set[Place] = set()
        for said in self.unpaired():
            is_id_taken = any(place in self.rows for place in self._own_ids(said))
            likely = dict.fromkeys(sorted(self.went.get(said.id, set()) & self.rows.keys()), "its recording")
            if said.source in self.whole and not self.offer.replaces and not is_id_taken:
                likely = likely or dict.fromkeys(self._twins(said), "just its values")
            place = next((place for place in likely if self._is_free(place) and place not in asked), None)
            if place:
                asked.add(place)
                if self._is_renamed(said, self.rows[place], likely[place]):
                    self._pair(said.id, place)
