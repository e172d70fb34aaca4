"""What a participant's answers make of their visit's items and totals."""

from tcc_core import workspace
from tcc_core.cohorts.entering import WHERE_TO_CORRECT
from tcc_core.cohorts.known_scales import KNOWN
from tcc_core.records.cohorts import Cohort
from tcc_core.records.protocols import Option, Protocol, Questionnaire
from tcc_core.records.sittings import QUESTION, Notice, Result, Sitting
from tcc_core.records.visits import Field, Visit
from tcc_core.visiting.steps import Asking, items_of

_MAY_BE_MISSING = 1


def with_notice(sitting: Sitting, text: str, is_self_harm: bool = False) -> Sitting:
    if any(notice.text == text and not notice.acknowledged_at for notice in sitting.notices):
        return sitting
    return sitting.but(notices=[*sitting.notices, Notice(text=text, at=workspace.now(), is_self_harm=is_self_harm)])


def _result(form: Questionnaire, sitting: Sitting) -> Result:
    """As an import scores the same answers. There is no total until every item is answered or skipped."""
    steps = items_of(form)[: len(form.instrument.items)]
    items = [sitting.answers[step.key].score if step.key in sitting.answers else None for step in steps]
    terms = form.instrument.term_values(items)
    is_finished = all(step.key in sitting.answers or step.key in sitting.skipped for step in steps)
    total = form.instrument.prorated_total(terms) if is_finished and terms.count(None) <= _MAY_BE_MISSING else None
    return Result(items=items, total=total, is_prorated=total is not None and None in terms)


def _further_answers(form: Questionnaire, sitting: Sitting) -> dict[Field, object]:
    """Each question that is not scored has a column of its own."""
    given = {step.number: sitting.answers.get(step.key) for step in items_of(form) if not form.is_scored(step.number)}
    return {Field("column", f"{form.name}{QUESTION}{number}"): each and each.text for number, each in given.items()}


def with_answer(sitting: Sitting, step: Asking, chosen: Option | None) -> Sitting:
    """None takes it out, as a skip does. With any notice that it calls for."""
    others = {key: given for key, given in sitting.answers.items() if key != step.key}
    sitting = sitting.but(answers=others | ({step.key: chosen} if chosen else {}))
    where = f"item {step.number} of the {step.form.name}"
    if chosen and step.form.tells_of_self_harm(step.number, chosen):
        return with_notice(sitting, f"They answered “{chosen.text}” to {where}: “{step.item.text}”", is_self_harm=True)
    if step.number in step.form.self_harm and (chosen is None or chosen.score is None):
        return with_notice(sitting, f"They gave no answer to {where}, which is about self-harm.")
    return sitting


def with_scales(cohort: Cohort, protocol: Protocol) -> Cohort:
    """A cohort's first scales give its label. As at an import, one of depression comes first, in the table's order."""
    known = [*KNOWN, *(form.name for form in protocol.questionnaires)]
    instruments = [form.instrument for form in protocol.questionnaires]
    instruments.sort(key=lambda each: (each.measures != "depression", known.index(each.name)))
    new = [each.scale for each in instruments if all(scale.name != each.name for scale in cohort.scales)]
    if not new:
        return cohort
    gives_label = not (cohort.labels or cohort.scales) and new[0].cutoff is not None
    return cohort.but(scales=cohort.scales + new, labels=new[0].labels() if gives_label else cohort.labels)


def entered(visit: Visit, sitting: Sitting, form: Questionnaire) -> tuple[Visit, Sitting]:
    """With the form's answers so far. A total that was imported, corrected or emptied meanwhile is not overwritten."""
    result, stored = _result(form, sitting), visit.scores.get(form.name)
    is_as_answered = stored in (result.total, sitting.totals.get(form.name))
    values = visit.values() | _further_answers(form, sitting)
    if is_as_answered:
        values |= result.values(form.name)
    elif result.total is not None:
        kept = "has none, as it was emptied" if stored is None else f"keeps the {stored:g} that it had"
        text = f"The answers give a {form.name} of {result.total:g}, and the cohort {kept}."
        sitting = with_notice(sitting, f"{text} If that is wrong, correct it {WHERE_TO_CORRECT}.")
    return visit.with_values(values), sitting.but(results=sitting.results | {form.name: result})
