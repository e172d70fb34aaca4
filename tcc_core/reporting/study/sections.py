"""The one list of a study's answers. The page shows them one at a time, and the report and the command all of them."""

from dataclasses import replace

from tcc_core.records.runs import Run
from tcc_core.reporting.run_views import view_of
from tcc_core.reporting.run_views.base import RunView
from tcc_core.reporting.study import arms, associations, models, reliability
from tcc_core.reporting.study.section import ARMS, ATTRIBUTION, HOW_SEVERE, REPEATABLE, SEVERITY, Section, unanswered
from tcc_core.study.questions import StudyAnswers


def not_adjusted(section: Section, answers: StudyAnswers) -> Section:
    """For an answer that takes no adjustments, in a study that has some."""
    own = section.subject.adjusted_for if section.subject else ()
    if section.remarks and (others := [name for name in answers.covariates.names if name not in own]):
        return replace(section, remarks=[f"This answer is not adjusted for {', '.join(others)}.", *section.remarks])
    return section


def of_associations(answers: StudyAnswers) -> Section:
    found = answers.associations
    return unanswered(SEVERITY, found) if isinstance(found, str) else associations.section(answers.study, found)


def of_reliability(answers: StudyAnswers) -> Section:
    return not_adjusted(reliability.section(answers.study, answers.reliability), answers)


def of_arms(answers: StudyAnswers) -> Section:
    found = answers.arms
    return unanswered(ARMS, found) if isinstance(found, str) else arms.section(answers.study, found, answers.scale)


def of_severity(answers: StudyAnswers, view: RunView | None) -> Section:
    if view:
        return not_adjusted(models.severity_section(answers.study, view), answers)
    if not answers.study.cohort.scales:
        return unanswered(HOW_SEVERE, "The cohort has no scale to estimate.")
    return unanswered(HOW_SEVERE, "No model has yet learned to estimate a total here.")


def of_attribution(answers: StudyAnswers, run: Run | None) -> Section:
    if run is None:
        return unanswered(ATTRIBUTION, "No model has yet been tested on this cohort, on people whom it never heard.")
    found = answers.attribution(run)
    if isinstance(found, str):
        return replace(unanswered(ATTRIBUTION, found), remarks=[models.of_run(run)])
    return not_adjusted(models.attribution_section(answers.study, found), answers)


def all_sections(answers: StudyAnswers) -> dict[str, Section]:
    """By the keys of `answers` in `tcc study --json`, which are kept for good."""
    views = [view_of(run) for run in answers.runs.of_severity]
    found = {
        SEVERITY: of_associations(answers),
        REPEATABLE: of_reliability(answers),
        ARMS: of_arms(answers),
        HOW_SEVERE: of_severity(answers, views[0] if views else None),
    }
    for view in views[1:]:
        found[f"{HOW_SEVERE} ({view.info.id})"] = of_severity(answers, view)
    for run in answers.runs.to_explain:
        found[f"{ATTRIBUTION} ({run.info.id})"] = of_attribution(answers, run)
    if not answers.runs.to_explain:
        found[ATTRIBUTION] = of_attribution(answers, None)
    return found
