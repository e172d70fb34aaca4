"""Which measures a recording's faults spoil. docs/measures.md shows how well these rules hold."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tcc_core.audio.recording import Recording
from tcc_core.features.voice.conditions import Conditions
from tcc_core.features.voice.definitions import FLAGS, LITTLE_SPEECH_S, MEASURES
from tcc_core.features.voice.pitch import HIGHEST_VOICE_HZ, Register
from tcc_core.features.voice.talk import NO_TALK
from tcc_core.records.recordings import INTERVIEW, Quality

_LITTLE_VOWEL_S = 1
CLIPPED_VOWEL = 0.03
"""Every period of a steady vowel comes close to its peak, so far more samples lie there than in speech."""
_AUDIBLE_HUM_DB = -30
_SPOILING_SHARE = 0.25
"""Of a task's speech. A fault in less of it is drowned by its other recordings."""

_RATES = ("speech_rate_syl_s", "articulation_rate_syl_s")
_PAUSE_SUMS = ("pause_rate_per_min", "pause_fraction", "pause_total_s", "speaking_time_s")
_PAUSES = ("pause_mean_s", "pause_sd_s", *_PAUSE_SUMS)
_PITCH = ("f0_median_hz", "f0_sd_st")
_LOUDNESS = ("intensity_sd_db", "speech_level_db")
_CLARITY = ("cpps_db", "hnr_db")
_FORMANTS = ("f1_hz", "f2_hz")
_SPECTRUM = ("alpha_ratio_db", *_FORMANTS)
_PERTURBATION = ("jitter_percent", "shimmer_percent")

_NOISY = "The recording is noisy, which lowers voice clarity and harmonics."
_HUM = "A steady hum was taken out before measuring."
_DROPOUTS = "The sound drops out again and again, as on a poor call."


@dataclass
class Verdict:
    reasons: dict[str, str] = field(default_factory=dict)
    emptied: dict[str, set[str]] = field(default_factory=dict)
    """Both by flag."""
    remarks: list[str] = field(default_factory=list)
    """What could not be judged."""
    conditions: list[Conditions] = field(default_factory=list)
    """Of the recordings of speech that were judged."""

    def flag(self, name: str, reason: str, emptied: Iterable[str] = ()) -> None:
        self.reasons.setdefault(name, reason)
        self.emptied.setdefault(name, set()).update(emptied)

    @property
    def flags(self) -> list[str]:
        return [name for name in FLAGS if name in self.reasons]

    @property
    def untrusted(self) -> set[str]:
        return set().union(*self.emptied.values())

    @property
    def warnings(self) -> list[str]:
        return [*map(self.warning, self.flags), *self.remarks]

    def warning(self, name: str) -> str:
        titles = "; ".join(measure.title for measure in MEASURES.values() if measure.name in self.emptied[name])
        return f"{self.reasons[name]} Left empty: {titles}." if titles else self.reasons[name]


class _Rule(NamedTuple):
    flag: str
    applies: Callable[[Conditions], bool]
    emptied: tuple[str, ...]


def _is_evened_out(found: Conditions) -> bool:
    """Clipping flattens the level too, and has its own flag."""
    return not found.quality.is_clipped and found.headroom_db < (3.7 if found.snr_db < 32 else 2.5)


def _bustle_db(found: Conditions) -> float:
    """Talk has its own flag."""
    return found.bustle_db if found.talk_db == NO_TALK else -math.inf


def _has_echo(found: Conditions) -> bool:
    """Noise and automatic gain also slow the fall, and have their own flags."""
    return found.band_snr_db >= 16 and not _is_evened_out(found) and found.fall_db < 14.5


_SPEECH_REASONS = {
    "hum": _HUM,
    "noisy": _NOISY,
    "background_talk": "There seems to be other talk in the background, such as a television.",
    "echo": "The room echoes, or the microphone is far away, which lowers voice clarity and harmonics.",
    "automatic_gain": "The level seems to have been evened out, as by automatic gain: turn that off if you can.",
    "clipped": "The recording is clipped.",
    "narrow_band": "The band is narrow, as on a telephone.",
    "dropouts": _DROPOUTS,
}
_SPEECH_RULES = [
    _Rule("hum", lambda found: found.hum_db > _AUDIBLE_HUM_DB, ()),
    _Rule("noisy", lambda found: found.band_snr_db < 16 or found.snr_db < 27, ()),
    _Rule("noisy", lambda found: found.band_snr_db < 11, ("cpps_db",)),
    _Rule("noisy", lambda found: found.snr_db < 24, (*_CLARITY, *_PAUSE_SUMS, "intensity_sd_db")),
    _Rule("noisy", lambda found: found.high_snr_db < 6, _FORMANTS),
    _Rule("noisy", lambda found: _bustle_db(found) > -25, (*_PAUSES, "intensity_sd_db", "articulation_rate_syl_s")),
    _Rule("noisy", lambda found: found.snr_db < 15, (*_PAUSES, "intensity_sd_db", *_SPECTRUM)),
    _Rule("noisy", lambda found: found.snr_db < 10 or _bustle_db(found) > -20, _RATES),
    _Rule("background_talk", lambda found: found.talk_db > NO_TALK, (*_PAUSES, *_CLARITY, "intensity_sd_db")),
    _Rule("background_talk", lambda found: found.talk_db > NO_TALK, ("articulation_rate_syl_s",)),
    _Rule("background_talk", lambda found: found.talk_db > -15, (*_RATES, "f0_sd_st", *_LOUDNESS, *_SPECTRUM)),
    _Rule("echo", _has_echo, ()),
    _Rule("echo", lambda found: _has_echo(found) and found.fall_db < 12.7, (*_CLARITY, "intensity_sd_db")),
    _Rule("echo", lambda found: _has_echo(found) and found.fall_db < 11.5, (*_RATES, *_PAUSES, *_FORMANTS, *_LOUDNESS)),
    _Rule("automatic_gain", _is_evened_out, (*_RATES, *_PAUSES, *_LOUDNESS, "cpps_db")),
    _Rule("clipped", lambda found: found.quality.is_clipped, (*_CLARITY, "alpha_ratio_db", *_LOUDNESS)),
    _Rule("clipped", lambda found: found.quality.clipped > 0.03, (*_RATES, *_PAUSES, *_FORMANTS)),
    _Rule("narrow_band", lambda found: found.quality.is_narrow, (*_CLARITY, *_SPECTRUM, *_LOUDNESS, *_RATES)),
    _Rule("dropouts", lambda found: found.holes_per_min > 6, (*_RATES, *_PAUSES, *_CLARITY, "intensity_sd_db")),
]


