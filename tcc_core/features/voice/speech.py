"""Measuring connected speech."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from tcc_core.audio.recording import SOUNDS_LIKE_VOWEL, Recording
from tcc_core.features.voice import hum, pitch, steadiness, talk, tracks, trust
from tcc_core.features.voice.conditions import Conditions, conditions_of
from tcc_core.features.voice.envelope import VOWEL_BAND, Envelope, covered, envelope_of
from tcc_core.features.voice.timing import NEARBY, Timing, find_timing
from tcc_core.features.voice.tracks import Tracks
from tcc_core.features.voice.trust import Verdict
from tcc_core.features.voice.turn_times import own_turns
from tcc_core.limits import SHORTEST_S
from tcc_core.progress import Progress

_STRONG_DB, _SOFTER_PHRASE_DB = 15, 10
_STRONG_BESIDE_TALK_DB = 12
_TREND = 301
"""In frames."""


@dataclass(frozen=True)
class _Heard:
    """One recording, before Praat has seen it."""

    recording: Recording
    envelope: Envelope
    hum_db: float
    talk_db: float
    timing: Timing
    level_db: np.ndarray
    is_sounding: np.ndarray
    is_strong: np.ndarray


def _strong(level_db: np.ndarray, talk_db: float) -> np.ndarray:
    """The frames near a syllable's peak, which the room disturbs least. The level is against the stressed ones."""
    if talk_db > talk.NO_TALK:
        return level_db > -_STRONG_BESIDE_TALK_DB
    return level_db > np.clip(maximum_filter1d(level_db, NEARBY), -_SOFTER_PHRASE_DB, 0) - _STRONG_DB


def _hear(recording: Recording) -> _Heard:
    recording, hum_db = hum.without_tones(recording)
    envelope = envelope_of(recording)
    talk_db = talk.background_talk_db(recording, envelope)
    timing = find_timing(envelope, own_turns(recording), talk_db, recording.quality.is_narrow)
    level_db = envelope.level_db(VOWEL_BAND)
    is_sounding = covered(timing.sounding, len(envelope))
    is_strong = is_sounding & _strong(level_db - envelope.loud_db(level_db), talk_db)
    return _Heard(recording, envelope, hum_db, talk_db, timing, level_db, is_sounding, is_strong)


def _trend_db(level_db: np.ndarray, is_voiced: np.ndarray) -> np.ndarray:
    share = uniform_filter1d(is_voiced.astype(float), _TREND)
    return uniform_filter1d(np.where(is_voiced, level_db, 0).astype(float), _TREND) / np.maximum(share, 1 / _TREND)


def _conditions(heard: Sequence[_Heard], pitches_hz: Sequence[np.ndarray]) -> list[tuple[Conditions, float]]:
    return [
        (
            conditions_of(each.recording, each.envelope, each.is_sounding, hertz > 0, each.hum_db, each.talk_db),
            each.recording.speech_s,
        )
        for each, hertz in zip(heard, pitches_hz, strict=True)
        if hertz.any()
    ]


def analyse(
    recordings: Sequence[Recording],
    verdict: Verdict,
    quality_s: float,
    progress: Progress,
    before_quality: Callable[[list[Tracks]], None],
) -> list[Tracks]:
    """Adds what it finds to `verdict`. There are no tracks of too little speech, or of a sustained vowel.

    Voice quality takes most of the time. `before_quality` gets the tracks when they lack only that.
    """
    heard = [_hear(recording) for recording in recordings]
    if any(steadiness.is_all_vowel(each.envelope) for each in heard):
        verdict.flag("wrong_task", SOUNDS_LIKE_VOWEL)
        return []
    if sum(recording.speech_s for recording in recordings) < SHORTEST_S:
        return []
    recordings, sounding = [each.recording for each in heard], [each.timing.sounding for each in heard]
    if not (register := pitch.fit_register(recordings, sounding, [each.is_strong for each in heard])):
        return []
    pitches_hz = [
        pitch.track(each.recording, each.timing.sounding, register.range_hz, progress) * each.is_strong
        for each in heard
    ]
    trust.judge_conditions(_conditions(heard, pitches_hz), verdict)
    trust.judge_register(register, verdict)
    voiced, strong = sum(map(np.count_nonzero, pitches_hz)), sum(np.count_nonzero(each.is_strong) for each in heard)
    trust.judge_voicing(voiced / strong, register, verdict)
    found = [
        Tracks(
            pitch_hz=hertz,
            level_db=each.level_db,
            trend_db=_trend_db(each.level_db, hertz > 0),
            power=tracks.full_scale_power(each.recording, each.envelope),
            timing=each.timing,
            quality=tracks.unknown_quality(len(hertz)),
            span=(0, each.recording.wave.duration_s),
        )
        for each, hertz in zip(heard, pitches_hz, strict=True)
    ]
    before_quality(found)
    qualities = tracks.analyse_quality(recordings, sounding, pitches_hz, register, quality_s)
    return [replace(each, quality=quality) for each, quality in zip(found, qualities, strict=True)]
