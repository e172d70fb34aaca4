"""How two states of a cohort differ: in words for an import's preview, and as entries for the history."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from pydantic import JsonValue

from tcc_core.cohorts.visit_order import baseline_of, has_order_to_check, visit_names
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.records.recordings import AudioFile
from tcc_core.records.visits import Visit

Kind = Literal["dropped", "changed", "added"]


class Change(NamedTuple):
    kind: Kind
    item: str
    detail: str
    entry: Entry


def _kept_part(file: AudioFile) -> str:
    part = "every voice" if file.kept is None else f"{sum(end - start for start, end in file.kept):.1f} s of turns"
    if file.channel:
        part += f" on channel {file.channel}"
    if file.track:
        part += f" of track {file.track}"
    return part


def _text(value: JsonValue) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return f"{value:g}" if isinstance(value, float) else str(value or "none")


def _ratings(cohort: Cohort, visit: Visit) -> dict[str, Any]:
    given_class = None if visit.label is None else cohort.label_name(visit)
    return {"date": visit.date, "class": given_class, **visit.scores}


def _of_file(visit: Visit, old: AudioFile | None, new: AudioFile | None) -> Iterator[Change]:
    file = new or old
    assert file

    def change(kind: Kind, detail: str, field: str, was: JsonValue, now: JsonValue) -> Change:
        entry = Entry(participant=visit.participant, visit=visit.visit, file=file.name, field=field, old=was, new=now)
        return Change(kind, visit.name, detail, entry)

    if old is None or new is None:
        kind: Kind = "added" if new else "dropped"
        yield change(
            kind, f"the recording {file.name}", "recording", old.name if old else None, new.name if new else None
        )
        return
    if (old.kept, old.channel, old.track) != (new.kept, new.channel, new.track):
        was, now = _kept_part(old), _kept_part(new)
        yield change("changed", f"{file.name} kept {was}, and will keep {now}", "kept", was, now)
    elif _speakers(old) != _speakers(new):
        yield change("changed", f"the other turns of {file.name}", "turns", _turns_text(old), _turns_text(new))
    for field in ("task", "exclusion", "sha256"):
        was, now = getattr(old, field), getattr(new, field)
        if was != now and (field != "sha256" or now):  # a preview has not hashed its files yet
            yield change("changed", f"the {field} of {file.name} becomes {now or 'none'}", field, was, now)


def _speakers(file: AudioFile) -> object:
    return file.turns and (file.turns.timeline, file.turns.origin)


def _turns_text(file: AudioFile) -> str | None:
    return f"{len(file.turns.turns)} turns, {file.turns.origin}" if file.turns else None


def _of_visit(before: Cohort, old: Visit, after: Cohort, new: Visit) -> Iterator[Change]:
    old_values, new_values = old.info | _ratings(before, old), new.info | _ratings(after, new)
    for scale, answers in old.items.items():  # items that a cohort gets for the first time change nothing
        old_values[f"{scale} items"], new_values[f"{scale} items"] = answers, new.items.get(scale)
    for name in old_values | new_values:
        was, now = old_values.get(name), new_values.get(name)
        if was != now:
            entry = Entry(participant=new.participant, visit=new.visit, field=name, old=was, new=now)
            yield Change("changed", new.name, f"{name}: {_text(was)} becomes {_text(now)}", entry)
    old_files, new_files = ({file.name: file for file in visit.files} for visit in (old, new))
    for name in old_files | new_files:
        yield from _of_file(new, old_files.get(name), new_files.get(name))


def _whole_visit(cohort: Cohort, visit: Visit) -> dict[str, Any]:
    return _ratings(cohort, visit) | {"recordings": [file.name for file in visit.files]}


def changes_of_order(before: Cohort, after: Cohort) -> list[Change]:
    """Of the visits that both have. These may follow from other changes, so only a preview lists them."""
    old, new = visit_names(before), visit_names(after)
    both = set(old) & set(new)
    if not has_order_to_check(before, both):
        return []
    pairs: dict[str, list[str | None]] = {
        "the order of the visits": [", ".join(name for name in names if name in both) for names in (old, new)],
        "the baseline": [baseline_of(before), baseline_of(after)],
    }
    return [
        Change("changed", item, f"{was} becomes {now}", Entry(field=item, old=was, new=now))
        for item, (was, now) in pairs.items()
        if was != now
    ]


def list_changes(before: Cohort, after: Cohort) -> list[Change]:
    """What is dropped comes first."""
    changes = []
    if before.labels != after.labels:
        was, now = (cohort.labels.positive if cohort.labels else None for cohort in (before, after))
        detail = " becomes ".join(f"“{name}”" if name else "none" for name in (was, now))
        changes.append(Change("changed", "the label", detail, Entry(field="label", old=was, new=now)))
    old_scales, new_scales = ({scale.name for scale in cohort.scales} for cohort in (before, after))
    for name in sorted(old_scales - new_scales):
        changes.append(Change("dropped", f"the scale {name}", "", Entry(field="scale", old=name)))
    for name in sorted(new_scales - old_scales):
        changes.append(Change("added", f"the scale {name}", "", Entry(field="scale", new=name)))
    old_visits, new_visits = ({visit.id: visit for visit in cohort.visits} for cohort in (before, after))
    for place, visit in (old_visits | new_visits).items():
        entry = Entry(participant=visit.participant, visit=visit.visit, field="visit")
        detail = f"with {len(visit.files)} recording(s)"
        if place not in new_visits:
            changes.append(Change("dropped", visit.name, detail, entry.but(old=_whole_visit(before, visit))))
        elif place not in old_visits:
            changes.append(Change("added", visit.name, detail, entry.but(new=_whole_visit(after, visit))))
        else:
            changes += _of_visit(before, old_visits[place], after, visit)
    return sorted(changes, key=lambda change: ["dropped", "changed", "added"].index(change.kind))
