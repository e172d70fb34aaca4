"""Two runs, and whether the data can tell them apart."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from tcc_core.evaluation import metrics
from tcc_core.evaluation.metrics import Estimate
from tcc_core.evaluation.runs import Run


@dataclass(frozen=True)
class Comparison:
    ua: Estimate
    """The first run's minus the second's."""
    auc: Estimate
    paired: bool
    verdict: str
    cautions: list[str]


def names(first: Run, second: Run) -> tuple[str, str]:
    """The shortest names that tell the two apart."""
    a, b = first.info, second.info
    for pair in (
        (a.model_title, b.model_title),
        (f"{a.protocol} protocol", f"{b.protocol} protocol"),
        (a.cohort.name, b.cohort.name),
    ):
        if pair[0] != pair[1]:
            return pair
    return (a.id, b.id) if a.id != b.id else ("first", "second")


def compare(first: Run, second: Run, level: str = "visit") -> Comparison:
    """Participants are resampled once for both runs, so the difference is paired wherever they share people."""
    a, b = first.at(level), second.at(level)
    same_people = bool(set(first.visits.key) & set(second.visits.key))
    if not same_people:  # equal ids in unrelated cohorts are different people
        a, b = a.assign(participant="a" + a.participant), b.assign(participant="b" + b.participant)
    people = [*a.participant, *b.participant]
    one, other = metrics.bootstrap(a, people), metrics.bootstrap(b, people)
    ua, auc = (metrics.estimate(one[name] - other[name]) for name in ("ua", "auc"))
    paired, titles = sorted(a.key) == sorted(b.key), names(first, second)
    size = f"{ua.value:+.2f}, 95% interval {ua.low:+.2f} to {ua.high:+.2f}"
    if ua.low <= 0 <= ua.high:
        verdict = f"We cannot tell them apart: the UA per {level} of {titles[0]} minus that of {titles[1]} is {size}."
    else:
        verdict = (
            f"{titles[ua.value < 0]} did better: the UA per {level} of {titles[0]} minus that of {titles[1]} is {size}."
        )
    cautions = (
        [] if paired else [f"The runs were not tested on the same {level}s, so part of any difference is due to that."]
    )
    if first.info.cohort.labels != second.info.cohort.labels:
        cautions.append("The runs predict different labels.")
    if first.info.shared_participants or second.info.shared_participants:
        cautions.append("A run that is tested on people it was trained on looks better than it is.")
    return Comparison(ua, auc, paired, verdict, cautions)


def z_test(better: float, n_better: int, worse: float, n_worse: int) -> float:
    """The p-value of the paper's one-tailed z-test of two proportions. It takes segments to be independent."""
    pooled = (better * n_better + worse * n_worse) / (n_better + n_worse)
    error = np.sqrt(pooled * (1 - pooled) * (1 / n_better + 1 / n_worse))
    return float(ndtr((worse - better) / error)) if error else 0.5
