"""A study grows every week, and people correct their mistakes."""

import pytest

from tcc_core import TccError
from tcc_core.cohorts import editing
from tcc_core.records.importing import Correction
from tcc_core.storage import cohort_store
from tests.importers.tables import files_of, totals_of
from tests.speech import voice, wav, write
from tests.tools import save, tcc

FIRST = "mrn,visit,phq9\n1,baseline,7\n2,baseline,3\n"


def record(folder, *stems):
    for stem in stems:
        write(folder / f"{stem}.wav", voice(sum(stem.encode()), 8))
        write(folder / f"{stem}.txt", "0\t2\tDr\n2\t8\tPt\n")


@pytest.fixture
def table(tmp_path):
    record(tmp_path / "s", "1_baseline", "2_baseline")
    path = write(tmp_path / "s/t.csv", FIRST)
    tcc("import", path, "--name", "c", "--column", "participant=mrn", "--cutoff", 5, "--speaker", "Pt")
    return path


@pytest.mark.parametrize("place", ["the same table", "a table of its own", "a folder of its own"])
def test_a_weeks_data_is_added_with_the_stored_options(place, table, tmp_path):
    folder = tmp_path / "week" if place == "a folder of its own" else table.parent
    record(folder, "1_week6")
    source = (
        write(table, f"{FIRST}1,week6,6\n")
        if place == "the same table"
        else write(folder / "new.csv", "mrn,visit,phq9\n1,week6,6\n")
    )
    planned = tcc("import", source, "--name", "c", "--add", "--dry-run", "--json").json
    assert [(change["kind"], change["item"]) for change in planned["changes"]] == [
        ("added", "participant 1, visit week6")
    ]
    assert len(cohort_store.load("c").visits) == 2
    said = tcc("import", source, "--name", "c", "--add", "--json").json
    assert (said["visits"], said["positive_visits"], said["positive_label"], said["excluded"]) == (
        3,
        2,
        "PHQ-9 ≥ 5",
        [],
    )
    assert said["mapping"] == planned["mapping"]
    assert {tuple(visit.files[0].kept) for visit in cohort_store.load("c").visits} == {((2, 8),)}
    assert tcc("import", "--name", "c", "--add", "--json").json["changes"] == []


def test_replacing_says_first_what_it_drops_and_resets(table):
    said = tcc("import", write(table, "id,visit,phq9\n1,baseline,7\n"), "--name", "c", "--replace", "--dry-run").err
    for words in ("dropped: participant 2", "“PHQ-9 ≥ 5” becomes “PHQ-9 ≥ 10”", "will keep every voice"):
        assert words in said
    assert len(cohort_store.load("c").visits) == 2


@pytest.mark.parametrize("how", [["--add"], ["--replace", "--column", "participant=mrn"]])
def test_corrections_survive_a_later_import(how, table):
    record(table.parent, "3_baseline", "3_baseline_part2", "4_baseline")
    tcc("import", write(table, f"{FIRST}3,baseline,1\n4,baseline,1\n"), "--name", "c", "--add")
    corrections = [
        Correction(participant="1", visit="baseline", new_participant="11", scores={"PHQ-9": 17}, date="2024-01-02"),
        Correction(participant="2", visit="baseline", file="2_baseline.wav", task="reading", remove_turns=True),
        Correction(participant="3", visit="baseline", file="3_baseline_part2.wav", remove=True),
        Correction(participant="4", visit="baseline", remove=True),
    ]
    corrected = editing.correct("c", corrections)
    assert totals_of(corrected) == {"1_baseline.wav": 17, "2_baseline.wav": 3, "3_baseline.wav": 1}
    assert corrected.visits[1].speech_s > 6.5
    tcc("import", table, "--name", "c", *how)
    again = cohort_store.load("c")
    assert (files_of(again), totals_of(again)) == (files_of(corrected), totals_of(corrected))
    assert (again.visits[0].date, again.visits[1].tasks, again.visits[1].files[0].turns) == (
        "2024-01-02",
        ["reading"],
        None,
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"scores": {"PHQ-9": 99}}, "between 0 and 27"),
        ({"new_participant": "2"}, "with other scores"),
        ({"new_participant": "02"}, "Is 02"),
    ],
)
def test_an_impossible_correction_changes_nothing(change, cause, table):
    before = cohort_store.load("c")
    with pytest.raises(TccError, match=cause):
        editing.correct("c", [Correction(participant="1", visit="baseline", **change)])
    assert cohort_store.load("c") == before


def test_a_saved_recording_needs_no_score_and_merges_with_its_row(table):
    save("c", audio := wav(voice(50, 6)), "2", None, visit="Week 6", task="reading")
    write(table.parent / "1_week6.wav", audio)
    write(table.parent / "1_week6.txt", "0\t6\tPt\n")
    said = tcc("import", write(table, f"{FIRST}2,week6,9\n1,week6,2\n"), "--name", "c", "--add")
    assert "Excluded 1_week6.wav (participant 1, visit Week 6): Its audio is identical" in said.err
    visit = cohort_store.load("c").visits[-1]
    assert (visit.id, visit.scores, visit.tasks) == (("2", "Week 6"), {"PHQ-9": 9}, ["reading"])


def test_another_spelling_of_an_id_is_a_question(table):
    assert (
        "Is 01 the cohort's participant 1?"
        in tcc("import", write(table, "mrn,visit,phq9\n01,week6,2\n"), "--name", "c", "--add", status=1).err
    )


def test_an_erased_id_shows_in_the_preview_and_can_be_let_back_in(table):
    tcc("remove", "c", "--participant", "2", "--yes")
    assert "2 was erased from this cohort" in tcc("import", table, "--name", "c", "--add").err
    assert cohort_store.load("c").participants == ["1"]
    assert tcc("import", table, "--name", "c", "--add", "--readmit", "2", "--json").json["participants"] == 2


def test_an_edited_turns_file_is_noticed_and_read_again(table):
    from tcc_core.audio.sources import edited_turns

    assert edited_turns(cohort_store.load("c")) == []
    write(table.parent / "1_baseline.txt", "0\t3\tDr\n3\t8\tPt\n")
    assert "1_baseline.txt" in edited_turns(cohort_store.load("c"))[0]
    assert "kept 6.0 s of turns, and will keep 5.0 s" in tcc("import", "--name", "c", "--add").err
    assert edited_turns(cohort_store.load("c")) == []
