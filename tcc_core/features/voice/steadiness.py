"""Telling a sustained vowel from speech: its spectrum keeps one shape."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from tcc_core import spans
from tcc_core.audio.recording import SOUNDS_LIKE_VOWEL, Recording
from tcc_core.features.voice.envelope import (
    VOWEL_BAND,
    Envelope,
    Span,
    columns,
    decibels,
    envelope_of,
    in_seconds,
    runs,
)
from tcc_core.features.voice.praat import STEP_S
from tcc_core.limits import SHORTEST_S

_STEADY_DB, _STEADY_IF_LONG_DB, _LONG_S = 2.8, 3.4, 2
"""In a room, a long vowel's spectrum shifts as its pitch drifts."""
_DEEPEST_BAND_DB = 30
_SHORTEST_HELD_S, _HELD_SHARE = 1.5, 0.8
_LONGEST_VOWELS_S = 120
"""Of a recording that is looked at for vowels before it is scored."""


def shape_change_db(envelope: Envelope, span: Span) -> float:
    """How far a frame's spectrum usually lies from the stretch's own, whatever its level."""
    power = envelope.power[round(span[0] / STEP_S) : round(span[1] / STEP_S), columns(VOWEL_BAND)]
    power = uniform_filter1d(power, 5, axis=0)
    shape_db = decibels(power / (power.sum(1, keepdims=True) + 1e-14) + 10 ** (-_DEEPEST_BAND_DB / 10))
    return float(np.median(np.sqrt(np.mean((shape_db - np.median(shape_db, axis=0)) ** 2, axis=1))))


def is_steady(envelope: Envelope, span: Span) -> bool:
    return shape_change_db(envelope, span) < (_STEADY_IF_LONG_DB if span[1] - span[0] >= _LONG_S else _STEADY_DB)


def _vowels_if_all(envelope: Envelope) -> list[Span]:
    """The held vowels, if they are nearly all that is loud in a recording."""
    level_db = decibels(envelope.power[:, columns(VOWEL_BAND)].sum(1))
    loud = in_seconds(runs(envelope.is_own & (level_db > np.quantile(level_db[envelope.is_own], 0.95) - 10)))
    held = [(a, b) for a, b in loud if b - a >= _SHORTEST_HELD_S and is_steady(envelope, (a, b))]
    return held if spans.length(held) > _HELD_SHARE * spans.length(loud) else []


def is_all_vowel(envelope: Envelope) -> bool:
    return bool(_vowels_if_all(envelope))


def sounds_like_vowel(recording: Recording) -> bool:
    """Of one that was opened as speech. The speech detector keeps little of most vowels, and all of some.

    Softer speech beside a vowel, or beside a recorder's beep, is still speech.
    """
    if SOUNDS_LIKE_VOWEL in recording.warnings:
        return True
    if recording.wave.duration_s > _LONGEST_VOWELS_S or not (held := _vowels_if_all(envelope_of(recording))):
        return False
    return spans.length(spans.subtract(recording.speech_spans_s, held)) < SHORTEST_S
