"""What `tcc study --json` prints. Its keys are kept for good."""

from collections.abc import Mapping
from typing import Any

from tcc_core.cohorts.doubts import assumptions
from tcc_core.errors import with_options
from tcc_core.evaluation.correlations import Correlation
from tcc_core.evaluation.seeds import run_metrics
from tcc_core.records.runs import Run
from tcc_core.reporting.study.section import Section
from tcc_core.study.answers import Finding
from tcc_core.study.arms import Arms
from tcc_core.study.associations import Associations, GroupDifferences
from tcc_core.study.attribution import Attribution
from tcc_core.study.outcomes import Outcome
from tcc_core.study.questions import StudyAnswers

Row = dict[str, Any]


def _named(outcome: Outcome) -> Row:
    return {"measure": outcome.name, "task": outcome.task, "family": outcome.kind}


def _cells(name: str, finding: Finding | None) -> Row:
    keys = [name, f"{name}_ci", f"{name}_p", f"{name}_q", f"{name}_participants"]
    if finding is None:
        return dict.fromkeys(keys)
    effect = finding.effect
    return dict(zip(keys, [effect.value, [effect.low, effect.high], effect.p, finding.q, effect.people], strict=True))


def _checked_cells(name: str, finding: Finding | None) -> Row:
    """Of a correlation between people."""
    keys = [f"{name}_{ending}" for ending in ("rank", "rank_ci", "rank_p", "without_one", "widened")]
    if finding is None or not isinstance(effect := finding.effect, Correlation):
        return _cells(name, finding) | dict.fromkeys(keys)
    rank = effect.rank
    values = [rank.value, [rank.low, rank.high], rank.p, effect.without_one, effect.is_widened]
    return _cells(name, finding) | dict(zip(keys, values, strict=True))


def _association_rows(answers: StudyAnswers) -> Row:
    found, outcomes = answers.associations, answers.study.measures
    rows: Row = {"scale": None, "adjusted_for": answers.covariates.names, "associations": [], "group_differences": []}
    if isinstance(found, Associations):
        rows["scale"] = found.scale.name
        rows["associations"] = [
            _named(each) | _checked_cells("between", found.between.of(each)) | _cells("within", found.within.of(each))
            for each in outcomes
        ]
    elif isinstance(found, GroupDifferences):
        rows["group_differences"] = [
            _named(each) | _cells("difference", found.differences.of(each)) for each in outcomes
        ]
    return rows


def _reliability_rows(answers: StudyAnswers) -> list[Row]:
    return [
        _named(outcome)
        | {"icc": each.icc, "icc_ci": [each.low, each.high], "sem": each.sem, "mdc": each.mdc}
        | {"source": each.source, "participants": each.people}
        | {"within_sex": each.is_within_sex, "mdc_percent": each.mdc_percent}
        for outcome, each in answers.reliability.found.items()
    ]


def _arm_rows(arms: Arms) -> list[Row]:
    return [
        {
            "outcome": each.outcome.name,
            "task": each.outcome.task,
            "family": each.outcome.kind,
            "visit": each.visit,
            "arm": each.arm,
            "control": arms.trial.control,
            "baseline": arms.trial.baseline,
            "difference": each.effect.value,
            "difference_ci": [each.effect.low, each.effect.high],
            "standard_error": each.comparison.contrast.error,
            "degrees_of_freedom": each.comparison.contrast.degrees,
            "p": each.effect.p,
            "q": each.q,
            "participants": each.effect.people,
            "participants_in_arm": each.comparison.seen_in_arm,
            "participants_in_control": each.comparison.seen_in_control,
            "participants_in_model": each.comparison.people_in_model,
            "model": each.comparison.model,
        }
        for each in arms.differences
    ]


def _severity_row(run: Run) -> Row:
    figures = run_metrics(run)
    sample = figures["mae"].sample
    row: Row = {"run": run.info.id, "scale": run.info.settings.target, "participants": sample.people}
    for name in ("mae", "baseline_mae", "rmse"):
        row |= {name: figures[name].value, f"{name}_ci": None if sample.too_few else figures[name].interval}
    return row


def _attribution_row(found: Attribution) -> Row:
    row: Row = {"run": found.run.info.id, "metric": found.metric, "participants": found.gain.sample.people}
    for name in ("explained", "model_alone", "measures_alone", "together", "gain"):
        row |= {name: getattr(found, name).value, f"{name}_ci": getattr(found, name).interval}
    return row | {"measures": [_named(each.outcome) | _checked_cells("r", each) for each in found.correlations.found]}


def study_document(answers: StudyAnswers, sections: Mapping[str, Section]) -> Row:
    arms, attributions = answers.arms, map(answers.attribution, answers.runs.to_explain)
    of_trial = [] if isinstance(arms, str) else with_options(arms.trial.assumed)
    return {
        "cohort": answers.study.cohort.name,
        "notice": answers.notice,
        "warnings": answers.warnings,
        "fingerprint": answers.study.fingerprint,
        "stale": bool(answers.stale_runs),
        **_association_rows(answers),
        "reliability": _reliability_rows(answers),
        "arms": [] if isinstance(arms, str) else _arm_rows(arms),
        "assumed": of_trial + assumptions(answers.doubts),
        "severity": [_severity_row(run) for run in answers.runs.of_severity],
        "listening": [_attribution_row(each) for each in attributions if not isinstance(each, str)],
        "answers": {key: [*each.sentences, *each.remarks] for key, each in sections.items()},
    }
