"""The public calls on one recording."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tcc_core import outputs, scorers
from tcc_core.api.arguments import also_as_flags
from tcc_core.api.results import Measures, Speakers
from tcc_core.audio.recording import Recording
from tcc_core.cohorts.tasks import task_name
from tcc_core.errors import TccError
from tcc_core.inference.results import Result
from tcc_core.progress import silent
from tcc_core.reporting import exports
from tcc_core.turns.file import TurnsFile
from tcc_core.turns.speakers import as_interviewers
from tcc_core.turns.writing import check_turns_path, write_turns
from tcc_core.workspace import DEFAULT_CHECKPOINT

Audio = str | Path | np.ndarray
_MOST_CHANNELS = 64


def _as_wav(samples: np.ndarray, sample_rate_hz: int | None) -> bytes:
    import soundfile

    if not sample_rate_hz or sample_rate_hz < 0 or sample_rate_hz % 1:
        raise TccError("An array needs its sample_rate_hz, as a whole number.")
    if samples.ndim == 2 and samples.shape[0] < samples.shape[1]:
        samples = samples.T
    if samples.dtype.kind not in "iuf" or samples.ndim not in (1, 2) or samples[:1].size > _MOST_CHANNELS:
        raise TccError("The array must hold numbers, as (samples,) or (samples, channels).")
    if samples.dtype.kind in "iu":
        samples = samples / np.iinfo(samples.dtype).max
    file = io.BytesIO()
    soundfile.write(file, samples.astype(np.float32), int(sample_rate_hz), "FLOAT", format="WAV")
    return file.getvalue()


def _source(audio: Audio, sample_rate_hz: int | None) -> tuple[bytes | Path, str]:
    """The audio to read, and the name to show for it."""
    if isinstance(audio, np.ndarray):
        return _as_wav(audio, sample_rate_hz), "The array"
    if sample_rate_hz is not None:
        raise TccError("sample_rate_hz is for an array. A file states its own.")
    return Path(audio), str(audio)


def open_audio(
    audio: Audio,
    sample_rate_hz: int | None,
    turns: str | Path | None,
    speaker: str | None,
    interviewers: Sequence[str] | None,
    channel: int | None,
    track: int | None,
    task: str = "",
    exact: bool = False,
) -> "Recording":
    from tcc_core.opening import open_recording

    turns_file = TurnsFile(Path(turns)) if turns else None
    source, name = _source(audio, sample_rate_hz)
    return open_recording(source, name, turns_file, speaker, channel, track, task, exact, as_interviewers(interviewers))


@also_as_flags(interviewer="interviewers")
def score(
    file: Audio,
    checkpoint: str | Path = DEFAULT_CHECKPOINT,
    *,
    sample_rate_hz: int | None = None,
    turns: str | Path | None = None,
    speaker: str | None = None,
    interviewers: Sequence[str] | None = None,
    channel: int | None = None,
    track: int | None = None,
    device: str = "auto",
    whole_file: bool = False,
    csv: str | Path | None = None,
) -> Result:
    """Score one recording, segment by segment. Returns its `score`, `threshold`, `segments` and `warnings`.

    file: a path, or an array of (samples,) or (samples, channels) with its `sample_rate_hz`.
    checkpoint: a bundled or saved model's name, a checkpoint's path, or "dam". The bundled ones learned acted sadness.
    turns, speaker: a file of who speaks when, and the participant's name in it, to remove an interviewer.
    interviewers: the tiers that are other people speaking, if some tier could be something else. [] is nobody.
    channel, track: the one channel, and the sound track, to use. Both count from 1.
    device: "auto", "cpu", "cuda" or "mps".
    whole_file: with "dam", hear the pauses too, as its makers' pipeline does.
    csv: a file to write a row for each segment to.
    """
    if csv:
        outputs.check(Path(csv), ".csv", "a table of scores", exports.is_score_table)
    score_recording = scorers.find(checkpoint).open(device, whole_file)
    recording = open_audio(file, sample_rate_hz, turns, speaker, interviewers, channel, track, exact=whole_file)
    result = score_recording(recording, silent)
    if csv:
        outputs.write(Path(csv), exports.to_csv(exports.score_rows([result.to_dict()])))
    return result


@also_as_flags(interviewer="interviewers")
def measure(
    file: Audio,
    *,
    task: str = "",
    sample_rate_hz: int | None = None,
    turns: str | Path | None = None,
    speaker: str | None = None,
    interviewers: Sequence[str] | None = None,
    channel: int | None = None,
    track: int | None = None,
    csv: str | Path | None = None,
) -> Measures:
    """Measure one recording's rate, pauses, pitch and voice quality, with Praat.

    task: "vowel" for a sustained vowel, which gets jitter and shimmer. Any other is measured as speech.
    csv: a file to write the measures to, as one row.
    The other arguments are those of `score`.

    Returns `measures`, by name, and `warnings`. A measure is None where it does not apply or cannot be trusted.
    """
    from tcc_core.features.voice.measuring import measure_file

    if csv:
        outputs.check(Path(csv), ".csv", "a table of measures", exports.is_measure_table)
    found = measure_file(
        open_audio(file, sample_rate_hz, turns, speaker, interviewers, channel, track, task_name(task))
    )
    if csv:
        outputs.write(Path(csv), exports.to_csv(exports.measure_rows([found])))
    return Measures(found)


def speakers(
    file: Audio,
    *,
    voices: int | None = None,
    output: str | Path | None = None,
    sample_rate_hz: int | None = None,
    channel: int | None = None,
    track: int | None = None,
) -> Speakers:
    """Propose who speaks when on one microphone. Returns the number of `voices`, and the DataFrame `turns`.

    voices: how many speak. Without it, one voice is told from two.
    output: a .rttm or .TextGrid file to write. Listen, and then give it to `score` or `measure` as `turns`.
    The other arguments are those of `score`.
    """
    from tcc_core.opening import find_speakers

    if output:
        check_turns_path(Path(output))
    source, name = _source(file, sample_rate_hz)
    proposal, duration_s = find_speakers(source, name, voices, channel, track)
    written = write_turns(Path(output), name, proposal.turns, duration_s) if output else None
    return Speakers(proposal.summary(name), written)
