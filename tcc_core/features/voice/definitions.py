"""What each voice measure is called and means. Importing this loads neither Praat nor torch."""

import math
from collections.abc import Collection

from tcc_core.features.measure import Measure
from tcc_core.records.base import Record
from tcc_core.records.recordings import VOWEL

Values = dict[str, float]
LITTLE_SPEECH_S = 10
MEASURES = {
    measure.name: measure
    for measure in [
        Measure(
            "speech_rate_syl_s", "Speech rate", "syllables/s", 2, "Syllables per second, pauses included.", "speech"
        ),
        Measure(
            "articulation_rate_syl_s",
            "Articulation rate",
            "syllables/s",
            2,
            "Syllables per second, pauses left out.",
            "speech",
        ),
        Measure(
            "pause_rate_per_min",
            "Pauses",
            "per minute",
            1,
            "Silences of 0.3 s or more within the person's own turns.",
            "speech",
        ),
        Measure("pause_mean_s", "Pause length", "s", 2, "The mean length of those pauses.", "speech"),
        Measure(
            "pause_fraction",
            "Time in pauses",
            "share",
            2,
            "The share of the person's own turns that is pauses.",
            "speech",
        ),
        Measure("pause_sd_s", "Pause variability", "s", 2, "The standard deviation of the pauses' lengths.", "speech"),
        Measure(
            "pause_total_s",
            "Total pause time",
            "s",
            1,
            "All the pauses together. It grows with the length of the task.",
            "speech",
            is_total=True,
        ),
        Measure(
            "speaking_time_s",
            "Speaking time",
            "s",
            1,
            "The person's own turns without their pauses. It grows with the length of the task.",
            "speech",
            is_total=True,
        ),
        Measure(
            "response_latency_s",
            "Delay in answering",
            "s",
            2,
            "The median time from another speaker's turn to the person's.",
            "speech",
        ),
        Measure("f0_median_hz", "Pitch", "Hz", 0, "How high the voice is: the median fundamental frequency."),
        Measure(
            "f0_sd_st", "Pitch variation", "semitones", 2, "How much the pitch moves. A monotone voice has little."
        ),
        Measure("intensity_sd_db", "Loudness variation", "dB", 1, "How much the loudness moves within a phrase."),
        Measure(
            "speech_level_db",
            "Level (depends on gain)",
            "dBFS",
            1,
            "How loud the voice is in the file. Compare it only where the microphone, its distance and its gain are "
            "the same.",
        ),
        Measure(
            "cpps_db", "Voice clarity, CPPS", "dB", 1, "Smoothed cepstral peak prominence. A breathy voice has less."
        ),
        Measure("hnr_db", "Harmonics to noise", "dB", 1, "Tone against noise in the voice. A hoarse voice has less."),
        Measure(
            "alpha_ratio_db",
            "Brightness, alpha ratio",
            "dB",
            1,
            "Energy above 1 kHz against that below. A soft voice has less.",
        ),
        Measure("f1_hz", "First formant", "Hz", 0, "A resonance that rises as the jaw opens."),
        Measure("f2_hz", "Second formant", "Hz", 0, "A resonance that rises as the tongue moves forward."),
        Measure("jitter_percent", "Jitter", "%", 2, "How much one vibration's length differs from the next.", "vowel"),
        Measure(
            "shimmer_percent", "Shimmer", "%", 2, "How much one vibration's strength differs from the next.", "vowel"
        ),
        Measure("phonation_s", "Phonation time", "s", 1, "The longest time for which the vowel was held.", "vowel"),
    ]
}
FLAGS = {
    "little_speech": "There is under 10 s of speech, or under 1 s of vowel.",
    "noisy": "Background noise covers part of the voice.",
    "clipped": "The recording is clipped.",
    "narrow_band": "There is little sound above 5 kHz, as on a telephone.",
    "other_voices": "Another speaker's time may be mixed in, since there are no turns.",
    "hum": "A steady hum was taken out before measuring.",
    "background_talk": "There seems to be other talk in the background, such as a television.",
    "echo": "The room echoes, or the microphone is far away.",
    "automatic_gain": "The level seems to have been evened out, as by automatic gain.",
    "dropouts": "The sound drops out, as on a poor call.",
    "two_pitches": "The pitch has two modes, from creak or from a second voice.",
    "whispered": "Little of the speech is voiced, as in a whisper.",
    "wrong_task": "Speech is filed as a vowel, or a vowel as speech.",
    "several_vowels": "There are several vowels. The first was measured, and the longest timed.",
    "faded": "The vowel fades while it is still held, as under a call's noise suppression.",
}
FLAG_TERMS = {
    "little_speech": "under 10 s of speech or 1 s of vowel",
    "noisy": "background noise",
    "clipped": "clipping",
    "narrow_band": "narrow bandwidth",
    "other_voices": "an interviewer who was not removed",
    "hum": "mains hum",
    "background_talk": "background speech",
    "echo": "reverberation",
    "automatic_gain": "automatic gain control",
    "dropouts": "signal dropouts",
    "two_pitches": "bimodal F0",
    "whispered": "whispered speech",
    "wrong_task": "the wrong task",
    "several_vowels": "repeated vowels",
    "faded": "a fading vowel",
}
"""What a paper calls each flag."""


def measures_of(task: str) -> list[Measure]:
    kind = "vowel" if task == VOWEL else "speech"
    return [measure for measure in MEASURES.values() if measure.of in (kind, "both")]


def tidy(values: Values, untrusted: Collection[str] = ()) -> dict[str, float | None]:
    """As `Measurement.values` has them."""
    kept = {name: value for name, value in values.items() if name not in untrusted and math.isfinite(value)}
    return {name: round(float(kept[name]), 4) if name in kept else None for name in MEASURES}


class Measurement(Record):
    """Of one task at one visit, or of one recording."""

    values: dict[str, float | None]
    """Every measure. It is None where it does not apply, or cannot be trusted."""
    flags: list[str]
    warnings: list[str]
    """What the flags mean for these values."""
    halves: tuple[dict[str, float | None], dict[str, float | None]] | None = None
    """The values of the first and the second half of the speech, which show how repeatable they are at best."""
