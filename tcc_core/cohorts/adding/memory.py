"""Several tables may feed a cohort. Each is compared with what it said itself, or else with the one most like it."""

from collections.abc import Collection, Iterable

from tcc_core.cohorts.adding.offer import Offer
from tcc_core.records.cohorts import Cohort
from tcc_core.records.source import SourceVisit
from tcc_core.records.visits import Field, Place


class Memory:
    def __init__(self, stored: Cohort, offer: Offer) -> None:
        self._offer, self._tables = offer, {source: set(fields) for source, fields in stored.tables.items()}
        self._differing = {source: len(fields ^ offer.fields) for source, fields in self._tables.items()}
        self.same_kind = {
            source for source in {said.source for said in stored.source_said} if self._is_of_same_kind(source)
        }
        """The tables that this one may be a later export of, since it has all their columns."""
        rows, chosen = stored.source_said, set()
        ids, source_of = set[Place](), dict[int, str]()
        for index in sorted(range(len(rows)), key=lambda index: (self._unlikeness(rows[index]), -index)):
            said = rows[index]
            if said.id not in ids and source_of.setdefault(said.number, said.source) == said.source:
                chosen.add(index)
            ids.add(said.id)
        self.compared = [said for index, said in enumerate(rows) if index in chosen]
        """One table's word on each visit and each id."""
        self.others = [said for index, said in enumerate(rows) if index not in chosen]

    def _is_of_same_kind(self, source: str) -> bool:
        offer = self._offer
        return offer.replaces or source == offer.source or self._tables.get(source, set()) <= offer.fields

    def _unlikeness(self, said: SourceVisit) -> tuple[bool, bool, int]:
        return said.source != self._offer.source, said.is_superseded, self._differing.get(said.source, 0)

    def rows_after(self, said_now: Iterable[SourceVisit], forgotten: Collection[int]) -> list[SourceVisit]:
        """The newest come last. Of the earlier exports of one table, only the last is kept.

        `forgotten` are the visits of which no earlier word holds.
        """
        now = list(said_now)
        if self._offer.replaces:
            return now
        renewed = {said.number for said in now if said.source == self._offer.source}
        kept = []
        for said in self.others + [said for said in self.compared if said.number in renewed]:
            if said.number in forgotten or said.source == self._offer.source:
                continue
            if said.number not in renewed or said.source not in self.same_kind:
                kept.append(said)
            elif not said.is_superseded:
                kept.append(said.but(is_superseded=True))
        return kept + now

    def tables_after(self, rows: list[SourceVisit]) -> dict[str, list[Field]]:
        tables, in_use = self._tables | {self._offer.source: self._offer.fields}, {said.source for said in rows}
        return {source: sorted(fields) for source, fields in tables.items() if source in in_use}
