"""Opening a recording that is in no cohort, cut to the participant's turns."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path

from tcc_core.audio import speakers
from tcc_core.audio.decode import Source, decode
from tcc_core.audio.recording import Recording, detect_speech
from tcc_core.errors import TccError
from tcc_core.progress import Progress, silent
from tcc_core.records.recordings import Turns
from tcc_core.turns import neighbours
from tcc_core.turns.file import TurnsFile
from tcc_core.turns.remarks import Remarks


def _turns_beside(recording: Path) -> TurnsFile | None:
    if not (beside := neighbours.Neighbours(recording.parent.iterdir()).of(recording)):
        return None
    read, passed_over = functools.cache(TurnsFile), Remarks()
    turns = read(neighbours.choose(beside, read, passed_over))
    turns.remarks.include(passed_over)
    return turns


def open_recording(
    source: Source,
    name: str,
    turns: TurnsFile | Turns | None = None,
    speaker: str | None = None,
    channel: int | None = None,
    track: int | None = None,
    task: str = "",
    exact: bool = False,
    interviewers: Sequence[str] | None = None,
) -> Recording:
    """Without turns, it is checked for a second voice."""
    if speaker and turns is None and isinstance(source, Path) and source.is_file():
        turns = _turns_beside(source)
    if speaker and turns is None:
        raise TccError(f"A speaker is named for {name}, but no turns file says when they speak.")
    if interviewers and turns is None:
        raise TccError(f"An interviewer is named for {name}, but no turns file says when they speak.")
    own, warnings = turns.read(name, speaker, interviewers) if isinstance(turns, TurnsFile) else (turns, [])
    recording = detect_speech(decode(source, name, channel, track, exact), name, own, task)
    recording.warnings.extend(warnings)
    if warning := speakers.two_voices_warning(recording):
        return dataclasses.replace(recording, two_voices=warning, warnings=[warning, *recording.warnings])
    return recording


def find_speakers(
    source: Source,
    name: str,
    voices: int | None = None,
    channel: int | None = None,
    track: int | None = None,
    progress: Progress = silent,
) -> tuple[speakers.Proposal, float]:
    """Who speaks when, and the recording's duration in seconds."""
    speakers.check_voices(voices)
    recording = detect_speech(decode(source, name, channel, track), name)
    proposal = speakers.propose(speakers.describe_voices(recording, progress), voices)
    return proposal.but(warnings=recording.warnings + proposal.warnings), recording.wave.duration_s
