"""What a correction does to a cohort's visits."""

from collections.abc import Iterable

from tcc_core.cohorts.merging import merge_visits
from tcc_core.cohorts.visit_order import with_visits
from tcc_core.features.words.transcripts import with_corrections
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import AudioFile
from tcc_core.records.visits import Place, Visit


def _corrected_file(file: AudioFile, correction: Correction) -> AudioFile:
    changes: dict[str, object] = {}
    if correction.task is not None:
        changes["task"] = correction.task
        changes["turns"] = file.turns_in_use  # what was proposed may have rested on the old task
    if correction.exclusion is not None:
        changes["exclusion"] = correction.exclusion or None
    if correction.review is not None:
        changes["review"] = correction.review
    if correction.words:
        changes["corrected_words"] = with_corrections(file.corrected_words, correction.words)
    if correction.labels_are_no_words is not None:
        changes["labels_are_no_words"] = correction.labels_are_no_words
    answers_a_proposal = correction.is_one_voice or bool(correction.turns and correction.turns.origin != "given")
    has_given_turns = file.turns is not None and file.turns.origin == "given"
    is_about_turns = correction.turns or correction.remove_turns or correction.is_one_voice
    if is_about_turns and not (answers_a_proposal and has_given_turns):  # a transcript that came meanwhile wins
        changes |= {"turns": correction.turns, "needs_no_turns": correction.turns is None}
    return file.changed(**changes)


def _corrected_visit(visit: Visit, correction: Correction) -> Visit:
    scores = {name: total for name, total in (visit.scores | correction.scores).items() if total is not None}
    prorated = [name for name in visit.prorated if name not in correction.scores]
    changes: dict[str, object] = {"scores": scores, "prorated": prorated}
    if correction.date is not None:
        changes["date"] = correction.date or None
    if correction.label is not None:
        changes["label"] = correction.label
    return visit.but(**changes)


def _apply(visits: dict[Place, Visit], correction: Correction) -> None:
    visit = visits.pop((correction.participant, correction.visit))
    if correction.file is None:
        moving = _corrected_visit(visit, correction)
    else:
        files = [_corrected_file(file, correction) if file.name == correction.file else file for file in visit.files]
        if not correction.remove and correction.destination == visit.id:
            visits[visit.id] = visit.with_files(files)
            return
        visits[visit.id] = visit.with_files([file for file in files if file.name != correction.file])
        moving = Visit(participant=visit.participant, files=[file for file in files if file.name == correction.file])
    if not correction.remove:
        place = correction.destination
        visits[place] = merge_visits(visits[place], moving.at(place)) if place in visits else moving.at(place)


def apply(cohort: Cohort, corrections: Iterable[Correction]) -> Cohort:
    visits = {visit.id: visit for visit in cohort.visits}
    for correction in corrections:
        _apply(visits, correction)
    return with_visits(cohort, list(visits.values())).numbered()
