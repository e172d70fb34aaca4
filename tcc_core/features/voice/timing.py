"""When the participant sounds, where they pause, and their syllables.

A level alone would take soft ends of sentences for pauses, and the speech detector alone lags by an amount that
depends on the room. So the detector says where speech may be, and a level against the syllables nearby sets its edges.
"""

import bisect
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d
from scipy.signal import find_peaks

from tcc_core import spans
from tcc_core.features.voice.envelope import (
    SPEECH_BAND,
    VOWEL_BAND,
    Envelope,
    Span,
    columns,
    covered,
    decibels,
    in_seconds,
    runs,
)
from tcc_core.features.voice.praat import STEP_S

SHORTEST_PAUSE_S = 0.3
PAUSE_MARGIN_S = 0.05
"""A silence this close to the shortest pause counts in part, so that one frame cannot add or remove a whole pause."""
NEARBY = 81
"""The frames, about a moment, whose loudest sets its standard."""
_POSSIBLE_SPEECH, _STRONG_VOWEL_DB = 0.1, 12
_DETECTOR_LAG = 6
_SOFTEST_PHRASE_DB, _UNDER_TALK_DB = 20, 6
_SOFTEST_VOWEL_DB, _SHORTEST_VOWEL, _SHORTEST_SOUND = 32, 4, 8
_LOW_BAND, _HISS_BAND = (250, 2500), (2500, 8000)
_SMOOTHING, _OVER_TALK_DB = 1.6, 2
_DIP_DB, _SOFTEST_SYLLABLE_DB, _BELOW_NEARBY_DB, _OVER_HISS_DB, _SHORTEST_SYLLABLE = 2, 30, 18, 5, 8


class _Edges(NamedTuple):
    probability: float
    below_nearby_db: float


_FULL_BAND, _TELEPHONE = _Edges(0.85, 28), _Edges(0.45, 34)
"""A telephone weakens the hisses and hums that words end in, and makes the detector less sure."""


@dataclass(frozen=True)
class Timing:
    sounding: list[Span]
    silences: list[Span]
    """Those between the sounds of one turn that are long enough to count as a pause, at least in part."""
    syllables_s: np.ndarray


def pause_weights(lengths_s: np.ndarray) -> np.ndarray:
    return np.clip(0.5 + (lengths_s - SHORTEST_PAUSE_S) / (2 * PAUSE_MARGIN_S), 0, 1)


def _may_be_speech(envelope: Envelope, vowel_db: np.ndarray, edges: _Edges) -> np.ndarray:
    """The detector wavers at a dropout, so a strong vowel beside speech counts too."""
    probability = envelope.speech_probability
    is_strong = (vowel_db > -_STRONG_VOWEL_DB) & (maximum_filter1d(probability, 31) > _POSSIBLE_SPEECH)
    return envelope.is_own & ((probability > edges.probability) | is_strong)


def _sounds(envelope: Envelope, talk_db: float, edges: _Edges) -> list[Span]:
    level_db, vowel_db = envelope.level_db(SPEECH_BAND), envelope.level_db(VOWEL_BAND)
    level_db, vowel_db = level_db - envelope.loud_db(level_db), vowel_db - envelope.loud_db(vowel_db)
    is_speech = _may_be_speech(envelope, vowel_db, edges)
    nearby_db = np.clip(maximum_filter1d(np.where(is_speech, level_db, -np.inf), NEARBY), -_SOFTEST_PHRASE_DB, 5)
    is_speech = np.convolve(is_speech, np.ones(_DETECTOR_LAG + 1))[_DETECTOR_LAG:] > 0
    least_db = np.maximum(nearby_db - edges.below_nearby_db, talk_db - _UNDER_TALK_DB)
    is_sound = is_speech & envelope.is_own & (level_db > least_db)

    # A breath or a click has no vowel.
    vowels = np.r_[0, np.cumsum((envelope.speech_probability > 0.5) & (vowel_db > max(-_SOFTEST_VOWEL_DB, talk_db)))]
    starts, stops = runs(is_sound, bridged=_SHORTEST_SOUND).T
    is_kept = (stops - starts >= _SHORTEST_SOUND) & (vowels[stops] - vowels[starts] >= _SHORTEST_VOWEL)
    return in_seconds(np.stack([starts, stops], axis=1)[is_kept])


def _sounding_and_silences(sounds: list[Span], turns: list[Span]) -> tuple[list[Span], list[Span]]:
    """Silence before a turn's first sound, and after its last, is no pause."""
    sounding: list[Span] = []
    silences, starts, last_turn = [], [start for start, _ in turns], -1
    for start, end in spans.intersect(sounds, turns):
        turn = bisect.bisect_right(starts, start)
        if turn == last_turn and start - sounding[-1][1] <= SHORTEST_PAUSE_S - PAUSE_MARGIN_S:
            start = sounding.pop()[0]
        elif turn == last_turn:
            silences.append((sounding[-1][1], start))
        sounding.append((start, end))
        last_turn = turn
    return sounding, silences


def _syllables(envelope: Envelope, is_sounding: np.ndarray, talk_db: float) -> np.ndarray:
    """Peaks of the vowels' band. A vowel is told from a hiss by its spectrum, since a creaky one has no clear pitch."""
    if not is_sounding.any():
        return np.zeros(0, int)
    background = envelope.background[columns(VOWEL_BAND)]
    power = gaussian_filter1d(envelope.power[:, columns(VOWEL_BAND)], _SMOOTHING, axis=0)
    level_db = decibels(np.maximum(power - background, 0).sum(1) + 0.3 * background.sum())
    level_db -= envelope.loud_db(level_db)
    softest_db = max(-_SOFTEST_SYLLABLE_DB, talk_db + _OVER_TALK_DB)
    least_db = np.maximum(maximum_filter1d(level_db, NEARBY) - _BELOW_NEARBY_DB, softest_db)
    peaks, _ = find_peaks(level_db, height=least_db, distance=_SHORTEST_SYLLABLE, prominence=_DIP_DB, wlen=100)
    is_vowel = envelope.level_db(_LOW_BAND) > envelope.level_db(_HISS_BAND) + _OVER_HISS_DB
    return peaks[(is_sounding & is_vowel)[peaks]]


def find_timing(envelope: Envelope, turns: list[Span], talk_db: float, is_narrow: bool) -> Timing:
    """`talk_db` is how loud other talk in the background gets, against the participant. Nothing below it counts."""
    sounds = _sounds(envelope, talk_db, _TELEPHONE if is_narrow else _FULL_BAND)
    sounding, silences = _sounding_and_silences(sounds, turns)
    return Timing(sounding, silences, _syllables(envelope, covered(sounding, len(envelope)), talk_db) * STEP_S)
