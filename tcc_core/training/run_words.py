"""Setting a stored run against the words that its cohort has now. A run keeps no words and no embeddings."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tcc_core import workspace
from tcc_core.cohorts.lookup import task_heard
from tcc_core.errors import TccError, Unanswerable
from tcc_core.evaluation.audits import Rival
from tcc_core.evaluation.words import VoiceAndWords, interviewers_words, voice_and_words
from tcc_core.features.words.embedding import Sentences, Talk, talk_of
from tcc_core.features.words.model_files import SENTENCE_ENCODER
from tcc_core.models.catalog import is_of_words
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Run
from tcc_core.records.visits import Visit
from tcc_core.storage import cohort_store
from tcc_core.training import staleness

NO_WORDS = "None of the speech that this run heard has a transcript."
NOT_EMBEDDED = "The cohort has transcripts, and this run has not been set against their words."
_LAST_USED = "that was used last"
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
    return {row: (by_key[key], talk_of(by_key[key])) for row, key in enumerate(run.visits.key) if key in by_key}


def _answers(run: Run, vectors: dict[int, list[np.ndarray | None]], encoder: str) -> RunWords:
    def table(side: int) -> pd.DataFrame:
        found = {row: sides[side] for row, sides in vectors.items() if sides[side] is not None}
        return pd.DataFrame.from_dict(found, "index").reindex(range(len(run.visits)))

    interviewer = None
    with contextlib.suppress(Unanswerable):
        interviewer = interviewers_words(run, table(1))
    if is_of_words(run.info.settings):
        return RunWords(_IS_OF_WORDS, interviewer, encoder)
    try:
        return RunWords(voice_and_words(run, table(0)), interviewer, encoder)
    except Unanswerable as reason:
        return RunWords(str(reason), interviewer, encoder)


def _vectors(
    talks: dict[int, tuple[Visit, Talk]], embed: Callable[[Visit, list[str]], np.ndarray | None], progress: Progress
) -> dict[int, list[np.ndarray | None]]:
    found = {}
    for done, (row, (visit, talk)) in enumerate(talks.items()):
        progress(done / len(talks), f"Reading the words of visit {done + 1} of {len(talks)}")
        found[row] = [embed(visit, said) if said else None for said in talk]
    return found


def _stored_by(sentences: Sentences, run: Run, cohort: Cohort, talks: dict[int, tuple[Visit, Talk]]) -> RunWords | None:
    vectors = _vectors(talks, partial(sentences.stored, cohort), silent)
    lacks_any = any(
        said and vector is None
        for row, (_, talk) in talks.items()
        for said, vector in zip(talk, vectors[row], strict=True)
    )
    return None if lacks_any else _answers(run, vectors, sentences.title)


def _encoders_at_hand() -> list[Path]:
    """The usual one, and the one that was named last."""
    found = []
    for name in (None, _LAST_USED):
        with contextlib.suppress(TccError):
            found.append(SENTENCE_ENCODER.find(name))
    return list(dict.fromkeys(filter(None, found)))


def stored_words(run: Run, cohort: Cohort) -> RunWords:
    """From the embeddings that the cache has. It loads no torch."""
    if not (talks := _talks(cohort, run)):
        return RunWords(NO_WORDS)
    answers = (_stored_by(Sentences(folder), run, cohort, talks) for folder in _encoders_at_hand())
    return next(filter(None, answers), RunWords(NOT_EMBEDDED))


def embeddings_state() -> object:
    """It changes whenever `stored_words` might find other embeddings."""
    return _encoders_at_hand(), sum(1 for _ in workspace.folder("cache").glob(f"*.{Sentences.name}.*"))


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
    vectors = _vectors(talks, partial(sentences.of_words, cohort), progress)
    SENTENCE_ENCODER.use_copy(sentences.folder, _LAST_USED)
    return _answers(run, vectors, sentences.title)
