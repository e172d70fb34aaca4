"""Under a disturbance, a measure stays near its clean value or is left empty with the reason.

These voices are synthetic. `benchmarks/robustness.py` asks the same of real readers.
"""

import functools

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.ndimage import gaussian_filter1d
from scipy.signal import istft, stft

from tcc_core.audio.decode import decode
from tcc_core.audio.recording import detect_speech
from tcc_core.features.voice import measuring, pitch, praat
from tcc_core.features.voice.definitions import FLAGS, MEASURES
from tcc_core.records.recordings import Turn, Turns
from tests import disturbances as d
from tests.speech import PHRASE, RATE, dialogue, sample, wav, with_pauses

HALF_SD = {
    "speech_rate_syl_s": 0.18,
    "articulation_rate_syl_s": 0.25,
    "pause_rate_per_min": 1.8,
    "pause_mean_s": 0.09,
    "pause_fraction": 0.02,
    "f0_median_hz": 8,
    "f0_sd_st": 0.28,
    "hnr_db": 1.5,
    "alpha_ratio_db": 1.8,
}
"""About half of what real readers differ by. Pitch is held closer, and one phrase repeated makes the rates coarse."""
SPEECH = with_pauses([0.7, 1.3, 0.9, 1.6, 1.1])
OTHER = sample("synthetic-woman")


def measure(sound):
    return measuring.measure([detect_speech(decode(wav(0.9 * sound / np.abs(sound).max()), "It"), "It")])


@functools.cache
def clean():
    return measure(SPEECH)


@pytest.mark.parametrize(
    ("flag", "rescued", "disturb"),
    [
        ("hum", [*HALF_SD], lambda: d.hum(SPEECH, 16)),
        ("hum", [*HALF_SD], lambda: d.hum(SPEECH, 20, 59.9, [1 / n for n in range(1, 12)])),
        ("background_talk", ["speech_rate_syl_s", "f0_sd_st"], lambda: d.beside(SPEECH, OTHER, 22)),
        ("noisy", ["speech_rate_syl_s", "pause_mean_s", "f0_sd_st"], lambda: d.noise(SPEECH, 20)),
        ("two_pitches", ["speech_rate_syl_s", "pause_mean_s"], lambda: d.creaky(SPEECH)),
        ("clipped", ["f0_median_hz", "f0_sd_st"], lambda: d.clipped(SPEECH, 22)),
        ("automatic_gain", ["f0_median_hz"], lambda: d.automatic_gain(d.noise(SPEECH, 40))),
        ("echo", ["f0_median_hz"], lambda: d.room(SPEECH, 0.8, 0)),
        ("narrow_band", ["pause_mean_s", "f0_median_hz"], lambda: d.telephone(SPEECH)),
        ("dropouts", ["f0_median_hz"], lambda: d.dropouts(SPEECH, 0.08)),
    ],
)
def test_a_measure_is_sound_or_is_empty_with_its_reason(flag, rescued, disturb):
    found, expected = measure(disturb()), clean().values
    assert (clean().flags, flag in found.flags, set(found.flags) <= set(FLAGS)) == ([], True, True)
    assert [name for name in rescued if found.values[name] is None] == []
    for name, margin in HALF_SD.items():
        if found.values[name] is None:
            assert any(MEASURES[name].title in warning.partition("Left empty")[2] for warning in found.warnings)
        elif (flag, name) != ("two_pitches", "hnr_db"):  # creak does change the voice's quality
            assert found.values[name] == pytest.approx(expected[name], abs=margin), name


def test_the_soft_end_of_a_sentence_is_no_pause():
    phrase = sample("synthetic-man")[PHRASE]
    trailing = phrase * 10 ** (np.interp(np.arange(len(phrase)), [len(phrase) / 2, len(phrase)], [0, -24]) / 20)
    sound = np.tile(np.pad(trailing, (0, round(1.2 * RATE))), 5)
    found = measure(sound + np.random.default_rng(0).normal(0, 5e-5, len(sound)))
    assert found.values["pause_mean_s"] == pytest.approx(1.2, abs=0.15)


def test_a_fault_in_one_of_a_tasks_recordings_is_not_averaged_away():
    sounds = [SPEECH, d.noise(SPEECH, 12)]
    found = measuring.measure([detect_speech(decode(wav(sound / 2), "It"), "It") for sound in sounds])
    assert (found.values["hnr_db"], found.flags) == (None, ["noisy"])


def test_two_voices_that_take_turns_have_no_one_pitch():
    low = praat.change_voice(sample("synthetic-man")[: 12 * RATE], 1, 100, 0.5, 1)
    high = praat.change_voice(OTHER[: 12 * RATE], 1, 230, 0.4, 1)
    found = measure(dialogue(low, high))
    assert ("two_pitches" in found.flags, found.values["f0_median_hz"]) == (True, None)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.floats(150, 300), st.floats(0.5, 1.8), st.floats(0, 0.7), st.integers(0, 99))
def test_the_pitch_is_the_voices_own_however_much_of_it_is_halved(median_hz, sd_st, share, seed):
    rng = np.random.default_rng(seed)
    hertz = median_hz * 2 ** (rng.normal(0, sd_st, 2000) / 12)
    is_halved = (rng.random(200) < share).repeat(10)
    register = pitch.register_of(np.where(is_halved, hertz / 2, hertz))
    assert register.median_hz == pytest.approx(median_hz, rel=0.02)
    assert register.range_hz[0] > median_hz * 0.58


@pytest.mark.parametrize("hide", [lambda sound: np.pad(sound + 0.001, 5 * RATE), lambda sound: d.gated(sound, 10)])
def test_silence_that_was_put_in_does_not_hide_the_noise(hide):
    found = measure(hide(d.noise(SPEECH, 14)))
    assert (found.values["cpps_db"], "noisy" in found.flags) == (None, True)


@pytest.mark.parametrize(
    "change",
    [
        lambda: np.r_[np.random.default_rng(0).normal(0, 0.1, 2 * RATE), SPEECH],
        lambda: SPEECH * np.where(np.arange(len(SPEECH)) < 12.5 * RATE, 1, 0.25),
    ],
    ids=["a noise before it", "the gain turned down"],
)
def test_what_is_not_the_voices_doing_moves_nothing(change):
    found, expected = measure(change()).values, clean().values
    for name, margin in {"intensity_sd_db": 0.3, "pause_mean_s": 0.09, "speech_rate_syl_s": 0.15}.items():
        assert found[name] == pytest.approx(expected[name], abs=margin)


def test_an_interviewers_clipping_empties_nothing_of_the_participants():
    sound = np.r_[d.clipped(OTHER[: 5 * RATE], 20), SPEECH / 3]
    turns = Turns(turns=[Turn(0, 5, "doctor"), Turn(5, len(sound) / RATE, "patient")], participant="patient")
    assert measuring.measure([detect_speech(decode(wav(sound), "It"), "It", turns)]).flags == []


def test_a_whisper_has_no_pitch():
    spectra = stft(SPEECH, nperseg=128)[2]
    hiss = stft(np.random.default_rng(0).normal(size=len(SPEECH)), nperseg=128)[2]
    found = measure(istft(gaussian_filter1d(np.abs(spectra), 3, axis=1) * hiss, nperseg=128)[1])
    assert (found.values["f0_median_hz"], found.values["cpps_db"], bool(found.warnings)) == (None, None, True)
