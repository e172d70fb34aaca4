"""What a teacher makes of the training speech. It is `encoder-linear`, fitted on the training segments alone."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from tcc_core.features import speeds
from tcc_core.models.recipe import COMPONENTS
from tcc_core.models.whisper import EncoderLinear
from tcc_core.training.dataset import Dataset

_MOST_SEGMENTS = 4096


@dataclass(frozen=True)
class Lesson:
    segment: int
    copy: int | None
    """Its row among the visit's copies at other speeds. None is the segment as it was spoken."""

    def read(self, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Its MFCCs and its embedding."""
        if self.copy is None:
            return data.read(self.segment), data.read(self.segment, "embedding")
        rows = data.features["speeds"][data.visit[self.segment]]
        return speeds.mfcc_and_embedding(rows[self.copy : self.copy + 1][0])


def _lessons(data: Dataset, segments: np.ndarray, with_copies: bool) -> list[Lesson]:
    lessons, allowed = [Lesson(each, None) for each in data.thinned(segments, _MOST_SEGMENTS)], set(segments)
    if not with_copies:
        return lessons
    for visit in np.unique(data.visit[segments]):
        own = np.flatnonzero(data.visit == visit)
        lessons += [Lesson(each, copy) for copy, each in enumerate(own[speeds.sources(len(own))]) if each in allowed]
    return lessons


def _main_components(embeddings: Tensor) -> Tensor:
    """Half whitened. Those that a small encoder lacks are 0."""
    standard = (embeddings - embeddings.mean(0)) / (embeddings.std(0) + 1e-3)
    scores, sizes, _ = torch.svd_lowrank(standard, min(COMPONENTS + 16, *standard.shape), niter=4)
    components = (scores * sizes.sqrt())[:, :COMPONENTS]
    components = components / components.square().mean().sqrt().clamp_min(1e-6)
    return F.pad(components, (0, COMPONENTS - components.shape[1]))


class Teacher:
    """For each of its `lessons` it has a weight, an output, and the main components of what it hears."""

    def __init__(self, data: Dataset, segments: np.ndarray, with_copies: bool = True) -> None:
        self.lessons = _lessons(data, segments, with_copies)
        self.weights = data.weights(np.array([lesson.segment for lesson in self.lessons]))
        embeddings = torch.from_numpy(np.stack([lesson.read(data)[1].copy() for lesson in self.lessons]))
        model, examples = EncoderLinear(embeddings.shape[1]), data.only(["embedding"]).examples(segments)
        model.fit(examples, examples, data.target)
        self.outputs = model({"embedding": embeddings})
        self.components = _main_components(embeddings)
