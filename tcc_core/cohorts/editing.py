"""Correcting a stored cohort by hand."""

from collections.abc import Sequence

from tcc_core.cohorts import collected_parts, corrections, door, leftovers
from tcc_core.cohorts.lookup import find_task, scale_named, typed_visit
from tcc_core.cohorts.merging import check_spellings
from tcc_core.cohorts.tasks import task_name
from tcc_core.cohorts.visit_order import with_visits
from tcc_core.errors import TccError
from tcc_core.names import look_alike
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.visits import Visit


def _check_move(cohort: Cohort, visit: Visit, correction: Correction) -> None:
    place = correction.destination
    others = [each for each in cohort.visits if each is not visit]
    if look_alike(place[0]) != look_alike(visit.participant):
        check_spellings(cohort.but(visits=others), [*others, visit.at(place)])
    there = next((each for each in others if each.id == place), None)
    if there and correction.file in [file.name for file in there.files]:
        raise TccError(
            f"The cohort's {there.name} has {correction.file} already. If two people share it and are mixed up, "
            "correct their channels or turns in the source, and add that again."
        )
    if there and correction.file is None:
        has_other_class = None not in (visit.label, there.label) and visit.label != there.label
        if has_other_class or any(there.scores.get(name, total) != total for name, total in visit.scores.items()):
            raise TccError(
                f"The cohort has a {there.name} already, with other scores: correct or remove that one first."
            )


def _for_everyone(cohort: Cohort, correction: Correction) -> list[Correction]:
    """A name has one spelling in a cohort, so a visit that is given a new one gets it for everyone."""
    is_new = all(visit.visit != correction.new_visit for visit in cohort.visits)
    if not (correction.only_respells and is_new):
        return [correction]
    others = [
        each for each in cohort.visits if each.visit == correction.visit and each.participant != correction.participant
    ]
    return [
        *(
            Correction(participant=each.participant, visit=each.visit, new_visit=correction.new_visit)
            for each in others
        ),
        correction,
    ]


def _checked(cohort: Cohort, correction: Correction) -> Correction:
    """With its names as the cohort spells them."""
    visit = next((each for each in cohort.visits if each.id == (correction.participant, correction.visit)), None)
    if visit is None or correction.file not in (None, *(file.name for file in visit.files)):
        raise TccError(f"Cohort {cohort.name} has changed meanwhile, and no longer has that visit or recording.")
    if correction.new_visit and not correction.only_respells:
        staying = [each.visit for each in cohort.visits if correction.file or each is not visit]
        typed, correction = correction.new_visit, correction.but(new_visit=typed_visit(staying, correction.new_visit))
        if correction.destination == visit.id and typed != visit.visit:
            raise TccError(f"“{typed}” is the visit that this cohort spells “{visit.visit}”, so nothing was changed.")

    if correction.task:
        correction = correction.but(task=find_task(correction.task, cohort.tasks) or task_name(correction.task))
    if correction.new_participant or correction.new_visit:
        _check_move(cohort, visit, correction)
    return correction.but(scores={scale_named(cohort, name).name: total for name, total in correction.scores.items()})


def screened(cohort: Cohort) -> Cohort:
    """A correction that would cost a recording is refused."""
    if all(file.stats for visit in cohort.visits for file in visit.files_in_use):
        return cohort
    from tcc_core.cohorts.screening import Screening  # it loads torch, which most corrections do not need

    screening = Screening(cohort)
    visits = [screening.visit(visit) for visit in cohort.visits]
    if screening.excluded:
        item, reason = screening.excluded[0].item, screening.excluded[0].reason
        raise TccError(
            f"Nothing was changed: {reason}" if item in reason else f"Nothing was changed, because of {item}: {reason}"
        )
    return cohort.but(visits=visits)


def correct(name: str, changes: Sequence[Correction]) -> Cohort:
    """Apply them all or none, as one change. Later imports keep them. A saved recording that is removed is deleted."""
    with door.opened(name, "correct") as opened:
        before = cohort = opened.cohort
        for correction in changes:
            cohort, staying = collected_parts.ready_to_move(cohort, correction)
            checked = _checked(cohort, correction)
            cohort = corrections.apply(cohort, _for_everyone(cohort, checked))
            if staying:
                cohort = with_visits(cohort, [*cohort.visits, staying])
                opened.action = "refile"  # it is taken back by moving the visit again, and not by undoing
            if checked.only_respells:
                cohort = cohort.but(spellings=cohort.spellings | {checked.visit: checked.destination[1]})
        cohort = opened.save(screened(cohort))
        leftovers.erase_saved_recordings(cohort, leftovers.saved_paths(before))
    return cohort


def reorder_visits(name: str, names: list[str]) -> Cohort:
    with door.opened(name, "correct") as opened:
        cohort = opened.cohort
        about_order = [note for note, option in cohort.assumed.items() if option.startswith("--visit-order")]
        cohort = cohort.with_notes([note for note in cohort.notes if note not in about_order])
        return opened.save(with_visits(cohort.but(visit_order=names), cohort.visits))
