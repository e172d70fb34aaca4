"""What goes with severity, or with the class."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from tcc_core.evaluation.adjusting import changes
from tcc_core.reporting.study import adjustments, findings
from tcc_core.reporting.study.section import SEVERITY, Picture, Section, Subject
from tcc_core.reporting.style import COLOURS, figure, literal
from tcc_core.study.answers import Findings
from tcc_core.study.associations import Associations, GroupDifferences, class_means
from tcc_core.study.outcomes import Outcome, Study

BETWEEN, WITHIN = "Between people", "Within a person"
_READING = (
    "A correlation runs from −1 to +1, and 0 is none. Between people: do those who score higher differ in the measure? "
    "“By ranks” goes only by their order, and “Without one person” is the weakest that it gets when anyone is left "
    "out. Within a person: does it move when their own score does? q allows for the number of measures, and "
    "is small only if the correlation passes such checks."
)
_READING_OF_CLASSES = (
    "Each difference is in standard deviations between people. q allows for the number of measures, and for whether "
    "the difference also holds when people are only ranked."
)


def _subject(study: Study, found: Associations | GroupDifferences, outcome: Outcome | None = None) -> Subject:
    """A model's scores are also adjusted for their fold."""
    names = found.covariates.names + (["fold"] if outcome and outcome.folds is not None else [])
    if isinstance(found, GroupDifferences):
        return Subject(study, "classes", f"{found.labels.positive} minus {found.labels.negative}", names)
    return Subject(study, "associations", found.scale.name, names)


def series_of(found: Associations | GroupDifferences) -> dict[str, Findings]:
    """Those that have anything to show, by their title."""
    if isinstance(found, GroupDifferences):
        every = {"Difference": found.differences}
    else:
        every = {BETWEEN: found.between, WITHIN: found.within}
    return {title: own for title, own in every.items() if own.found}


def forest(study: Study, found: Associations | GroupDifferences) -> Picture:
    if isinstance(found, GroupDifferences):
        axis = f"“{found.labels.positive}” minus “{found.labels.negative}”, in standard deviations"
    elif len(series := series_of(found)) == 1:
        axis = f"Correlation with {found.scale.name} {min(series).lower()}"
    else:
        axis = f"Correlation with {found.scale.name}, and its 95% interval"
    return findings.forest_of(_subject(study, found), series_of(found), axis)


def between(study: Study, found: Associations, outcome: Outcome) -> go.Figure:
    subject = _subject(study, found, outcome)
    drawn = findings.between(subject, study.totals(found.scale), outcome, found.covariates.adjustment(outcome))
    return subject.stamp(drawn, f"between {outcome.title}")


def within(study: Study, found: Associations, outcome: Outcome) -> go.Figure:
    covariates = found.covariates.within_people()
    points = changes(study.pairs(study.totals(found.scale).values, outcome.values), covariates.adjustment()).values
    name = "a visit, adjusted" if covariates.names else "a visit"
    drawn = findings.scatter(points, name, f"{found.scale.name}, from the person's own mean", outcome.heading)
    drawn.update_yaxes(title=f"{literal(outcome.heading)},<br>from the person's own mean")
    return replace(_subject(study, found), adjusted_for=covariates.names).stamp(drawn, f"within {outcome.title}")


def by_class(study: Study, found: GroupDifferences, outcome: Outcome) -> go.Figure:
    """Each person's mean, less the part that goes with what is adjusted for."""
    subject, means = _subject(study, found, outcome), class_means(study, outcome, found.covariates.adjustment(outcome))
    is_positive, values = means.values[:, 0].round(), means.values[:, 1]
    weights = np.linalg.lstsq(np.column_stack([is_positive, means.adjustments]), values, rcond=None)[0]
    values = values - (means.adjustments - means.adjustments.mean(0)) @ weights[1:]
    fig = figure("", literal(outcome.heading + (", adjusted" if subject.adjusted_for else "")))
    for label in (0, 1):
        own = np.sort(values[is_positive == label])
        fig.add_box(y=own, name=literal(found.labels[label]), boxpoints="all", marker_color=COLOURS[label])
    return subject.stamp(fig.update_layout(showlegend=False), outcome.title)


def _of_classes(study: Study, found: GroupDifferences) -> Section:
    labels, covariates = found.labels, found.covariates
    claim = f"differ between “{labels.positive}” and “{labels.negative}”"
    sentences = [findings.summary(adjustments.lead(BETWEEN, covariates), found.differences, claim, "d")]
    remarks = adjustments.remarks(study, covariates) + findings.remarks(found.differences)
    if not found.differences.found:
        return Section(SEVERITY, sentences, remarks)
    changing = f"{found.changing_class} people changed class, and count only with the visits of their first."
    of_changing = [changing] if found.changing_class else []
    direction = f"“{labels.positive}” minus “{labels.negative}”"
    return Section(
        SEVERITY,
        sentences,
        [f"Each difference is {direction}.", *of_changing, *remarks],
        reading=_READING_OF_CLASSES,
        methods=[
            f"Classes were compared ({direction}) on each participant's mean, by regression with HC3 standard errors"
            f"{adjustments.in_methods(covariates)}. A difference was named only if it also held, one-sided, for ranks.",
            *of_changing,
        ],
    )


def _methods(found: Associations) -> list[str]:
    total, sentences = f"the {found.scale.name} total", []
    if found.between.found:
        sentences += [
            f"Between participants, each measure was related to {total} by the Pearson correlation of their means"
            f"{adjustments.in_methods(found.covariates)}.",
            findings.CHECKS,
        ]
    if found.within.found:
        sentences.append(
            f"Within participants, each measure was related to {total} by the repeated-measures correlation"
            f"{adjustments.in_methods(found.covariates.within_people())}. Its interval and p-value came from a t test "
            "of the participants' own sums of products, which allows for dependence between visits. It was named "
            "only if it also held, one-sided, for ranks."
        )
    return sentences


def _of_scale(study: Study, found: Associations) -> Section:
    scale, covariates = found.scale.name, found.covariates
    sentences = [
        findings.summary(adjustments.lead(BETWEEN, covariates), found.between, f"go with {scale}", "r"),
        findings.summary(
            adjustments.lead(WITHIN, covariates.within_people()), found.within, f"change with {scale}", "r"
        ),
    ]
    remarks = adjustments.remarks(study, covariates) + findings.remarks(found.between, found.within)
    if found.may_be_time:
        remarks.insert(
            0,
            f"Of those within a person, {len(found.may_be_time)} are no longer shown once the visit is adjusted for. "
            "They may only move as time passes for everyone, as with practice. Adjust for visit to see what remains.",
        )
    if items := [each.outcome.title for each in found.between.found if each.outcome.part_of == scale]:
        remarks.append(f"An item is part of its total, and so goes with it in any case: {'; '.join(items)}.")
    return Section(SEVERITY, sentences, remarks, reading=_READING, methods=_methods(found))


def section(study: Study, found: Associations | GroupDifferences) -> Section:
    worded = _of_classes(study, found) if isinstance(found, GroupDifferences) else _of_scale(study, found)
    if not (series := series_of(found)):
        return worded
    if any(each.outcome.folds is not None for own in series.values() for each in own.found):
        folds = "Cross-validated scores were also adjusted for their fold, and their intervals widened by a quarter."
        worded = replace(worded, methods=[*worded.methods, folds])
    return replace(
        worded, subject=_subject(study, found), table=findings.table(series), pictures=lambda: [forest(study, found)]
    )
