"""Measuring a sustained vowel."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tcc_core.audio.recording import SOUNDS_LIKE_SPEECH, Recording
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.features.voice import conditions, envelope, hum, pitch, praat, steadiness, tracks, trust, workers
from tcc_core.features.voice.definitions import Values
from tcc_core.features.voice.envelope import VOWEL_BAND, Envelope, Span, columns, covered, decibels
from tcc_core.features.voice.pitch import Register
from tcc_core.features.voice.praat import STEP_S
from tcc_core.features.voice.timing import Timing
from tcc_core.features.voice.tracks import Tracks
from tcc_core.features.voice.trust import Verdict

_EDGE = 0.15
"""The share at each end of a vowel that is left out, as the voice starts and stops there."""
_MOST_S = 10
_FULL_S = 2
"""A vowel of this length, or of half the longest, is a real try and no false start."""
_SURELY_HELD_S = 3
_FADED_S, _SAME_PITCH_ST, _ABOVE_QUIETEST_DB, _LONGEST_TAIL_S = 1.0, 3, 6, 30
_FEWEST_QUIET = 15


@dataclass(frozen=True)
class _Held:
    recording: Recording
    envelope: Envelope
    span: Span

    @property
    def length_s(self) -> float:
        return self.span[1] - self.span[0]

    @property
    def middle(self) -> Span:
        reach_s, middle_s = min(self.length_s * (0.5 - _EDGE), _MOST_S / 2), sum(self.span) / 2
        return middle_s - reach_s, middle_s + reach_s


def _stretches(recording: Recording) -> list[_Held]:
    heard = envelope.envelope_of(recording)
    return [_Held(recording, heard, span) for span in recording.speech_spans_s]


def _vowels(recordings: Sequence[Recording]) -> list[_Held]:
    """The real tries, in order. Words before or after them are left out. There are none in speech."""
    every = [stretch for recording in recordings for stretch in _stretches(recording)]
    steady = [each for each in every if steadiness.is_steady(each.envelope, each.middle)]
    longest_s = max((each.length_s for each in steady), default=0)
    if longest_s < _SURELY_HELD_S and 2 * sum(each.length_s for each in steady) < sum(each.length_s for each in every):
        return []
    return [each for each in steady if each.length_s >= min(_FULL_S, longest_s / 2)]


def measured_sound(recordings: Sequence[Recording]) -> list[np.ndarray]:
    """The one vowel that `analyse` measures, whole and at the file's own level. Speech has none."""
    first = _vowels(recordings)[:1]
    return [envelope.read(each.recording, each.span) / each.recording.gain for each in first]


def _faded_s(vowel: _Held, register: Register) -> float:
    """For how long the same pitch goes on after the vowel, too softly to count as part of it."""
    later = [start / RATE_HZ for start, _ in vowel.recording.speech if start / RATE_HZ >= vowel.span[1]]
    tail = vowel.span[1], min(vowel.span[1] + _LONGEST_TAIL_S, vowel.recording.wave.duration_s, *later)
    # Praat takes what is far below a sound's peak for silence, so the tail is given to it alone.
    hertz = pitch.track(vowel.recording, [(tail[0] + 0.1, tail[1] - 0.1)], register.range_hz)
    level_db = decibels(vowel.envelope.power.sum(1))
    is_same = np.abs(12 * np.log2(np.maximum(hertz, 1) / register.median_hz)) < _SAME_PITCH_ST
    before_db = level_db[: max(round(vowel.span[0] / STEP_S) - 5, 0)]
    if len(before_db) >= _FEWEST_QUIET:  # hum is there before the vowel too
        is_same &= level_db > np.quantile(before_db, 0.2) + _ABOVE_QUIETEST_DB
    following = [(a, b) for a, b in envelope.in_seconds(envelope.runs(is_same, bridged=15)) if a < tail[0] + 0.4]
    return following[0][1] - tail[0] if following else 0


def _snr_db(vowel: _Held, heard: Envelope) -> float:
    """From the silence around the vowel. Without any, noise cannot be told from a hoarse voice, and it is NaN."""
    total = heard.power.sum(1)
    is_quiet = conditions.background(heard, heard.speech_probability > 0.5) & heard.is_heard
    if np.count_nonzero(is_quiet) < _FEWEST_QUIET:
        return np.nan
    voice_db = decibels(np.median(total[covered([vowel.middle], len(heard))]))
    return float(voice_db - decibels(np.quantile(total[is_quiet], 0.3)))


def length_and_snr(recording: Recording) -> tuple[float, float] | None:
    """The seconds of the longest vowel, and how far the measured one is above the room. It needs no Praat."""
    if not (vowels := _vowels([recording])):
        return None
    return max(each.length_s for each in vowels), _snr_db(vowels[0], vowels[0].envelope)


def _tracks(vowel: _Held, heard: Envelope, register: Register, quality_s: float) -> Tracks:
    pitch_hz = pitch.track(vowel.recording, [vowel.span], register.range_hz)
    (quality,) = tracks.analyse_quality([vowel.recording], [[vowel.middle]], [pitch_hz], register, quality_s)
    return Tracks(
        pitch_hz=pitch_hz,
        level_db=decibels(heard.power[:, columns(VOWEL_BAND)].sum(1)),
        trend_db=np.zeros(len(heard)),
        power=heard.power / vowel.recording.gain**2,
        timing=Timing([vowel.span], [], np.zeros(0)),
        quality=quality,
        span=vowel.middle,
    )


def analyse(recordings: Sequence[Recording], verdict: Verdict, quality_s: float) -> tuple[list[Tracks], Values]:
    """The steady middle of the first vowel, and the measures that only a vowel has. Adds what it finds to `verdict`.

    The first is the same vowel at every visit, which the longest of an a, an i and a u need not be.
    """
    if not (vowels := _vowels(recordings)):
        verdict.flag("wrong_task", SOUNDS_LIKE_SPEECH)
        return [], {}
    vowel, longest = vowels[0], max(vowels, key=lambda each: each.length_s)
    if not (register := pitch.fit_register([vowel.recording], [[vowel.middle]], [vowel.envelope.is_own])):
        return [], {}
    if len(vowels) > 1:
        verdict.flag(
            "several_vowels",
            f"There are {len(vowels)} vowels. The first was measured, and the phonation time is that of the longest.",
        )
    hum_db, heard = -np.inf, vowel.envelope
    if (faded_s := max(_faded_s(each, register) for each in vowels)) >= _FADED_S:
        trust.judge_fading(faded_s, verdict)
    else:  # the soft part of a faded vowel would be taken for hum
        cleaned, hum_db = hum.without_tones(vowel.recording)
        if cleaned is not vowel.recording:
            vowel, heard = dataclasses.replace(vowel, recording=cleaned), envelope.envelope_of(cleaned)

    found = _tracks(vowel, heard, register, quality_s)
    middle = envelope.read(vowel.recording, vowel.middle)
    ((jitter, shimmer),) = workers.run_each(praat.perturbation, [(middle, register.range_hz)])
    trust.judge_register(register, verdict)
    trust.judge_vowel(
        trust.VowelConditions(
            quality=vowel.recording.quality,
            length_s=vowel.length_s,
            hum_db=hum_db,
            snr_db=np.inf if faded_s >= _FADED_S else _snr_db(vowel, heard),
            hnr_db=tracks.voice_values([found]).get("hnr_db", np.nan),
            holes=conditions.count_holes(vowel.recording, covered([vowel.middle], len(heard))),
        ),
        verdict,
    )
    return [found], {"jitter_percent": jitter, "shimmer_percent": shimmer, "phonation_s": longest.length_s}
