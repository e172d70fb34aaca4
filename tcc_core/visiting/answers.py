"""What a participant's answers make of their visit's items and totals."""

from tcc_core import workspace
from tcc_core.cohorts.known_scales import KNOWN
from tcc_core.records.cohorts import Cohort
from tcc_core.records.protocols import Option, Protocol, Questionnaire
from tcc_core.records.sittings import Notice, Sitting
from tcc_core.records.visits import Field, Visit
from tcc_core.visiting.steps import Asking, items_of

_USUALLY_MISSING = 1


def with_notice(sitting: Sitting, text: str, is_self_harm: bool = False) -> Sitting:
    if any(notice.text == text and not notice.acknowledged_at for notice in sitting.notices):
        return sitting
    return sitting.but(notices=[*sitting.notices, Notice(text=text, at=workspace.now(), is_self_harm=is_self_harm)])


def _scored(form: Questionnaire, sitting: Sitting, may_miss: int) -> dict[Field, object]:
    """As an import scores the same answers. There is no total until every item is answered or skipped."""
    steps = items_of(form)[: len(form.instrument.items)]
    items = [sitting.answers[step.key].score if step.key in sitting.answers else None for step in steps]
    terms = form.instrument.term_values(items)
    is_finished = all(step.key in sitting.answers or step.key in sitting.skipped for step in steps)
    total = form.instrument.prorated_total(terms) if is_finished and terms.count(None) <= may_miss else None
    return {
        Field("items", form.name): items if any(item is not None for item in items) else None,
        Field("total", form.name): total,
        Field("prorated", form.name): True if total is not None and None in terms else None,
    }


def _further_answers(form: Questionnaire, sitting: Sitting) -> dict[Field, object]:
    """Each question that is not scored has a column of its own."""
    given = {step.number: sitting.answers.get(step.key) for step in items_of(form) if not form.is_scored(step.number)}
    return {Field("column", f"{form.name} question {number}"): each and each.text for number, each in given.items()}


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


def entered(cohort: Cohort, visit: Visit, sitting: Sitting, form: Questionnaire) -> tuple[Visit, Sitting]:
    """With the form's answers so far. A total that was imported or corrected meanwhile is never overwritten."""
    scored = _scored(form, sitting, cohort.options.missing_items if cohort.options else _USUALLY_MISSING)
    total, stored = scored[Field("total", form.name)], visit.scores.get(form.name)
    if stored not in (None, total, sitting.totals.get(form.name)):
        if total is not None:
            text = f"The answers give a {form.name} of {total:g}, and the cohort keeps the {stored:g} that it had."
            sitting = with_notice(sitting, f"{text} If that is wrong, correct it on the Cohorts page, under Visits.")
        return visit.with_values(visit.values() | _further_answers(form, sitting)), sitting
    totals = {name: value for name, value in (sitting.totals | {form.name: total}).items() if value is not None}
    return visit.with_values(visit.values() | scored | _further_answers(form, sitting)), sitting.but(totals=totals)


def rescored(cohort: Cohort, old: Questionnaire, new: Questionnaire) -> Cohort:
    """After a form was corrected, the answers that were given in the same words count as it now says."""
    visits, sittings = cohort.by_number(), []
    for stored in cohort.sittings:
        sitting = stored
        for step in items_of(new) if stored.number in visits else ():
            given = sitting.answers.get(step.key)
            now = next((each for each in step.item.options if given and each.text == given.text), None)
            if now and (now != given or (step.number in new.self_harm and step.number not in old.self_harm)):
                sitting = with_answer(sitting, step, now)
        if sitting != stored:
            visit, sitting = entered(cohort, visits[stored.number], sitting, new)
            visits |= dict.fromkeys([visit.number, *visit.joined], visit)
        sittings.append(sitting)
    return cohort.but(visits=[visits[visit.number] for visit in cohort.visits], sittings=sittings)
