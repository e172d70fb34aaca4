"""A cohort's history: who changed what and when, with the old value and the new."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

from tcc_core import login, workspace
from tcc_core.cohorts.changes import list_changes, value_text
from tcc_core.errors import TccError
from tcc_core.names import id_key
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.records.protocols import Protocol

Action = Literal[
    "import",
    "add",
    "replace",
    "save",
    "collect",
    "correct",
    "refile",
    "rescore",
    "undo",
    "relocate",
    "propose turns",
    "transcribe",
    "erase",
    "export",
    "pack",
    "unpack",
    "plan",
    "show",
]
CAVEAT = (
    "This is a record for your team, and no regulatory audit trail: it is not signed, anyone who can open the "
    "workspace could alter it, and erasing a person takes their entries out."
)
CONSENT, NOTICE, SELF_HARM = "consent", "notice", "answer about self-harm"
"""The fields of entries about a sitting, which change no data."""
HEADINGS = ("Change", "When (UTC)", "By", "Action", "Participant", "Visit", "What")
_TITLES = {"root": "folder", "visit_order": "order of the visits"}
KEYS = ("change", "at", "by", "action", "participant", "visit", "file", "field", "old", "new")


def stamped(entries: Sequence[Entry], action: Action, earlier: Sequence[Entry]) -> list[Entry]:
    """As one change, which follows the `earlier` ones."""
    change = earlier[-1].change + 1 if earlier else 1
    stamp = {"change": change, "at": workspace.now(), "by": login.current(), "action": action}
    return [entry.but(**stamp, reversal=entry.reversal if action == "correct" else None) for entry in entries]


def _of_whole_cohort(before: Cohort, after: Cohort) -> list[Entry]:
    entries = []
    for name in ("source", "root", "visit_order", "baseline", "protocol", "plan", "passages"):
        if getattr(before, name) != getattr(after, name):
            entries.append(Entry(field=name, old=getattr(before, name), new=getattr(after, name)))
    return entries


def _is_of_items_without_total(entry: Entry, cohort: Cohort) -> bool:
    field = entry.reversal
    return bool(field and field.kind == "items" and field.name not in cohort.by_number()[entry.numbers[0]].scores)


def of_change(before: Cohort | None, after: Cohort, action: Action) -> list[Entry]:
    """A participant's answers are entered together, once they give a total."""
    before = before or Cohort(source_format=after.source_format, root="")
    entries = _of_whole_cohort(before, after) + [change.entry for change in list_changes(before, after)]
    return [entry for entry in entries if not (action == "collect" and _is_of_items_without_total(entry, after))]


def owners(cohort: Cohort) -> dict[int, str]:
    """Whose each visit is, by its number, or whose it last was."""
    found = {said.number: said.participant for said in cohort.source_said}
    found |= {entry.numbers[0]: entry.participant or "" for entry in cohort.history if entry.numbers}
    return found | {number: visit.participant for number, visit in cohort.by_number().items()}


def people(cohort: Cohort) -> list[str]:
    return sorted({*owners(cohort).values(), *(sitting.participant for sitting in cohort.sittings)})


def of_person(cohort: Cohort, participant: str | None) -> list[Entry]:
    """With what was entered under ids that they had before, and without that of others who had this one."""
    if participant is None:
        return cohort.history
    own = {number for number, owner in owners(cohort).items() if id_key(owner) == id_key(participant)}
    if id_key(participant) not in map(id_key, people(cohort)):
        raise TccError(f"Cohort {cohort.name} has no participant “{participant}”.")

    def is_theirs(entry: Entry) -> bool:
        """Someone who declined has no visit."""
        if entry.numbers:
            return not own.isdisjoint(entry.numbers)
        return id_key(entry.participant or "") == id_key(participant)

    return list(filter(is_theirs, cohort.history))


def protocols(cohort: Cohort) -> Iterator[Protocol]:
    """Every one that it has had, the newest first."""
    earlier = (entry.old for entry in reversed(cohort.history) if entry.field == "protocol" and not entry.numbers)
    return map(Protocol.model_validate, filter(None, [cohort.protocol, *earlier]))


def last_change(cohort: Cohort) -> list[Entry]:
    return [entry for entry in cohort.history if entry.change == cohort.history[-1].change]


def without_columns(entries: list[Entry], columns: Collection[str]) -> list[Entry]:
    """With no value of these columns of the user's, which were left out for what they tell."""
    kept = []
    for entry in entries:
        reversal = entry.reversal
        if reversal and reversal.kind == "visit" and reversal.old:
            info = {name: text for name, text in reversal.old["info"].items() if name not in columns}
            entry = entry.but(reversal=reversal.but(old=reversal.old | {"info": info}))
        if not (entry.numbers and entry.field in columns):
            kept.append(entry)
    return kept


def document(entries: Sequence[Entry]) -> list[dict[str, object]]:
    """As `tcc history --json` gives them."""
    return [entry.model_dump(mode="json", include=set(KEYS)) for entry in entries]


def differing_keys(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    """Of two plans or protocols."""
    return [key for key in {**old, **new} if old.get(key) != new.get(key)]


def _in_words(entry: Entry) -> str:
    """What changed, without whose it is."""
    if entry.action == "erase":
        return "A participant was erased."
    if entry.field == "plan" and not entry.numbers and entry.old and entry.new:
        keys = differing_keys(entry.old, entry.new)
        changes = (f"{key}: {value_text(entry.old.get(key))} → {value_text(entry.new.get(key))}" for key in keys)
        return f"plan, {' | '.join(changes)}"
    if entry.field == "protocol" and not entry.numbers:
        if not (entry.old and entry.new):
            return "protocol set up" if entry.new else "protocol removed"
        return f"protocol changed: {', '.join(differing_keys(entry.old, entry.new)).replace('_', ' ')}"
    field = _TITLES.get(entry.field or "", entry.field or "") if not entry.numbers else entry.field or ""
    if entry.file and field != "recording":
        field = f"{entry.file}, {field}"
    if entry.old in (None, "") and (not entry.numbers or entry.field in ("visit", "recording")):
        return f"{field}{' added' if entry.numbers else ''}: {value_text(entry.new)}"
    if entry.new is None and entry.field in ("visit", "recording", "column", "scale"):
        return f"{field} removed: {value_text(entry.old)}"
    return f"{field}: {value_text(entry.old)} → {value_text(entry.new)}"


def row(entry: Entry) -> tuple[int, str, str, str, str, str, str]:
    """Under `HEADINGS`."""
    when = entry.at[:16].replace("T", " ")
    return entry.change, when, entry.by, entry.action, entry.participant or "", entry.visit or "", _in_words(entry)
