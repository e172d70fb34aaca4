"""Several tables may feed a cohort. Each is compared with what it said itself, or else with the one most like it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from tcc_core.cohorts.adding.offer import Offer
from tcc_core.cohorts.adding.values import Heard
from tcc_core.records.cohorts import Cohort
from tcc_core.records.source import SourceVisit, last_word, stated
from tcc_core.records.visits import Field, Place


def _subject(fields: Collection[Field]) -> set[Field]:
    """What a table is about: its ratings, since other columns come and go. Without any, all its columns."""
    return {field for field in fields if field.kind in ("total", "class")} or set(fields)


def _marked(said: SourceVisit, last: Mapping[Field, Any] | None) -> SourceVisit:
    if last is None:
        return said
    outdated = [field for field, value in stated(said).items() if value != last.get(field)]
    return said if outdated == said.outdated else said.but(outdated=outdated)


class Memory:
    def __init__(self, stored: Cohort, offer: Offer) -> None:
        self._offer, self._tables = offer, {source: set(fields) for source, fields in stored.tables.items()}
        own, sources = _subject(offer.fields), {said.source for said in stored.source_said}
        self._subjects = {source: _subject(self._tables.get(source, ())) for source in sources}
        self._differing = {source: len(subject ^ own) for source, subject in self._subjects.items()}
        self.covered = {source for source in sources if self._subjects[source] <= offer.fields} | {offer.source}
        """The tables that this one says all of, where it has the same rows."""
        self.same_kind = {offer.source} | (sources if offer.replaces else self._likest(own, stored.source_said))
        """Those that it may be a later export of."""
        rows, chosen = stored.source_said, self._choose(stored.source_said)
        self._of_visit = defaultdict(list)
        for said in rows:
            self._of_visit[said.number].append(said)
        self._as_stored = {said.id: said for index, said in enumerate(rows) if index in chosen}
        self.compared = [self._up_to_date(said) for said in self._as_stored.values()]
        """One table's word on each visit and each id."""
        self.others = [said for index, said in enumerate(rows) if index not in chosen]

    def _likest(self, own: set[Field], rows: list[SourceVisit]) -> set[str]:
        """The tables with more of this one's subject or less, unless one that is still in use is closer to it."""
        alike = {source for source, subject in self._subjects.items() if source in self.covered or own <= subject}
        in_use = {said.source for said in rows if not said.is_superseded or said.source == self._offer.source}
        closest = min((self._differing[source] for source in alike & in_use), default=len(own))
        return {source for source in alike if self._differing[source] <= closest}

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
        """A row of an export that a later one has replaced is known by the values that came since."""
        if not said.is_superseded:
            return said
        fields, last = self._offer.fields | stated(said).keys(), last_word(self._of_visit[said.number])
        return said.with_values({field: value for field, value in last.items() if field in fields})

    def heard(self, said: SourceVisit) -> Heard:
        """`said` is one of the `compared`."""
        rows, source = self._of_visit[said.number], self._offer.source
        last = last_word(rows)
        if self._offer.replaces:
            return Heard(last, last, from_own_exports=last, unknown=said.unknown, is_same_table=True, follows_last=True)
        own = stated(self._as_stored[said.id])
        if said.source not in self.same_kind:  # it may still change the user's own columns, such as a person's sex
            columns = {field: value for field, value in own.items() if field.kind == "column"}
            return Heard(columns, last, unknown=said.unknown)
        exports = [each for each in rows if each.source == source or not self._differing[each.source]]
        carried_on = () if said.is_superseded else last_word(exports).keys()
        is_same_table = said.source == source
        refused = [field for field in said.refused if is_same_table or field not in carried_on]
        return Heard(own, last, carried_on, refused, said.unknown, is_same_table, follows_last=said.is_superseded)

    def _still_needed(self, old: list[SourceVisit], kept: list[SourceVisit]) -> list[SourceVisit]:
        """Of earlier exports' rows, the newest for each subject, and those that alone hold a value of the last word.

        `old` has the newest first.
        """
        held: dict[int, set[Field]] = {said.number: set() for said in old}
        for said in (said for said in kept if said.number in held):
            held[said.number] |= last_word([said]).keys()
        needed, seen = [], set()
        for said in old:
            kind, values = (said.number, frozenset(self._subjects[said.source])), last_word([said]).keys()
            if kind not in seen or values - held[said.number]:
                needed.append(said)
            seen.add(kind)
            held[said.number] |= values
        return needed

    def after(
        self, said_now: Iterable[SourceVisit], last_words: Mapping[int, Mapping[Field, Any]], forgotten: Collection[int]
    ) -> dict[str, object]:
        """The cohort's `source_said` and `tables`. `forgotten` are the visits of which no earlier word holds."""
        source, rows = self._offer.source, [_marked(said, last_words.get(said.number)) for said in said_now]
        renewed = {said.number for said in rows if said.source == source}
        compared = [said for said in self._as_stored.values() if said.number in renewed]
        old = []
        for said in [] if self._offer.replaces else self.others + compared:
            if said.number in forgotten or said.source == source:
                continue
            said = _marked(said, last_words.get(said.number))
            if said.number not in renewed or said.source not in self.covered:
                rows.append(said)
            else:
                old.append(said.but(is_superseded=True))
        tables = {key: fields for key, fields in self._tables.items() if key != source} | {source: self._offer.fields}
        age = {key: place for place, key in enumerate(tables)}
        rows += self._still_needed(sorted(old, key=lambda said: -age.get(said.source, -1)), rows)
        in_use = {said.source for said in rows}
        return {
            "source_said": sorted(rows, key=lambda said: age.get(said.source, -1)),
            "tables": {key: sorted(fields) for key, fields in tables.items() if key in in_use},
        }
