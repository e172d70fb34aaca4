"""How often a verdict is given where there is nothing to find: `python -m benchmarks.verdicts [COHORTS]`.

Labels are random. Two ridge classifiers on random features go through the product's own splits and calibration.
"""

import dataclasses
import sys
from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.special import expit

from tcc_core.evaluation.calibration import calibrate
from tcc_core.evaluation.compare import compare_runs
from tcc_core.records.runs import Fold, Run
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit
from tcc_core.reporting.run_views import view_of
from tcc_core.training import splits
from tests.tools import made_run

# Positive people, negative people, visits by each, and seeds in each run.
DESIGNS = [
    (8, 8, 1, 1),
    (12, 12, 1, 1),
    (8, 72, 1, 1),
    (20, 180, 1, 1),
    (30, 30, 1, 1),
    (10, 10, 3, 1),
    (100, 100, 1, 1),
    (12, 12, 1, 3),
]


def _ridge_scores(features: np.ndarray, label: np.ndarray, train: np.ndarray) -> np.ndarray:
    """With the classes weighted equally, in closed form, since thousands are fitted."""
    weight = len(train) / (2 * np.bincount(label[train])[label[train]])
    centred = features - np.average(features[train], 0, weight)
    weighted = centred[train].T * weight
    coefficients = np.linalg.solve(
        weighted @ centred[train] + 10 * np.eye(features.shape[1]), weighted @ (2 * label[train] - 1)
    )
    return expit(2 * centred @ coefficients)


def _cross_validate(blank: Run, features: np.ndarray, folds: list[splits.Split]) -> Run:
    label, tables, fitted = blank.visits.label.to_numpy(), [], []
    for number, split in enumerate(folds):
        score = _ridge_scores(features, label, split.train)
        calibration = calibrate(score[split.validation], label[split.validation], float(label.mean()))
        fitted.append(Fold(name=split.name, calibration=calibration))
        tables.append(pd.DataFrame({"visit": split.test, "segment": 0, "fold": number, "score": score[split.test]}))
    trained = [[*split.train, *split.validation] for split in folds]
    return Run(blank.info.but(folds=fitted), blank.visits, pd.concat(tables, ignore_index=True), trained)


def random_runs(positives: int, negatives: int, visits_each: int, seeds: int, seed: int) -> tuple[Run, Run]:
    rng, people = np.random.default_rng([positives, negatives, visits_each, seed]), positives + negatives

    def by_person(values: np.ndarray) -> np.ndarray:
        return values.repeat(visits_each, axis=0)

    label = by_person(rng.permutation(np.arange(people) < positives).astype(int))
    blank = made_run(
        label,
        np.full(len(label), 0.5),
        participant=by_person(np.arange(people).astype(str)),
        visit=np.tile(np.arange(visits_each), people).astype(str),
        sex=by_person(rng.choice(["f", "m"], people)),
        age=by_person(rng.uniform(20, 70, people)),
        site=by_person(rng.choice(["a", "b"], people)),
        speech_s=by_person(rng.uniform(30, 90, people)) + rng.uniform(0, 20, len(label)),
        snr_db=by_person(rng.normal(30, 3, people)) + rng.normal(size=len(label)),
        level_db=rng.normal(-25, 3, len(label)),
    )
    visits = [
        Visit(participant=row.participant, stratum=row.label, files=[], info={"site": row.site})
        for row in blank.visits.itertuples()
    ]

    def random_model(name: str) -> Run:
        features = by_person(rng.normal(size=(people, 20))) + rng.normal(0, 0.5, (len(label), 20))
        runs = []
        for settings in Settings(folds=min(5, positives), seed=seed, seeds=seeds).each_seed():
            named = dataclasses.replace(blank, info=blank.info.but(id=name, settings=settings))
            runs.append(_cross_validate(named, features, splits.make_splits(visits, np.arange(len(visits)), settings)))
        return dataclasses.replace(runs[0], later_seeds=runs[1:])

    return random_model("first"), random_model("second")


def main(cohorts: int) -> None:
    """The audits are slow, so they run on every fifth cohort."""
    for design in DESIGNS:
        found: dict[str, list[bool]] = defaultdict(list)
        for seed in range(cohorts):
            first, second = random_runs(*design, seed)
            difference = compare_runs(first, second).main
            found["a winner"].append(not difference.low <= 0 <= difference.high)
            if seed % 5 == 0:
                view = view_of(first)
                found["better than chance"].append(view.evidence.checks.beats_chance)
                found["a confound"].append(any(rival.confounded for rival in view.evidence.rivals))
                found["a weak subgroup"].append(bool(view.weak_subgroups()))
        shares = ", ".join(f"{verdict} {np.mean(given):.1%}" for verdict, given in found.items())
        positives, negatives, visits, seeds = design
        print(f"{positives} against {negatives} people, {visits} visit(s) each, {seeds} seed(s): {shares}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
