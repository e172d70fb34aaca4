"""When the plan was made, what has changed since an earlier report, and how to get the same numbers again."""

import platform
import shlex
from importlib.metadata import version

from tcc_core.cohorts.planning import EarlierReport, PlanTiming
from tcc_core.records.cohorts import Cohort
from tcc_core.records.plans import Endpoint, Plan
from tcc_core.reporting.planned.terms import Terms, task_title
from tcc_core.reporting.prose import listed
from tcc_core.study.planned.analysis import Analysis
from tcc_core.study.planned.named_outcomes import DEFINED
from tcc_core.version import __version__

NO_REGISTRATION = "That is by this workspace's own history, which is not signed, and is no public registration."
PLAN_FILE = "plan.toml"
_LIBRARIES = (
    "numpy",
    "pandas",
    "scipy",
    "statsmodels",
    "scikit-learn",
    "matplotlib",
    "praat-parselmouth",
    "silero-vad",
    "torch",
    "av",
    "soxr",
)
_MOST_EARLIER = 8
_KEYS = {
    "adjust": "the covariates",
    "primary": "the primary outcome",
    "secondary": "the secondary outcomes",
    "exclude": "the rules for excluding recordings",
    "table1": "the columns of Table 1",
    "remission": "the limit for remission",
    "read": "how columns are read",
    "reasons": "the column of reasons",
    "arm": "the column of the arms",
    "control": "the control",
    "scale": "the main scale",
    "baseline": "the baseline",
    "task": "the task",
}


def _moment(at: str) -> str:
    return f"{at[:10]} at {at[11:16]} UTC"


def _outcome_in_brief(terms: Terms, endpoint: Endpoint) -> str:
    outcome = next(
        (each[endpoint.outcome].term for each in DEFINED.values() if endpoint.outcome in each), endpoint.outcome
    )
    outcome += f" ({task_title(endpoint.task)})" if endpoint.task else ""
    return f"{outcome} at {terms.visit(endpoint.visit)}" if endpoint.visit else outcome


def plan_in_brief(cohort: Cohort, plan: Plan) -> str:
    """It needs no data, and so holds for a plan that cannot be run yet."""
    primary, terms = plan.primary, Terms(cohort)
    question = {
        None: f"in each arm against {plan.control or 'the control'}",
        "between": f"against {plan.scale or 'the main scale'} between people",
        "within": f"against {plan.scale or 'the main scale'} within people",
        "classes": "between the classes",
    }[primary.association]
    adjust = plan.adjust if primary.adjust is None else primary.adjust
    adjust = [name for name in adjust if primary.association or name != plan.arm]
    adjusted = f", adjusted for {listed(adjust)}" if adjust else ""
    secondary = "; ".join(_outcome_in_brief(terms, each) for each in plan.secondary) or "none"
    return f"Primary outcome: {_outcome_in_brief(terms, primary)}, {question}{adjusted}. Secondary: {secondary}."


def timing_sentence(timing: PlanTiming) -> str:
    if timing.changed_at is None:
        return "The analysis plan came with the cohort. It is not known whether it was made before results were seen."
    lead = f"The analysis plan was last changed on {_moment(timing.changed_at)}"
    if timing.is_after_results is None:
        return f"{lead}. The cohort is older than its history, so results may have been shown before that."
    if timing.first_shown_at is None:
        return f"{lead}, and no results have been shown yet."
    side = "after" if timing.is_after_results else "before"
    return f"{lead}, {side} results were first shown on {_moment(timing.first_shown_at)}."


def about_the_plan(timing: PlanTiming) -> str:
    sentences = [timing_sentence(timing)]
    if timing.is_after_results and timing.changed_since:
        changed = dict.fromkeys(_KEYS.get(key, f"“{key}”") for key in timing.changed_since)
        sentences.append(f"It differs from the plan of that time in {listed(changed)}.")
    elif timing.is_after_results:
        sentences.append(
            "It is again as it was at that time." if timing.had_plan else "There was no plan at that time."
        )
    elif timing.exports_before:
        sentences.append("The data had been exported by then, and may have been analysed elsewhere.")
    return " ".join([*sentences, NO_REGISTRATION])


def changes_since(reports: list[EarlierReport]) -> list[str]:
    """The newest earlier reports, and the first."""
    shown = reports if len(reports) <= _MOST_EARLIER else [*reports[: _MOST_EARLIER - 1], reports[-1]]
    return [
        f"Since the report of {_moment(each.at)}, with the fingerprint {each.fingerprint}: {'; '.join(each.changes)}."
        for each in shown
    ]


def versions() -> dict[str, str]:
    own = {"tcc-workbench": __version__, "python": platform.python_version()}
    return own | {name: version(name) for name in _LIBRARIES}


def command(analysis: Analysis) -> str:
    extras = [
        word for flag, values in vars(analysis.extras).items() for value in values for word in (f"--{flag}", value)
    ]
    return shlex.join(["tcc", "study", analysis.study.cohort.name, "--plan", PLAN_FILE, *extras, "-o", "again.zip"])
