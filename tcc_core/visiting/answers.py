"""What a participant's answers make of their visit's items and totals."""

from tcc_core import workspace
from tcc_core.records.cohorts import Cohort
from tcc_core.records.protocols import Questionnaire
from tcc_core.records.sittings import Notice, Sitting
from tcc_core.records.visits import Field, Visit
from tcc_core.visiting.steps import items_of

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


def with_scale(cohort: Cohort, form: Questionnaire) -> Cohort:
    """A cohort's first scale gives its label, as at an import."""
    scale = form.instrument.scale
    if any(each.name == scale.name for each in cohort.scales):
        return cohort
    gives_label = not (cohort.labels or cohort.scales) and scale.cutoff is not None
    return cohort.but(scales=[*cohort.scales, scale], labels=scale.labels() if gives_label else cohort.labels)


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
