"""What the other speakers of a visit sound like, for the audit that asks whether they alone predict its label."""

import contextlib
import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tcc_core import spans, workspace
from tcc_core.audio import segments
from tcc_core.audio.segments import Piece
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.errors import TccError
from tcc_core.features.cache import Entry, VisitFeatures
from tcc_core.features.mfcc import mfcc
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit
from tcc_core.storage.tensorfile import Arrays

_COEFFICIENTS, _MOST_SEGMENTS = 13, 12
COLUMNS = [
    "log_seconds",
    "log_turns",
    *(f"mfcc{number}_{moment}" for moment in ("mean", "sd") for number in range(_COEFFICIENTS)),
]


def _describe(features: VisitFeatures) -> np.ndarray:
    pieces = []
    for number, recording in enumerate(features.recordings):
        if turns := recording.turns:
            own = [(start, end) for start, end, speaker in turns.timeline if speaker == turns.participant]
            alone = spans.intersect(spans.subtract(turns.of_others, own), [(0, recording.wave.duration_s)])
            pieces += [Piece(number, round(start * RATE_HZ), round(end * RATE_HZ)) for start, end in alone]
    if not (cut := segments.windows(pieces)):
        return np.full(len(COLUMNS), np.nan)
    sampled = cut[:: math.ceil(len(cut) / _MOST_SEGMENTS)]
    frames = mfcc(segments.filled(sampled, features.recordings))[..., :_COEFFICIENTS].reshape(-1, _COEFFICIENTS)
    return np.r_[np.log([segments.length(pieces) / RATE_HZ, len(pieces)]), frames.mean(0), frames.std(0)]


def describe_interviewer(features: VisitFeatures) -> np.ndarray:
    """How much they spoke, and the means and deviations of their MFCCs. All are NaN under 3 s."""

    def compute() -> tuple[Entry, Arrays]:
        return Entry(), {"values": _describe(features)}

    return features.entry(features.path("interviewer", features.visit.timelines), Entry, compute)[1]["values"]


def _has_others(visit: Visit) -> bool:
    return any(file.turns_in_use and file.turns_in_use.of_others for file in visit.files)


def interviewer_keys(visits: Sequence[Visit]) -> list[str]:
    """What `interviewer_table` rests on, for a run's name."""
    return [workspace.digest(visit.timelines) for visit in visits if _has_others(visit)]


def interviewer_table(cohort: Cohort, visits: list[Visit]) -> pd.DataFrame:
    """A run's `interviewer`. It is empty unless turns give another speaker in at least half of the visits."""

    if 2 * sum(map(_has_others, visits)) < len(visits):
        return pd.DataFrame()
    table = pd.DataFrame(np.nan, range(len(visits)), COLUMNS)
    for row, visit in enumerate(visits):
        if _has_others(visit):
            with contextlib.suppress(TccError):  # its files have moved, which the run warns of
                table.loc[row] = describe_interviewer(VisitFeatures(cohort, visit))
    return table.round(4)
