"""Some of a visit's segments played slower and faster, for a teacher to show TCC more voices than the cohort has."""

from typing import Self

import numpy as np
import soxr

from tcc_core.audio import segments
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.features.cache import Entry, Rows, VisitFeatures
from tcc_core.features.encoder import Embedding
from tcc_core.features.extractor import Extractor
from tcc_core.features.mfcc import COEFFICIENTS, FRAMES, mfcc
from tcc_core.progress import Progress, silent
from tcc_core.records.settings import Settings
from tcc_core.storage.tensorfile import Arrays, MappedRows

SPEEDS = (0.82, 1.1, 0.9, 1.2)
MOST_FOR_A_VISIT = 16


def sources(count: int) -> np.ndarray:
    """For each copy, which of a visit's `count` segments it is made from. Copies take the speeds in turn."""
    copies = min(len(SPEEDS) * count, MOST_FOR_A_VISIT)
    return np.arange(copies) * count // copies


def mfcc_and_embedding(row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return row[: FRAMES * COEFFICIENTS].reshape(FRAMES, COEFFICIENTS), row[FRAMES * COEFFICIENTS :]


class OtherSpeeds(Extractor):
    """Unlike other extractors it has a row for each copy, which holds its MFCCs and then its embedding."""

    name = "speeds"

    def __init__(self, embedding: Embedding) -> None:
        super().__init__()
        self._embedding, self.identity = embedding, embedding.identity

    @classmethod
    def for_training(cls, settings: Settings, progress: Progress = silent) -> Self:
        return cls(Embedding.for_training(settings, progress))

    def _row(self, sound: np.ndarray, speed: float) -> np.ndarray:
        played = np.resize(soxr.resample(sound, RATE_HZ * speed, RATE_HZ), (1, segments.SEGMENT))
        return np.concatenate([mfcc(played).ravel(), self._embedding.of_sounds(played).ravel()])

    def of_visit(self, visit: VisitFeatures) -> Rows:
        def compute() -> tuple[Entry, Arrays]:
            sounds = [segments.sound(visit.segments[each], visit.recordings) for each in sources(len(visit.segments))]
            rows = [self._row(sound, SPEEDS[copy % len(SPEEDS)]) for copy, sound in enumerate(sounds)]
            return Entry(), {"values": np.stack(rows)}

        path = visit.path(self.name, self.identity, self.revision, self._embedding.revision)
        visit.entry(path, Entry, compute)
        return MappedRows(path, "values")
