"""A study's answers as tables. They read as text on a page, and export as numbers."""

import pandas as pd

from tcc_core.evaluation.correlations import Effect
from tcc_core.records.models import NOTICES
from tcc_core.reporting.numbers import Number, of_p
from tcc_core.study.answers import Findings
from tcc_core.study.arms import Arms
from tcc_core.study.associations import Associations, GroupDifferences
from tcc_core.study.outcomes import Study
from tcc_core.study.questions import stale_runs
from tcc_core.study.reliability import Reliabilities


def about(study: Study) -> dict[str, str]:
    """What an exported table says of where it is from."""
    notice = {"notice": NOTICES["invented"]} if study.cohort.invented else {}
    sentences = " ".join(stale.sentence for stale in stale_runs(study))
    out_of_date = {"out_of_date": sentences} if sentences else {}
    return (
        {"cohort": study.cohort.name, "level": "participant", "fingerprint": study.fingerprint} | notice | out_of_date
    )


def _interval(value: float, low: float, high: float, form: str = "z.2f") -> Number:
    return Number(f"{value:{form}} ({low:{form}} to {high:{form}})", {"": value, "low": low, "high": high})


def _effect(effect: Effect, form: str = "+z.2f") -> Number:
    return _interval(effect.value, effect.low, effect.high, form)


def series_of(found: Associations | GroupDifferences) -> dict[str, Findings]:
    """Those that have anything to show, by their title."""
    if isinstance(found, GroupDifferences):
        every = {"Difference": found.differences}
    else:
        every = {"Between people": found.between, "Within a person": found.within}
    return {title: findings for title, findings in every.items() if findings.found}


def findings(series: dict[str, Findings]) -> pd.DataFrame:
    rows: dict[str, dict[str, object]] = {}
    for title, own in series.items():
        ending = f" {title.split()[0].lower()}" if len(series) > 1 else ""
        for each in own.found:
            rows.setdefault(each.outcome.title, {"Measure": each.outcome.title}).update(
                {title: _effect(each.effect), f"q{ending}": of_p(each.q), f"People{ending}": each.effect.people}
            )
    return pd.DataFrame(list(rows.values()), dtype=object)


def reliability(found: Reliabilities) -> pd.DataFrame:
    rows = [
        (
            outcome.heading,
            _interval(each.icc, each.low, each.high),
            *(Number(f"{value:.3g}", {"": value}) for value in (each.sem, each.mdc)),
            "halves (a floor)" if each.source == "halves" else each.source,
            each.people,
        )
        for outcome, each in found.found.items()
    ]
    return pd.DataFrame(rows, columns=["Measure", "ICC (95% interval)", "SEM", "Detectable change", "From", "People"])


def arms(found: Arms) -> pd.DataFrame:
    rows = [
        (
            each.outcome.heading,
            each.visit,
            f"{each.arm} − {found.trial.control}",
            _effect(each.effect, "+z.3g"),
            of_p(each.effect.p),
            of_p(each.q),
            each.effect.people,
        )
        for each in found.differences
    ]
    return pd.DataFrame(rows, columns=["Outcome", "Visit", "Arms", "Difference (95% interval)", "p", "q", "People"])
