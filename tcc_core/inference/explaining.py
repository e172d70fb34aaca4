"""Why a segment got its score: attention, each stream's share, and what happens when a part is covered."""

from dataclasses import dataclass

import numpy as np
import torch

from tcc_core import hardware
from tcc_core.audio.recording import Recording
from tcc_core.audio.segments import SEGMENT, SEGMENT_S, Segment
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.evaluation.targets import target_of
from tcc_core.models.base import SCORING_BATCH
from tcc_core.models.checkpoint import Checkpoint
from tcc_core.progress import Progress, silent

COVER_S = 0.5
_EVEN_SHARE = 0.2


@dataclass(frozen=True)
class Explanation:
    mfcc: np.ndarray
    attention: np.ndarray | None
    """(layers, heads, 225, 225)"""
    typical: float
    """The mean of the training visits."""
    unit: str
    shares: dict[str, float]
    """How far each stream moves this segment from `typical`. With it, they add up to its own value."""

    def received_attention(self, own_s: float) -> np.ndarray | None:
        """For each step of the segment's own sound, over all layers and heads. Its mean is 1.

        A short segment is repeated to 9 s, so a moment gets the mean of its repeats.
        """
        if self.attention is None:
            return None
        received = self.attention.mean((0, 1, 2))
        step_s = SEGMENT_S / len(received)
        moment = ((np.arange(len(received)) + 0.5) * step_s % own_s // step_s).astype(int)
        folded = np.bincount(moment, received) / np.maximum(np.bincount(moment), 1)
        return folded / folded.mean()


def describe_attention(received: np.ndarray) -> str:
    share = np.sort(received)[-(len(received) // 10) :].mean() / 10
    busiest = f"the busiest tenth of the moments gets {share:.0%} of it, where an even spread would give 10%"
    if share < _EVEN_SHARE:
        return f"is nearly even, so it singles out no moment: {busiest}."
    return f"favours some moments: {busiest}."


@torch.inference_mode()
def explain(recording: Recording, segment: Segment, checkpoint: Checkpoint) -> Explanation:
    batch = {name: each.of_segments([recording], [segment])[:1] for name, each in checkpoint.extractors().items()}
    model, typical = checkpoint.model, checkpoint.card.typical_streams
    target = target_of(checkpoint.card.cohort)
    origin, unit = target.output_axis
    with hardware.exclusive(model.device):
        inputs = model.tensors(batch)
        streams, attention = model.streams(inputs), model.attention(inputs)
        return Explanation(
            mfcc=batch["mfcc"][0],
            attention=None if attention is None else attention[0].cpu().numpy(),
            typical=origin + unit * sum(typical.values()),
            unit=target.output_unit,
            shares={name: unit * (float(part) - typical[name]) for name, part in streams.items()},
        )


def occlusion(sound: np.ndarray, checkpoint: Checkpoint, progress: Progress = silent) -> np.ndarray:
    """How far the score, on its own scale, falls when each half second is covered.

    The cover is speech from elsewhere in the segment, since silence or noise would itself be a cue.
    Three covers are tried, and the median is kept, in case one of them holds the cue.
    """
    size, trials = int(COVER_S * RATE_HZ), [sound]
    for start in range(0, len(sound), size):
        for quarter in (1, 2, 3):
            trials.append(sound.copy())
            trials[-1][start : start + size] = np.roll(sound, quarter * len(sound) // 4)[start : start + size]
    outputs = np.empty(len(trials))
    for start in range(0, len(trials), SCORING_BATCH):
        progress(start / len(trials), "Covering each moment in turn")
        batch = np.stack([np.resize(trial, SEGMENT) for trial in trials[start : start + SCORING_BATCH]])
        outputs[start : start + SCORING_BATCH] = checkpoint.model.predict(checkpoint.features_of(batch))
    scores = target_of(checkpoint.card.cohort).score(outputs)
    return np.median(scores[0] - scores[1:].reshape(-1, 3), axis=1)
