"""Applying corrections. The same code corrects a stored cohort, and replays its corrections on a later import."""

from collections.abc import Iterable

from tcc_core.cohorts.merging import merge_visits
from tcc_core.cohorts.visit_order import with_visits
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import AudioFile
from tcc_core.records.visits import Visit

_Visits = dict[tuple[str, str], Visit]


def _corrected_file(file: AudioFile, correction: Correction) -> AudioFile:
    changes: dict[str, object] = {}
    if correction.task is not None:
        changes["task"] = correction.task
    if correction.exclusion is not None:
        changes["exclusion"] = correction.exclusion or None
    answers_a_proposal = correction.is_one_voice or bool(correction.turns and correction.turns.origin != "given")
    has_given_turns = file.turns is not None and file.turns.origin == "given"
    if answers_a_proposal:
        changes["turns"] = file.turns if has_given_turns else correction.turns  # a transcript that came later wins
    elif correction.turns or correction.remove_turns:
        changes["turns"] = correction.turns
    corrected = file.but(**changes)
    needs_screening = (corrected.task, corrected.kept) != (file.task, file.kept)
    return corrected.but(stats=None) if needs_screening else corrected


def _corrected_visit(visit: Visit, correction: Correction) -> Visit:
    scores = {name: total for name, total in (visit.scores | correction.scores).items() if total is not None}
    prorated = [name for name in visit.prorated if name not in correction.scores]
    changes: dict[str, object] = {"scores": scores, "prorated": prorated}
    if correction.date is not None:
        changes["date"] = correction.date or None
    if correction.label is not None:
        changes["label"] = correction.label
    return visit.but(**changes)


def _apply(visits: _Visits, correction: Correction) -> None:
    if (visit := visits.pop((correction.participant, correction.visit), None)) is None:
        return
    if correction.file is None:
        moving = _corrected_visit(visit, correction)
    else:
        visits[visit.id] = visit.with_files([file for file in visit.files if file.name != correction.file])
        files = [_corrected_file(file, correction) for file in visit.files if file.name == correction.file]
        if not files:
            return
        if not (correction.remove or correction.new_participant or correction.new_visit):
            visits[visit.id] = visit.with_files(
                [files[0] if file.name == correction.file else file for file in visit.files]
            )
            return
        moving = Visit(participant=visit.participant, visit=visit.visit, files=files)
    if not correction.remove:
        place = correction.destination
        moving = moving.but(participant=place[0], visit=place[1])
        visits[place] = merge_visits(visits[place], moving) if place in visits else moving


def apply(cohort: Cohort, corrections: Iterable[Correction]) -> Cohort:
    """One whose visit or file is not in the cohort does nothing."""
    visits = {visit.id: visit for visit in cohort.visits}
    for correction in corrections:
        _apply(visits, correction)
    return with_visits(cohort, list(visits.values()))


def without_lost_visits(cohort: Cohort) -> Cohort:
    """With the source's values only of the visits and recordings that it has, so that they outlast no erasure."""
    places, files, said = {visit.id for visit in cohort.visits}, cohort.file_names, []
    of_whole_visits = [each for each in cohort.corrections if each.file is None and (each.remove or each.moves_visit)]
    for row in cohort.source_said:
        place: tuple[str, str] | None = row.id
        for correction in of_whole_visits:
            if place == (correction.participant, correction.visit):
                place = None if correction.remove else correction.destination
        if place in places:
            said.append(row.but(files={name: task for name, task in row.files.items() if name in files}))
    return cohort.but(source_said=said)
