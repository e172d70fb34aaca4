"""`tcc check`: what it finds in a trial with planted faults, and where its decisions reach."""

import json
import shutil

import numpy as np
import pytest

import tcc_core
from tcc_core.features.voice import measuring
from tcc_core.reporting import tables
from tcc_core.review import findings, grid
from tcc_core.storage import cohort_store, run_store
from tests.review.planted import EXPECTED, VISITS, make_trial, reading
from tests.speech import RATE, shaped_vowel, voice, write
from tests.tools import tcc

STRANGER = "W1_week4_reading.wav"


@pytest.fixture(scope="module")
def _checked(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TCC_HOME", str(home := tmp_path_factory.mktemp("checked")))
        tcc("import", make_trial(tmp_path_factory.mktemp("trial")), "--name", "c")
        tcc("check", "c")
    return home


@pytest.fixture
def trial(_checked, home, monkeypatch):
    monkeypatch.setattr(measuring, "QUALITY_SAMPLE_S", 1)
    shutil.copytree(_checked, home, dirs_exist_ok=True)


def found(*words, name="c"):
    rows = tcc("check", name, "--json", *words).json["findings"]
    return {
        (row["participant"], row["visit"], row["task"], row["kind"]) for row in rows if row["kind"] in findings.KINDS
    }


def test_it_finds_each_planted_fault_and_no_other_and_shows_no_arm(trial):
    assert found() == EXPECTED
    document = tcc_core.check("c").to_dict()
    assert document["findings"][0]["file"] == STRANGER
    assert "most like participant M1" in document["findings"][0]["text"]
    assert [
        word for word in ("zolamine", "placebo", "PHQ") if word in json.dumps(document) + tcc("check", "c").out
    ] == []


def test_the_grid_has_a_cell_for_all_that_is_there_missing_or_doubtful(trial):
    laid_out = grid.grid_of(findings.stored_review(cohort_store.load("c")))
    assert (len(laid_out.cells), laid_out.columns[:2]) == (30, [("baseline", "reading"), ("baseline", "vowel")])
    states = [laid_out.cells["M1", ("week8", task)].state for task in ("reading", "vowel")]
    assert [*states, laid_out.cells["W1", ("week4", "reading")].state] == ["fine", "missing", "doubtful"]


def test_keeping_needs_a_reason_survives_an_import_and_can_be_undone(trial):
    assert "--reason" in tcc("check", "c", "--keep", STRANGER, "--reason", " ", status=1).err
    left = found("--keep", STRANGER, "--reason", "She had a cold")
    tcc("import", "--name", "c", "--add")
    assert left == found() == EXPECTED - {("W1", "week4", "reading", "other_person")}
    assert tcc_core.check("c").kept.reason.tolist() == ["She had a cold"]
    (change,) = tcc_core.history("c").query("field == 'review'").change
    tcc("history", "c", "--undo", change)
    assert found() == EXPECTED


def test_reassigning_moves_it_and_the_review_follows(trial):
    tcc_core.check("c", reassign="M1_week4_vowel.wav", task="Reading", reason="Misnamed")
    now = found("--reassign", STRANGER, "--participant", "m1", "--visit", "wk8", "--reason", "It is his")
    assert now - EXPECTED == {
        ("W1", "week4", "reading", "missing"),
        ("M1", "week4", "vowel", "missing"),
        ("M1", "week4", "reading", "retake"),
        ("M1", "week8", "reading", "retake"),
    }
    assert {kind for *_, kind in EXPECTED - now} == {"other_person", "wrong_task"}
    assert "It is his" in tcc("history", "c").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--reassign", STRANGER, "--participant", "M9"], "no participant “M9”"),
        (["--reassign", STRANGER, "--visit", "week44"], "week44"),
        (["--reassign", STRANGER], "name another participant"),
        (["--exclude", "nobody.wav"], "no recording “nobody.wav”"),
        (["--keep", "W1_week8_reading.wav"], "no open doubt"),
        (["--keep", STRANGER, "--exclude", STRANGER], "one thing at a time"),
        (["--exclude", STRANGER, "--task", "vowel"], "--reassign"),
    ],
)
def test_a_slip_changes_nothing(trial, words, cause):
    before = cohort_store.load("c")
    assert cause in tcc("check", "c", *words, "--reason", "x", status=1).err
    assert cohort_store.load("c").history == before.history


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_exclusion_reaches_the_export_and_the_study_until_it_is_taken_back(trial):
    tcc("check", "c", "--exclude", STRANGER, "--reason", "A man's voice")
    row = tcc_core.export("c").set_index(["participant", "visit", "task"]).loc["W1", "week4", "reading"]
    assert (row.missing_recording, np.isnan(row.f0_median_hz)) == ("Excluded: A man's voice", True)
    assert "1 of 29 recordings, of 1 participant(s), were excluded" in " ".join(tcc_core.study_cohort("c").warnings)
    assert tcc_core.check("c").excluded.file.tolist() == [STRANGER]
    assert found("--keep", STRANGER, "--reason", "Wrong row") == EXPECTED


