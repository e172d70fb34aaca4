"""Merging one visit's date, class, totals and other columns."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from tcc_core.cohorts.adding.conflicts import Conflict, Conflicts
from tcc_core.cohorts.changes import shown, value_text
from tcc_core.records.cohorts import Cohort
from tcc_core.records.scales import Labels
from tcc_core.records.source import SourceVisit
from tcc_core.records.visits import UNNAMED, Field, Visit, VisitValues

_TRAITS = ("sex", "age", "site")
_FOLLOW_THE_TOTAL = ("items", "prorated")


def stated(visit: VisitValues) -> dict[Field, Any]:
    """The values that are merged one by one."""
    return {field: value for field, value in visit.values().items() if field.kind not in _FOLLOW_THE_TOTAL}


def differences(row: SourceVisit, said: SourceVisit, visit: Visit | None) -> int:
    """How many values the row has in place of those that it had. Catching up with a correction does not count."""
    was, here = stated(said), stated(visit) if visit else {}
    known = was.keys() - set(said.unknown)
    return sum(value not in (was[field], here.get(field)) for field, value in stated(row).items() if field in known)


def remembered(
    row: SourceVisit, said: SourceVisit | None, fields: Collection[Field], carries_on: bool = True
) -> SourceVisit:
    """The row as it is kept for next time, with what the table that it `carries_on` said in columns that it lacks."""
    if said is None or not carries_on:
        return row.but(items={}, prorated=[], number=said.number if said else row.number)
    earlier = {field: value for field, value in stated(said).items() if field not in fields}
    unknown = [field for field in said.unknown if field not in fields]
    return row.with_values(earlier | stated(row)).but(number=said.number, unknown=unknown)


def spread_over_visits(rows: list[SourceVisit], stored: Cohort) -> list[SourceVisit]:
    """A table of people, with no visits, dates or ratings, describes every visit that each of them has."""
    if any(row.visit != UNNAMED or row.date or row.scores or row.label is not None for row in rows):
        return rows
    visits = defaultdict(list)
    for visit in stored.visits:
        visits[visit.participant].append(visit.id)
    return [row.at(place) for row in rows for place in visits[row.participant] or [row.id]]


def with_known_traits(rows: list[SourceVisit], stored: Cohort) -> list[SourceVisit]:
    """Sex, age and site are often typed on a person's first row only, which a table of later rows lacks."""
    here, visits, known = {row.id for row in rows}, stored.by_number(), defaultdict(set)
    for said in stored.source_said:
        if (
            said.id not in here
            and not said.is_superseded
            and said.number in visits
            and visits[said.number].participant == said.participant
        ):
            for trait in said.info.keys() & _TRAITS:
                known[said.participant, trait].add(said.info[trait])

    def filled(row: SourceVisit) -> SourceVisit:
        lacking = [trait for trait in _TRAITS if trait not in row.info and len(known[row.participant, trait]) == 1]
        traits = {trait: min(known[row.participant, trait]) for trait in lacking}
        return row.but(info=row.info | traits) if traits else row

    return list(map(filled, rows))


def _items_and_marks(visit: Visit, row: VisitValues, merged: dict[Field, Any]) -> dict[Field, Any]:
    """Items that no longer add up to the source's total go. A total that was corrected is not prorated."""
    found = {field: value for field, value in visit.values().items() if field.kind in _FOLLOW_THE_TOTAL}
    for name in visit.scores | row.scores:
        total = merged.get(Field("total", name))
        if total != visit.scores.get(name) or name in row.items:
            found[Field("items", name)] = row.items.get(name)
            found[Field("prorated", name)] = (total == row.scores.get(name) and name in row.prorated) or None
    return found


class ValueMerger:
    def __init__(self, conflicts: Conflicts, labels: Labels | None) -> None:
        self.conflicts, self.labels = conflicts, labels

    def _conflict(self, visit: Visit, field: Field, values: tuple[Any, Any, Any], can_wait: bool) -> Conflict:
        was, now, here = (shown(self.labels, field, value) for value in values)
        had = "" if was in (None, here) else f", where it had {value_text(was)}"
        return Conflict(
            visit,
            field.title,
            f"For {visit.name}, the source gives {field.title} as {value_text(now)}{had}. "
            f"The cohort has {value_text(here)}.",
            (f"Keep {value_text(here)}", f"Take {value_text(now)}"),
            was,
            now,
            here,
            can_wait=can_wait,
        )

    def merge(
        self,
        visit: Visit,
        row: VisitValues,
        said: SourceVisit | None,
        fields: Collection[Field],
        doubted: Collection[Field] = (),
    ) -> Visit:
        """A value that changed on one side only is taken from that side, unless it is among the `doubted`."""
        merged, now, was = stated(visit), stated(row), stated(said) if said else {}
        for field in dict.fromkeys([*now, *(field for field in was if field in fields)]):
            old, new, here = was.get(field), now.get(field), merged.get(field)
            is_unknown = said is not None and field in said.unknown
            if new == here or (new == old and not is_unknown):
                continue
            is_plain = here == old and not is_unknown and (here is None or field not in doubted)
            can_wait = is_unknown or (here == old and field.kind == "column")
            if is_plain or self.conflicts.source_wins(self._conflict(visit, field, (old, new, here), can_wait)):
                merged[field] = new
        merged |= _items_and_marks(visit, row, merged)
        return visit if merged == visit.values() else visit.with_values(merged)
