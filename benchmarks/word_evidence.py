"""How often the voice is said to add to the words, on untidy simulated runs: `python -m benchmarks.word_evidence`.

People have one to three visits, a third are positive, a tenth of the visits lack words, each fold's scores have a level
of their own, and some scores are wild.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from tcc_core.evaluation.words import voice_and_words
from tcc_core.records.runs import Run
from tests.tools import made_run

_WIDTH, _TOPICS, _STUDIES = 384, 12, 300


class Planted(NamedTuple):
    """The label's effect on the words, and on the voice's score, in standard deviations."""

    words: float
    voice: float
    overheard: float = 0
    """How far the voice's score follows the telling topic of the words."""


SETTINGS = {
    "in neither": Planted(0, 0),
    "in the words": Planted(2, 0),
    "in the voice": Planted(0, 1.2),
    "in both": Planted(1.5, 1.5),
    "in the words, which the voice overhears": Planted(2, 0, 1),
}


def simulated(planted: Planted, people: int, seed: int) -> tuple[Run, pd.DataFrame]:
    """A run, and an embedding for each of its visits."""
    rng = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), rng.integers(1, 4, people))
    label = (rng.permutation(people) < people / 3)[person].astype(int)

    def habit_and_day(width: int) -> np.ndarray:
        return 0.8 * rng.normal(size=(people, width))[person] + 0.6 * rng.normal(size=(len(person), width))

    topics = habit_and_day(_TOPICS)
    topics[:, 0] += planted.words * label
    embeddings = topics @ rng.normal(size=(_TOPICS, _WIDTH)) + rng.normal(size=(len(person), _WIDTH))
    embeddings[rng.random(len(person)) < 0.1] = np.nan
    voice = habit_and_day(1)[:, 0] + planted.voice * label + rng.normal(0, 0.5, 5)[person % 5]
    voice += planted.overheard * topics[:, 0]
    voice += rng.normal(0, 6, len(person)) * (rng.random(len(person)) < 0.02)
    ids = {"participant": [f"p{number}" for number in person], "visit": list(map(str, range(len(person))))}
    return made_run(label, expit(voice), **ids), pd.DataFrame(embeddings)


if __name__ == "__main__":
    for people in (40, 120):
        for name, planted in SETTINGS.items():
            found = [voice_and_words(*simulated(planted, people, seed)) for seed in range(_STUDIES)]
            beat, adds = np.mean([(each.words.confounded, each.voice_adds) for each in found], axis=0)
            print(
                f"{people} people, the label {name}: the words beat chance in {beat:.1%}, the voice adds in {adds:.1%}"
            )
