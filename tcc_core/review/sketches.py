"""What the review needs to know of one recording, and where the cache keeps that."""

import contextlib
from pathlib import Path

from tcc_core import workspace
from tcc_core.audio.decode import DECODING_REVISION
from tcc_core.errors import TccError
from tcc_core.features.voice.extractor import Measures
from tcc_core.records.base import Document, Record, parse
from tcc_core.records.recordings import AudioFile

REVISION = 1
"""Raise it with any change to a sketch, or to the voiceprints or the search for speakers."""


class Setup(Record):
    """What the microphone and the room made of a recording of speech."""

    spectrum_db: list[float]
    """Of the voice, in the bands from 150 Hz to 7 kHz."""
    snr_db: float
    fall_db: float | None
    is_narrow: bool


class Sketch(Document):
    speech_s: float
    reasons: dict[str, str]
    """By quality flag."""
    pitch_hz: float | None = None
    voiceprint: list[float] | None = None
    """Of the participant's speech. A vowel has none."""
    setup: Setup | None = None
    second_voice: float | None = None
    """The distance to another voice, if there may be one and no turns keep it out."""
    restart_s: float | None = None
    """Where its first words come again."""


def sketch_path(file: AudioFile) -> Path:
    turns = file.turns_in_use
    made_of = DECODING_REVISION, Measures.latest_revision, REVISION, file.task, file.kept, turns and turns.timeline
    return workspace.folder("cache") / f"{file.sound_key}.sketch.{workspace.digest(*made_of)[:8]}.json"


def cached_sketch(file: AudioFile) -> Sketch | None:
    with contextlib.suppress(TccError, FileNotFoundError):
        return parse(Sketch, workspace.read(sketch_path(file)), "A cache entry")
    return None


def fault_prefix(file: AudioFile) -> str:
    """What the reason why a recording could not be sketched begins with."""
    return f"Recording {file.number}: "
