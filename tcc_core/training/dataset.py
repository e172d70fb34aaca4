"""A cohort as numbers: all that a fit sees, and so all that reaches a cluster's workers."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from tcc_core.evaluation.targets import Target
from tcc_core.features.cache import Rows
from tcc_core.models.base import Batch, Examples, Inputs, Model, spread
from tcc_core.records.models import ExtractorRef

_SEGMENTS_AT_ONCE = 32


@dataclasses.dataclass(frozen=True)
class Dataset:
    target: Target
    extractors: Mapping[str, ExtractorRef]
    # One item per visit:
    features: Mapping[str, Sequence[Rows]]
    """By extractor. Each item has a row for each of the visit's segments."""
    truth: np.ndarray
    sex: np.ndarray
    """0 female, 1 male, -1 unknown."""
    # One item per segment:
    visit: np.ndarray
    row: np.ndarray
    frames: np.ndarray
    """How many of the 900 frames are its own, before it repeats."""
    site_offsets: Mapping[str, np.ndarray] = dataclasses.field(default_factory=dict)
    """By extractor, a row for each visit, which is taken off its features."""

    def only(self, names: Iterable[str]) -> "Dataset":
        """With just these extractors' features, so that no others are read."""
        return dataclasses.replace(self, features={name: self.features[name] for name in names})

    def read(self, segment: int, name: str = "mfcc") -> np.ndarray:
        row, visit = int(self.row[segment]), self.visit[segment]
        values = self.features[name][visit][row : row + 1][0]
        return values - self.site_offsets[name][visit] if name in self.site_offsets else values

    def batches(self, segments: np.ndarray) -> Iterator[Batch]:
        for start in range(0, len(segments), _SEGMENTS_AT_ONCE):
            some = segments[start : start + _SEGMENTS_AT_ONCE]
            yield {name: np.stack([self.read(segment, name) for segment in some]) for name in self.features}

    def predict(self, model: Model, segments: np.ndarray) -> np.ndarray:
        return np.concatenate([np.empty(0), *map(model.predict, self.batches(segments))])

    def truth_of(self, segments: np.ndarray) -> np.ndarray:
        return self.truth[self.visit[segments]]

    def weights(self, segments: np.ndarray) -> np.ndarray:
        """Sum to 1. A visit gets the weight that the target gives it, however long it is."""
        visits, which, sizes = np.unique(self.visit[segments], return_inverse=True, return_counts=True)
        weight = (self.target.weights(self.truth[visits]) / sizes)[which]
        return weight / weight.sum()

    def visit_means(self, segments: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The visits that these segments belong to, and the mean of each one's values."""
        visits, which = np.unique(self.visit[segments], return_inverse=True)
        return visits, np.bincount(which, values) / np.bincount(which)

    def thinned(self, segments: np.ndarray, most: int) -> np.ndarray:
        """About `most` segments or fewer, spread evenly within each visit, and at least one from every visit."""
        by_visit = np.split(segments, np.flatnonzero(np.diff(self.visit[segments])) + 1)
        from_each = max(1, most // len(by_visit))
        return np.concatenate([spread(own, from_each) for own in by_visit])

    def examples(self, segments: np.ndarray) -> Examples:
        @torch.inference_mode()
        def summarise(function: Callable[[Inputs], Tensor]) -> np.ndarray:
            parts = [
                function({name: torch.from_numpy(values) for name, values in batch.items()})
                for batch in self.batches(segments)
            ]
            return torch.cat(parts).numpy()

        return Examples(summarise, self.truth_of(segments), self.weights(segments), self.visit[segments])
