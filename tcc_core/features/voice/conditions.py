"""What the room, the microphone and the line did to a recording of speech, as numbers. `trust.py` judges them."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from tcc_core.audio.recording import STANDARD_POWER, Recording
from tcc_core.features.voice.envelope import (
    EDGES_HZ,
    HOP,
    SPEECH_BAND,
    Band,
    Envelope,
    columns,
    covered,
    decibels,
    runs,
)
from tcc_core.records.recordings import Quality

_AWAY, _FEWEST_QUIET = 15, 20
"""In frames: how far from any sound the background is read, and how many that takes."""
_CLEAR_DB = 40
_UNDER_SPEECH, _SURELY_NOISE_DB = 0.1, 8
_FALL, _FEWEST_STRONG, _FEWEST_SOUNDING = 5, 300, 800
_HOLE_DB, _BESIDE_HOLE_DB = 55, 15
_SHORTEST_HOLE, _LONGEST_HOLE = 3, 60
"""In blocks of 5 ms. Creak has shorter silences between its pulses."""
_FEWEST_HOLES = 3


@dataclass(frozen=True)
class Conditions:
    """A number that the recording is too short to give is NaN, and trips no rule."""

    quality: Quality
    hum_db: float
    """The tones that were taken out, against the speech."""
    talk_db: float
    """Other talk, against the stressed syllables."""
    snr_db: float
    """The vowels above the background."""
    band_snr_db: float
    """The same band by band, up to 5 kHz. A hiss that is faint on the whole still covers the high harmonics."""
    high_snr_db: float
    """The same from 2 to 5 kHz, where the higher formants lie."""
    bustle_db: float
    """What is left in the pauses once the steady background is taken off, against the stressed syllables."""
    fall_db: float
    """How fast the sound can die away, in 50 ms. A room's echo slows that."""
    headroom_db: float
    """The stressed syllables above the usual level. Automatic gain flattens that."""
    holes_per_min: float


def background(envelope: Envelope, is_sounding: np.ndarray) -> np.ndarray:
    """The frames that are away from the participant's sound, and from other speakers' turns."""
    is_others = ~envelope.is_own & (envelope.speech_probability > 0.3)
    return ~maximum_filter1d(is_sounding | is_others, 2 * _AWAY + 1)


def _between(is_sounding: np.ndarray) -> np.ndarray:
    """A cue or a cough before the first word says nothing of the pauses."""
    return np.maximum.accumulate(is_sounding) & np.maximum.accumulate(is_sounding[::-1])[::-1]


def _own_quality(recording: Recording) -> Quality:
    """Clipping is counted over the whole file, where it may be all the interviewer's."""
    if not (recording.own_turns and recording.quality.clipped):
        return recording.quality
    peaks = np.concatenate([np.abs(frames).max(1) for frames in recording.wave.frames(HOP)])
    is_own = covered(recording.speech_spans_s, len(peaks))
    is_at_peak = peaks > 0.8 * peaks.max()
    ratio = is_at_peak[is_own].mean() / is_at_peak.mean()
    return recording.quality.but(clipped=recording.quality.clipped * min(float(ratio), 1))


def _noise(envelope: Envelope, is_quiet: np.ndarray) -> np.ndarray:
    """In each band. Without quiet frames, it is the least that the band ever holds."""
    if np.count_nonzero(is_quiet) >= _FEWEST_QUIET:
        return np.median(envelope.power[is_quiet], axis=0)
    return np.quantile(envelope.power[envelope.is_own], 0.01, axis=0)


def _mean_snr_db(voice: np.ndarray, noise: np.ndarray, band: Band) -> float:
    ratios_db = np.clip(decibels(voice) - decibels(noise), 0, _CLEAR_DB)
    return float(np.average(ratios_db[columns(band)], weights=np.diff(EDGES_HZ)[columns(band)]))


def _fall_db(envelope: Envelope, is_strong: np.ndarray, noise: np.ndarray) -> float:
    if np.count_nonzero(is_strong) < _FEWEST_STRONG:
        return np.nan
    level_db = decibels((envelope.power + noise + 1e-9 * STANDARD_POWER)[:, columns((400, 3400))])
    falls_db = (level_db[:-_FALL] - level_db[_FALL:])[is_strong[:-_FALL]]
    return float(np.quantile(falls_db, 0.97, axis=0).mean())


def _headroom_db(envelope: Envelope, is_sounding: np.ndarray) -> float:
    if np.count_nonzero(is_sounding) < _FEWEST_SOUNDING:
        return np.nan
    level_db = decibels(uniform_filter1d(envelope.power.sum(1), 3))
    usual_db, stressed_db = np.quantile(level_db[is_sounding], [0.5, 0.9])
    return float(stressed_db - usual_db)


def count_holes(recording: Recording, is_own: np.ndarray) -> int:
    """Moments at which loud sound stops dead and starts again, as when a call loses packets. No voice can do that."""
    power = np.concatenate([frames.var(1) for frames in recording.wave.frames(HOP // 2)])
    level_db = decibels(power) - recording.quality.level_db
    starts, stops = runs(level_db < -_HOLE_DB).T
    padded_db = np.pad(level_db, 2, constant_values=-np.inf)
    before_db = np.maximum(padded_db[starts], padded_db[starts + 1])
    after_db = np.maximum(padded_db[stops + 2], padded_db[stops + 3])
    is_abrupt = np.minimum(before_db, after_db) > -_BESIDE_HOLE_DB
    is_hole = is_abrupt & (stops - starts >= _SHORTEST_HOLE) & (stops - starts <= _LONGEST_HOLE)
    return int(np.count_nonzero(is_hole & is_own[np.minimum(starts // 2, len(is_own) - 1)]))


def conditions_of(
    recording: Recording,
    envelope: Envelope,
    is_sounding: np.ndarray,
    is_strong: np.ndarray,
    hum_db: float,
    talk_db: float,
) -> Conditions:
    """`is_strong` marks the frames that the voice is measured in, of which there must be some."""
    voice, total = np.median(envelope.power[is_strong], axis=0), envelope.power.sum(1)
    top_hz = 3400 if recording.quality.is_narrow else 5000
    is_quiet = background(envelope, is_sounding) & envelope.is_heard
    is_pause = is_quiet & _between(is_sounding) & envelope.is_own
    has_pauses = np.count_nonzero(is_pause) >= _FEWEST_QUIET
    noise = _noise(envelope, is_pause if has_pauses else is_quiet)
    # A noise gate, or an editor, empties the pauses and leaves the noise under the speech.
    under_speech = np.quantile(envelope.power[is_sounding], _UNDER_SPEECH, axis=0)
    if _mean_snr_db(voice, under_speech, (2000, top_hz)) < _SURELY_NOISE_DB:
        noise = np.maximum(noise, under_speech)
    level_db = envelope.level_db(SPEECH_BAND)
    holes = count_holes(recording, envelope.is_own)
    return Conditions(
        quality=_own_quality(recording),
        hum_db=hum_db,
        talk_db=talk_db,
        snr_db=float(decibels(np.median(total[is_strong])) - decibels(noise.sum())),
        band_snr_db=_mean_snr_db(voice, noise, (150, top_hz)),
        high_snr_db=_mean_snr_db(voice, noise, (2000, top_hz)),
        bustle_db=float(np.quantile(level_db[is_pause], 0.8)) - envelope.loud_db(level_db) if has_pauses else np.nan,
        fall_db=_fall_db(envelope, is_strong, noise),
        headroom_db=_headroom_db(envelope, is_sounding),
        holes_per_min=60 * holes / recording.speech_s if holes >= _FEWEST_HOLES else 0,
    )
