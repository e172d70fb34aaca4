"""The voice measures, against signals whose truth is known and against Praat itself."""

import numpy as np
import parselmouth
import pytest
import soxr

import tcc_core
from tcc_core.features.voice.definitions import MEASURES
from tests.speech import PHRASE, RATE, sample, vowel, with_pauses, write
from tests.tools import tcc

PHRASE_S = (PHRASE.stop - PHRASE.start) / RATE
SPEECH = sample()[: 12 * RATE]


def measured(sound, **options):
    return tcc_core.measure(sound, sample_rate_hz=RATE, **options)


def test_pauses_of_known_length_on_the_original_timeline():
    found = measured(with_pauses([0.4, 0.1, 1.0, 3.1], edges_s=4)).measures
    assert found["pause_mean_s"] == pytest.approx(1.5, abs=0.04)
    assert found["pause_sd_s"] == pytest.approx(np.std([0.4, 1.0, 3.1], ddof=1), abs=0.03)
    assert found["pause_total_s"] == pytest.approx(4.5, abs=0.1)
    assert found["speaking_time_s"] == pytest.approx(5 * PHRASE_S + 0.1, abs=0.2)
    speaking_s = 5 * PHRASE_S + 4.6
    assert found["pause_rate_per_min"] == pytest.approx(3 * 60 / speaking_s, rel=0.03)
    assert found["pause_fraction"] == pytest.approx(4.5 / speaking_s, abs=0.02)
    assert found["speech_rate_syl_s"] == pytest.approx(
        found["articulation_rate_syl_s"] * (1 - found["pause_fraction"]), rel=1e-3
    )


def test_an_outburst_does_not_turn_quiet_speech_into_pauses():
    sound = with_pauses([0.8] * 5)
    calm = measured(sound).measures
    sound[: round((1 + PHRASE_S) * RATE)] *= 12
    assert measured(sound / 12).measures["speech_rate_syl_s"] == pytest.approx(calm["speech_rate_syl_s"], rel=0.2)


def test_pauses_lie_within_the_persons_own_turns_and_latency_between_turns(tmp_path):
    starts = 1 + np.cumsum([0, *(PHRASE_S + np.array([0.9, 0.6, 2.0, 1.3]))])
    speakers = ["Dr", "Pt", "Pt", "Dr", "Pt"]
    rows = [f"{start:.3f},{start + PHRASE_S:.3f},{who}\n" for start, who in zip(starts, speakers, strict=True)]
    sound = with_pauses([0.9, 0.6, 2.0, 1.3])
    found = measured(
        sound, turns=write(tmp_path / "t.csv", "start,end,speaker\n" + "".join(rows)), speaker="Pt"
    ).measures
    assert found["pause_mean_s"] == pytest.approx(0.6, abs=0.08)
    assert found["response_latency_s"] == pytest.approx(1.1, abs=0.01)
    alone = write(tmp_path / "own.csv", "start,end,speaker\n" + "".join(row for row in rows if "Pt" in row))
    found = measured(sound, turns=alone, speaker="Pt").measures
    assert (found["response_latency_s"], found["pause_mean_s"]) == (None, None)


@pytest.mark.parametrize(("pitch_hz", "jitter"), [(70, 0.5), (130, 1.5), (420, 0.5)])
def test_a_vowel_of_known_pitch_and_jitter(pitch_hz, jitter):
    sound, true_jitter = vowel(pitch_hz, jitter)
    found = measured(sound, task="vowel").measures
    assert found["f0_median_hz"] == pytest.approx(pitch_hz, rel=0.01)
    assert found["f0_sd_st"] < 0.3
    assert found["jitter_percent"] == pytest.approx(true_jitter, rel=0.3)
    assert found["phonation_s"] == pytest.approx(3, abs=0.1)
    assert found["speech_rate_syl_s"] is None


def test_it_agrees_with_a_direct_call_of_praat():
    whole = parselmouth.Sound(SPEECH.astype(float), RATE)
    hertz = whole.to_pitch(0.01, 120, 400).selected_array["frequency"]
    harmonicity = whole.to_harmonicity_cc(0.01, 120).values
    found = measured(SPEECH).measures
    assert found["f0_median_hz"] == pytest.approx(np.median(hertz[hertz > 0]), rel=0.02)
    assert found["f0_sd_st"] == pytest.approx(np.std(12 * np.log2(hertz[hertz > 0])), abs=0.25)
    assert found["hnr_db"] == pytest.approx(harmonicity[harmonicity > -200].mean(), abs=1.5)  # ours omits soft frames
    assert found["jitter_percent"] is None
    known = {name: value for name, value in found.items() if value is not None}
    known["speech_level_db"] -= 20 * np.log10(300)
    quiet = measured(SPEECH / 300).measures
    assert {name: quiet[name] for name in known} == pytest.approx(known, rel=0.002)


def test_syllables_of_sentences_whose_text_is_known():
    """The sample's text has 114."""
    found = measured(sample())
    speaking_s = len(sample()) / RATE - 0.4
    assert 0.8 * 114 < found.measures["speech_rate_syl_s"] * speaking_s < 1.05 * 114


@pytest.mark.parametrize(
    ("flag", "emptied", "spoiled"),
    [
        ("noisy", "hnr_db", lambda: SPEECH + np.random.default_rng(0).normal(0, SPEECH.std() / 3, len(SPEECH))),
        ("clipped", "intensity_sd_db", lambda: np.clip(SPEECH * 12, -1, 1)),
        ("narrow_band", "alpha_ratio_db", lambda: soxr.resample(soxr.resample(SPEECH, RATE, 8000), 8000, RATE)),
        ("little_speech", "f0_median_hz", lambda: SPEECH[: 2 * RATE]),
    ],
)
def test_what_cannot_be_trusted_is_empty_with_its_reason(flag, emptied, spoiled):
    found = measured(spoiled())
    assert (found.to_dict()["flags"], found.measures[emptied]) == ([flag], None)
    assert found.warnings


def test_the_command_goes_on_past_a_bad_file(tmp_path):
    write(tmp_path / "in/a.wav", vowel(120, 1)[0])
    write(tmp_path / "in/b.wav", np.random.default_rng(0).normal(0, 0.1, 3 * RATE))
    good, bad = tcc("measure", tmp_path / "in", "--task", "Vowel", "--json", "--csv", tmp_path / "m.csv", status=1).json
    assert list(good["measures"]) == list(MEASURES)
    assert "no sustained vowel" in bad["error"]
    assert str(good["measures"]["jitter_percent"]) in (tmp_path / "m.csv").read_text()
