"""The encoder's linear model at a site that it never heard: `python -m benchmarks.sites COHORT`.

COHORT is an imported cohort with three sites or more. It answers two questions. Does the recipe still hold when its
options are chosen without the tested site? And what does centring a site do where the mix of cases differs?
"""

import itertools
import sys
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from tcc_core.models.base import spread
from tcc_core.models.catalog import ONE_ROW_INVERSE_PENALTY
from tcc_core.models.whisper import EncoderLinear
from tcc_core.records.settings import Settings
from tcc_core.storage import cohort_store
from tcc_core.training.adapting import FEWEST_VISITS, site_of
from tcc_core.training.prepared import prepare

DRAWS = 200


class Recipe(NamedTuple):
    inverse_penalty: float
    segments: int


OURS = Recipe(ONE_ROW_INVERSE_PENALTY, EncoderLinear.segments_per_visit)
RECIPES = [Recipe(*each) for each in itertools.product((0.0001, 0.001, 0.01, 0.1, 1), (1, 4, 1000))]


class Sites:
    def __init__(self, cohort: str) -> None:
        prepared = prepare(cohort_store.load(cohort), Settings(model="encoder-linear"))
        self.segments = [rows[:] for rows in prepared.data.features["embedding"]]
        self.means = prepared.visit_means("embedding")
        self.label = prepared.data.truth.astype(int)
        self.site = np.array([site_of(visit) for visit in prepared.visits])
        self.person = np.array([visit.participant for visit in prepared.visits])
        self.names = sorted(set(self.site))

    def offsets(self, among: np.ndarray) -> np.ndarray:
        """For each visit, the mean of its site's visits that are `among` those."""
        return np.stack([self.means[among & (self.site == site)].mean(0) for site in self.site])

    def fit(self, recipe: Recipe, sites: list[str], offsets: np.ndarray) -> Pipeline:
        rows = np.stack([own[spread(np.arange(len(own)), recipe.segments)].mean(0) for own in self.segments])
        model = LogisticRegression(C=recipe.inverse_penalty, class_weight="balanced", max_iter=1000)
        train = np.isin(self.site, sites)
        return make_pipeline(StandardScaler(), model).fit((rows - offsets)[train], self.label[train])

    def held_out(self, recipe: Recipe, sites: list[str], offsets: np.ndarray) -> np.ndarray:
        """Each of these sites' predictions, by a model of the others. Other sites get -1."""
        predicted = np.full(len(self.label), -1)
        for site in sites:
            model = self.fit(recipe, [other for other in sites if other != site], offsets)
            predicted[self.site == site] = model.predict((self.means - offsets)[self.site == site])
        return predicted

    def ua(self, predicted: np.ndarray) -> float:
        return balanced_accuracy_score(self.label[predicted >= 0], predicted[predicted >= 0])


def nested(data: Sites, offsets: np.ndarray) -> str:
    """For each site, the recipe is chosen by holding out each of the others in turn."""
    predicted, chosen = np.full(len(data.label), -1), []
    for site in data.names:
        others = [other for other in data.names if other != site]
        inner = {recipe: data.ua(data.held_out(recipe, others, offsets)) for recipe in RECIPES}
        chosen.append(best := max(RECIPES, key=inner.__getitem__))
        predicted[data.site == site] = data.fit(best, others, offsets).predict(
            (data.means - offsets)[data.site == site]
        )
    every = [data.ua(data.held_out(recipe, data.names, offsets)) for recipe in RECIPES]
    return (
        f"nested UA {data.ua(predicted):.3f}, choosing {[tuple(each) for each in chosen]}; "
        f"ours {every[RECIPES.index(OURS)]:.3f}; all {len(RECIPES)} recipes {min(every):.3f} to {max(every):.3f}"
    )


def other_mix(data: Sites, share: float) -> dict[str, np.ndarray]:
    """Sensitivity and specificity where each person of the tested site gives one visit, positive by that share.

    The reference visits are the negative ones of 5 other people there.
    """
    rng, everyone = np.random.default_rng(0), np.ones(len(data.label), bool)
    offsets = {"not adapted": 0 * data.means, "all": data.offsets(everyone), "reference": data.offsets(data.label == 0)}
    truth, predicted = [], {name: list[np.ndarray]() for name in offsets}
    for site in data.names:
        others = [other for other in data.names if other != site]
        models = {name: data.fit(OURS, others, own) for name, own in offsets.items()}
        people = np.unique(data.person[data.site == site])
        for _ in range(DRAWS):
            order = rng.permutation(people)
            positive = order[: round(share * len(people))]
            drawn = (data.site == site) & (data.label == np.isin(data.person, positive))
            referees = np.isin(data.person, rng.choice(people, FEWEST_VISITS, replace=False))
            centres = {
                "not adapted": 0,
                "all": data.means[drawn].mean(0),
                "reference": data.means[referees & (data.label == 0)].mean(0),
            }
            tested = drawn & ~referees
            truth.append(data.label[tested])
            for name, model in models.items():
                predicted[name].append(model.predict(data.means[tested] - centres[name]))
    return {
        name: recall_score(np.concatenate(truth), np.concatenate(own), average=None)[::-1]
        for name, own in predicted.items()
    }


def main(cohort: str) -> None:
    data = Sites(cohort)
    print("Not adapted:", nested(data, 0 * data.means))
    print("Adapted:", nested(data, data.offsets(np.ones(len(data.label), bool))))
    for share in (0.2, 0.5, 0.8):
        for name, (sensitivity, specificity) in other_mix(data, share).items():
            ua = (sensitivity + specificity) / 2
            print(f"{share:.0%} positive, {name}: UA {ua:.2f}, recalls {sensitivity:.2f} and {specificity:.2f}")


if __name__ == "__main__":
    main(sys.argv[1])
