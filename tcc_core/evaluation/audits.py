"""Does the voice add anything? Rival models without it, subgroups, and a permutation test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcc_core.evaluation import metrics
from tcc_core.evaluation.metrics import Estimate
from tcc_core.evaluation.runs import Run

PERMUTATIONS = 1999
CONFOUND_LEVEL = 0.99
"""Five things are checked, so each is held to 99% to keep false alarms to about one run in twenty or fewer."""


@dataclass(frozen=True)
class Rival:
    """A logistic regression that sees one thing about each visit, and not the voice."""

    name: str
    auc: Estimate
    ua: Estimate
    gain: Estimate
    """The run's AUC minus this one's, paired."""
    confounded: bool
    """It predicts the label better than chance."""


def _inputs(visits: pd.DataFrame) -> dict[str, pd.DataFrame]:
    quality = visits[["level_db", "snr_db", "bandwidth_hz"]].assign(clipped=np.log(visits.clipped + 1e-3))
    every = {
        "sex": pd.get_dummies(visits.sex),
        "age": visits[["age"]],
        "site": pd.get_dummies(visits.site),
        "amount of speech": np.log(visits[["speech_s"]]),
        "recording quality": quality,
    }
    return {name: x.astype(float).dropna(axis=1, how="all") for name, x in every.items() if (x.nunique() > 1).any()}


def _folds(run: Run) -> list[tuple[np.ndarray, np.ndarray]]:
    """The rows of `run.visits` to fit on, and a mask of `run.by_visit` to predict."""
    tested = run.by_visit
    if not run.info.checkpoint:
        return [(np.array(rows), tested.fold.to_numpy() == fold) for fold, rows in enumerate(run.trained)]
    # An external validation has no training visits, so the rivals are cross-validated within it.
    share = tested.groupby("participant").label.mean().sort_values(kind="stable")
    hand = tested.participant.map(pd.Series(np.arange(len(share)) % 5, share.index)).to_numpy()
    return [(tested.row.to_numpy()[hand != number], hand == number) for number in np.unique(hand)]


def rivals(run: Run) -> list[Rival]:
    """On the run's own folds. A thing that does not vary in the cohort has no rival."""
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    tested, label, found = run.by_visit, run.visits.label.to_numpy(), []
    own = metrics.bootstrap(tested)["auc"]
    for name, columns in _inputs(run.visits).items():
        x, score = columns.to_numpy(), np.full(len(tested), 0.5)
        for rows, mask in _folds(run):
            if len(set(label[rows])) == 2 and mask.any():
                steps = (
                    SimpleImputer(keep_empty_features=True),
                    StandardScaler(),
                    LogisticRegression(class_weight="balanced"),
                )
                model = make_pipeline(*steps).fit(x[rows], label[rows])
                score[mask] = model.predict_proba(x[tested.row[mask]])[:, 1].round(6)
        draws = metrics.bootstrap(tested.assign(score=score, predicted=(score > 0.5).astype(int)))
        found.append(
            Rival(
                name,
                metrics.estimate(draws["auc"]),
                metrics.estimate(draws["ua"]),
                metrics.estimate(own - draws["auc"]),
                confounded=metrics.estimate(draws["auc"], CONFOUND_LEVEL).low > 0.5,
            )
        )
    return found


def subgroups(run: Run) -> dict[str, pd.DataFrame]:
    """Tested visits by sex, by age (split at the median) and by site (the 12 largest)."""
    tested = run.by_visit
    groups: dict[str, pd.DataFrame] = {}
    age = pd.Series("", tested.index)
    if tested.age.notna().any():
        median = tested.age.median()
        age = age.mask(tested.age <= median, f"up to {median:g}").mask(tested.age > median, f"over {median:g}")
    for title, values in (
        ("Sex", tested.sex.replace({"f": "female", "m": "male"})),
        ("Age", age),
        ("Site", tested.site),
    ):
        if len(present := values[values != ""].value_counts().index[:12]) > 1:
            groups |= {f"{title}: {value}": tested[values == value] for value in sorted(present)}
    return groups


def permutation_p(visits: pd.DataFrame) -> float:
    """How often shuffled labels reach this AUC, with the predictions held fixed.

    A participant's labels move together, to another participant with as many visits, in a random order.
    """
    rng, rank = np.random.default_rng(0), visits.score.rank().to_numpy()
    label, shuffled = visits.label.to_numpy(), np.zeros(PERMUTATIONS)
    people = list(visits.groupby("participant").indices.values())
    for size in sorted({len(rows) for rows in people}):
        block = np.array([rows for rows in people if len(rows) == size])
        for n in range(PERMUTATIONS):
            shuffled[n] += (rng.permuted(label[block[rng.permutation(len(block))]], axis=1) * rank[block]).sum()
    # With the class sizes fixed, the AUC rises with the positives' sum of ranks.
    return float((1 + (shuffled >= label @ rank).sum()) / (1 + PERMUTATIONS))
