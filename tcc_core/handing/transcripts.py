"""Handing transcripts on, which happens only when the words themselves are asked for."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any

from tcc_core import outputs
from tcc_core.errors import TccError
from tcc_core.features.words.measuring import language_of
from tcc_core.features.words.transcripts import Transcript, transcript_of
from tcc_core.features.words.writing import WRITERS
from tcc_core.handing.releasing import release
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile

IDENTIFY_PEOPLE = "Words identify people: keep transcripts as you keep the recordings."
Document = dict[str, Any]


def document(name: str, transcript: Transcript, warnings: Iterable[str] = ()) -> Document:
    """As `tcc transcribe --json` gives it. `text` is the participant's, and `words` are everybody's."""
    words = [
        {"start_s": start_s, "end_s": end_s, "word": text, "speaker": transcript.speaker_title(line.speaker)}
        for line in transcript.lines
        for text, start_s, end_s in line.timed_words()
    ]
    return {
        "file": name,
        "language": transcript.recognised.language if transcript.recognised else language_of([transcript]),
        "text": transcript.text,
        "words": sorted(words, key=lambda word: word["start_s"]),
        "untranscribed_s": transcript.untranscribed_s,
        "warnings": list(dict.fromkeys([*warnings, *transcript.warnings])),
        "origin": transcript.origin,
        "speaker": transcript.speaker_title(transcript.participant),
        "has_word_times": all(line.has_word_times for line in transcript.lines if line.words),
    }


def ending_of(typed: str) -> str:
    if (ending := next((each for each in WRITERS if each.lower() == typed.lower().lstrip(".")), None)) is None:
        raise TccError(f"A transcript is written as TextGrid or VTT, and not as “{typed}”.")
    return ending


def check_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise TccError(f"Cannot write into {folder}: give a folder that exists.")


def file_of(file: AudioFile, transcript: Transcript, folder: Path, stem: str, ending: str) -> tuple[Path, bytes]:
    """Its place and content. A file that is there and differs is never replaced."""
    data = WRITERS[ending](transcript, file.stats.duration_s if file.stats else 0)
    return outputs.place_for(folder / f"{stem}.{ending}", data), data


def of_cohort(cohort: Cohort, folder: Path | None, ending: str) -> list[Document]:
    """Of each recording of speech, and perhaps as files too. The history gets an entry."""
    documents, files = [], dict[Path, bytes]()
    for visit in cohort.visits:
        for file in visit.speech().files:
            whose = {"participant": visit.participant, "visit": visit.visit, "task": file.task or None}
            if (transcript := transcript_of(file)) is None:
                documents.append({"file": file.name, "error": "It has no transcript."} | whose)
                continue
            documents.append(document(file.name, transcript) | whose)
            if folder:
                stem = re.sub(r"[^\w.-]+", "-", "_".join([*visit.id, PurePosixPath(file.name).stem, str(file.number)]))
                path, data = file_of(file, transcript, folder, stem.lstrip(".-"), ending)
                files[path] = data
    count = sum("error" not in each for each in documents)
    release(cohort, "transcripts", f"The words of {count:,} recording(s)", files)
    return documents
