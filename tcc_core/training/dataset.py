"""A cohort as numbers: all that a fit sees, and so all that reaches a cluster's workers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from tcc_core.models.base import Examples, Model


class Rows(Protocol):
    def __getitem__(self, rows: slice, /) -> np.ndarray: ...


@dataclass(frozen=True)
class Dataset:
    # One item per visit:
    mfcc: Sequence[Rows]
    """(segments, 900, 40)"""
    embedding: Sequence[Rows] | None
    label: np.ndarray
    sex: np.ndarray
    """0 female, 1 male, -1 unknown."""
    # One item per segment:
    visit: np.ndarray
    row: np.ndarray
    frames: np.ndarray
    """How many of the 900 frames are its own, before it repeats."""

    def read(self, segment: int) -> np.ndarray:
        return self._row(self.mfcc, segment)

    def _row(self, arrays: Sequence[Rows], segment: int) -> np.ndarray:
        row = int(self.row[segment])
        return arrays[self.visit[segment]][row : row + 1][0]

    def batches(self, segments: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
        for start in range(0, len(segments), 32):
            some = segments[start : start + 32]
            extra = np.stack([self._row(self.embedding, s) for s in some]) if self.embedding else None
            yield np.stack([self.read(s) for s in some]), extra

    def predict(self, model: Model, segments: np.ndarray) -> np.ndarray:
        return np.concatenate([np.empty(0), *(model.predict(*batch) for batch in self.batches(segments))])

    def labels(self, segments: np.ndarray) -> np.ndarray:
        return self.label[self.visit[segments]]

    def weights(self, segments: np.ndarray) -> np.ndarray:
        """Sum to 1, equally over the classes and over the visits in a class, however long each spoke."""
        visits, which, sizes = np.unique(self.visit[segments], return_inverse=True, return_counts=True)
        weight = (1 / (sizes * np.bincount(self.label[visits])[self.label[visits]]))[which]
        return weight / weight.sum()

    def thinned(self, segments: np.ndarray, most: int) -> np.ndarray:
        """About `most` segments or fewer, spread evenly within each visit, and at least one from every visit."""
        groups = np.split(segments, np.flatnonzero(np.diff(self.visit[segments])) + 1)
        each = max(1, most // len(groups))
        return np.concatenate([g[np.unique(np.linspace(0, len(g) - 1, each).round().astype(int))] for g in groups])

    def examples(self, segments: np.ndarray) -> Examples:
        @torch.inference_mode()
        def summarise(function: Callable[[Tensor, Tensor | None], Tensor]) -> np.ndarray:
            parts = [
                function(torch.from_numpy(mfcc), None if extra is None else torch.from_numpy(extra))
                for mfcc, extra in self.batches(segments)
            ]
            return torch.cat(parts).numpy()

        return Examples(summarise, self.labels(segments), self.weights(segments))
