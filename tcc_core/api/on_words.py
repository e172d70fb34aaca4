"""The public calls about words."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tcc_core.api.arguments import also_as_flags, stored_cohort, stored_run, warn
from tcc_core.api.on_recordings import Audio, open_audio
from tcc_core.api.results import Cohort, Run, notebook_html
from tcc_core.cohorts import transcribing
from tcc_core.handing import transcripts
from tcc_core.reporting.run_views import words as view
from tcc_core.training import run_words, staleness


class Transcript:
    """What was said in one recording."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document
        self.file: str = document["file"]
        self.language: str | None = document["language"]
        self.text: str = document["text"]
        """The participant's."""
        self.words = pd.DataFrame(document["words"], columns=["start_s", "end_s", "word", "speaker"])
        self.untranscribed_s: float = document["untranscribed_s"]
        self.warnings: list[str] = document["warnings"]

    def to_dict(self) -> dict[str, Any]:
        """As `tcc transcribe --json` prints it."""
        return dict(self._document)

    def __repr__(self) -> str:
        return f"Transcript of {self.file}, with {len(self.words)} word(s)."

    def _repr_html_(self) -> str:
        return notebook_html([repr(self), *self.warnings, self.text])


@also_as_flags(interviewer="interviewers")
def transcribe(
    file: Audio | None = None,
    *,
    cohort: Cohort | str | None = None,
    language: str | None = None,
    asr: str | Path | None = None,
    download: bool = False,
    again: bool = False,
    passage: str | Path | None = None,
    task: str | None = None,
    sample_rate_hz: int | None = None,
    turns: str | Path | None = None,
    speaker: str | None = None,
    interviewers: Sequence[str] | None = None,
    channel: int | None = None,
    track: int | None = None,
    output: str | Path | None = None,
    format: str = "TextGrid",
) -> Transcript | list[Transcript]:
    """Write down what was said, with Whisper on this machine. Words that come with the turns win.

    file: one recording, as for `score`. cohort: or else a cohort, which gets the transcripts that it lacks.
    language: such as "en" or "German". Without it, it is detected.
    asr: a Whisper model's hub name or folder. download: agree to fetch it, if it is not on this machine.
    again: in a cohort, also redo what another model or language gave. Corrected transcripts stay.
    passage, task: a text file with what a cohort's participants read aloud, and the task that they read it in.
    output, format: a folder to write each transcript into, as "TextGrid" or "vtt".

    Returns its `text`, `language`, `untranscribed_s`, `warnings` and the DataFrame `words`, or for a cohort a list.
    """
    from tcc_core.handing.transcribing import Transcriber

    name, folder = None if asr is None else str(asr), Path(output) if output else None
    of_files = [sample_rate_hz, turns, speaker, interviewers, channel, track]
    transcribing.check_request(file is not None, cohort, of_files, [again, passage, task])
    transcriber = Transcriber(name, language, download, folder, format)
    if cohort is None:
        assert file is not None
        return Transcript(transcriber(open_audio(file, sample_rate_hz, turns, speaker, interviewers, channel, track)))
    stored = transcribing.with_passage_file(stored_cohort(cohort), Path(passage) if passage else None, task)
    warn(transcribing.transcribe_cohort(stored, transcribing.Asked(name, language, again), download))
    documents = transcripts.of_cohort(stored_cohort(cohort), folder, transcripts.ending_of(format))
    return [Transcript(each) for each in documents if "error" not in each]


def words(run: Run | str, *, encoder: str | Path | None = None, download: bool = False) -> dict[str, Any]:
    """Set a run against its cohort's words, on its own folds.

    encoder: a sentence encoder's hub name or folder. download: agree to fetch it, if it is not on this machine.

    Returns what `tcc words --json` prints: the figures of the `words` and of the `voice`, whether the `voice_adds`,
    whether the `interviewer_is_shortcut`, and the `verdict` in sentences.
    """
    stored = stored_run(run)
    found = run_words.work_out(stored, None if encoder is None else str(encoder), download)
    stale = staleness.of_run(stored)
    warn([stale.sentence] if stale else [])
    return view.document(stored, found) | {"stale": bool(stale)}
