"""The two questions about a run: how severe, and what is its model listening to?"""

import plotly.graph_objects as go

from tcc_core.records.runs import Run
from tcc_core.reporting import run_figures, tables
from tcc_core.reporting.run_views.base import RunView
from tcc_core.reporting.study import findings
from tcc_core.reporting.study.section import ATTRIBUTION, HOW_SEVERE, Picture, Section, Subject
from tcc_core.study.attribution import Attribution
from tcc_core.study.covariates import NO_COVARIATES
from tcc_core.study.outcomes import Outcome, Study

WITH_THE_SCORE = "With the score"


def of_run(run: Run) -> str:
    return f"This is of the run {run.info.id}."


def severity_section(study: Study, view: RunView) -> Section:
    info, scale = view.info, view.info.cohort.scale
    assert scale
    sentences, remarks = list(view.finding().values()), [*view.worries(), of_run(view.run)]
    methods = [
        f"The {scale.name} total was estimated by {info.scorer_title}, and its mean absolute error was set beside "
        "that of a constant guess. That run's own report has its methods."
    ]
    if view.sample.too_few:
        return Section(HOW_SEVERE, sentences, remarks, methods=methods)
    subject = Subject(study, "severity", scale.name, run=info.id)

    def pictures() -> list[Picture]:
        drawn = run_figures.predicted_against_true({"a visit": view.run.by_visit}, scale)
        return [Picture(subject.stamp(drawn), "Perfect estimates lie on the diagonal.", is_wide=True)]

    table = tables.metrics_table({"Per visit": view.visit}, view.target)
    return Section(HOW_SEVERE, sentences, remarks, subject, table, "Errors are in points.", pictures, methods)


def _subject(study: Study, found: Attribution) -> Subject:
    scale = found.run.info.cohort.scale
    adjusted_for = [] if found.score.folds is None else ["fold"]
    return Subject(study, "listening", scale.name if scale else None, adjusted_for, found.run.info.id)


def forest(study: Study, found: Attribution) -> Picture:
    axis = "Correlation with the model's score, and its 95% interval"
    return findings.forest_of(_subject(study, found), {WITH_THE_SCORE: found.correlations}, axis)


def against_score(study: Study, found: Attribution, outcome: Outcome) -> go.Figure:
    subject = _subject(study, found)
    drawn = findings.between(subject, outcome, found.score, NO_COVARIATES.adjustment(found.score))
    return subject.stamp(drawn.update_yaxes(title="The model's score"), outcome.title)


def attribution_section(study: Study, found: Attribution) -> Section:
    info, explained = found.run.info, found.explained
    adds = "adds something" if found.gain.low > 0 else "is not shown to add anything"
    sentences = [
        f"In {explained.sample.people} people, the voice measures explain {explained.value:.0%} ({explained.low:.0%} "
        f"to {explained.high:.0%}) of the variation in the held-out score of {info.scorer_title}.",
        findings.summary("Between people", found.correlations, "go with its score", "r"),
        f"The model {adds} to the measures: their {found.metric} is {found.measures_alone.value:.2f} alone, and "
        f"{found.together.value:.2f} when averaged with it, a gain of {found.gain}.",
    ]
    remarks = ["A measure that goes with the score need not be what the model uses."]
    remarks += [*findings.remarks(found.correlations), of_run(found.run)]
    methods = [
        "The share of a model's held-out score that the voice measures explained came from a ridge regression, "
        "cross-validated by participant."
    ]
    if not found.correlations.found:
        return Section(ATTRIBUTION, sentences, remarks, methods=methods)
    by_fold = "" if found.score.folds is None else ", adjusted for fold"
    methods += [f"Each measure was correlated with that score between participants{by_fold}.", findings.CHECKS]
    return Section(
        ATTRIBUTION,
        sentences,
        remarks,
        _subject(study, found),
        findings.table({WITH_THE_SCORE: found.correlations}),
        "Correlations of people's means.",
        lambda: [forest(study, found)],
        methods,
    )
