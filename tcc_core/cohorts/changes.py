"""How two states of a cohort differ: in words for an import's preview, and as entries for the history."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from tcc_core import workspace
from tcc_core.cohorts.visit_order import baseline_of, has_order_to_check, visit_names
from tcc_core.features.words.transcripts import transcript_of
from tcc_core.records.cohorts import Cohort, Entry, Reversal
from tcc_core.records.recordings import AudioFile
from tcc_core.records.scales import Labels
from tcc_core.records.visits import CLASS, Field, Visit

Kind = Literal["dropped", "changed", "added"]
_KINDS: list[Kind] = ["dropped", "changed", "added"]


class Change(NamedTuple):
    kind: Kind
    item: str
    detail: str
    entry: Entry


class _Held(NamedTuple):
    visit: Visit
    file: AudioFile


def value_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(value_text, value))
    if isinstance(value, dict):
        return (
            "; ".join(f"{name} = {value_text(each)}" for name, each in value.items() if each not in (None, []))
            or "none"
        )
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else "none" if value in (None, "") else str(value)


def shown(labels: Labels | None, field: Field, value: Any) -> Any:
    """A class by its name."""
    return labels[value] if labels and field == CLASS and value is not None else value


def turns_text(file: AudioFile) -> str:
    if file.kept is not None:
        return f"{sum(end - start for start, end in file.kept):.1f} s of turns"
    if file.turns:
        return "every voice (two were found)"
    return "every voice (you said so)" if file.needs_no_turns else "every voice"


def _kept_part(file: AudioFile) -> str:
    channel = f" on channel {file.channel}" if file.channel else ""
    return turns_text(file) + channel + (f" of track {file.track}" if file.track else "")


def turns_mark(file: AudioFile) -> str:
    """Who speaks when, whatever their words are and wherever their file lies."""
    turns = file.turns
    return workspace.digest(turns and (turns.timeline, turns.participant, turns.origin), file.needs_no_turns)


def _entry(visit: Visit, field: str, old: object, new: object, **more: Any) -> Entry:
    about = {"participant": visit.participant, "visit": visit.visit, "numbers": [visit.number]}
    return Entry(field=field, old=old, new=new, **about | more)


def _given_words_text(file: AudioFile) -> str:
    turns = sum(map(bool, file.turns.words)) if file.turns else 0
    if not turns:
        return "none"
    return f"those of {turns} turn(s){', set aside' if file.labels_are_no_words else ''}"


def _of_words(old: AudioFile, new: AudioFile) -> Iterator[tuple[str, list[str], Reversal | None]]:
    """What has changed, its old and new state, and how to undo it. The states never quote a word."""

    def reversal(name: str) -> Reversal | None:
        before, after = getattr(old, name), getattr(new, name)
        return Reversal(kind="attribute", name=name, old=before, new=after) if before != after else None

    both = old, new
    has_other_words = (
        old.turns and new.turns and turns_mark(old) == turns_mark(new) and old.turns.words != new.turns.words
    )
    if (undo := reversal("labels_are_no_words")) or has_other_words:
        before, after = map(_given_words_text, both)
        yield "given words", [before, f"{after}, reworded" if before == after else after], undo
    if old.recognised != new.recognised:
        made = [file.recognised for file in both]
        yield "transcript", [f"by {each.model} ({each.language})" if each else "none" for each in made], None
    if undo := reversal("corrected_words"):
        before, after = (f"in {len(file.corrected_words)} line(s)" for file in both)
        lines = transcript.lines if (transcript := transcript_of(new)) else []
        changed = [line for line in lines if old.corrected_words.get(line.key) != new.corrected_words.get(line.key)]
        yield "corrected words", [before, after + "".join(f", at {line.start_s:.1f} s" for line in changed[:1])], undo


def _of_file(was: _Held, now: _Held) -> Iterator[Change]:
    (visit, new), old = now, was.file

    def change(detail: str, field: str, before: object, after: object, **more: Any) -> Change:
        entry = _entry(visit, field, before, after, file=new.name, recording=new.number, **more)
        return Change("changed", visit.name, detail, entry)

    if was.visit.number != visit.number:
        more = {"numbers": [visit.number, was.visit.number]}
        reversal = Reversal(kind="place", old=was.visit.number, new=visit.number)
        detail = f"gets {new.name} from {was.visit.name}"
        yield change(detail, "recording of", was.visit.name, visit.name, reversal=reversal, **more)
    if old.name != new.name:
        yield change(f"{old.name} is now {new.name}", "file name", old.name, new.name)
    if old.sha256 != new.sha256:
        yield change(f"{new.name} was overwritten with other sound", "sound", old.sha256[:12], new.sha256[:12])
    if (turns_mark(old), old.channel, old.track) != (turns_mark(new), new.channel, new.track):
        before, after = _kept_part(old), _kept_part(new)
        detail = f"the turns of {new.name}" if before == after else f"{new.name} kept {before}, and will keep {after}"
        earlier = old.model_dump(mode="json", include={"turns", "needs_no_turns"})
        yield change(detail, "kept", before, after, reversal=Reversal(kind="turns", old=earlier, new=turns_mark(new)))
    for field, (before, after), undo in _of_words(old, new):
        yield change(f"the {field} of {new.name}: {before} becomes {after}", field, before, after, reversal=undo)
    for field in ("task", "exclusion", "review"):
        if (before := getattr(old, field)) != (after := getattr(new, field)):
            reversal = Reversal(kind="attribute", name=field, old=before, new=after)
            yield change(
                f"the {field} of {new.name} becomes {value_text(after)}", field, before, after, reversal=reversal
            )


def _of_visit(before: Cohort, old: Visit, after: Cohort, new: Visit) -> Iterator[Change]:
    for name in ("visit", "participant"):
        if (was := getattr(old, name)) != (now := getattr(new, name)):
            entry = _entry(new, name, was, now, reversal=Reversal(kind="id", name=name, old=was, new=now))
            yield Change("changed", new.name, f"{name}: {was} becomes {now}", entry)
    old_values, new_values = old.values(), new.values()
    for name in after.left_out_columns:  # its values must not reach the history
        old_values.pop(Field("column", name), None)
    for field in old_values | new_values:
        raw = old_values.get(field), new_values.get(field)
        was, now = shown(before.labels, field, raw[0]), shown(after.labels, field, raw[1])
        is_only_detail = field.kind == "items" and was is None and field.name in old.scores
        if was != now and not is_only_detail:
            entry = _entry(new, field.title, was, now, reversal=Reversal(**field._asdict(), old=raw[0], new=raw[1]))
            yield Change("changed", new.name, f"{field.title}: {value_text(was)} becomes {value_text(now)}", entry)


def _whole(cohort: Cohort, visit: Visit, files: list[AudioFile]) -> dict[str, Any]:
    ratings = {"date": visit.date, "class": shown(cohort.labels, CLASS, visit.label), **visit.scores}
    return ratings | {"recordings": [file.name for file in files]}


def _dropped_visit(cohort: Cohort, visit: Visit, lost: list[AudioFile]) -> Change:
    """Saved audio is deleted with it, and so cannot come back."""
    kept = visit.with_files([file for file in lost if not file.stored])
    reversal = Reversal(kind="visit", old=kept.model_dump(mode="json"))
    entry = _entry(visit, "visit", _whole(cohort, visit, lost), None, reversal=reversal)
    return Change("dropped", visit.name, f"with {len(lost)} recording(s)", entry)


def _added_visit(cohort: Cohort, visit: Visit, gained: list[AudioFile]) -> Change:
    entry = _entry(visit, "visit", None, _whole(cohort, visit, gained), reversal=Reversal(kind="visit"))
    return Change("added", visit.name, f"with {len(visit.files)} recording(s)", entry)


def _lone_file(kind: Kind, visit: Visit, file: AudioFile) -> Change:
    old, new = (file.name, None) if kind == "dropped" else (None, file.name)
    reversal = Reversal(kind="recording", old=file.model_dump(mode="json")) if old and not file.stored else None
    entry = _entry(visit, "recording", old, new, file=file.name, recording=file.number, reversal=reversal)
    return Change(kind, visit.name, f"the recording {file.name}", entry)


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


def _of_columns(before: Cohort, after: Cohort) -> Iterator[Change]:
    if before.labels != after.labels:
        was, now = (cohort.labels.positive if cohort.labels else None for cohort in (before, after))
        detail = " becomes ".join(f"“{name}”" if name else "none" for name in (was, now))
        yield Change("changed", "the label", detail, Entry(field="label", old=was, new=now))
    for name in sorted(set(after.left_out_columns) - set(before.left_out_columns)):
        if name in before.own_columns:
            yield Change("dropped", f"the column {name}", "", Entry(field="column", old=name))
    old_scales, new_scales = ({scale.name for scale in cohort.scales} for cohort in (before, after))
    for name in sorted(old_scales - new_scales):
        yield Change("dropped", f"the scale {name}", "", Entry(field="scale", old=name))
    for name in sorted(new_scales - old_scales):
        yield Change("added", f"the scale {name}", "", Entry(field="scale", new=name))


def _held(cohort: Cohort) -> dict[int, _Held]:
    return {file.number: _Held(visit, file) for visit in cohort.visits for file in visit.files}


def list_changes(before: Cohort, after: Cohort) -> list[Change]:
    """Visits and recordings are followed by their numbers. What is dropped comes first."""
    changes = list(_of_columns(before, after))
    old_visits, new_visits = ({visit.number: visit for visit in cohort.visits} for cohort in (before, after))
    old_files, new_files = _held(before), _held(after)
    for number in old_visits | new_visits:
        old, new = old_visits.get(number), new_visits.get(number)
        if old == new and before.labels == after.labels:
            continue
        lost = [file for file in old.files if file.number not in new_files] if old else []
        gained = [file for file in new.files if file.number not in old_files] if new else []
        if old and new:
            changes += _of_visit(before, old, after, new)
            changes += [_lone_file("dropped", new, file) for file in lost]
            changes += [_lone_file("added", new, file) for file in gained]
        elif old:
            changes.append(_dropped_visit(before, old, lost))
        elif new:
            changes.append(_added_visit(after, new, gained))
        for file in new.files if new else ():
            if file.number in old_files:
                changes += _of_file(old_files[file.number], new_files[file.number])
    return sorted(changes, key=lambda change: _KINDS.index(change.kind))
