"""Noticing that a recording starts again: its first words come a second time, after a pause."""

import numpy as np
from scipy.fft import dct

from tcc_core.features.voice.envelope import columns, covered, decibels
from tcc_core.features.voice.praat import STEP_S
from tcc_core.features.voice.tracks import Tracks

SAME_WORDS = 0.36
"""The mean distance between two sayings of a phrase, frame by frame, is below this."""
_SHORTEST_S, _LONGEST_S, _SEARCHED_S = 1.2, 3.0, 300
_COEFFICIENTS, _RANGE_DB, _EVERY = 10, 45, 2
_SLACK = 8
"""The frames after a pause in which the second saying may begin."""


def _shapes(tracks: Tracks, frames: np.ndarray) -> np.ndarray:
    """Each frame's cepstrum, against the recording's own mean and spread, at length 1."""
    level_db = decibels(tracks.power[frames, columns((150, 7000))])
    cepstra = dct(np.maximum(level_db, np.quantile(level_db, 0.99) - _RANGE_DB), axis=1)[:, :_COEFFICIENTS]
    cepstra = (cepstra - cepstra.mean(0)) / (cepstra.std(0) + 1e-9)
    return cepstra / (np.linalg.norm(cepstra, axis=1, keepdims=True) + 1e-9)


def _best_match(distances: np.ndarray, may_start: np.ndarray) -> tuple[float, int]:
    """The mean distance and the start of the best path through (opening, later), at half to twice the pace."""
    positions = np.arange(distances.shape[1])
    moving, waiting = np.where(may_start, distances[0], np.inf), np.full(len(positions), np.inf)
    moving_start = waiting_start = positions
    for row in distances[1:]:
        either, start = np.minimum(moving, waiting), np.where(moving <= waiting, moving_start, waiting_start)
        waiting, waiting_start = moving + row, moving_start
        one, two = (np.r_[np.full(step, np.inf), either[:-step]] for step in (1, 2))
        moving, moving_start = np.minimum(one, two) + row, np.where(one <= two, np.roll(start, 1), np.roll(start, 2))
    return float(moving.min() / len(distances)), int(moving_start[moving.argmin()])


def restart(tracks: Tracks) -> tuple[float, float]:
    """How far the first words lie from their nearest repeat, and the time of that. It is infinite without any."""
    phrases = [phrase for phrase in tracks.sounding if phrase[0] < _SEARCHED_S]
    ends_s = np.cumsum([end - start for start, end in phrases])
    if not len(ends_s) or ends_s[-1] < 2 * _SHORTEST_S:
        return np.inf, 0
    frames = np.flatnonzero(covered(phrases, len(tracks.pitch_hz)))[::_EVERY]
    opening = round(min(ends_s[np.searchsorted(ends_s, _SHORTEST_S)], _LONGEST_S) / STEP_S / _EVERY)
    later = frames[opening:]
    if len(later) < opening / 2:
        return np.inf, 0
    may_start = np.zeros(len(later), bool)
    for start, _ in phrases:
        may_start |= (later >= start / STEP_S - 1) & (later < start / STEP_S + _SLACK * _EVERY)
    shapes = _shapes(tracks, frames)
    distance, start = _best_match(1 - shapes[:opening] @ shapes[opening:].T, may_start)
    return distance, float(later[start] * STEP_S)
