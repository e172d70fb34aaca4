"""Sustained vowels whose truth is known, and the ways in which a real one goes wrong."""

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

import tcc_core
from tcc_core.features.voice import praat
from tests import disturbances as d
from tests.speech import RATE, sample, shaped_vowel, vowel

A, I = (700, 1200, 2600, 3400, 4400), (320, 2200, 2900, 3600, 4400)  # noqa: E741
WOMANS_A = (850, 1400, 2900, 4000, 5000)


def measured(sound, task="vowel"):
    found = tcc_core.measure(np.asarray(sound, "float32"), sample_rate_hz=RATE, task=task)
    return found.measures, found.to_dict()["flags"]


def tones(strengths, pitch_hz=200):
    """Three seconds of these harmonics, by their numbers."""
    time = np.arange(3 * RATE) / RATE
    sound = sum(size * np.sin(2 * np.pi * pitch_hz * number * time) for number, size in strengths.items())
    return np.pad(sound, RATE // 2) + np.random.default_rng(0).normal(0, 1e-5, 4 * RATE)


@pytest.mark.parametrize(("pitch_hz", "formants_hz"), [(100, A), (125, I), (200, WOMANS_A)])
def test_the_formants_are_the_resonances_that_made_it(pitch_hz, formants_hz):
    found, _ = measured(shaped_vowel(pitch_hz, formants_hz, hiss=1e-5))
    assert (found["f1_hz"], found["f2_hz"]) == pytest.approx(formants_hz[:2], abs=60)


@pytest.mark.parametrize(("pitch_hz", "ceiling_hz"), [(110, 5000), (220, 5500)])
def test_the_formant_ceiling_is_the_one_that_praats_manual_gives_for_the_voice(pitch_hz, ceiling_hz):
    sound = shaped_vowel(pitch_hz, A[:3])
    by_ceiling = {
        each: call(
            parselmouth.Sound(sound.astype(float), RATE).to_formant_burg(0.01, 5, each),
            *("Get quantile", 2, 1, 3, "hertz", 0.5),
        )
        for each in (5000, 5500)
    }
    errors = {each: abs(measured(sound)[0]["f2_hz"] - hertz) for each, hertz in by_ceiling.items()}
    assert min(errors, key=errors.get) == ceiling_hz


@pytest.mark.parametrize("shimmer_percent", [2, 6])
def test_shimmer_is_the_step_between_periods_of_alternating_strength(shimmer_percent):
    strengths = 1 + np.array([-1, 1]) * shimmer_percent / 200
    found, _ = measured(shaped_vowel(125, strengths=strengths))
    assert found["shimmer_percent"] == pytest.approx(shimmer_percent, rel=0.1)


def test_jitter_and_shimmer_are_those_of_praats_voice_report():
    sound = vowel(130, 1.5)[0][RATE : 3 * RATE]
    whole = parselmouth.Sound(sound.astype(float), RATE)
    pitch = whole.to_pitch_cc(None, 78, pitch_ceiling=260)
    pulses = call([whole, pitch], "To PointProcess (cc)")
    report = call([whole, pitch, pulses], "Voice report", 0, 0, 78, 260, 1.3, 1.6, 0.03, 0.45)
    reported = [float(report.split(f"{name} (local): ")[1].split("%")[0]) for name in ("Jitter", "Shimmer")]
    assert praat.perturbation(sound, (78, 260)) == pytest.approx(reported, abs=0.001)


def test_the_alpha_ratio_and_the_level_are_those_of_the_harmonics():
    found, _ = measured(tones({1: 0.3, 3: 0.1, 8: 0.04, 20: 0.03, 30: 0.05}))
    assert found["alpha_ratio_db"] == pytest.approx(10 * np.log10((0.04**2 + 0.03**2) / (0.3**2 + 0.1**2)), abs=0.05)
    assert found["speech_level_db"] == pytest.approx(10 * np.log10(0.105 / 2), abs=0.05)


def test_cpps_is_praats_at_its_own_step_and_falls_with_breathiness():
    clear, found = shaped_vowel(), []
    breath = np.pad(np.random.default_rng(1).normal(0, 1, 3 * RATE), RATE // 2)
    for size in (0.002, 0.02):
        sound = clear + size * breath
        cepstrogram = call(parselmouth.Sound(sound[RATE : 3 * RATE], RATE), "To PowerCepstrogram", 60, 0.002, 5000, 50)
        direct = call(
            cepstrogram, "Get CPPS", "no", 0.02, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust"
        )
        found.append(measured(sound)[0]["cpps_db"])
        assert found[-1] == pytest.approx(direct, abs=0.3)
    assert found[0] > found[1] + 2


def test_cpps_is_smoothed_in_time():
    speech = parselmouth.Sound(sample()[: 2 * RATE].astype(float), RATE)
    assert praat.cpps(speech) < praat.cpps(speech, smoothing_s=0) - 0.1


def test_of_several_vowels_the_first_is_measured_and_the_longest_timed():
    false_start = shaped_vowel(formants_hz=I, seconds=0.7)
    for lengths_s in ((3.4, 3), (3, 3.4)):
        held = [shaped_vowel(formants_hz=each, seconds=s) for each, s in zip((A, I), lengths_s, strict=True)]
        found, flags = measured(np.concatenate([false_start, *held]))
        assert (found["f2_hz"], found["phonation_s"]) == (pytest.approx(1200, abs=60), pytest.approx(3.4, abs=0.1))
        assert "several_vowels" in flags


def test_words_before_the_vowel_are_left_out():
    found, flags = measured(np.r_[sample("synthetic-man")[: 5 * RATE], shaped_vowel(seconds=4)])
    assert (found["phonation_s"], "wrong_task" in flags) == (pytest.approx(4, abs=0.1), False)


def test_a_vowel_that_is_faded_out_has_no_phonation_time():
    sound = shaped_vowel(seconds=10, hiss=2e-5)
    sound[round(2.5 * RATE) : -RATE // 2] /= 25
    found, flags = measured(sound)
    assert (found["phonation_s"], found["f0_median_hz"], "faded" in flags) == (None, pytest.approx(120, abs=1), True)


def test_hum_at_the_voices_own_pitch_is_neither_a_faded_vowel_nor_jitter():
    clean = np.pad(vowel(104, 0.6)[0], 2 * RATE) + np.random.default_rng(0).normal(0, 2e-4, 8 * RATE)
    (expected, _), (found, flags) = measured(clean), measured(d.hum(clean, 24))
    assert [flag for flag in flags if flag != "narrow_band"] == ["hum"]
    for name in ("phonation_s", "jitter_percent", "hnr_db"):
        assert found[name] == pytest.approx(expected[name], rel=0.05)


@pytest.mark.parametrize(
    ("flag", "spoil"),
    [
        ("noisy", lambda sound: d.noise(sound, 22)),
        ("dropouts", lambda sound: d.dropouts(sound, 0.1)),
        ("clipped", lambda sound: d.clipped(sound, 12)),
    ],
)
def test_shimmer_is_empty_where_a_fault_would_pass_for_it(flag, spoil):
    found, flags = measured(spoil(vowel(120, 0.5)[0]))
    assert (found["shimmer_percent"], flag in flags) == (None, True)


def test_speech_is_not_measured_as_a_vowel_nor_a_vowel_as_speech():
    found, flags = measured(sample()[: 12 * RATE])
    assert (set(found.values()), flags) == ({None}, ["wrong_task"])
    with pytest.raises(tcc_core.TccError, match="may be a sustained vowel"):
        measured(tones({1: 0.3, 2: 0.1}), task="reading")


@pytest.mark.parametrize("spoil", [lambda sound: d.hum(sound, 12), lambda sound: d.noise(sound, 14)])
def test_a_loud_room_around_the_vowel_is_not_phonation(spoil):
    found, flags = measured(spoil(np.pad(shaped_vowel(seconds=6), 3 * RATE)))
    assert (found["phonation_s"], bool({"hum", "noisy"} & set(flags))) == (pytest.approx(6, abs=0.15), True)


def test_digital_silence_does_not_hide_the_noise():
    found, flags = measured(np.pad(d.noise(shaped_vowel(), 22) + 0.001, RATE))
    assert (found["hnr_db"], "noisy" in flags) == (None, True)


@pytest.mark.parametrize(("hertz", "seconds", "size"), [(440, 2, 0.3), (1000, 0.6, 0.9)])
def test_a_recorders_beep_is_not_the_vowel(hertz, seconds, size):
    beep = size * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)
    found, _ = measured(np.r_[beep, shaped_vowel(seconds=5) / 5])
    assert (found["f0_median_hz"], found["phonation_s"]) == pytest.approx((120.3, 5), abs=0.2)


def test_a_long_vowel_that_trails_off_is_neither_hum_nor_noise():
    sound = shaped_vowel(seconds=20, hiss=0) * np.logspace(0, -0.75, 21 * RATE)
    found, flags = measured(sound + np.random.default_rng(0).normal(0, 5e-5, len(sound)))
    assert (found["phonation_s"], {"hum", "noisy"} & set(flags)) == (pytest.approx(20, abs=0.2), set())
