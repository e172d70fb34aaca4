"""Several tables may feed a cohort. Each is compared with what it said itself, or else with the one most like it."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from tcc_core.cohorts.adding.offer import Offer
from tcc_core.records.cohorts import Cohort
from tcc_core.records.source import SourceVisit
from tcc_core.records.visits import Field, Place


def _subject(fields: Collection[Field]) -> set[Field]:
    """What a table is about: its ratings, since other columns come and go. Without any, all its columns."""
    return {field for field in fields if field.kind in ("total", "class")} or set(fields)


class Memory:
    def __init__(self, stored: Cohort, offer: Offer) -> None:
        self._offer, self._tables = offer, {source: set(fields) for source, fields in stored.tables.items()}
        own, sources = _subject(offer.fields), {said.source for said in stored.source_said}
        subjects = {source: _subject(self._tables.get(source, ())) for source in sources}
        self._differing = {source: len(subject ^ own) for source, subject in subjects.items()}
        self.covered = {source for source in sources if subjects[source] <= offer.fields} | {offer.source}
        """The tables that this one says all of, where it has the same rows."""
        self.same_kind = self.covered | {source for source in sources if offer.replaces or own <= subjects[source]}
        """Those that it may be a later export of."""
        rows, chosen = stored.source_said, self._choose(stored.source_said)
        self._of_visit = defaultdict(list)
        for said in rows:
            self._of_visit[said.number].append(said)
        self.compared = [self._up_to_date(said) for index, said in enumerate(rows) if index in chosen]
        """One table's word on each visit and each id."""
        self.others = [said for index, said in enumerate(rows) if index not in chosen]

    def _choose(self, rows: list[SourceVisit]) -> set[int]:
        """This table's own rows, or else those of the likest table, and of those the newest."""

        def unlikeness(index: int) -> tuple[bool, bool, int, int]:
            said = rows[index]
            return said.source != self._offer.source, said.is_superseded, self._differing[said.source], -index

        chosen, ids, source_of = set(), set[Place](), dict[int, str]()
        for index in sorted(range(len(rows)), key=unlikeness):
            said = rows[index]
            if said.id not in ids and source_of.setdefault(said.number, said.source) == said.source:
                chosen.add(index)
            ids.add(said.id)
        return chosen

    def _up_to_date(self, said: SourceVisit) -> SourceVisit:
        """With what later tables said otherwise. An earlier export that is given again then takes those changes back.

        For a table of a new name it is unknown whose word it carries on, so a difference is pointed out.
        """
        rows = self._of_visit[said.number]
        if len(rows) == 1 or (said.source == self._offer.source and not said.is_superseded):
            return said
        values, later = said.values(), rows[rows.index(said) + 1 :]
        newer = {field: value for each in later for field, value in each.values().items() if field in values}
        if said.is_superseded:
            return said.with_values(values | newer)
        return said.but(unknown=said.unknown + [field for field, value in newer.items() if value != values[field]])

    def after(self, said_now: Iterable[SourceVisit], forgotten: Collection[int]) -> dict[str, object]:
        """The cohort's `source_said` and `tables`. Of the earlier exports of one table, only the last is kept.

        `forgotten` are the visits of which no earlier word holds.
        """
        source, rows = self._offer.source, list(said_now)
        renewed = {said.number for said in rows if said.source == source}
        earlier = (
            [] if self._offer.replaces else self.others + [each for each in self.compared if each.number in renewed]
        )
        for said in (said for said in earlier if said.number not in forgotten and said.source != source):
            if said.number not in renewed or said.source not in self.covered:
                rows.append(said)
            elif not said.is_superseded:
                rows.append(said.but(is_superseded=True))
        tables = {key: fields for key, fields in self._tables.items() if key != source} | {source: self._offer.fields}
        age, in_use = {key: place for place, key in enumerate(tables)}, {said.source for said in rows}
        return {
            "source_said": sorted(rows, key=lambda said: age.get(said.source, -1)),
            "tables": {key: sorted(fields) for key, fields in tables.items() if key in in_use},
        }