def judge_conditions(recordings: Sequence[tuple[Conditions, float]], verdict: Verdict) -> None:
    """From each recording's conditions and seconds of speech."""
    verdict.conditions = [found for found, _ in recordings]
    total_s = sum(seconds for _, seconds in recordings)
    for rule in _SPEECH_RULES:
        if sum(seconds for found, seconds in recordings if rule.applies(found)) > _SPOILING_SHARE * total_s:
            verdict.flag(rule.flag, _SPEECH_REASONS[rule.flag], rule.emptied)


def judge_selection(recordings: Sequence[Recording], verdict: Verdict) -> None:
    """How much speech there is, and whether it is the participant's alone."""
    if (speech_s := sum(recording.speech_s for recording in recordings)) < LITTLE_SPEECH_S:
        verdict.flag("little_speech", f"There is only {speech_s:.0f} s of speech, so every measure is rough.")
    without_turns = [recording for recording in recordings if recording.turns is None]
    if any(recording.channel for recording in without_turns):
        reason = "With one channel and no turns, listening cannot be told from pausing."
        verdict.flag("other_voices", reason, {"speech_rate_syl_s", *_PAUSES} - {"speaking_time_s"})
    elif any(recording.task == INTERVIEW for recording in without_turns):
        verdict.flag("other_voices", "It is an interview without turns, so an interviewer in it is measured too.")


def judge_register(register: Register, verdict: Verdict) -> None:
    if register.rival_hz is None:
        return
    if register.is_one_voice:
        reason = f"The voice often slips to about {register.rival_hz:.0f} Hz, as in creak. Its pitch leaves that out."
        verdict.flag("two_pitches", reason)
    else:
        low_hz, high_hz = sorted([register.median_hz, register.rival_hz])
        reason = f"The pitch lies around both {low_hz:.0f} and {high_hz:.0f} Hz, so there may be a second voice."
        verdict.flag("two_pitches", reason, (*_PITCH, *_CLARITY, *_FORMANTS))


def judge_voicing(share: float, register: Register, verdict: Verdict) -> None:
    """`share` is of the strong frames. In a whisper, Praat takes the mouth's resonances for a very high pitch."""
    if share < 0.4 or register.median_hz > HIGHEST_VOICE_HZ:
        emptied = (*_RATES, *_PITCH, *_LOUDNESS, *_CLARITY, *_SPECTRUM)
        verdict.flag("whispered", "Little of the speech is voiced, as in a whisper.", emptied)


class VowelConditions(NamedTuple):
    quality: Quality
    length_s: float
    hum_db: float
    snr_db: float
    hnr_db: float
    holes: int


def judge_fading(faded_s: float, verdict: Verdict) -> None:
    reason = f"The vowel goes on for {faded_s:.0f} s more, far softer, as under a call's noise suppression."
    verdict.flag("faded", reason, ("phonation_s", *_LOUDNESS, "shimmer_percent"))


def judge_vowel(found: VowelConditions, verdict: Verdict) -> None:
    """Its bandwidth can be judged only roughly."""
    if found.length_s < _LITTLE_VOWEL_S:
        verdict.flag("little_speech", "The vowel is held for under a second, so its measures are rough.")
    if found.hum_db > _AUDIBLE_HUM_DB:
        verdict.flag("hum", _HUM)
    if math.isnan(found.snr_db):
        verdict.remarks.append("There is no silence around the vowel, so noise in the room would pass for hoarseness.")
    # Harmonics to noise cannot exceed the room's own ratio. Near that limit it measures the room, and not the voice.
    if found.snr_db < min(max(found.hnr_db + 6, 30), 40):
        verdict.flag("noisy", _NOISY, (*_CLARITY, *_PERTURBATION))
    if found.snr_db < 25:
        verdict.flag("noisy", _NOISY, _SPECTRUM)
    if found.quality.clipped > CLIPPED_VOWEL:
        emptied = (*_CLARITY, *_SPECTRUM, *_LOUDNESS, "shimmer_percent")
        verdict.flag("clipped", "The recording seems clipped.", emptied)
    if found.quality.is_narrow:
        reason = "There is little sound above 5 kHz. If this is a telephone's, voice quality is off."
        verdict.flag("narrow_band", reason)
    if found.holes:
        verdict.flag("dropouts", _DROPOUTS, (*_CLARITY, *_PERTURBATION, "intensity_sd_db"))
