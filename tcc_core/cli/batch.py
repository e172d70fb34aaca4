"""Working through the recordings that a command is given. One that fails costs only itself."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tcc_core import outputs
from tcc_core.audio.folders import audio_files
from tcc_core.cli import terminal
from tcc_core.cli.arguments import interviewers_of
from tcc_core.errors import TccError
from tcc_core.progress import Progress, one_of

if TYPE_CHECKING:
    from tcc_core.audio.recording import Recording

if TYPE_CHECKING:
    import pandas as pd

Document = dict[str, Any]


class Batch:
    def __init__(
        self,
        paths: list[Path],
        turns: Path | None,
        speaker: str | None,
        interviewer: list[str] | None,
        channel: int | None,
        track: int | None,
    ) -> None:
        from tcc_core.turns.file import TurnsFile

        self.files = [file for path in paths for file in (path.is_dir() and audio_files(path)) or [path]]
        self.turns = TurnsFile(turns) if turns else None
        self.speaker, self.channel, self.track = speaker, channel, track
        self.interviewers = interviewers_of(interviewer)
        if self.turns:
            self.turns.check_covers(len(self.files))

    def each(
        self, work: Callable[["Recording", "Progress"], Document], task: str = "", exact: bool = False
    ) -> list[Document]:
        from tcc_core.hardware import reuse_memory
        from tcc_core.opening import open_recording

        reuse_memory(largest_mb=32)
        documents = []
        with terminal.bar() as progress:
            for done, file in enumerate(self.files):
                within_file = one_of(progress, done, len(self.files), file.name)

                within_file(0, "Opening")
                name = os.fsencode(file).decode(errors="replace")
                try:
                    if file.is_dir():
                        raise TccError(f"{name} holds no recordings.")
                    part = self.turns, self.speaker, self.channel, self.track
                    recording = open_recording(file, name, *part, task, exact, self.interviewers)
                    document = work(recording, within_file)
                    terminal.warn(*(f"{name}: {warning}" for warning in document["warnings"]))
                    if recording.two_voices:
                        terminal.warn(f"{name}: `tcc speakers` proposes such a file.")
                except TccError as error:
                    terminal.warn(str(error))
                    document = {"file": name, "error": str(error)}
                documents.append(document)
        return documents


def write_csv(path: Path, documents: list[Document], as_rows: Callable[[list[Document]], "pd.DataFrame"]) -> None:
    """Earlier results give way only to a complete set of new ones."""
    from tcc_core.reporting.exports import to_csv

    failures = sum("error" in document for document in documents)
    if failures and path.exists() and path.stat().st_size:
        terminal.warn(f"{path} is left as it was, since {failures} recording(s) failed.")
        if failures == len(documents):
            return
        path = outputs.free_name_beside(path)
        terminal.warn(f"The new results are in {path}.")
    outputs.write(path, to_csv(as_rows(documents)))
