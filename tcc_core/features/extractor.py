"""An extractor turns speech into named features. It has its own identity and revision, and describes itself."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from tcc_core.audio import segments
from tcc_core.audio.recording import Recording
from tcc_core.audio.segments import Segment
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.errors import TccError
from tcc_core.features.cache import Rows, VisitFeatures
from tcc_core.progress import Progress, silent
from tcc_core.records.models import ExtractorRef
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit


class Extractor:
    """To change one, raise its `latest_revision` and keep the old computation for the old `revision`.

    New runs then take the latest, and each checkpoint still gets the features that it was trained on.
    """

    name: ClassVar[str]
    """Of its features among a model's inputs."""
    latest_revision: ClassVar[int] = 1
    libraries: ClassVar[tuple[str, ...]] = ()
    """Those whose versions a run records, besides the usual."""
    identity: str
    width = 0

    def __init__(self, revision: int | None = None) -> None:
        self.revision = revision or self.latest_revision
        if self.revision > self.latest_revision:
            raise TccError(f"This needs {self.name} features of a later release: upgrade the workbench.")

    @classmethod
    def for_training(cls, settings: Settings, progress: Progress = silent) -> Self:
        return cls()

    @classmethod
    def restore(cls, ref: ExtractorRef) -> Self:
        return cls(ref.revision)

    @property
    def ref(self) -> ExtractorRef:
        return ExtractorRef(identity=self.identity, revision=self.revision, width=self.width)

    def of_segments(self, recordings: Sequence[Recording], cut: Sequence[Segment]) -> Rows:
        raise NotImplementedError

    def of_visit(self, visit: VisitFeatures) -> Rows:
        return visit.cached((self.name, self.identity, self.revision), self.of_segments)

    def key(self, visits: Sequence[Visit]) -> dict[str, object]:
        """All that decides its features of these visits, besides their kept speech. Fits and runs are named by it."""
        return {"identity": self.identity, "revision": self.revision, "width": self.width}

    @classmethod
    def methods(cls, ref: ExtractorRef, settings: Settings) -> list[str]:
        """Its sentences for a paper's methods."""
        raise NotImplementedError


class SoundExtractor(Extractor):
    """One that needs nothing but each segment's own 9 s of sound."""

    def of_sounds(self, samples: np.ndarray) -> np.ndarray:
        """From (segments, 144000 samples)."""
        raise NotImplementedError

    def of_segments(self, recordings: Sequence[Recording], cut: Sequence[Segment]) -> Rows:
        return _ComputedRows(self, recordings, cut)

    @classmethod
    def methods(cls, ref: ExtractorRef, settings: Settings) -> list[str]:
        from tcc_core.audio.speech import KEPT_PAUSE_MS  # it loads torch

        cutting = (
            f"Each visit's speech, with pauses under {KEPT_PAUSE_MS} ms kept, was cut into 9 s segments; "
            "a last one of at least 3 s was repeated to 9 s."
        )
        return [
            f"Audio was taken as mono at {RATE_HZ // 1000} kHz, and its level normalised.",
            "Speech was found with Silero VAD.",
            "Each turn of 3 to 12 s was cut or repeated to 9 s." if settings.sampling == "turns" else cutting,
        ]


class _ComputedRows:
    def __init__(self, extractor: SoundExtractor, recordings: Sequence[Recording], cut: Sequence[Segment]) -> None:
        self._extractor, self._recordings, self._cut = extractor, recordings, cut

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self._extractor.of_sounds(segments.filled(self._cut[rows], self._recordings))
