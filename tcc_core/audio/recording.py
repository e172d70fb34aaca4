"""A decoded recording with its level set, its speech found and its quality measured."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tcc_core import spans
from tcc_core.audio import sources
from tcc_core.audio.decode import Decoded, decode
from tcc_core.audio.quality import bandwidth_hz, decibels
from tcc_core.audio.vowels import find_phonation, loud_power
from tcc_core.audio.waveform import FRAME, RATE_HZ, Waveform
from tcc_core.errors import TccError
from tcc_core.limits import SHORTEST_S
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import VOWEL, AudioFile, AudioStats, Quality, Turns

STANDARD_POWER = 0.01
"""The mean square of speech as `Recording.read` gives it."""
SOUNDS_LIKE_SPEECH = "It sounds like speech, and not like one sustained vowel: give it another task."
SOUNDS_LIKE_VOWEL = "It may be a sustained vowel: if so, give it the task “vowel”."
_SURELY_MILLISECONDS = 100
"""Turns that run this many times as long as their recording are not in seconds."""


@dataclass(frozen=True)
class Recording:
    name: str
    wave: Waveform
    speech: list[tuple[int, int]]
    """The kept speech, as (start, stop) samples."""
    speech_probability: np.ndarray
    """Anybody's, in each frame. Of a vowel it is 1 during the phonation, and 0 elsewhere."""
    own_turns: list[tuple[int, int]] | None
    """Where the participant talks alone, if `turns` says."""
    quality: Quality
    warnings: list[str]
    channel: int | None = None
    track: int = 1
    file_hash: str | None = None
    turns: Turns | None = None
    task: str = ""
    two_voices: str | None = None
    """The warning of a second voice. Only a recording that is opened by itself, without turns, is checked for one."""

    @property
    def speech_s(self) -> float:
        return sum(stop - start for start, stop in self.speech) / RATE_HZ

    @property
    def speech_spans_s(self) -> list[tuple[float, float]]:
        return [(start / RATE_HZ, stop / RATE_HZ) for start, stop in self.speech]

    def selection(self) -> dict[str, Any]:
        """What every result says of the part that was heard."""
        return {
            "speaker": (self.turns.participant or "participant") if self.turns else None,
            "turns": self.turns.origin if self.turns else None,
            "channel": self.channel,
            "track": self.track,
        }

    def stats(self) -> AudioStats:
        return AudioStats(
            identity=self.wave.identity(),
            duration_s=self.wave.duration_s,
            speech_s=self.speech_s,
            quality=self.quality,
            warnings=self.warnings,
        )

    @property
    def gain(self) -> np.float32:
        """What brings its speech to the standard level."""
        return np.float32(STANDARD_POWER**0.5 * 10 ** (-self.quality.level_db / 20))

    def read(self, start: int, stop: int) -> np.ndarray:
        """Samples at a level that does not depend on the recorder's gain."""
        return self.wave.read(start, stop) * self.gain


