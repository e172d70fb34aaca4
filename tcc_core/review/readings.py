"""Readings whose words are not those of their task's passage."""

from collections.abc import Iterator

from tcc_core.features.words import passages
from tcc_core.features.words.measuring import language_of, own_words
from tcc_core.features.words.transcripts import transcripts_of
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile
from tcc_core.records.visits import Visit


def wrong_passages(cohort: Cohort) -> Iterator[tuple[Visit, AudioFile, str]]:
    """Each with a sentence, which quotes no word. A task's files at one visit are read as one."""
    for visit in cohort.visits:
        for task, passage in cohort.passages.items():
            files = visit.of_task(task).files
            transcripts = transcripts_of(files)
            if not files or len(transcripts) < len(files):
                continue
            language = language_of(transcripts)
            said = own_words(transcripts, language)
            share, is_reading = passages.compare(passage, said, language)
            if not is_reading:
                text = (
                    f"Its {len(said)} words have {share:.0%} of the passage's. It may be another passage, a part of "
                    "this one, or a poor transcript. Its language measures are empty unless you keep it."
                )
                yield from ((visit, file, text) for file in files)
