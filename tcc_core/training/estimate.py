"""How long training will take."""

import os

import numpy as np

from tcc_core import workspace
from tcc_core.audio.segments import SEGMENT_S, SHORTEST_S
from tcc_core.cohorts.manifest import Cohort
from tcc_core.errors import TccError
from tcc_core.evaluation import runs
from tcc_core.models.catalog import WITH_WHISPER
from tcc_core.training import splits
from tcc_core.training.settings import Settings

# Roughly the seconds per step on two cores with bfloat16. They guide the waiting and decide nothing.
_CNN_S, _KERNEL_S, _SOFTMAX_S_PER_HEAD = 0.1, 0.1, 0.015
_WHISPER_S_PER_SEGMENT, _START_S = 0.2, 10
_OTHERS_S = {"cnn": _CNN_S, "parallel-cnn": 2 * _CNN_S, "cnn-lstm": 0.45, "cnn-blstm": 0.25, "depaudionet": 0.06}


def step_cost(settings: Settings) -> float:
    """For a model without steps, its whole fit."""
    family, _, attention = settings.model.partition("-")
    if family in ("tcc", "transformer"):
        extra = _SOFTMAX_S_PER_HEAD * settings.heads if attention == "softmax" else 0
        return _KERNEL_S + extra + (2 * _CNN_S if family == "tcc" else 0)
    return _OTHERS_S.get(settings.model, 3.0)


def _pace() -> float:
    """This machine against those figures, going by its latest run."""
    own, _ = workspace.open_each(sorted(workspace.folder("runs").iterdir(), key=os.path.getmtime)[-10:], runs.read_info)
    for info in reversed(own):
        if (curve := info.folds[0].learning.curve) and curve[-1].step >= 50:
            return curve[-1].seconds / curve[-1].step / step_cost(info.settings)
    return 1.25


def duration_s(cohort: Cohort, every: list[Settings], extra_fits: int = 0) -> float:
    """At most, roughly: early stopping and kept fits shorten it. Raises TccError if the cohort cannot be split."""
    if not cohort.visits:
        raise TccError(f"Cohort {cohort.name} has no visits.")
    visits = splits.balanced(cohort.visits, every[0].seed) if every[0].balance_speakers else cohort.visits
    counts = [int((visit.speech_s + SEGMENT_S - SHORTEST_S) // SEGMENT_S) for visit in visits]
    visit_of, segments, total = np.repeat(np.arange(len(visits)), counts), sum(counts), 0.0
    folds = {
        protocol: len(splits.make_splits(visits, visit_of, every[0].but(protocol=protocol)))
        for protocol in {each.protocol for each in every}
    }
    for settings in (each.settled(segments) for each in every):
        total += (folds[settings.protocol] + extra_fits) * (
            step_cost(settings) * (settings.max_steps or 1) + segments / 100
        )
        total += _WHISPER_S_PER_SEGMENT * segments * (settings.model in WITH_WHISPER)
    return _START_S + total * _pace()
