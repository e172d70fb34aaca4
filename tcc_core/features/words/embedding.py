"""Embeddings of a visit's words in the cache, and as a model's input. Reading them loads no torch."""

import functools
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from tcc_core import workspace
from tcc_core.errors import TccError
from tcc_core.features.cache import Entry, Rows, VisitFeatures
from tcc_core.features.extractor import Extractor
from tcc_core.features.words import model_files
from tcc_core.features.words.definitions import FEWEST_FOR_A_RATE
from tcc_core.features.words.measuring import fault_of, language_of, own_words, words_of
from tcc_core.features.words.model_files import SENTENCE_ENCODER
from tcc_core.features.words.transcripts import transcripts_of
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import ExtractorRef
from tcc_core.records.recordings import READING
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit
from tcc_core.storage import tensorfile

LACKS_WORDS = "have no transcript of all their speech, or one that is too short or too faulty for the language measures"


class Talk(NamedTuple):
    """A visit's words, without fillers and punctuation. A side has none if they are too few, or unsound."""

    own: list[str]
    of_others: list[str]


def talk_of(visit: Visit) -> Talk:
    """`visit` has only the speech that a model hears. Beside other speech, a reading adds no words of one's own."""
    own, of_others, is_sound = [], [], True
    for task in [task for task in visit.tasks if task != READING] or visit.tasks:
        files = visit.of_task(task).files
        transcripts = transcripts_of(files)
        language = language_of(transcripts)
        own += own_words(transcripts, language)
        of_others += words_of([line for each in transcripts for line in each.of_others], language)
        is_sound = is_sound and not fault_of(files, transcripts, language)
    is_enough = is_sound and len(own) >= FEWEST_FOR_A_RATE
    return Talk(own if is_enough else [], of_others if len(of_others) >= FEWEST_FOR_A_RATE else [])


def words_digest(visits: Sequence[Visit]) -> str:
    """Names the participants' words."""
    return workspace.digest([talk_of(visit).own for visit in visits])


@functools.lru_cache(8)
def _checksum(path: Path, stamp: tuple[int, int]) -> int:
    checksum = 0
    with open(path, "rb") as file:
        while block := file.read(2**24):
            checksum = zlib.crc32(block, checksum)
    return checksum


class Sentences(Extractor):
    """One embedding of the participant's words at a visit, and the same for each of its segments."""

    name = "sentences"
    libraries = ("transformers",)

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder, self.title = folder, model_files.title_of(folder)
        checksums = [
            _checksum(path, (path.stat().st_size, path.stat().st_mtime_ns)) for path in model_files.weights_in(folder)
        ]
        self.identity = f"sentences-{workspace.digest(checksums)[:8]}"

    @classmethod
    def for_training(cls, settings: Settings, progress: Progress = silent) -> Self:
        return cls(SENTENCE_ENCODER.need(settings.encoder))

    def _embed(self, said: Sequence[str]) -> np.ndarray:
        from tcc_core.features.words.sentences import open_encoder  # it loads torch

        return open_encoder(self.folder).embed(said)

    @property
    def ref(self) -> ExtractorRef:
        return super().ref.but(source=self.title, width=len(self._embed(["test"])))

    def _path(self, cohort: Cohort, visit: Visit, said: Sequence[str]) -> Path:
        return VisitFeatures(cohort, visit).path(self.name, self.identity, self.revision, said)

    def stored(self, cohort: Cohort, visit: Visit, said: Sequence[str]) -> np.ndarray | None:
        try:
            return tensorfile.read(self._path(cohort, visit, said), Entry, "It")[1]["values"]
        except TccError:  # it is missing or damaged, and so is to be computed
            return None

    def of_words(self, cohort: Cohort, visit: Visit, said: Sequence[str]) -> np.ndarray:
        """Of one side of the visit's talk, through the cache."""
        path = self._path(cohort, visit, said)
        _, tensors = VisitFeatures(cohort, visit).entry(path, Entry, lambda: (Entry(), {"values": self._embed(said)}))
        return tensors["values"]

    def of_visit(self, visit: VisitFeatures) -> Rows:
        return np.tile(self.of_words(visit.cohort, visit.visit, talk_of(visit.visit).own), (len(visit.segments), 1))

    def key(self, visits: Sequence[Visit]) -> dict[str, object]:
        return super().key(visits) | {"words": words_digest(visits)}

    @classmethod
    def methods(cls, ref: ExtractorRef, settings: Settings) -> list[str]:
        return [embedding_methods(ref.source or ref.identity)]


def embedding_methods(encoder: str) -> str:
    return (
        f"The participant's words at a visit, without fillers and punctuation, went through a frozen sentence model "
        f"({encoder}) in stretches of about 30 words, and the embeddings were averaged."
    )
