"""Whether a recording is unlike a checkpoint's training data, in a way that matters to its model."""

import numpy as np

from tcc_core.features.mfcc import COEFFICIENTS
from tcc_core.models.base import Batch, Network
from tcc_core.models.checkpoint import Checkpoint

LEAST_VARIETY = 0.85
"""Below it, TCC's calls were right less often. `benchmarks.familiarity` chose it."""


def variety(checkpoint: Checkpoint, batch: Batch) -> np.ndarray:
    """How much each segment's spectrum changes over time, where the training segments have 1."""
    usual = np.linalg.norm(checkpoint.summary.centre[COEFFICIENTS:])
    return np.linalg.norm(batch["mfcc"].std(1), axis=1) / usual


def is_unlike(checkpoint: Checkpoint, batch: Batch) -> np.ndarray:
    """For each segment. A network never sees a segment's mean, which is most of what makes one distant."""
    if isinstance(checkpoint.model, Network):
        return variety(checkpoint, batch) < LEAST_VARIETY
    return checkpoint.summary.distance(batch) > checkpoint.card.unfamiliar_distance


def warnings(checkpoint: Checkpoint, segments_unlike: np.ndarray) -> list[str]:
    if segments_unlike.mean() <= 0.5:
        return []
    unlike = f"This recording is unlike those that {checkpoint.name} was trained on"
    if isinstance(checkpoint.model, Network):
        return [f"{unlike}: its sound is flatter, as with noise, echo or music. So its score is less reliable."]
    return [f"{unlike}, so its score may mean little."]
