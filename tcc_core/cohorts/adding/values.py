"""Merging one visit's date, class, totals and other columns."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from tcc_core.cohorts.adding.conflicts import Conflict, Conflicts, Side
from tcc_core.cohorts.changes import shown, value_text
from tcc_core.records.scales import Labels
from tcc_core.records.source import FOLLOW_THE_TOTAL, SourceVisit, stated
from tcc_core.records.visits import Field, Visit, VisitValues


class Heard(NamedTuple):
    """What the source had said of a visit before this table."""

    own: Mapping[Field, Any] = {}
    """This table itself, or the one most like it."""
    last: Mapping[Field, Any] = {}
    """Whichever table last changed each value."""
    unknown: Collection[Field] = ()
    is_same_table: bool = False
    follows_last: bool = False
    """This table comes after those that changed a value, and is no rival of theirs."""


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


def _items_and_marks(visit: Visit, row: VisitValues, merged: dict[Field, Any]) -> dict[Field, Any]:
    """Items that no longer add up to the source's total go. A total that was corrected is not prorated."""
    found = {field: value for field, value in visit.values().items() if field.kind in FOLLOW_THE_TOTAL}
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
        origin = ", from an earlier table" if was == here and was is not None and not can_wait else ""
        return Conflict(
            visit,
            field.title,
            f"For {visit.name}, the source gives {field.title} as {value_text(now)}{had}. "
            f"The cohort has {value_text(here)}{origin}.",
            (f"Keep {value_text(here)}", f"Take {value_text(now)}"),
            was,
            now,
            here,
            can_wait=can_wait,
        )

    def merge(
        self, visit: Visit, row: VisitValues, heard: Heard, fields: Collection[Field]
    ) -> tuple[Visit, dict[Field, Any]]:
        """The visit, and the source's last word on it from now on. `fields` are those where a blank says something.

        A value that changed on one side only is taken from that side. Tables that disagree are asked about.
        """
        merged, now, last = stated(visit), stated(row), dict(heard.last)
        for field in dict.fromkeys([*now, *(field for field in heard.last if field in fields)]):
            own, old, new, here = heard.own.get(field), last.get(field), now.get(field), merged.get(field)
            is_unknown = field in heard.unknown
            if (new == old and not is_unknown) or new == here == own:
                continue
            is_rival = own != old and (new == own or not heard.follows_last)
            is_doubted = is_rival or (new is None and not heard.is_same_table)
            answer: Side | None = "source"
            if new != here and (here != old or is_doubted or is_unknown):
                can_wait = is_unknown or (here == old and new is None and field.kind == "column")
                answer = self.conflicts.answer(self._conflict(visit, field, (old, new, here), can_wait))
            if answer == "source":
                merged[field] = new
            if answer or is_unknown:
                last[field] = new
        merged |= _items_and_marks(visit, row, merged)
        return (visit if merged == visit.values() else visit.with_values(merged)), last
