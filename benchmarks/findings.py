"""False findings and coverage in studies with no effect: `python -m benchmarks.findings [REPEATS]`."""

import sys
from collections import defaultdict

import numpy as np
import pandas as pd
from loky import get_reusable_executor

from tcc_core.cohorts.visit_order import visit_names
from tcc_core.evaluation import severity
from tcc_core.evaluation.correlations import Effect
from tcc_core.evaluation.scale_target import beats_the_guess
from tcc_core.evaluation.targets import target_of
from tcc_core.features.voice.cohorts import MeasuredCohort
from tcc_core.study.answers import Finding
from tcc_core.study.arms import compare_arms, lay_out_trial
from tcc_core.study.associations import associations, available_covariates, group_differences
from tcc_core.study.outcomes import Study
from tcc_core.study.reliability import reliabilities
from tests.study import simulated

_ERROR_OF_A_CHANGE = 0.6 * np.sqrt(2)


def _holds_zero(effect: Effect) -> bool:
    return effect.low <= 0 <= effect.high


def _of_a_model(measured: MeasuredCohort, study: Study) -> dict[tuple[str, str], list[float]]:
    """A ridge regression of the measures, cross-validated on the folds of the made-up run."""
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    x, totals = np.column_stack([each.values for each in study.measures]), study.totals(simulated.SCALE).values
    folds = PredefinedSplit(pd.factorize(study.visits.participant)[0] % 5)
    run = simulated.severity_run(measured.cohort, cross_val_predict(Ridge(30), x, totals, cv=folds))
    rates: dict[tuple[str, str], list[float]] = {
        ("a model's estimates", "said to beat the mean"): [
            beats_the_guess(severity.bootstrap(run.by_visit, simulated.SCALE))
        ]
    }
    for name, effect in target_of(run.info.cohort).correlations(run).items():
        rates["a model's estimates", f"coverage {name} people"] = [_holds_zero(effect)] if effect else []
    return rates


def _one(people: int, seed: int) -> dict[tuple[str, str], list[float]]:
    from scipy.special import ndtr

    study = simulated.study(measured := simulated.measured(people, seed=seed))
    assert study.cohort.labels
    plain = associations(study, simulated.SCALE)
    families: dict[str, list[Finding]] = {
        "between people": plain.between.found,
        "between people, adjusted": associations(study, simulated.SCALE, available_covariates(study)).between.found,
        "within people": plain.within.found,
        "two classes": group_differences(study, study.cohort.labels).differences.found,
        "arms": list(compare_arms(study, lay_out_trial(study, None)).differences),
    }
    rates: dict[tuple[str, str], list[float]] = {}
    for name, found in families.items():
        rates[name, "studies with a false finding"] = [any(each.stands_out for each in found)] if found else []
        rates[name, "coverage"] = [_holds_zero(each.effect) for each in found]
    errors = reliabilities(study, simulated.SCALE, visit_names(study.cohort)).found.values()
    rates["ICC", "coverage"] = [each.low <= simulated.TRUE_ICC <= each.high for each in errors]
    rates["detectable change", "false changes"] = [2 * ndtr(-each.mdc / _ERROR_OF_A_CHANGE) for each in errors]
    return rates | _of_a_model(measured, study)


def main(repeats: int) -> None:
    table, pool = {}, get_reusable_executor(env={"OPENBLAS_NUM_THREADS": "1"})
    for people in (12, 24, 100):
        every: dict[tuple[str, str], list[float]] = defaultdict(list)
        for rates in pool.map(_one, [people] * repeats, range(repeats), chunksize=10):
            for name, values in rates.items():
                every[name] += values
        table[f"{people} people"] = {name: 100 * np.mean(values) for name, values in every.items()}
    print(f"Per cent, in {repeats} studies each:", pd.DataFrame(table).round(1).to_string(), sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
