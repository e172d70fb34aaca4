"""Judging a take while the participant waits. It uses no Praat, so it is quicker and rougher than the review."""

import functools
from dataclasses import dataclass

import numpy as np

from tcc_core import limits
from tcc_core.audio.decode import Decoded, decode
from tcc_core.audio.quality import decibels
from tcc_core.audio.recording import Recording, detect_speech
from tcc_core.audio.waveform import FRAME, RATE_HZ, Waveform
from tcc_core.errors import TccError
from tcc_core.features.voice import envelope, steadiness, vowel
from tcc_core.features.voice.trust import CLIPPED_VOWEL
from tcc_core.records.protocols import Task
from tcc_core.records.recordings import READING, VOWEL, AudioStats
from tcc_core.records.sittings import MicrophoneCheck

QUIET_S, CHECK_S = 3, 10
"""The microphone check's silence, and its whole length."""
_CLICK_S = 0.5
"""In which the press of the button dies away."""
_TOO_QUIET_DB = -45
_NOISY_DB, _NOISY_VOWEL_DB = 24, 30
"""Of the voice above the room. At about these, the voice measures begin to be left empty."""
_AT_THE_END_S = 0.5
_NAME = "The take"


@dataclass(frozen=True)
class Judged:
    faults: list[str]
    """Each is the key of a phrase."""
    stats: AudioStats | None = None
    """Of a take that the cohort could use, with or without faults."""
    check: MicrophoneCheck | None = None


@functools.cache
def prepare() -> None:
    """Loads the speech detector, which takes seconds, before anyone waits for it."""
    wave = Waveform()
    wave.append(np.random.default_rng(0).normal(size=RATE_HZ).astype(np.float32))
    _heard_as(Decoded(wave), "")


def _heard_as(decoded: Decoded, task: str) -> Recording | None:
    try:
        return detect_speech(decoded, _NAME, task=task)
    except TccError:  # it holds nothing of that kind
        return None


def _decoded(audio: bytes) -> Decoded | None:
    try:
        return decode(audio, _NAME)
    except TccError:  # it is empty, or digital silence
        return None


def _faults(**applies: bool) -> list[str]:
    return [fault for fault, does in applies.items() if does]


def _judge_vowel(decoded: Decoded, task: Task) -> Judged:
    recording = _heard_as(decoded, VOWEL)
    held = vowel.length_and_snr(recording) if recording else None
    if recording is None or held is None:
        return Judged(["not_a_vowel" if recording or _heard_as(decoded, "") else "nothing_heard"])
    length_s, snr_db = held
    faults = _faults(
        too_quiet=recording.quality.level_db < _TOO_QUIET_DB,
        clipped=recording.quality.clipped > CLIPPED_VOWEL,
        noisy=snr_db < _NOISY_VOWEL_DB,
        too_short=length_s < task.least_s,
    )
    return Judged(faults, recording.stats())


def _is_a_vowel(decoded: Decoded, speech: Recording | None) -> bool:
    heard = speech or _heard_as(decoded, VOWEL)
    return heard is not None and steadiness.is_all_vowel(envelope.envelope_of(heard))


def _judge_speech(decoded: Decoded, task: Task) -> Judged:
    """Its length runs from the first word to the last. Pauses are what is studied, and must not cost a take."""
    recording = _heard_as(decoded, task.name)
    if _is_a_vowel(decoded, recording):
        return Judged(["not_speech"])
    if recording is None:
        return Judged(["nothing_heard"])
    first_s, last_s = recording.speech_spans_s[0][0], recording.speech_spans_s[-1][1]
    is_usable = recording.speech_s >= limits.SHORTEST_S
    faults = _faults(
        too_quiet=recording.quality.level_db < _TOO_QUIET_DB,
        clipped=recording.quality.is_clipped,
        noisy=is_usable and recording.quality.snr_db < _NOISY_DB,
        too_short=last_s - first_s < task.least_s or not is_usable,
        cut_off=task.kind == READING and last_s > task.most_s - _AT_THE_END_S,
    )
    return Judged(faults, recording.stats() if is_usable else None)


def judge_take(audio: bytes, task: Task) -> Judged:
    if (decoded := _decoded(audio)) is None:
        return Judged(["nothing_heard"])
    return _judge_vowel(decoded, task) if task.kind == VOWEL else _judge_speech(decoded, task)


def judge_check(audio: bytes) -> Judged:
    """Of `QUIET_S` in which nobody should speak, and then some speech."""
    decoded = _decoded(audio)
    if decoded is None or decoded.wave.duration_s <= QUIET_S or (recording := _heard_as(decoded, "")) is None:
        return Judged(["nothing_heard"])
    first, last = (round(seconds * RATE_HZ) // FRAME * FRAME for seconds in (_CLICK_S, QUIET_S))
    room_db = decibels(float(np.median(recording.wave.read(first, last).reshape(-1, FRAME).var(axis=1))))
    voice_db = recording.quality.level_db
    faults = _faults(
        too_quiet=voice_db < _TOO_QUIET_DB, clipped=recording.quality.is_clipped, noisy=voice_db - room_db < _NOISY_DB
    )
    return Judged(faults, check=MicrophoneCheck(room_db=round(room_db, 1), voice_db=round(voice_db, 1)))
