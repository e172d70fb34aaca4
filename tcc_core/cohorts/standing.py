"""The notes, exclusions and marks that describe a cohort as it stands. They are worked out afresh at every change."""

from collections import defaultdict
from collections.abc import Iterator

from tcc_core.cohorts import sittings
from tcc_core.names import Spellings, look_alike
from tcc_core.records.cohorts import Cohort, Exclusion
from tcc_core.records.source import SourceVisit, last_word
from tcc_core.records.visits import Field, Visit

STANDING = "standing"
"""In place of a table's key, as the source of these notes."""
_BY_HAND = "It was removed or left out by hand."
_KEPT = "The visit is kept without one."


def _about_values(cohort: Cohort) -> Iterator[str]:
    labels, classes = cohort.labels, {cohort.label_name(visit) for visit in cohort.visits} - {None}
    if cohort.source_format == "table" and not labels:
        yield "No class, and no scale with a cut-off, was found. The visits have no label."
    elif cohort.source_format == "table" and labels and labels.scale:
        yield f"The label is “{labels.positive}”."
    if labels and _awaits_scores(cohort):
        yield "No visit has a score yet."
    if len(classes) == 1:
        yield f"Every visit is “{classes.pop()}”: check the label."


def _about_names(cohort: Cohort) -> Iterator[str]:
    alike = defaultdict(list)
    for participant in cohort.participants:
        alike[look_alike(participant)].append(participant)
    for spellings in alike.values():
        if len(spellings) > 1:
            yield (
                f"{' and '.join(spellings)} count as different people. "
                "If they are one, spell the id one way, or that person may be tested after being trained on."
            )
    first = Spellings()
    for name in dict.fromkeys(visit.visit for visit in cohort.visits):
        if first(name) != name:
            yield f"“{first(name)}” and “{name}” count as two visits. If they are one, spell it one way."
    planned = cohort.planned_visits
    if planned and (others := sorted({visit.visit for visit in cohort.visits} - set(planned))):
        yield (
            f"The protocol has no visit “{'”, “'.join(others[:5])}”. If that is one of its visits under another name, "
            "its ratings do not meet the recordings: rename it."
        )


def _about_turns(cohort: Cohort) -> Iterator[str]:
    files = [file for visit in cohort.visits if visit.files for file in visit.speech().files]
    whole = [file.name for file in files if file.kept is None and file.channel is None]
    if len(whole) == len(files):
        yield "No turns or channel are given, so every voice in a recording counts as the participant."
        return
    with_turns = sum(file.kept is not None for file in files)
    with_channel = sum(file.channel is not None for file in files)
    yield f"Of {len(files)} files, {with_turns} are cut to turns and {with_channel} to one channel."
    if whole:
        yield f"{len(whole)} file(s) have neither, and keep any interviewer: {', '.join(whole[:10])}."


def _about_recordings(cohort: Cohort) -> Iterator[str]:
    if not cohort.file_names:
        yield "No visit has a recording yet."
        return
    yield from _about_turns(cohort)
    parts = (visit.of_task(task) for visit in cohort.visits if len(visit.files) > 1 for task in visit.tasks)
    if joined := [part for part in parts if len(part.files) > 1]:
        yield (
            f"{len(joined)} visit(s) have several files that are joined, such as "
            f"{' and '.join(file.path for file in joined[0].files[:4])}. If those are copies of one recording, "
            "or different people or days, keep only the right ones."
        )


def _awaits_scores(cohort: Cohort) -> bool:
    is_rated = any(visit.scores or visit.label is not None for visit in cohort.visits)
    return not is_rated and not any(said.is_explained for said in cohort.source_said)


def _lacks(cohort: Cohort, listed: list[Exclusion]) -> Iterator[Exclusion]:
    """Visits that no model can learn from. A study that has no recordings or scores yet is no fault of any one."""
    named, explained = {each.item for each in listed}, {said.number for said in cohort.source_said if said.is_explained}
    awaits_scores = _awaits_scores(cohort)
    for visit in cohort.visits if cohort.file_names else ():
        lack = None
        if not visit.files and visit.name not in named:
            lack = "No usable recording was found for it."
        elif visit.files and cohort.labels and cohort.label_of(visit) is None:
            lack = (
                None if awaits_scores or visit.number in explained else f"It has no {cohort.labels.scale or 'label'}."
            )
        if lack:
            yield Exclusion(item=visit.name, reason=f"{lack} {_KEPT}", participant=visit.participant, source=STANDING)


def left_out_by_hand(row: SourceVisit) -> Exclusion:
    return Exclusion(item=row.name, reason=_BY_HAND, participant=row.participant)


def _with_corrections_marked(cohort: Cohort) -> list[Visit]:
    """A cohort that came without its source keeps the marks that it has."""
    rows: dict[int, list[SourceVisit]] = {}
    visit_of = cohort.by_number()
    for said in cohort.source_said:
        rows.setdefault(visit_of.get(said.number, said).number, []).append(said)
    visits, collected = [], sittings.collected_totals(cohort)
    for visit in cohort.visits:
        names = visit.corrected
        if visit.number in rows or visit.number in collected:
            given = last_word(rows.get(visit.number, [])) if visit.items else {}
            answered = collected.get(visit.number, {})
            names = [name for name in visit.items if visit.scores.get(name) != given.get(Field("total", name))]
            if visit.number in collected:
                names = [name for name in names if visit.scores.get(name) != answered.get(name)]
        visits.append(visit if names == visit.corrected else visit.but(corrected=names))
    return visits


def refreshed(cohort: Cohort) -> Cohort:
    """Also without the exclusions of files and visits that the cohort now has."""
    notes = [*_about_values(cohort)]
    if cohort.source_format == "table":
        notes += [*_about_names(cohort), *_about_recordings(cohort)]
    others = [note for note in cohort.notes if cohort.note_sources.get(note) != STANDING and note not in notes]
    sources = {note: cohort.note_sources[note] for note in others if note in cohort.note_sources}
    held = cohort.file_names
    listed = [each for each in cohort.excluded if not each.reason.endswith(_KEPT)]
    listed = [each for each in listed if each.item not in held or each.participant]
    visits = cohort.by_number()
    back = {said.name for said in cohort.source_said if said.number in visits and not said.declined}
    listed = [each for each in listed if not (each.reason == _BY_HAND and each.item in back)]
    return cohort.but(
        visits=_with_corrections_marked(cohort),
        notes=others + notes,
        note_sources=sources | dict.fromkeys(notes, STANDING),
        excluded=listed + list(_lacks(cohort, listed)),
    )
