"""A plan's place in the cohort's history: when it changed, when results were shown, and what changed since."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from tcc_core.cohorts import door, history
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.version import __version__

_EXPLORED, _REPORT = "results", "report"
_OF_RECORDINGS = {
    "sound": "recording(s) were overwritten",
    "kept": "recording(s) were cut to other turns or channels",
    "task": "recording(s) were given another task",
    "recording of": "recording(s) were moved to another visit",
}
_OF_THE_COHORT = {
    "visit_order": "the order of the visits was changed",
    "baseline": "the baseline was changed",
    "label": "the classes were changed",
    "column": "a column was removed",
    "scale": "a scale was added or removed",
}


def save_plan(name: str, values: dict[str, JsonValue]) -> Cohort:
    with door.opened(name, "plan") as opened:
        return opened.save(opened.cohort.but(plan=values))


def _shown(cohort: Cohort) -> list[Entry]:
    return [entry for entry in cohort.history if entry.action == "show"]


def may_have_shown_results(cohort: Cohort) -> bool:
    return bool(_shown(cohort)) or not _has_whole_history(cohort)


def _has_whole_history(cohort: Cohort) -> bool:
    """That of an earlier release's cohort, or of a de-identified copy, begins later than the cohort."""
    if not cohort.history:
        return False
    first = cohort.history[0]
    return first.action == "import" or (first.action in ("save", "replace") and first.at[:10] == cohort.created[:10])


def note_exploring(cohort: Cohort) -> None:
    """Only the first time is entered. A cohort without a history is an earlier release's, and stays as it is."""
    if _shown(cohort) or not cohort.history:
        return
    with door.opened(cohort.name, "show") as opened:
        if not _shown(opened.cohort):
            opened.enter(_EXPLORED, "first shown, without a plan's report")


def note_report(cohort: Cohort, fingerprint: str) -> Cohort:
    """Enter a plan's report, unless the last one had the same plan and data. Returns the cohort with that entry."""
    detail = {"fingerprint": fingerprint, "version": __version__}
    with door.opened(cohort.name, "show") as opened:
        now = opened.cohort
        if now.but(history=[]) != cohort.but(history=[]):
            raise TccError(f"Cohort {cohort.name} was changed while its report was being made: try again.")
        marks = [entry for entry in now.history if entry.action == "plan" or _is_report(entry)]
        if not marks or marks[-1].new != detail:
            opened.enter(_REPORT, detail)
        return opened.cohort


def has_report(cohort: Cohort) -> bool:
    return any(map(_is_report, cohort.history))


def _is_report(entry: Entry) -> bool:
    return entry.action == "show" and entry.field == _REPORT


@dataclass(frozen=True)
class PlanTiming:
    changed_at: str | None
    """None if the plan came with the cohort, from elsewhere."""
    first_shown_at: str | None
    is_after_results: bool | None
    """None if the history cannot say."""
    changed_since: list[str]
    """The keys that differ from the plan as it stood when results were first shown."""
    had_plan: bool
    """At that time."""
    exports_before: int
    """How often the data had left the workbench, when the plan was last changed."""


def plan_timing(cohort: Cohort) -> PlanTiming:
    changes = [entry for entry in cohort.history if entry.field == "plan" and not entry.numbers]
    last, shown = changes[-1] if changes else None, next(iter(_shown(cohort)), None)
    later = [entry for entry in changes if shown and entry.change > shown.change]
    then = later[0].old if later else cohort.plan
    exports = [
        entry for entry in cohort.history if entry.action in ("export", "pack") and last and entry.change < last.change
    ]
    is_order_known = later or (last and _has_whole_history(cohort))
    return PlanTiming(
        changed_at=last.at if last else None,
        first_shown_at=shown.at if shown else None,
        is_after_results=bool(later) if is_order_known else None,
        changed_since=history.differing_keys(then, cohort.plan or {}) if then else [],
        had_plan=bool(then),
        exports_before=len(exports),
    )


def _kind_of_change(entry: Entry) -> str | None:
    """Of a visit or a recording, as it follows a count."""
    if entry.field in ("visit", "recording") and None in (entry.old, entry.new):
        return f"{entry.field}(s) were {'added' if entry.old is None else 'removed'}"
    if entry.file and entry.field == "exclusion":
        return f"recording(s) were {'excluded' if entry.new else 'taken back in'}"
    if entry.file:
        return _OF_RECORDINGS.get(entry.field or "")
    if entry.field in ("visit", "participant"):
        return "visit(s) were given another id or name"
    is_of_sitting = entry.action == "collect" and entry.field in (history.CONSENT, history.NOTICE, history.SELF_HARM)
    if entry.field == "disagreement" or is_of_sitting:
        return None
    verb = "added" if entry.old is None else "removed" if entry.new is None else "changed"
    return f"value(s) of “{entry.field}” were {verb}"


def _with_whole_visits(cohort: Cohort, entries: Sequence[Entry]) -> Counter[str]:
    """The recordings and people that came or went with a visit, and have no entries of their own."""
    counts, added = Counter[str](), set()
    for entry in (entry for entry in entries if entry.field == "visit" and None in (entry.old, entry.new)):
        counts[f"recording(s) were {'removed' if entry.old else 'added'}"] += len(
            (entry.old or entry.new)["recordings"]
        )
        added |= set() if entry.old else {entry.numbers[0]}
    earlier = {visit.participant for visit in cohort.visits if visit.number not in added}
    counts["participant(s) were added"] = len(set(cohort.participants) - earlier)
    return counts


def _changes_in_words(cohort: Cohort, entries: Sequence[Entry]) -> list[str]:
    """Clauses that give counts, and name nobody."""
    touched = {(_kind_of_change(entry), entry.numbers[0], entry.recording) for entry in entries if entry.numbers}
    counts = Counter(kind for kind, *_ in touched if kind) + _with_whole_visits(cohort, entries)
    counts["participant(s) were erased"] = sum(entry.action == "erase" for entry in entries)
    whole = (_OF_THE_COHORT.get(entry.field or "") for entry in entries if not entry.numbers)
    return [f"{count} {kind}" for kind, count in sorted(counts.items()) if count] + sorted(set(filter(None, whole)))


@dataclass(frozen=True)
class EarlierReport:
    at: str
    fingerprint: str
    changes: list[str]


def earlier_reports(cohort: Cohort, fingerprint: str) -> list[EarlierReport]:
    """The last that was made from each other state of the data, or by another release. The newest is first."""
    found: dict[tuple[str, str], EarlierReport] = {}
    for entry in filter(_is_report, reversed(cohort.history)):
        state = then, version = entry.new["fingerprint"], entry.new["version"]
        if state in found or state == (fingerprint, __version__):
            continue
        changes = []
        if then != fingerprint:
            changes = _changes_in_words(cohort, [each for each in cohort.history if each.change > entry.change])
            changes = changes or ["recordings were measured, or overwritten on disk"]
        if version != __version__:
            changes.append(f"the workbench went from version {version} to {__version__}")
        found[state] = EarlierReport(entry.at, then, changes)
    return list(found.values())
