"""A study's report: one HTML file that needs no network, and holds no audio, paths or participant ids."""

from tcc_core import workspace
from tcc_core.reporting import documents, study_figures, study_tables, study_text
from tcc_core.study.arms import Arms
from tcc_core.study.associations import Associations, GroupDifferences
from tcc_core.study.questions import StudyAnswers
from tcc_core.version import __version__ as __version__


def _association_methods(found: Associations | GroupDifferences) -> str:
    adjusted = f", adjusted for {', '.join(found.adjusted_for)}" if found.adjusted_for else ""
    if isinstance(found, GroupDifferences):
        return f"Classes were compared on each participant's mean, by regression with HC3 standard errors{adjusted}."
    return (
        f"Each measure was related to the {found.scale.name} total between participants, as the Pearson correlation "
        f"of their means{adjusted}, and within participants, as the repeated-measures correlation."
    )


def _arm_methods(found: Arms) -> str:
    return (
        f"In an exploratory analysis, follow-up values were modelled on the value at {found.trial.baseline}, visit and "
        "visit × arm, with a random intercept per participant, by restricted maximum likelihood with Satterthwaite's "
        "degrees of freedom. Everyone with a baseline and any follow-up was included, and nothing was imputed."
    )


def study_methods(answers: StudyAnswers) -> str:
    cohort = answers.study.cohort
    sentences = [
        f"The cohort had {len(cohort.participants)} participants and {len(cohort.visits)} visits.",
        *(sentence for source in answers.study.sources for sentence in source.methods()),
    ]
    if not isinstance(answers.associations, str):
        sentences.append(_association_methods(answers.associations))
    if sources := dict.fromkeys(each.source for each in answers.reliability.found.values()):
        described = ", or else from ".join(study_text.source(answers.reliability, each) for each in sources)
        sentences.append(
            f"Reliability was the one-way intraclass correlation, from {described}. "
            "The minimal detectable change was t × √2 × the standard error of measurement."
        )
    if isinstance(answers.arms, Arms) and answers.arms.differences:
        sentences.append(_arm_methods(answers.arms))
    if answers.attributions:
        sentences.append(
            "Model scores were held-out predictions. Their correlations were adjusted for fold, "
            "and the share explained by the measures came from a ridge regression, cross-validated by participant."
        )
    sentences.append(
        "Intervals are 95% and uncorrected. The false discovery rate was held to 5% within each analysis, "
        "by Benjamini and Hochberg's method."
    )
    return " ".join(filter(None, [answers.notice, *sentences]))


def render_study_report(answers: StudyAnswers) -> str:
    associations, arms = answers.associations, answers.arms
    differences = [] if isinstance(arms, str) else arms.differences
    plotted = dict.fromkeys(each.outcome for each in differences if each.stands_out or each.outcome.kind == "scale")
    return documents.render(
        "study.html",
        answers=answers,
        today=workspace.now()[:10],
        study=answers.study,
        series={} if isinstance(associations, str) else study_tables.series_of(associations),
        differences=differences,
        plotted=list(plotted),
        replies=study_text.replies(answers),
        warnings=answers.study.warnings,
        methods=study_methods(answers),
        text=study_text,
        tables=study_tables,
        figures=study_figures,
    )
