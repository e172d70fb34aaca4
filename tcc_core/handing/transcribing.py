"""Transcribing from a command or a Python call, down to the files that it writes."""

from dataclasses import dataclass
from pathlib import Path, PurePath

from tcc_core import outputs
from tcc_core.audio.recording import Recording
from tcc_core.features.words import languages
from tcc_core.features.words.model_files import RECOGNISER
from tcc_core.features.words.recogniser import open_recogniser
from tcc_core.features.words.recognising import as_file, recognise
from tcc_core.features.words.transcripts import transcript_of
from tcc_core.handing import transcripts
from tcc_core.progress import Progress, silent


@dataclass(frozen=True)
class Transcriber:
    """For recordings that are in no cohort. Making one checks the options, and opens no model."""

    model: str | None = None
    language: str | None = None
    may_download: bool = False
    folder: Path | None = None
    ending: str = "TextGrid"

    def __post_init__(self) -> None:
        transcripts.ending_of(self.ending)
        if self.language:
            languages.code_of(self.language)
        if self.folder:
            transcripts.check_folder(self.folder)

    def __call__(self, recording: Recording, progress: Progress = silent) -> transcripts.Document:
        """Words that came with the turns win, and need no model."""
        file = as_file(recording)
        if transcript_of(file) is None:
            recogniser = open_recogniser(RECOGNISER.need(self.model, self.may_download, progress))
            file = file.but(recognised=recognise(file, recording, recogniser, self.language, progress))
        transcript = transcript_of(file)
        assert transcript
        document = transcripts.document(recording.name, transcript, recording.warnings)
        if self.folder:
            ending = transcripts.ending_of(self.ending)
            path, data = transcripts.file_of(file, transcript, self.folder, PurePath(recording.name).stem, ending)
            outputs.write(path, data, private=True)
            document["output"] = str(path)
        return document
