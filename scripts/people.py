"""The people whose speech trains, tunes and tests the voiceprints, the voice measures and the review.

Each table has `path`, `participant` and `sex`. That of the actors has `site`, and those of readers have none.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tcc_core.audio.decode import decode
from tcc_core.audio.recording import detect_speech
from tcc_core.errors import TccError

_HELD_OUT = {"ravdess": (4, 3), "emodb": (2, 2), "nemo": (2, 0)}
"""Of each sex in each corpus, in the order of their ids: so many test, and then so many tune. The rest train."""


@dataclass(frozen=True)
class Person:
    name: str
    corpus: str
    sex: str
    files: list[Path]

    def utterances(self) -> list[np.ndarray]:
        """Each file from its first to its last speech, at the standard level."""
        found = []
        for file in self.files:
            try:
                recording = detect_speech(decode(file, file.name), file.name)
            except TccError:
                continue
            stretches = (
                recording.speech if len(self.files) == 1 else [(recording.speech[0][0], recording.speech[-1][1])]
            )
            found += [recording.read(*stretch) for stretch in stretches]
        return found


def _role(corpus: str, place: int, count: int) -> str:
    """Of the readers of each sex, the first half tune and the second half test."""
    if corpus not in _HELD_OUT:
        return "tune" if place < count / 2 else "test"
    tested, tuning = _HELD_OUT[corpus]
    return "test" if place < tested else "tune" if place < tested + tuning else "train"


def people(table: Path, role: str | None = None) -> list[Person]:
    """`role` is train, tune or test. Without one, it is everybody."""
    rows = pd.read_csv(table)
    if "site" not in rows:
        rows["site"] = "readers"
    found = []
    for (corpus, sex), group in rows.groupby(["site", "sex"]):
        for place, (name, own) in enumerate(group.groupby("participant")):
            if role in (None, _role(corpus, place, group.participant.nunique())):
                found.append(Person(name, corpus, sex, [table.parent / path for path in own.path]))
    return found
