"""eGeMAPS, against openSMILE itself, in the export and in a study."""

import numpy as np
import pytest

import tcc_core
from tcc_core.features.voice import egemaps, measuring
from tcc_core.opening import open_recording
from tests.speech import RATE, make_clinic, shaped_vowel, voice, wav, write
from tests.tools import tcc

PITCH = "F0semitoneFrom27.5Hz_sma3nz_amean"


@pytest.fixture
def cohort(tmp_path, monkeypatch):
    monkeypatch.setattr(measuring, "QUALITY_SAMPLE_S", 1)
    tcc("import", make_clinic(tmp_path / "clinic", 12, 4), "--name", "c")


def test_the_export_has_opensmiles_values_of_the_participants_turns_alone(tmp_path):
    opensmile = pytest.importorskip("opensmile")
    own = voice(2, 6)
    write(tmp_path / "s/P1.wav", np.r_[voice(0, 5), own])
    write(tmp_path / "s/P1.lab", "0 5 doctor\n5 11 participant\n")
    tcc("import", write(tmp_path / "s/t.csv", "participant,phq9\nP1,7\n"), "--name", "c", "--speaker", "participant")
    direct = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02).process_signal(own, RATE).iloc[0]
    for options in ({}, {"deidentify": True}):
        with pytest.warns(UserWarning) as said:  # noqa: PT030
            row = tcc_core.export("c", tmp_path / "t.csv", egemaps=True, **options).iloc[0]
        assert egemaps.LICENCE in [str(each.message) for each in said]
        assert [name for name in row.index if name.startswith("egemaps_")] == [f"egemaps_{n}" for n in direct.index]
        for name in (PITCH, "loudness_sma3_amean"):
            assert row[f"egemaps_{name}"] == pytest.approx(direct[name], rel=0.04)
    tcc("export", "c", "-o", tmp_path / "t.csv")
    assert "egemaps" not in (tmp_path / "t.csv").read_text()


def test_of_a_vowel_it_takes_the_one_that_was_measured():
    pytest.importorskip("opensmile")
    sound = np.r_[voice(0, 4), shaped_vowel(110, seconds=4), shaped_vowel(150)]
    values = egemaps.of_recordings([open_recording(wav(sound), "It", task="vowel")])
    assert 27.5 * 2 ** (values[egemaps.columns().index(f"egemaps_{PITCH}")] / 12) == pytest.approx(110, abs=2)


def test_a_study_takes_one_feature_or_all_as_a_family_of_their_own(cohort):
    pytest.importorskip("opensmile")

    def asked(name):
        rows = tcc("study", "c", "--measure", name, "--json").json["associations"]
        return {row["measure"] for row in rows if row["family"] == "egemaps"}

    assert asked(PITCH.lower()) == {f"egemaps_{PITCH}"}
    assert len(asked("eGeMAPS")) > 80
    assert "eGeMAPS feature" in tcc("study", "c", "--measure", "egemaps_pitch", status=1).err


def test_without_the_extra_it_says_how_to_get_it_and_under_which_licence(cohort, tmp_path, monkeypatch):
    monkeypatch.setattr(egemaps, "is_installed", lambda: False)
    egemaps._smile.cache_clear()
    for words in (["export", "c", "-o", tmp_path / "t.csv", "--egemaps"], ["study", "c", "--measure", "egemaps"]):
        assert tcc(*words, status=1).err.strip() == str(egemaps.not_installed())
