"""After a form is corrected, the answers that were given count as it now says."""

from tcc_core.cohorts import history
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.protocols import FormItem, Option, Questionnaire
from tcc_core.records.sittings import Sitting
from tcc_core.visiting import answers
from tcc_core.visiting.steps import Asking, items_of


def _in_two_steps(form: Questionnaire, what: str) -> TccError:
    return TccError(
        f"People have answered the {form.name}. So that their answers can follow, save the new wording first, and then "
        f"the new {what}."
    )


def _moves(old: Questionnaire, new: Questionnaire) -> list[tuple[Asking, Asking]]:
    """Each old item with the one that it has become: by its words if any has moved, and otherwise by its place."""
    before, after = items_of(old), items_of(new)
    by_text = {step.item.text: step for step in after}
    are_distinct = len(by_text) == len(after)
    if not are_distinct or all(by_text.get(step.item.text, step).number == step.number for step in before):
        return list(zip(before, after, strict=False))
    if any(step.item.text not in by_text for step in before):
        raise _in_two_steps(new, "order")
    return [(step, by_text[step.item.text]) for step in before]


def _is_only_reworded(old: FormItem, new: FormItem) -> bool:
    """No answer has moved, or has another score. Others may have been added at the end."""
    places = {option.text: place for place, option in enumerate(new.options)}
    return len(new.options) >= len(old.options) and all(
        new.options[place].score == option.score and places.get(option.text, place) == place
        for place, option in enumerate(old.options)
    )


def _same_answer(given: Option, old: Asking, new: Asking) -> Option:
    if same := [option for option in new.item.options if option.text == given.text]:
        return same[0]
    if given not in old.item.options or not _is_only_reworded(old.item, new.item):
        raise _in_two_steps(new.form, f"answers or scores of item {new.number}")
    return new.item.options[old.item.options.index(given)]


def _following(sitting: Sitting, old: Questionnaire, new: Questionnaire) -> Sitting:
    """With a notice for each answer that is now about self-harm, and was not."""
    moves = _moves(old, new)
    keys = {before.key: after.key for before, after in moves}
    followed = sitting.but(
        answers={key: given for key, given in sitting.answers.items() if key not in keys},
        skipped=[keys.get(key, key) for key in sitting.skipped],
        sealed=[keys.get(key, key) for key in sitting.sealed],
    )
    for before, after in moves:
        if given := sitting.answers.get(before.key):
            now = _same_answer(given, before, after)
            if new.tells_of_self_harm(after.number, now) and not old.tells_of_self_harm(before.number, given):
                followed = answers.with_answer(followed, after, now)
            followed = followed.but(answers=followed.answers | {after.key: now})
    return followed


def _last_form(cohort: Cohort, name: str) -> Questionnaire | None:
    """It may have been removed from the protocol since."""
    forms = (form for protocol in history.protocols(cohort) for form in protocol.questionnaires)
    return next((form for form in forms if form.name == name), None)


def rescored(cohort: Cohort, new: Questionnaire) -> Cohort:
    """The cohort still has the protocol from before. Raises TccError if an answer could not be followed."""
    old = _last_form(cohort, new.name)
    if old is None or old == new:
        return cohort
    visits, sittings = cohort.by_number(), []
    for stored in cohort.sittings:
        sitting = _following(stored, old, new) if new.name in stored.results else stored
        if sitting != stored and stored.number in visits:
            visit, sitting = answers.entered(visits[stored.number], sitting, new)
            visits |= dict.fromkeys([visit.number, *visit.joined], visit)
        elif sitting != stored:
            text = f"The {new.name} was corrected while this visit was removed. If it is brought back, check its total."
            sitting = answers.with_notice(sitting, text)
        sittings.append(sitting)
    return cohort.but(visits=[visits[visit.number] for visit in cohort.visits], sittings=sittings)
