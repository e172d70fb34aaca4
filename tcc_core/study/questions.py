"""All of a study's questions at once, for the command, the Python call and the report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from tcc_core import names
from tcc_core.cohorts.lookup import scale_named
from tcc_core.errors import Unanswerable, with_options
from tcc_core.features.voice.cohorts import MeasuredCohort, measure_cohort
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import NOTICES
from tcc_core.records.runs import Run
from tcc_core.study.answers import Finding
from tcc_core.study.arms import Arms, compare_arms, lay_out_trial
from tcc_core.study.associations import COVARIATES, Associations, GroupDifferences, what_goes_with
from tcc_core.study.attribution import Attribution, attribute
from tcc_core.study.outcomes import Outcome, Study, open_study
from tcc_core.study.reliability import Reliabilities, reliabilities
from tcc_core.study.sources import usual_sources
from tcc_core.study.sources.held_out import HeldOutScores
from tcc_core.training.staleness import Staleness

T = TypeVar("T")
Row = dict[str, Any]


@dataclass(frozen=True)
class StudyOptions:
    """What is left out is taken from the cohort: its main scale, a column named arm, and so on."""

    scale: str | None = None
    adjust: tuple[str, ...] = ()
    repeats: tuple[str, ...] = ()
    arm: str | None = None
    control: str | None = None
    baseline: str | None = None


@dataclass(frozen=True)
class StudyAnswers:
    """Where a question cannot be answered, a sentence that says why stands in its place."""

    study: Study
    associations: Associations | GroupDifferences | str
    reliability: Reliabilities
    arms: Arms | str
    attributions: dict[str, Attribution | str]
    """By run."""

    @property
    def notice(self) -> str | None:
        return NOTICES["invented"] if self.study.cohort.invented else None


def study_of(measured: MeasuredCohort, runs: Sequence[Run] = ()) -> Study:
    return open_study(measured.cohort, usual_sources(measured, runs), measured.remarks)


def stale_runs(study: Study) -> list[Staleness]:
    """Of the runs whose scores stand beside its measures."""
    return [source.stale for source in study.sources if isinstance(source, HeldOutScores) and source.stale]


def _or_reason(answer: Callable[..., T], *arguments: object) -> T | str:
    try:
        return answer(*arguments)
    except Unanswerable as reason:
        return str(reason)


def answer_all(study: Study, options: StudyOptions, runs: Sequence[Run] = ()) -> StudyAnswers:
    scale = scale_named(study.cohort, options.scale) if options.scale else study.cohort.main_scale
    adjust = list(dict.fromkeys(names.find(name, COVARIATES) or name for name in options.adjust))
    trial = _or_reason(lay_out_trial, study, options.arm, options.control, options.baseline)
    return StudyAnswers(
        study,
        _or_reason(what_goes_with, study, scale, adjust),
        reliabilities(study, scale, options.repeats),
        trial if isinstance(trial, str) else compare_arms(study, trial),
        {run.info.id: _or_reason(attribute, study, run) for run in runs},
    )


def study_cohort(
    cohort: Cohort, options: StudyOptions, runs: Sequence[Run] = (), progress: Progress = silent
) -> tuple[StudyAnswers, list[str]]:
    """The answers, and warnings. A misspelt option is refused before any voice is measured."""
    answer_all(study_of(MeasuredCohort(cohort, {}, 0, []), runs), options)
    measured = measure_cohort(cohort, progress)
    study = study_of(measured, runs)
    return answer_all(study, options, runs), measured.warnings + study.warnings


def _named(outcome: Outcome) -> Row:
    return {"measure": outcome.name, "task": outcome.task}


def _cells(name: str, finding: Finding | None) -> Row:
    keys = [name, f"{name}_ci", f"{name}_p", f"{name}_q", f"{name}_participants"]
    if finding is None:
        return dict.fromkeys(keys)
    effect = finding.effect
    return dict(zip(keys, [effect.value, [effect.low, effect.high], effect.p, finding.q, effect.people], strict=True))


def _association_rows(answers: StudyAnswers) -> Row:
    found, outcomes = answers.associations, answers.study.measures
    rows: Row = {"scale": None, "adjusted_for": [], "associations": [], "group_differences": []}
    if isinstance(found, Associations):
        rows["scale"], rows["adjusted_for"] = found.scale.name, found.adjusted_for
        rows["associations"] = [
            _named(each) | _cells("between", found.between.of(each)) | _cells("within", found.within.of(each))
            for each in outcomes
        ]
    elif isinstance(found, GroupDifferences):
        rows["adjusted_for"] = found.adjusted_for
        rows["group_differences"] = [
            _named(each) | _cells("difference", found.differences.of(each)) for each in outcomes
        ]
    return rows


def _arm_rows(arms: Arms) -> list[Row]:
    return [
        {
            "outcome": each.outcome.name,
            "task": each.outcome.task,
            "visit": each.visit,
            "arm": each.arm,
            "control": arms.trial.control,
            "baseline": arms.trial.baseline,
            "difference": each.effect.value,
            "difference_ci": [each.effect.low, each.effect.high],
            "p": each.effect.p,
            "q": each.q,
            "participants": each.effect.people,
        }
        for each in arms.differences
    ]


def _attribution_row(found: Attribution) -> Row:
    row: Row = {"run": found.run.info.id, "metric": found.metric, "participants": found.gain.sample.people}
    for name in ("explained", "model_alone", "measures_alone", "together", "gain"):
        row |= {name: getattr(found, name).value, f"{name}_ci": getattr(found, name).interval}
    return row | {"measures": [_named(each.outcome) | _cells("r", each) for each in found.correlations.found]}


def study_document(answers: StudyAnswers) -> Row:
    """The figures, with names that are kept for good."""
    return {
        "cohort": answers.study.cohort.name,
        "notice": answers.notice,
        "warnings": answers.study.warnings,
        "fingerprint": answers.study.fingerprint,
        "stale": bool(stale_runs(answers.study)),
        **_association_rows(answers),
        "reliability": [
            _named(outcome)
            | {"icc": each.icc, "icc_ci": [each.low, each.high], "sem": each.sem, "mdc": each.mdc}
            | {"source": each.source, "participants": each.people}
            for outcome, each in answers.reliability.found.items()
        ],
        "arms": [] if isinstance(answers.arms, str) else _arm_rows(answers.arms),
        "assumed": [] if isinstance(answers.arms, str) else with_options(answers.arms.trial.assumed),
        "listening": [_attribution_row(each) for each in answers.attributions.values() if not isinstance(each, str)],
    }
