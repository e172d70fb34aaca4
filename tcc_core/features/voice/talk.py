"""Other talk behind the participant: a television, a radio, or the next room.

People also drop their own voice by 20 dB, so a level cannot settle it. Soft speech is somebody else's where it turns up
in many of the gaps between the loud phrases, and has another voiceprint.
"""

import dataclasses

import numpy as np
from scipy.ndimage import maximum_filter1d

from tcc_core.audio import voiceprints
from tcc_core.audio.recording import Recording
from tcc_core.audio.voice_clusters import unit
from tcc_core.features.voice.envelope import HOP, VOWEL_BAND, Envelope, runs

NO_TALK = -np.inf
_LOUD_DB = (11, 7)
"""The participant's phrases reach this close to the stressed syllables. Loud talk shows only by the second."""
_FAINTEST_DB, _RISE_DB, _SHORTEST_PAUSE = 34, 6, 25
_SHORTEST_GAP, _ECHO, _ONSET = 60, 25, 12
"""In frames: a gap between loud phrases, and what is left out at its start and its end."""
_SHORTEST_TALK, _LEAST_SHARE, _FEWEST_GAPS = 12, 0.1, 2
_LEAST_DISTANCE, _ENOUGH_EVIDENCE = 0.35, 0.95
"""Between the voiceprints, and of that distance and the share of gaps with talk together."""
_MOST_STRETCHES = 60


def _talk_in(gap: tuple[int, int], level_db: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Its frames that hold speech, other than the end of the participant's phrase before it.

    That may trail off as far as the first pause. Its echo only falls, so talk must rise from the quietest so far.
    """
    level_db, probability = level_db[gap[0] : gap[1]], probability[gap[0] : gap[1]]
    is_speech = (level_db > -_FAINTEST_DB) & (probability > 0.5)
    pauses = [start for start, stop in runs(~is_speech) if stop - start >= _SHORTEST_PAUSE]
    is_speech[: pauses[0] if pauses else 0] = False
    return gap[0] + np.flatnonzero(is_speech & (level_db > np.minimum.accumulate(level_db) + _RISE_DB))


def _voiceprint(recording: Recording, stretches: np.ndarray, level_db: float) -> np.ndarray:
    """Of stretches of frames whose loud moments are at that level, as the network expects speech at a standard one."""
    levelled = dataclasses.replace(
        recording, quality=recording.quality.but(level_db=recording.quality.level_db + level_db)
    )
    sampled = stretches[:: -(-len(stretches) // _MOST_STRETCHES)] * HOP
    return unit(voiceprints.describe(levelled, [(start, stop) for start, stop in sampled.tolist()]).vectors.sum(0))


def _talk_db(recording: Recording, envelope: Envelope, level_db: np.ndarray, loud_db: float) -> float:
    probability = envelope.speech_probability
    is_loud = (level_db > -loud_db) & (maximum_filter1d(probability, 21) > 0.3)
    phrases = runs(is_loud & envelope.is_own, bridged=_SHORTEST_GAP)
    gaps = [
        (start, stop)
        for start, stop in zip(phrases[:-1, 1] + _ECHO, phrases[1:, 0] - _ONSET, strict=True)
        if envelope.is_own[start:stop].all()
    ]
    talk = [frames for gap in gaps if len(frames := _talk_in(gap, level_db, probability)) >= _SHORTEST_TALK]
    if len(talk) < max(_FEWEST_GAPS, _LEAST_SHARE * len(gaps)):
        return NO_TALK

    talk_db = float(np.quantile(level_db[np.concatenate(talk)], 0.9))
    soft = _voiceprint(recording, np.array([(frames[0], frames[-1]) for frames in talk]), talk_db)
    distance = 1 - soft @ _voiceprint(recording, phrases, 0)
    is_other = distance > _LEAST_DISTANCE and distance + len(talk) / len(gaps) > _ENOUGH_EVIDENCE
    return talk_db if is_other else NO_TALK


def background_talk_db(recording: Recording, envelope: Envelope) -> float:
    """How loud it gets, against the participant's stressed syllables. `NO_TALK` if there is none."""
    level_db = envelope.level_db(VOWEL_BAND)
    level_db -= envelope.loud_db(level_db)
    for loud_db in _LOUD_DB:
        if (talk_db := _talk_db(recording, envelope, level_db, loud_db)) > NO_TALK:
            return talk_db
    return NO_TALK
