"""How long training will take."""

import os

from tcc_core import workspace
from tcc_core.evaluation import runs
from tcc_core.models.catalog import WITH_WHISPER
from tcc_core.training.settings import Settings

# Roughly the seconds per step on two cores with bfloat16. They guide the waiting and decide nothing.
_CNN_S, _KERNEL_S, _SOFTMAX_S_PER_HEAD = 0.1, 0.1, 0.025
_WHISPER_S_PER_SEGMENT = 0.2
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


def duration_s(every: list[Settings], segments: int, extra_fits: int = 0) -> float:
    """At most, roughly: early stopping and kept fits shorten it."""
    total = 0.0
    for settings in (each.settled(segments) for each in every):
        total += (settings.folds + extra_fits) * (step_cost(settings) * (settings.max_steps or 1) + segments / 100)
        total += _WHISPER_S_PER_SEGMENT * segments * (settings.model in WITH_WHISPER)
    return total * _pace()
