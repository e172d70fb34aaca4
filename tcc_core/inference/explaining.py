"""The inside of a model, for one segment: its attention, and each stream's share of the score."""

from dataclasses import dataclass

import numpy as np
import torch

from tcc_core import hardware
from tcc_core.audio.recording import Recording
from tcc_core.audio.segments import SEGMENT_S, Segment
from tcc_core.evaluation.targets import target_of
from tcc_core.models.checkpoint import Checkpoint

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