def test_an_exclusion_reaches_training_and_its_flow(study):
    tcc("check", "study", "--exclude", "P001.wav", "--reason", "Not her")
    run = run_store.load(tcc("train", "study", "--model", "mfcc-logistic", "--folds", 3, "--json").json["run"])
    flow = tables.flow(run).set_index("Step").Number
    assert (flow["Recordings of speech that were excluded by hand"], flow["Visits in this run"]) == (1, 15)


def test_what_the_import_refused_or_the_disk_lost_is_found(tmp_path):
    for number, person in enumerate(["A", "B", "C"]):
        write(tmp_path / f"s/{person}_reading.wav", shaped_vowel(seconds=6) if person == "A" else voice(number, 5))
    tcc("import", write(tmp_path / "s/t.csv", "participant,phq9\nA,1\nB,2\nC,3\n"), "--name", "c")
    (tmp_path / "s/B_reading.wav").unlink()
    assert {(who, kind) for who, _, _, kind in found()} - {("A", "missing")} == {
        ("A", "wrong_task"),
        ("B", "unreadable"),
    }
    write(tmp_path / "s/B_reading.wav", voice(1, 5))
    back = findings.stored_review(cohort_store.load("c"))
    assert (back.unchecked, [each for each in back.findings if each.participant == "B"]) == ({"B_reading.wav"}, [])


def test_of_two_visits_both_are_doubted_unless_the_sex_tells_which(tmp_path):
    write(tmp_path / "s/P1_baseline.wav", reading("W1", "baseline"))
    write(tmp_path / "s/P1_week4.wav", reading("M1", "week4")[: 10 * RATE])
    for name, sex, doubted in (("unknown", "", ["baseline", "week4"]), ("known", "f", ["week4"])):
        table = f"participant,visit,sex,phq9\nP1,baseline,{sex},4\nP1,week4,{sex},5\n"
        tcc("import", write(tmp_path / "s/t.csv", table), "--name", name)
        assert sorted(visit for _, visit, _, kind in found(name=name) if kind == "other_person") == doubted


def test_erasing_a_person_takes_their_voiceprints_and_the_reasons_that_name_them_along(trial, home):
    before = len(list(home.glob("cache/*.sketch.*"))), len(list(home.glob("cache/*.blocks.*")))
    tcc("check", "c", "--keep", STRANGER, "--reason", "Not W2")
    tcc("check", "c", "--exclude", STRANGER, "--reason", "It is W2 after all")
    tcc("remove", "c", "--participant", "W2", "--yes")
    after = len(list(home.glob("cache/*.sketch.*"))), len(list(home.glob("cache/*.blocks.*")))
    assert [
        path.name
        for path in home.rglob("*")
        if path.is_file() and b"W2" in path.read_bytes()[: 10**6] and path.suffix == ".json"
    ] == []
    assert tcc_core.check("c").excluded.file.tolist() == [STRANGER]
    assert (before, after) == ((29, 15), (23, 12))


def test_a_swap_between_dated_visits_is_put_right_without_making_a_visit_or_showing_a_folder(tmp_path):
    rows = ["path,participant,date,phq9"]
    for person, other, month in (("W1", "M1", 1), ("M1", "W1", 2)):
        for day, visit in enumerate(VISITS, 1):
            sound = reading(other if visit == "week8" else person, visit)
            write(tmp_path / f"zolamine/{person}-{day}.wav", sound)
            rows.append(f"zolamine/{person}-{day}.wav,{person},2025-0{month}-2{day},{day}")
    tcc("import", write(tmp_path / "t.csv", "\n".join(rows)), "--name", "c")
    assert "zolamine" not in tcc("check", "c").out
    words = "check", "c", "--reassign", "W1-3.wav", "--participant", "M1", "--reason", "Swapped"
    assert "has no visit “2025-01-23”" in tcc(*words, status=1).err
    assert "has no visit" in tcc(*words, "--visit", "2025-01-23", status=1).err
    assert "retake" not in {kind for *_, kind in found(*words[2:], "--visit", "2025-02-23")}
    tcc("check", "c", "--exclude", "M1-3.wav", "--reason", "For now")
    review = tcc_core.check("c", reassign="M1-3.wav", participant="W1", visit="2025-01-23", reason="Swapped")
    assert (review.excluded.participant.tolist(), len(cohort_store.load("c").visits)) == (["W1"], 6)
    assert found("--keep", "M1-3.wav", "--reason", "Settled") == set()
