"""A cohort's life after its table was read."""

import shutil

import pytest

from tcc_core import TccError
from tcc_core.audio import recording
from tcc_core.cohorts import segment_lists
from tcc_core.storage import cohort_store
from tests.importers.tables import labelled
from tests.speech import make_clinic, voice, wav, write
from tests.tools import PHQ_9, save, tcc


def test_damaged_and_identical_audio_cost_only_themselves(tmp_path):
    table = make_clinic(tmp_path / "c", people=5, seconds=5)
    write(table.parent / "audio/P001.wav", b"RIFF nonsense")
    write(table.parent / "audio/P002.wav", wav(voice(3, 5, dull=True), format="AIFF"))
    write(table.parent / "audio/P003.wav", voice(3, 5, dull=True))
    said = tcc("import", table, "--name", "c", "--json").json
    assert labelled(cohort_store.load("c")) == ["P004", "P005"]
    found = " ".join(f"{each['item']}: {each['reason']}" for each in said["excluded"])
    assert "audio/P001.wav is not an audio file" in found
    assert "identical to audio/P002.wav" in found
    assert "identical to audio/P003.wav" in found


def test_a_second_run_decodes_nothing(study, monkeypatch):
    monkeypatch.delattr(recording, "decode")
    assert tcc("train", "study", "--model", "mfcc-logistic", "--seed", 1, "--json").json["visit"]["n"] == 16


def test_a_moved_folder_is_named_and_can_be_followed(tmp_path, home):
    tcc("import", make_clinic(tmp_path / "old", people=2, seconds=5), "--name", "c")
    (tmp_path / "old").rename(tmp_path / "new")
    shutil.rmtree(home / "cache")
    with pytest.raises(TccError, match="tcc relocate"):
        segment_lists.segment_list(cohort_store.load("c"))
    assert "lacks 2 of the cohort's files" in tcc("relocate", "c", home, status=1).err
    tcc("relocate", "c", tmp_path / "new")
    assert set(segment_lists.segment_list(cohort_store.load("c")).file) == {"audio/P001.wav", "audio/P002.wav"}
    write(tmp_path / "new/audio/P001.wav", voice(99, 5))
    with pytest.raises(TccError, match="has changed since"):
        segment_lists.segment_list(cohort_store.load("c"))


def test_a_name_is_taken_once_and_cannot_be_a_path(study, clinic, tmp_path):
    assert "exists already" in tcc("import", clinic, "--name", "STUDY", status=1).err
    assert "exists already" in tcc("train", "study", "--model", "mfcc-logistic", "--save", "mine", status=1).err
    for words in (["import", clinic, "--name"], ["train", "study", "--model", "mfcc-logistic", "--save"]):
        assert "cannot name a" in tcc(*words, "../../out", status=1).err
    assert not list(tmp_path.glob("out*"))


def test_renamed_files_are_found_by_content_though_some_are_missing(tmp_path):
    tcc("import", make_clinic(tmp_path / "old", people=3, seconds=5), "--name", "c")
    (tmp_path / "old/audio").rename(moved := tmp_path / "sound")
    for old, new in (("P001", "x"), ("P002", "P001")):
        (moved / f"{old}.wav").rename(moved / f"{new}.wav")
    (moved / "P003.wav").unlink()
    assert "Still missing: audio/P003.wav" in tcc("relocate", "c", moved).err
    assert [visit.files[0].path for visit in cohort_store.load("c").visits] == ["x.wav", "P001.wav", "audio/P003.wav"]


def test_a_study_is_collected_and_a_person_erased(home):
    first, second = wav(voice(1, 5)), wav(voice(2, 5), format="FLAC")
    kept, gone = save("new", first, "../A", 10, new_scales=[PHQ_9]), save("new", second, "k03", 9)
    assert [cohort_store.load("new").label_of(visit) for visit in (kept, gone)] == [1, 0]
    assert (home / "recordings/new" / gone.files[0].path).read_bytes() == second
    for audio, who, total, cause in [
        (first, "C", 3, "already"),
        (wav(voice(1, 5), format="AIFF"), "C", 3, "already"),
        (wav(voice(3, 1)), "C", 3, "not saved"),
        (wav(voice(4, 5)), "C", 99, "between 0 and 27"),
        (wav(voice(4, 5)), "K3", 3, "Is K3 the cohort's participant k03"),
        (wav(voice(4, 5)), "k03", 3, "has a PHQ-9 of 9"),
    ]:
        with pytest.raises(TccError, match=cause):
            save("new", audio, who, total)
    tcc("remove", "new", "--participant", "k03", "--yes")
    assert [path.read_bytes() for path in (home / "recordings/new").iterdir()] == [first]
    assert {path.name[:32] for path in (home / "cache").iterdir()} == {kept.key}


def test_replacing_a_cohort_keeps_what_was_saved_into_it(study, clinic):
    save("study", wav(voice(77, 5)), "Q1", 12)
    assert tcc("import", clinic, "--name", "study", "--replace", "--json").json["participants"] == 17