def _covered(stretches: list[tuple[int, int]], frames: int) -> np.ndarray:
    mask = np.zeros(frames, bool)
    for start, stop in stretches:
        mask[start // FRAME : -(-stop // FRAME)] = True
    return mask


def _centred(wave: Waveform) -> tuple[Waveform, np.ndarray]:
    """Without its constant offset, and the power of each frame, which stays 0 in digital silence.

    Sound cards add an offset, and so does cutting samples to 16 bits. In a pause it can outweigh everything else.
    """
    sums = [(np.einsum("ij->i", frames), np.einsum("ij,ij->i", frames, frames)) for frames in wave.frames(FRAME)]
    mean, power = np.concatenate(sums, axis=1, dtype=float) / FRAME
    offset = float(mean.sum() / max(np.count_nonzero(power), 1))
    return wave.less(offset), np.where(power > 0, np.maximum(power - 2 * offset * mean + offset**2, 0), 0)


def _within_turns(wave: Waveform, name: str, turns: Turns, warnings: list[str]) -> list[tuple[int, int]]:
    own = spans.intersect([(0, len(wave))], [(round(a * RATE_HZ), round(b * RATE_HZ)) for a, b in turns.kept])
    last_s = max((stop for _, stop in turns.kept), default=0)
    if last_s > _SURELY_MILLISECONDS * wave.duration_s and last_s > 1000:
        raise TccError(
            f"The turns run to {last_s:.0f} s, but {name} lasts {wave.duration_s:.1f} s. If their times are in "
            "milliseconds, name the columns start_ms and end_ms."
        )
    if not own:
        raise TccError(f"{name} lasts {wave.duration_s:.1f} s, and none of the speaker's turns lies in it.")
    if last_s > wave.duration_s + 1:
        warnings.append(
            f"The turns run to {last_s:.0f} s but the recording ends at {wave.duration_s:.0f} s: "
            "check that they belong together."
        )
    return own


def _is_mostly_phonation(wave: Waveform, power: np.ndarray, loud: float, speech: list[tuple[int, int]]) -> bool:
    """The speech detector keeps little or nothing of a sustained vowel."""
    if (spoken := sum(stop - start for start, stop in speech)) >= SHORTEST_S * RATE_HZ:
        return False
    return any(stop - start > max(2 * spoken, RATE_HZ) for start, stop in find_phonation(wave, power, loud))


def detect_speech(decoded: Decoded, name: str, turns: Turns | None = None, task: str = "") -> Recording:
    """Find the speech, or for a vowel its phonation, within the participant's turns. Raises TccError if none."""
    # This loads torch, which pages that open no audio must not wait for.
    from tcc_core.audio.speech import find_speech, speech_probabilities

    (wave, power), warnings = _centred(decoded.wave), list(decoded.warnings)
    own_turns = _within_turns(wave, name, turns, warnings) if turns else None
    allowed = own_turns or [(0, len(wave))]
    allowed_power = power[_covered(allowed, len(power))]
    if not allowed_power.any():
        raise TccError(f"{name} is silent.")
    loud = loud_power(allowed_power)
    gain = 0.15 / loud**0.5
    if task == VOWEL:
        found = find_phonation(wave, power, loud)
        probability = _covered(found, len(power)).astype(np.float32)
    else:
        probability = speech_probabilities(wave, gain)
        found = find_speech(probability, len(wave))
    speech = spans.intersect(found, allowed)
    spoken = _covered(speech, len(power)) & (power > 0)
    is_vowel = task != VOWEL and not turns and _is_mostly_phonation(wave, power, loud, speech)
    if not spoken.any():
        if task == VOWEL:
            is_speech = not turns and find_speech(speech_probabilities(wave, gain), len(wave))
            hint = f" {SOUNDS_LIKE_SPEECH}" if is_speech else ""
            raise TccError(f"{name} holds no sustained vowel that could be detected.{hint}")
        if wave.duration_s < SHORTEST_S:
            raise TccError(
                f"{name} lasts only {wave.duration_s:.2f} s, and at least {SHORTEST_S} s of speech are needed."
            )
        hint = f" {SOUNDS_LIKE_VOWEL}" if is_vowel else ""
        raise TccError(f"{name} holds no speech that could be detected.{hint}")
    if is_vowel:
        warnings.append(SOUNDS_LIKE_VOWEL)
    level_db = decibels(power[spoken].mean())
    sampled = np.flatnonzero(spoken)[:: max(1, int(spoken.sum()) // 1000)]
    quality = Quality(
        level_db=level_db,
        snr_db=min(level_db - decibels(np.quantile(power[power > 0], 0.05)), 90),
        bandwidth_hz=bandwidth_hz(np.stack([wave.read(i * FRAME, (i + 1) * FRAME) for i in sampled])),
        clipped=decoded.clipped,
    )
    source = decoded.channel, decoded.track, decoded.file_hash
    return Recording(name, wave, speech, probability, own_turns, quality, warnings, *source, turns, task)


def load_recording(cohort: Cohort, file: AudioFile) -> Recording:
    sources.check_unchanged(cohort, file)
    with sources.open_audio(cohort, file) as opened:
        return detect_speech(
            decode(opened, file.name, file.channel, file.track), file.name, file.turns_in_use, file.task
        )
