"""Two runs, and whether the data can tell them apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from tcc_core.errors import TccError
from tcc_core.evaluation import metrics
from tcc_core.evaluation.metrics import Estimate, MetricSet
from tcc_core.evaluation.naming import design, design_differences, pair_names
from tcc_core.evaluation.seeds import bootstrap_run, tested_people
from tcc_core.evaluation.targets import target_of
from tcc_core.records.runs import Run
from tcc_core.records.settings import Settings


@dataclass(frozen=True)
class Comparison:
    metrics: tuple[str, str]
    """ua and auc, or for totals mae and ccc."""
    main: Estimate
    """The first run's minus the second's."""
    other: Estimate
    paired: bool
    same_folds: bool
    verdict: str
    cautions: list[str]

    def summary(self) -> dict[str, object]:
        return {
            "metric": self.metrics[0],
            "difference": self.main.value,
            "difference_ci": self.main.interval,
            "verdict": self.verdict,
            f"{self.metrics[1]}_difference": self.other.value,
            f"{self.metrics[1]}_difference_ci": self.other.interval,
            "paired": self.paired,
            "participants": self.main.sample.people,
            "too_few_people": self.main.sample.too_few,
        }


def _rows(table: pd.DataFrame, *columns: str) -> list[tuple[object, ...]]:
    return sorted(table[list(columns)].itertuples(index=False, name=None))


def _share_people(first: Run, second: Run) -> bool:
    """Equal ids in unrelated cohorts are different people, so some audio must be the same too."""
    if first.sound_keys() & second.sound_keys():
        return True
    if "audio_key" in first.visits and "audio_key" in second.visits:
        return False
    # A run of format 1 names only the speech that it kept, which changes with the turns.
    columns = "participant", "visit", "label", "sex", "site"
    return _rows(first.visits, *columns) == _rows(second.visits, *columns)


def _differ_in_two_ways(first: Settings, second: Settings) -> bool:
    """Whether two networks differ both in their design and in how they learned."""
    are_networks = first.max_steps is not None and second.max_steps is not None
    same_design = (first.model, first.heads) == (second.model, second.heads)
    return are_networks and not same_design and (first.pretrained, first.teacher) != (second.pretrained, second.teacher)


def _verdict(judged_by: MetricSet, found: Estimate, titles: tuple[str, str], level: str) -> str:
    name = judged_by.main_in_words
    difference = f"the {name} per {level} of {titles[0]} minus that of {titles[1]} is {found.value:+z.2f}"
    if found.sample.too_few:
        return f"We cannot tell them apart, with too few people: {difference}. {found.sample.shortfall()}"
    evidence = f"{difference}, 95% interval {found.low:+z.2f} to {found.high:+z.2f}, from {found.sample.people} people."
    if found.low <= 0 <= found.high:
        return f"We cannot tell them apart: {evidence}"
    first_is_better = found.value < 0 if judged_by.lower_is_better else found.value > 0
    winner = titles[0] if first_is_better else titles[1]
    return f"{winner} did better: {evidence}"


def compare_runs(first: Run, second: Run, level: str = "visit") -> Comparison:
    """Participants are resampled once for both runs, so the difference is paired wherever they share people."""
    scales = [run.info.cohort.scale for run in (first, second)]
    if len({scale and (scale.name, scale.lowest, scale.highest) for scale in scales}) > 1:
        raise TccError("A run that estimates a total can be compared only with another that estimates the same scale.")
    if _share_people(first, second):
        first_prefix, second_prefix = "", ""
    else:  # equal ids must then be resampled as different people
        first_prefix, second_prefix = "a", "b"
    runs = [(first, first_prefix), (second, second_prefix)]
    people = [prefix + person for run, prefix in runs for person in tested_people(run)]
    one, other = (bootstrap_run(run, level, people, prefix) for run, prefix in runs)
    a, b = (run.at(level).assign(participant=prefix + run.at(level).participant) for run, prefix in runs)
    smaller_class = min(one.sample.smaller_class, other.sample.smaller_class)
    sample = type(one.sample)(
        len(set(people)), smaller_class, one.sample.cross_validated or other.sample.cross_validated
    )
    judged_by = target_of(first.info.cohort).metrics
    compared = judged_by.main, judged_by.second
    widths = [np.ptp(one.bounds.get(name, metrics.SHARE)) for name in compared]
    main, further = (
        metrics.estimate(one[name] - other[name], sample, (-width, width))
        for name, width in zip(compared, map(float, widths), strict=True)
    )
    unit = ("participant", "visit") if level == "visit" else ("participant", "visit", "key", "segment")
    paired = _rows(a, *unit) == _rows(b, *unit)
    cautions = []
    if not paired:
        cautions.append(f"The runs were not tested on the same {level}s, so part of any difference is due to that.")
    elif sorted(a.key) != sorted(b.key):
        cautions.append("The runs kept different speech from the same visits, such as other turns.")
    if first.info.cohort.labels != second.info.cohort.labels:
        aims = " against ".join(target_of(run.info.cohort).words.aim for run in (first, second))
        cautions.append(f"The runs predict different labels: {aims}.")
    for name in (name for name in design_differences([first.info, second.info]) if name != "label"):
        both = f"{design(first.info)[name]} against {design(second.info)[name]}"
        cautions.append(f"The runs differ in {name} ({both}), which can itself move the figures.")
    if first.info.shared_participants or second.info.shared_participants:
        cautions.append("A run that is tested on people it was trained on looks better than it is.")
    if first.info.settings.adapts != second.info.settings.adapts:
        cautions.append("Only one of the runs was adapted to its sites, which lets it see the tested recordings.")
    if _differ_in_two_ways(first.info.settings, second.info.settings):
        cautions.append(
            "The networks also differ in their starting weights or their teacher, so a difference need not come from "
            "their design. To compare designs, train both in the same way."
        )
    if level == "segment" and (first.info.outside or second.info.outside):
        cautions.append("A model from outside has one score for each visit, so compare them per visit.")
    same_folds = paired and _rows(a, *unit, "fold") == _rows(b, *unit, "fold")
    verdict = _verdict(judged_by, main, pair_names(first.info, second.info), level)
    seeds = len(first.each_seed), len(second.each_seed)
    if max(seeds) > 1:
        counts = seeds[0] if seeds[0] == seeds[1] else f"{seeds[0]} and {seeds[1]}"
        verdict += f" That takes in the spread over {counts} seeds."
    return Comparison(compared, main, further, paired, same_folds, verdict, cautions)


def z_test(better: float, n_better: int, worse: float, n_worse: int) -> float:
    """The p-value of the paper's one-tailed z-test of two proportions. It takes segments to be independent."""
    pooled = (better * n_better + worse * n_worse) / (n_better + n_worse)
    error = np.sqrt(pooled * (1 - pooled) * (1 / n_better + 1 / n_worse))
    return float(ndtr((worse - better) / error)) if error else 0.5
