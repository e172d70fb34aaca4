"""Joining a new import with the cohort that is stored."""

from tcc_core.cohorts.lookup import respelled
from tcc_core.cohorts.visit_order import with_visits
from tcc_core.errors import TccError
from tcc_core.names import look_alike
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile
from tcc_core.records.visits import Visit


def _merge_file(old: AudioFile, new: AudioFile) -> AudioFile:
    """What the new import does not say stays as it was, so that it never lets an interviewer back in."""
    lasting = ("turns", "channel", "track", "task", "exclusion", "device")
    merged = new.but(**{name: getattr(new, name) or getattr(old, name) for name in lasting})
    is_unchanged = all(
        getattr(merged, name) == getattr(old, name) for name in ("kept", "channel", "track", "task", "stamp")
    )
    return merged.but(sha256=old.sha256, stats=old.stats) if is_unchanged else merged


def merge_visits(old: Visit, new: Visit) -> Visit:
    """The new one's values win, where it has them."""
    files = {file.name: file for file in old.files}
    for file in new.files:
        files[file.name] = _merge_file(files[file.name], file) if file.name in files else file
    standing = [name for name, total in old.scores.items() if new.scores.get(name, total) == total]
    without_new_items = [name for name in standing if name not in new.items]
    return new.but(
        date=new.date or old.date,
        label=old.label if new.label is None else new.label,
        scores=old.scores | new.scores,
        items={name: old.items[name] for name in without_new_items if name in old.items} | new.items,
        prorated=[name for name in old.prorated if name in without_new_items] + new.prorated,
        info=old.info | new.info,
        files=list(files.values()),
    )


def check_spelling(participant: str, cohort: Cohort) -> None:
    """A new id that is only another spelling of one in the cohort is a question, never a second person."""
    if participant not in cohort.participants:
        for other in cohort.participants:
            if look_alike(other) == look_alike(participant):
                raise TccError(
                    f"Is {participant} the cohort's participant {other}? If so, use that spelling. "
                    "If not, give them an id that differs clearly."
                )


def same_visit(visit: Visit, earlier: list[Visit]) -> Visit | None:
    """Among one person's: the one of that name, or else the one named only by that date."""
    for other in earlier:
        if other.visit == visit.visit:
            return other
    for other in earlier:
        if visit.date and visit.date == other.date and visit.date in (visit.visit, other.visit):
            return other
    return None


def add_visits(cohort: Cohort, new: list[Visit]) -> Cohort:
    """Their names must be spelled as the cohort's. A recording that they give to another visit moves there."""
    known = set(cohort.participants)
    spellings = {look_alike(name) for name in known}
    moved = {file.name: visit.participant for visit in new for file in visit.files}
    by_person: dict[str, list[Visit]] = {}
    for visit in cohort.visits:
        by_person.setdefault(visit.participant, []).append(visit)
    visits = {
        visit.id: visit.with_files([file for file in visit.files if file.name not in moved]) for visit in cohort.visits
    }
    old_files = {file.name: file for visit in cohort.visits for file in visit.files}
    for visit in new:
        if visit.participant not in known and look_alike(visit.participant) in spellings:
            check_spelling(visit.participant, cohort)
        visit = visit.with_files(
            [_merge_file(old_files[file.name], file) if file.name in old_files else file for file in visit.files]
        )
        same = same_visit(visit, by_person.get(visit.participant, []))
        if same and same.id in visits:
            name = visit.visit if same.visit == same.date else same.visit
            visit = merge_visits(visits.pop(same.id), visit).but(visit=name)
        visits[visit.id] = visit
    return with_visits(cohort, list(visits.values()))


def added(stored: Cohort, draft: Cohort) -> Cohort:
    """The stored cohort with everything that the draft has. The draft's paths must be relative to the same root."""
    scales = {scale.name: scale for scale in stored.scales}
    for scale in draft.scales:
        scales.setdefault(scale.name, scale)
    order = {"visit_order": draft.visit_order or stored.visit_order, "baseline": draft.baseline or stored.baseline}
    merged = add_visits(stored.but(**order), draft.visits)
    same_source = stored.source in (None, draft.source)
    excluded = draft.excluded if same_source else list(dict.fromkeys(stored.excluded + draft.excluded))
    settled = {
        name for visit in merged.complete_visits() for name in (visit.name, *(file.name for file in visit.files))
    }
    said = {row.id: row for row in stored.source_said + draft.source_said}
    return merged.but(
        source=draft.source,
        options=draft.options,
        source_said=list(said.values()),
        scales=list(scales.values()),
        labels=draft.labels,
        notes=list(dict.fromkeys(draft.notes if same_source else stored.notes + draft.notes)),
        assumed=draft.assumed if same_source else stored.assumed | draft.assumed,
        excluded=[each for each in excluded if each.item not in settled],
        rows_found=draft.rows_found if same_source else stored.rows_found + draft.rows_found,
        visits_found=max(draft.visits_found, len(merged.visits)),
    )


def replaced(stored: Cohort, draft: Cohort) -> Cohort:
    """The draft, with the recordings that were saved into the stored cohort, which exist nowhere else."""
    saved = [visit.with_files([file for file in visit.files if file.stored]) for visit in stored.visits]
    saved = [visit for visit in saved if visit.files]
    if any(visit.label is not None for visit in saved) and stored.labels != draft.labels:
        raise TccError(f"Cohort {stored.name} holds saved recordings with other classes: choose another name.")
    used = {name for visit in saved for name in visit.scores} - {scale.name for scale in draft.scales}
    scales = draft.scales + [scale for scale in stored.scales if scale.name in used]
    kept = {name: getattr(stored, name) for name in ("corrections", "protocol", "plan")}
    kept["visit_order"] = draft.visit_order or stored.visit_order
    merged = add_visits(draft.but(visits=respelled(draft, saved), scales=scales, **kept), draft.visits)
    return merged.but(visits_found=max(draft.visits_found, len(merged.visits)))
