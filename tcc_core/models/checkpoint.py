"""A trained model in one safetensors file. Nothing is ever unpickled."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from tcc_core import cores, hardware, workspace
from tcc_core.errors import TccError
from tcc_core.features import registry
from tcc_core.features.extractor import SoundExtractor
from tcc_core.features.registry import Extractors
from tcc_core.models import catalog
from tcc_core.models.base import SCORING_BATCH, Batch, Model
from tcc_core.models.linear import moments
from tcc_core.progress import Progress
from tcc_core.records.cards import SUMMARY_PREFIX, Card
from tcc_core.storage import checkpoint_store, tensorfile

T = TypeVar("T")


@dataclass(frozen=True)
class TrainingSummary:
    """What a checkpoint keeps of its training data, besides the weights."""

    centre: np.ndarray
    precision: np.ndarray
    """With `centre`, a Gaussian over the segments' MFCC means and deviations."""
    people: np.ndarray
    """Hashes of the participants' ids, and below of their audio, to notice them again."""
    audio: np.ndarray

    def distance(self, batch: Batch) -> np.ndarray:
        """The Mahalanobis distance of each segment from the training data."""
        offset = moments({"mfcc": torch.from_numpy(batch["mfcc"])}).numpy() - self.centre
        return np.sqrt(np.einsum("ij,jk,ik->i", offset, self.precision, offset))


@dataclass(frozen=True)
class Checkpoint:
    name: str
    card: Card
    model: Model
    summary: TrainingSummary

    def extractors(self) -> Extractors:
        """This may load an encoder."""
        return registry.restore(self.card.extractors)

    def features_of(self, sounds: np.ndarray) -> Batch:
        """From (segments, 144000 samples), the features that need nothing more."""
        extractors = self.extractors().items()
        return {name: each.of_sounds(sounds) for name, each in extractors if isinstance(each, SoundExtractor)}

    @property
    def is_small(self) -> bool:
        """Whether a batch is quick on one core. An encoder is large enough to fill all the cores itself."""
        return self.model.device.type == "cpu" and set(self.card.extractors) == {"mfcc"}

    def in_batches(self, work: Callable[[slice], T], count: int, progress: Progress, text: str) -> list[T]:
        """`work` for the rows of each batch of `count` segments."""
        batches = [slice(start, start + SCORING_BATCH) for start in range(0, count, SCORING_BATCH)]
        done: list[T] = []
        progress(0, text)
        for result in cores.each(work, batches) if self.is_small else map(work, batches):
            done.append(result)
            progress(len(done) / len(batches), text)
        return done

    def encode(self) -> bytes:
        summary = {SUMMARY_PREFIX + name: value for name, value in vars(self.summary).items()}
        return tensorfile.encode(self.card, self.model.arrays() | summary)


@functools.lru_cache(8)
def _read(path: Path, stamp: tuple[int, int], device: torch.device) -> Checkpoint:
    what = f"Checkpoint {path.name}"
    card, arrays = tensorfile.read(path, Card, what)
    if card.settings.model not in catalog.MODELS:
        raise TccError(f"{what} is a {card.settings.model} model, which this release lacks: upgrade the workbench.")
    with workspace.reading(what, RuntimeError):
        summary = TrainingSummary(*(arrays.pop(SUMMARY_PREFIX + each.name) for each in fields(TrainingSummary)))
        model = catalog.build(card.settings, card.extractors)
        model.restore(arrays)
    with hardware.exclusive(device):
        return Checkpoint(path.stem, card, model.to(device).eval(), summary)


def load(name_or_path: str | Path, device: str = "auto") -> Checkpoint:
    path = checkpoint_store.locate(name_or_path)
    status = path.stat()
    return _read(path.resolve(), (status.st_size, status.st_mtime_ns), hardware.pick_device(device))
