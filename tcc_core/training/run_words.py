"""Setting a stored run against the words that its cohort has now. A run keeps no words and no embeddings."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcc_core import workspace
from tcc_core.cohorts.lookup import task_heard
from tcc_core.errors import TccError, Unanswerable
from tcc_core.evaluation.audits import Rival
from tcc_core.evaluation.words import VoiceAndWords, interviewers_words, voice_and_words
from tcc_core.features.words.embedding import Sentences, Talk, talk_of
from tcc_core.features.words.model_files import SENTENCE_ENCODER
from tcc_core.models.catalog import MODELS
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Run
from tcc_core.records.visits import Visit
from tcc_core.storage import cohort_store
from tcc_core.training import staleness

NO_WORDS = "None of the speech that this run heard has a transcript."
NOT_EMBEDDED = "The cohort has transcripts, and this run has not been set against their words."
_IS_OF_WORDS = "This run is itself a model of the words, and hears no voice."


@dataclass(frozen=True)
class RunWords:
    """Where there is no answer, a sentence says why."""

    voice: VoiceAndWords | str
    interviewer: Rival | None = None
    encoder: str = ""


def _talks(cohort: Cohort, run: Run) -> dict[int, tuple[Visit, Talk]]:
    """By row of the run's visits, for those whose speech the cohort still has as the run heard it, with words."""
    task = task_heard(cohort, run.info.settings)
    spoken = (visit.speech(task) for visit in cohort.visits if any(file.has_words for file in visit.files))
    by_key = {visit.key: visit for visit in spoken}
    talks = {row: (by_key[key], talk_of(by_key[key])) for row, key in enumerate(run.visits.key) if key in by_key}
    return {row: (visit, talk) for row, (visit, talk) in talks.items() if any(talk)}


def _answers(run: Run, vectors: dict[int, list[np.ndarray | None]], encoder: str) -> RunWords:
    def table(side: int) -> pd.DataFrame:
        found = {row: sides[side] for row, sides in vectors.items() if sides[side] is not None}
        return pd.DataFrame.from_dict(found, "index").reindex(range(len(run.visits)))

    interviewer = None
    with contextlib.suppress(Unanswerable):
        interviewer = interviewers_words(run, table(1))
    if run.info.settings.model in MODELS and MODELS[run.info.settings.model].needs_words:
        return RunWords(_IS_OF_WORDS, interviewer, encoder)
    try:
        return RunWords(voice_and_words(run, table(0)), interviewer, encoder)
    except Unanswerable as reason:
        return RunWords(str(reason), interviewer, encoder)


def _vectors(
    talks: dict[int, tuple[Visit, Talk]], embed: Callable[[Visit, list[str]], np.ndarray], progress: Progress
) -> dict[int, list[np.ndarray | None]]:
    found = {}
    for done, (row, (visit, talk)) in enumerate(talks.items()):
        progress(done / len(talks), f"Reading the words of visit {done + 1} of {len(talks)}")
        found[row] = [embed(visit, said) if said else None for said in talk]
    return found


def stored_words(run: Run, cohort: Cohort, encoder: str | None = None) -> RunWords:
    """From the embeddings that the cache has. It loads no torch."""
    if not (talks := _talks(cohort, run)):
        return RunWords(NO_WORDS)
    try:
        if (folder := SENTENCE_ENCODER.find(encoder)) is None:
            raise TccError
        sentences = Sentences(folder)

        def stored(visit: Visit, said: list[str]) -> np.ndarray:
            if (vector := sentences.stored(cohort, visit, said)) is None:
                raise TccError
            return vector

        vectors = _vectors(talks, stored, silent)
    except TccError:
        return RunWords(NOT_EMBEDDED)
    return _answers(run, vectors, sentences.title)


def embeddings_state() -> object:
    """It changes whenever `stored_words` might find other embeddings."""
    with contextlib.suppress(TccError):
        return str(SENTENCE_ENCODER.find()), sum(1 for _ in workspace.folder("cache").glob(f"*.{Sentences.name}.*"))
    return None


def of_stored_run(run: Run) -> RunWords:
    """As `stored_words`, for a run whose cohort may be gone. A bundled run's may merely share a name with one."""
    if staleness.can_be_stale(run.info):
        with contextlib.suppress(TccError):
            return stored_words(run, cohort_store.load(run.info.cohort.name))
    return RunWords(NO_WORDS)


def work_out(run: Run, encoder: str | None = None, may_download: bool = False, progress: Progress = silent) -> RunWords:
    """Embeds what the cache lacks. Each visit is kept as it is done, so the work resumes."""
    if not staleness.can_be_stale(run.info):
        raise TccError(f"Run {run.info.id} is bundled, and has no words. Choose a run of one of your cohorts.")
    cohort = cohort_store.load(run.info.cohort.name)
    if not (talks := _talks(cohort, run)):
        raise TccError(f"{NO_WORDS} Transcribe cohort {cohort.name} first, or train again if its turns have changed.")
    sentences = Sentences(SENTENCE_ENCODER.need(encoder, may_download, progress))
    vectors = _vectors(talks, lambda visit, said: sentences.of_words(cohort, visit, said), progress)
    return _answers(run, vectors, sentences.title)
