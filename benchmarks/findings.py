"""False findings, coverage and power on hostile data: `python -m benchmarks.findings [STUDIES [FIRST_SEED]]`."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from loky import get_reusable_executor

from tcc_core.errors import Unanswerable
from tcc_core.evaluation import severity
from tcc_core.evaluation.effects import Effect
from tcc_core.evaluation.scale_target import beats_the_guess
from tcc_core.evaluation.targets import target_of
from tcc_core.study.answers import Finding
from tcc_core.study.arms import compare_arms
from tcc_core.study.associations import associations, group_differences
from tcc_core.study.covariates import read_covariates
from tcc_core.study.outcomes import Study
from tcc_core.study.reliability import Repeats
from tcc_core.study.trial import lay_out_trial
from tests.study import hostile, simulated
from tests.study.hostile import BEYOND, PLANTED, SCALES, TROUBLES, Trouble

Rates = dict[tuple[str, str], list[float]]
"""By what is counted and the question: a value for each study, interval or planted effect."""
SIZES, SIZE_BEYOND = (16, 40, 120), 24
LINK, DRUG_ON_VOICE = 0.55, 1.0
STUDIES_PER_STUDY_OF_POWER = 4
_REPEATS = ["week0", "week1"]


def _covers(effect: Effect, truth: float = 0) -> bool:
    return effect.low <= truth <= effect.high


def _questions(study: Study, trouble: Trouble) -> dict[str, Sequence[Finding]]:
    """A study with a practice effect is adjusted for visit, and one of pitches for sex."""
    assert study.cohort.labels
    covariates = read_covariates(study, ["visit"] * bool(trouble.practice) + ["sex"] * trouble.sexes_apart)
    related = associations(study, SCALES[0], covariates)
    return {
        "between": related.between.found,
        "within": related.within.found,
        "classes": group_differences(study, study.cohort.labels, covariates).differences.found,
        "arms": compare_arms(study, lay_out_trial(study, None), covariates).differences,
    }


def _of_reliability(study: Study, rows: pd.DataFrame, trouble: Trouble) -> Rates:
    """Of a few measures, each of which judges another person's change between the two repeats."""
    study = replace(study, outcomes=study.measures[:4])
    errors = Repeats(study, None, _REPEATS).reliabilities().found.values()
    rates: Rates = defaultdict(list)
    rates["coverage", "ICC"] = [each.low <= hostile.true_icc(trouble, each.is_of_logs) <= each.high for each in errors]
    repeats, twice = Repeats(study, None, _REPEATS), rows[rows.visit == "week1"].participant
    for outcome, participant in zip(study.measures, twice, strict=False):
        own = rows[rows.participant == participant]
        low, high = repeats.reliability(outcome, without=participant).band(own[outcome.name].iloc[0])
        sex = {"f": "women", "m": "men"}[own.sex.iloc[0]]
        rates["false changes", sex].append(not low <= own[outcome.name].iloc[1] <= high)
    return rates


def _with_no_effect(trouble: Trouble, people: int, seed: int) -> Rates:
    rows = hostile.table(trouble, people, seed)
    study, rates = hostile.study(rows, trouble.sexes_apart), Rates()
    questions = _questions(study, trouble)
    for question, every in questions.items():
        found = [each for each in every if each.outcome.kind == "measure"]
        rates["false findings", question] = [any(each.stands_out for each in found)] if found else []
        rates["coverage", question] = [_covers(each.effect) for each in found]
    last = [each for each in questions["arms"] if getattr(each, "visit", None) == f"week{trouble.visits - 1}"]
    rates["coverage", "last visit"] = [_covers(each.effect) for each in last if each.outcome.kind == "measure"]
    rates["coverage", "drug on scale"] = [
        _covers(each.effect, hostile.DRUG_POINTS) for each in last if each.outcome.kind == "scale"
    ]
    # Repeats are visits between which nothing is expected to change, so practice has no place in them.
    if trouble.practice:
        trouble = replace(trouble, practice=0)
        rows = hostile.table(trouble, people, seed)
        study = hostile.study(rows, trouble.sexes_apart)
    try:
        return rates | _of_reliability(study, rows, trouble)
    except Unanswerable:
        return rates


def _with_effects(trouble: Trouble, people: int, seed: int) -> Rates:
    study = hostile.study(hostile.table(trouble, people, seed, LINK, DRUG_ON_VOICE), trouble.sexes_apart)
    linked, moved = study.measures[:PLANTED], study.measures[PLANTED : 2 * PLANTED]
    rates = Rates()
    for question, found in _questions(study, trouble).items():
        named = [each.outcome for each in found if each.stands_out]
        rates["power", question] = [each in named for each in (linked if question in ("between", "within") else moved)]
    return rates


def _of_a_model(people: int, seed: int) -> Rates:
    """A ridge regression of measures that say nothing, cross-validated on the folds of a made-up run."""
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    study = simulated.study(simulated.measured(people, seed=seed))
    x, totals = np.column_stack([each.values for each in study.measures]), study.totals(simulated.SCALE).values
    folds = PredefinedSplit(pd.factorize(study.visits.participant)[0] % 5)
    run = simulated.severity_run(study.cohort, cross_val_predict(Ridge(30), x, totals, cv=folds))
    rates: Rates = {("said to beat", "the mean"): [beats_the_guess(severity.bootstrap(run.by_visit, simulated.SCALE))]}
    for name, effect in target_of(run.info.cohort).correlations(run).items():
        rates["coverage", name] = [_covers(effect)] if effect else []
    return rates


def _one(trouble: Trouble, people: int, seed: int) -> Rates:
    rates = _with_no_effect(trouble, people, seed)
    return rates | _with_effects(trouble, people, seed) if seed % STUDIES_PER_STUDY_OF_POWER == 0 else rates


def _per_cent(every: Iterable[Rates]) -> dict[tuple[str, str], float]:
    pooled: Rates = defaultdict(list)
    for rates in every:
        for name, values in rates.items():
            pooled[name] += values
    return {name: 100 * float(np.mean(values)) for name, values in pooled.items()}


def main(studies: int = 300, first_seed: int = 0) -> None:
    """Every cell has seeds of its own."""
    pool = get_reusable_executor(env={"OPENBLAS_NUM_THREADS": "1"})
    cells: dict[tuple[str, int], dict[tuple[str, str], float]] = {}
    for name, trouble in (TROUBLES | BEYOND).items():
        for people in SIZES if name in TROUBLES else [SIZE_BEYOND]:
            seeds = range(first := first_seed + len(cells) * studies, first + studies)
            cells[name, people] = _per_cent(pool.map(_one, [trouble] * studies, [people] * studies, seeds, chunksize=5))
            print(
                name,
                people,
                {" ".join(key): round(rate, 1) for key, rate in cells[name, people].items()},
                file=sys.stderr,
            )
    table = pd.DataFrame(cells).T
    print(f"Per cent, in {studies} studies each. Chance alone moves 5% by ±{196 * np.sqrt(0.0475 / studies):.1f}.")
    for what in ("false findings", "coverage", "false changes", "power"):
        print(f"\n{what}", table[what].round(1).to_string(), sep="\n")
    seeds = range(first_seed, first_seed + studies)
    of_models = {people: _per_cent(pool.map(_of_a_model, [people] * studies, seeds)) for people in SIZES}
    print("\na model's estimates", pd.DataFrame(of_models).round(1).to_string(), sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
