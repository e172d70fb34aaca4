"""The feature cache. An entry is named by its visit's sound, and by the extractor and revision that made it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from tcc_core import workspace
from tcc_core.audio import segments
from tcc_core.audio.decode import DECODING_REVISION
from tcc_core.audio.recording import Recording, load_recording
from tcc_core.audio.segments import Piece, Segment
from tcc_core.errors import TccError
from tcc_core.records.base import D, Document
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioStats
from tcc_core.records.visits import Visit
from tcc_core.storage import erasures, tensorfile
from tcc_core.storage.tensorfile import Arrays, MappedRows

_SEGMENTS_AT_ONCE = 4


class Rows(Protocol):
    """An array with a row for each segment, which may be read or computed only when it is sliced."""

    def __getitem__(self, rows: slice, /) -> np.ndarray: ...


class Entry(Document):
    stats: list[AudioStats] = []


class VisitFeatures:
    """One visit's segments and features. Its files are decoded only if the cache lacks something, and then once."""

    def __init__(
        self, cohort: Cohort, visit: Visit, sampling: str = "windows", warnings: list[str] | None = None
    ) -> None:
        self.cohort, self.visit, self.sampling = cohort, visit, sampling
        self.warnings = [] if warnings is None else warnings
        self._key = visit.key

    @cached_property
    def recordings(self) -> list[Recording]:
        return [load_recording(self.cohort, file) for file in self.visit.files]

    def path(self, kind: object, *made_by: object) -> Path:
        variant = workspace.digest(DECODING_REVISION, self.sampling, *made_by)[:8]
        return workspace.folder("cache") / f"{self._key}.{kind}.{variant}.safetensors"

    def entry(self, path: Path, kind: type[D], compute: Callable[[], tuple[D, Arrays]]) -> tuple[D, Arrays]:
        if path.exists():
            try:
                return tensorfile.read(path, kind, f"Cache entry {path.name} ({self.visit.name})")
            except TccError as error:
                self.warnings.append(f"{error} It is being computed again.")
        entry, arrays = compute()
        with erasures.writing(self.cohort):
            workspace.write(path, tensorfile.encode(entry, arrays))
        return entry, arrays

    def _cut(self) -> tuple[Entry, Arrays]:
        cut = segments.cut(self.recordings, self.sampling)
        pieces = [(number, *piece) for number, segment in enumerate(cut) for piece in segment]
        entry = Entry(stats=[recording.stats() for recording in self.recordings])
        return entry, {"pieces": np.array(pieces, np.int64).reshape(-1, 4)}

    @cached_property
    def _segments_entry(self) -> tuple[Entry, Arrays]:
        return self.entry(self.path("segments"), Entry, self._cut)

    @property
    def is_cut(self) -> bool:
        return self.path("segments").exists()

    @property
    def stats(self) -> list[AudioStats]:
        return self._segments_entry[0].stats

    @cached_property
    def segments(self) -> list[Segment]:
        cut: dict[int, Segment] = {}
        for number, *piece in self._segments_entry[1]["pieces"].tolist():
            cut.setdefault(number, []).append(Piece(*piece))
        return list(cut.values())

    def cached(self, key: Sequence[object], rows_of: Callable[[list[Recording], list[Segment]], Rows]) -> Rows:
        """An extractor's features for a visit that has segments, checked and memory-mapped."""

        def compute() -> tuple[Entry, Arrays]:
            rows = rows_of(self.recordings, self.segments)
            starts = range(0, len(self.segments), _SEGMENTS_AT_ONCE)
            return Entry(), {"values": np.concatenate([rows[start : start + _SEGMENTS_AT_ONCE] for start in starts])}

        path = self.path(*key)
        self.entry(path, Entry, compute)
        return MappedRows(path, "values")

    def sound(self, number: int) -> np.ndarray:
        """One segment's audio, decoding only the files that it draws on."""
        segment = self.segments[number]
        used = sorted({piece.file for piece in segment})
        recordings = [load_recording(self.cohort, self.visit.files[index]) for index in used]
        return segments.sound([piece._replace(file=used.index(piece.file)) for piece in segment], recordings)
