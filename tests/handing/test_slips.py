"""Ordinary ways in which a pack or an export could leak a name, or cost a backup."""

import pandas as pd
import pytest

from tcc_core.cohorts.editing import correct
from tcc_core.handing import archive
from tcc_core.records.importing import Correction
from tests.handing import made
from tests.speech import make_clinic, voice, wav, write
from tests.tools import save, tcc


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    def use(name):
        monkeypatch.setenv("TCC_HOME", str(tmp_path / name))

    use("home")
    return use


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def key(folder, name):
    tcc("key", "trial", "-o", folder / name)
    return dict(read(folder / name)[["participant", "code"]].values)


def trained_with_names(folder):
    path = make_clinic(folder / "src", 6, 10)
    table = read(path)
    table["full_name"] = [f"Otto{letter} Vexley" for letter in "abcdef"]
    table.to_csv(path, index=False)
    tcc("import", path, "--name", "t")
    tcc("train", "t", "--model", "mfcc-logistic", "--folds", 3)
    return path


def exported(folder, rows, *flags):
    """Four people with two visits. `rows(n, k)` gives the further cells."""
    table = []
    for n in range(1, 5):
        for k in range(2):
            write(folder / f"{n}{k}.wav", voice(2 * n + k, 10))
            usual = {"path": f"{n}{k}.wav", "participant": f"ZQ50{n}", "visit": ("baseline", "week6")[k]}
            table.append(usual | {"date": f"2021-0{3 + k}-1{n}", "phq9": 5 * n} | rows(n, k))
    pd.DataFrame(table).to_csv(folder / "t.csv", index=False)
    tcc("import", folder / "t.csv", "--name", "t")
    said = tcc("export", "t", "-o", folder / "out.csv", *flags)
    return read(folder / "out.csv"), said.err


def test_a_pack_does_not_silently_carry_a_column_that_was_left_out(tmp_path):
    tcc("import", trained_with_names(tmp_path), "--name", "t", "--add", "--leave-out", "full_name")
    said = tcc("pack", "t", "-o", tmp_path / "t.zip")
    assert b"Vexley" not in made.all_bytes(tmp_path / "t.zip")
    assert "full_name" in said.err


def test_a_pack_does_not_carry_the_runs_of_an_erased_cohort_of_that_name(tmp_path):
    trained_with_names(tmp_path)
    tcc("remove", "t", "--yes")
    tcc("import", make_clinic(tmp_path / "other", 4, 8, first=50), "--name", "t")
    tcc("pack", "t", "-o", tmp_path / "t.zip")
    assert made.all_bytes(tmp_path / "t.zip").count(b"Vexley") == 0


def test_a_backup_made_before_the_first_deidentified_export_keeps_the_key(tmp_path, workspace):
    made.trial(tmp_path / "src")
    tcc("pack", "trial", "-o", tmp_path / "b.zip")
    handed_on = key(tmp_path, "k1.csv")
    workspace("restored")
    tcc("unpack", tmp_path / "b.zip")
    assert key(tmp_path, "k2.csv") == handed_on


def test_one_code_never_stands_for_two_people(tmp_path, workspace):
    made.trial(tmp_path / "src")
    key(tmp_path, "k0.csv")
    tcc("pack", "trial", "-o", tmp_path / "b.zip")
    save("trial", wav(voice(101, 8)), "ZQ601", 5, visit="baseline")
    handed_on = key(tmp_path, "k1.csv")
    workspace("restored")
    tcc("unpack", tmp_path / "b.zip")
    save("trial", wav(voice(102, 8)), "ZQ602", 20, visit="baseline")
    assert key(tmp_path, "k2.csv")["ZQ602"] != handed_on["ZQ601"]


@pytest.mark.parametrize("flag", ["--deidentify", "--without-audio"])
def test_a_lesser_pack_does_not_replace_the_backup(tmp_path, flag):
    tcc("import", make_clinic(tmp_path / "src", 4, 8), "--name", "t")
    tcc("pack", "t", "-o", tmp_path / "t.zip")
    assert "left alone" in tcc("pack", "t", "-o", tmp_path / "t.zip", flag, status=1).err
    with archive.reading(tmp_path / "t.zip") as reader:
        assert (reader.manifest.has_audio, reader.manifest.is_deidentified) == (True, False)


def test_a_speakers_name_is_pointed_out_or_left_out(tmp_path):
    def rows(n, k):
        name = f"Otto{'abcde'[n]} Vexley"
        cues = f"00:00:00.000 --> 00:00:02.000\nDr Smith: hello\n\n00:00:02.000 --> 00:00:10.000\n{name}: fine\n"
        return {"turns": write(tmp_path / f"{n}{k}.vtt", f"WEBVTT\n\n{cues}").name, "speaker": name}

    table, _ = exported(tmp_path, rows, "--leave-out-identifiers")
    assert "Vexley" not in table.to_csv()
    assert table.f0_median_hz.all()
    assert "“speaker” may identify" in tcc("export", "t", "-o", tmp_path / "out.csv").err


@pytest.mark.parametrize("form", ["%Y%m%d%H%M%S", "%y%m%d", "%Y-%b-%d", "%d_%m_%y"])
def test_a_visit_named_by_its_date_loses_it(tmp_path, form):
    def name(n, k):
        return pd.Timestamp(2021, 3 + k, 10 + n, 10, 30).strftime(form)

    table, _ = exported(tmp_path, lambda n, k: {"visit": name(n, k)}, "--deidentify")
    assert name(1, 0) not in set(table.visit)


def test_an_id_with_an_ending_is_replaced(tmp_path):
    table, _ = exported(tmp_path, lambda n, k: {"sample": f"ZQ50{n}V{k}"}, "--deidentify", "--keep", "sample")
    assert "ZQ501" not in table.to_csv()


def test_a_spreadsheets_date_under_a_joined_header_becomes_days(tmp_path):
    table, _ = exported(tmp_path, lambda n, k: {"ConsentDate": 44250 + n}, "--deidentify", "--keep", "ConsentDate")
    assert "44251" not in table.to_csv()


def test_nobody_is_born_after_their_baseline(tmp_path):
    table, _ = exported(tmp_path, lambda n, k: {"dob": f"1{n + 3}/05/{25 + 10 * n}"}, "--deidentify", "--keep", "dob")
    assert [days for days in table.dob_days_from_baseline if days and float(days) > 0] == []


def test_a_corrected_total_that_its_items_contradict_is_marked(tmp_path):
    items = {f"phq9_{number}": 2 for number in range(1, 10)}
    exported(tmp_path, lambda n, k: items | {"phq9": 18})
    correct("t", [Correction(participant="ZQ501", visit="baseline", scores={"PHQ-9": 3})])
    for flags in ([], ["--deidentify"]):
        tcc("export", "t", "-o", tmp_path / "out.csv", *flags)
        marked = read(tmp_path / "out.csv").query("`PHQ-9_corrected` == '1'")
        assert marked["PHQ-9"].astype(float).tolist() == [3]


def test_scoring_with_a_saved_model_says_that_its_data_have_changed(study, tmp_path):
    words = "score", write(tmp_path / "new.wav", voice(99, 6)), "--checkpoint", "mine"
    assert "have changed" not in tcc(*words).err
    correct("study", [Correction(participant="P001", visit="1", scores={"PHQ-9": 3})])
    assert "learned from have changed" in tcc(*words).err
