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
    """This table itself, or its earlier export."""
    last: Mapping[Field, Any] = {}
    """Whichever table last changed each value."""
    from_own_exports: Collection[Field] = ()
    """The values of `last` that this table carries on."""
    refused: Collection[Field] = ()
    unknown: Collection[Field] = ()
    is_same_table: bool = False
    follows_last: bool = False
    """This table comes after those that changed a value, and is no rival of theirs."""


class MergedValues(NamedTuple):
    visit: Visit
    last: dict[Field, Any]
    """The source's last word from now on."""
    refused: list[Field]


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


def _items_and_marks(
    visit: Visit, row: VisitValues, merged: dict[Field, Any], last: dict[Field, Any]
) -> dict[Field, Any]:
    """Items that no longer add up to the source's total go. A total that was corrected is not prorated.

    A table whose total was turned down gives no items either.
    """
    found = {field: value for field, value in visit.values().items() if field.kind in FOLLOW_THE_TOTAL}
    for name in visit.scores | row.scores:
        total = merged.get(Field("total", name))
        gives_items = name in row.items and row.scores.get(name) in (total, last.get(Field("total", name)))
        if total != visit.scores.get(name) or gives_items:
            found[Field("items", name)] = row.items.get(name)
            found[Field("prorated", name)] = (total == row.scores.get(name) and name in row.prorated) or None
    return found


class ValueMerger:
    def __init__(
        self, conflicts: Conflicts, labels: Labels | None, collected: Mapping[int, Mapping[str, float]]
    ) -> None:
        """`collected` has, by a visit's number, the totals that the participant's own answers gave."""
        self.conflicts, self.labels, self.collected = conflicts, labels, collected

    def _is_collected(self, visit: Visit, field: Field) -> bool:
        total = self.collected.get(visit.number, {}).get(field.name)
        return field.kind == "total" and total is not None and total == visit.scores.get(field.name)

    def _conflict(
        self, visit: Visit, field: Field, values: tuple[Any, Any, Any], can_wait: bool, had_it: bool
    ) -> Conflict:
        was, now, here = (shown(self.labels, field, value) for value in values)
        had = "" if was in (None, here, now) or not had_it else f", where it had {value_text(was)}"
        origin = ", from an earlier table" if was == here and was is not None and not can_wait else ""
        if self._is_collected(visit, field):
            origin = ", from the participant's answers at the visit"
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

    def merge(self, visit: Visit, row: VisitValues, heard: Heard, fields: Collection[Field]) -> MergedValues:
        """A value that changed on one side only is taken from that side. Tables that disagree are asked about.

        `fields` are those in which a blank says something.
        """
        merged, now, last = stated(visit), stated(row), dict(heard.last)
        refused = [field for field in heard.refused if field not in fields]
        for field in dict.fromkeys([*now, *(field for field in heard.last if field in fields)]):
            own, old, new, here = heard.own.get(field), last.get(field), now.get(field), merged.get(field)
            is_unknown = field in heard.unknown
            if (new == old and not is_unknown) or new == here == own:
                continue
            if new == own and field in heard.refused:
                refused.append(field)
                continue
            is_rival = own != old and (new == own or not heard.follows_last)
            is_doubted = is_rival or (new is None and not heard.is_same_table)
            answer: Side | None = "source"
            if new != here and (here != old or is_doubted or is_unknown or self._is_collected(visit, field)):
                can_wait = is_unknown or (here == old and new is None and field.kind == "column")
                conflict = self._conflict(visit, field, (old, new, here), can_wait, had_it=own == old)
                answer = self.conflicts.answer(conflict)
            if answer == "source":
                merged[field] = last[field] = new
            elif is_unknown or (answer and (field in heard.from_own_exports or not is_doubted)):
                last[field] = new  # the user's choice now stands against the source, as a correction does
            elif answer:
                refused.append(field)
        own_answers = [name for name in row.items if self._is_collected(visit, Field("total", name))]
        if agreeing := [name for name in own_answers if merged.get(Field("total", name)) == visit.scores[name]]:
            row = row.but(items={name: items for name, items in row.items.items() if name not in agreeing})
        merged |= _items_and_marks(visit, row, merged, last)
        return MergedValues(visit if merged == visit.values() else visit.with_values(merged), last, refused)
