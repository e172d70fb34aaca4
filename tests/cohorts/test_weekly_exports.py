"""A full export under a new name each week, whose columns come and go."""

import pytest

from tcc_core.cohorts import erase
from tcc_core.storage import cohort_store
from tests.cohorts.test_new_tables import add, add_unless_asked, at, correct, first, held, sheet, sounds

H, N, C = "participant,visit,phq9;", "participant,visit,phq9,notes;", "participant,visit,hamd17;"


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    (tmp_path / "clinic").mkdir()
    monkeypatch.chdir(tmp_path / "clinic")
    sounds(_007_baseline=1, _031_baseline=2, _032_baseline=3)


def rows_with(score, more="", who="032"):
    return f"007,baseline,4{more};031,baseline,9{more};{who},baseline,{score}{more}"


def scores(person):
    return next(v.scores for v in cohort_store.load("c").visits if v.participant == person)


def asked(*words):
    return [c["text"] for c in add(*words, "--dry-run")["conflicts"] if c["needs_answer"]]


def test_adding_the_earlier_table_again_takes_an_import_back():
    first(sheet(H + rows_with(21), "w1.csv"))
    add(sheet(H + rows_with(12), "w2.csv"))
    add(at("w1.csv"), "--prefer", "source")
    assert scores("032") == {"PHQ-9": 21}


def test_a_download_name_that_comes_round_again():
    first(sheet(H + rows_with(21), "export.csv"))
    add(sheet(H + rows_with(12), "export (1).csv"))
    add(sheet(H + rows_with(21) + ";033,baseline,5", "export.csv"), "--prefer", "source")
    assert scores("032") == {"PHQ-9": 21}


@pytest.mark.parametrize("true", [21, ""])
def test_a_score_is_put_right_in_an_export_that_has_its_column_back(true):
    first(sheet(N + rows_with(true, ",x"), "w1.csv"))
    add(sheet(H + rows_with(12), "w2.csv"))
    add(sheet(N + rows_with(true, ",x"), "w3.csv"), "--prefer", "source")
    assert scores("032").get("PHQ-9") == (true or None)


def test_a_score_that_only_the_source_changed_is_no_question():
    first(sheet(N + rows_with(21, ",x"), "w1.csv"))
    add(sheet(H + rows_with(12), "w2.csv"))
    assert not asked(sheet(N + rows_with(13, ",x"), "w3.csv"))


def test_an_answer_is_not_asked_for_again_when_a_column_returns():
    first(sheet(N + rows_with(21, ",x"), "w1.csv"))
    correct("032", scores={"PHQ-9": 12})
    add(sheet(H + rows_with(15), "w2.csv"), "--prefer", "cohort")
    assert not asked(sheet(N + rows_with(15, ",x"), "w3.csv"))


@pytest.mark.parametrize("now", ["", ";034,baseline,15"], ids=["deleted", "id fixed"])
def test_a_row_that_goes_in_the_week_that_a_column_does_is_pointed_out(now):
    first(sheet(N + rows_with(21, ",x") + ";033,baseline,15,x", "w1.csv"))
    assert add(sheet(H + rows_with(21) + now, "w2.csv"), "--dry-run")["conflicts"]


def test_a_lost_column_does_not_question_a_corrected_id():
    first(sheet(N + rows_with(21, ",x"), "w1.csv"))
    correct("032", new_participant="023")
    assert not asked(sheet(H + rows_with(21), "w2.csv"))


def test_a_lost_column_does_not_question_a_fixed_date():
    rows = "007,baseline,2026-01-05,4{0};031,baseline,2026-01-06,9{0};032,baseline,{1},21{0}"
    first(sheet("participant,visit,date,phq9,notes;" + rows.format(",x", "2026-01-07"), "w1.csv"))
    assert not asked(sheet("participant,visit,date,phq9;" + rows.format("", "2026-01-17"), "w2.csv"))


def real_032_beside_023():
    first(sheet(H + rows_with(21), "p.csv"))
    add(sheet(C + rows_with(25), "k.csv"))
    at("032_baseline.wav").rename("023_baseline.wav")
    add(sheet(H + rows_with(21, who="023"), "p.csv"))
    sounds(_032_baseline=5)
    add(sheet(H + rows_with(21, who="023") + ";032,baseline,2", "p.csv"))


def test_the_real_032s_rating_does_not_land_on_023():
    real_032_beside_023()
    add_unless_asked(sheet(C + rows_with(3), "k.csv"))
    assert scores("023")["HAM-D 17"] == 25


def test_erasing_023_does_not_silence_the_real_032s_ratings():
    real_032_beside_023()
    erase.erase("c", "023")
    add(sheet(C + rows_with(3), "k.csv"), "--prefer", "source")
    add(sheet(C + rows_with(3), "k2.csv"), "--prefer", "source")
    assert scores("032").get("HAM-D 17") == 3


def test_erasing_023_does_not_freeze_the_real_032_in_weekly_exports():
    first(sheet(H + rows_with(21), "w1.csv"))
    at("032_baseline.wav").rename("023_baseline.wav")
    sounds(_032_baseline=5)
    add(sheet(H + rows_with(21, who="023") + ";032,baseline,2", "w2.csv"))
    erase.erase("c", "023")
    add(sheet(N + rows_with(7, ",x"), "w3.csv"), "--prefer", "source")
    assert scores("032") == {"PHQ-9": 7}


def test_a_row_that_was_left_out_stays_out_at_the_second_add():
    first(sheet(H + rows_with(21), "w1.csv"))
    sounds(_032_baseline=5)
    add(sheet(H + rows_with(12), "w2.csv"), "--prefer", "cohort")
    before = held()
    add(at("w2.csv"))
    assert held() == before


def test_a_renamed_row_whose_score_was_emptied_is_followed_though_its_id_is_reused():
    first(sheet(H + rows_with(21), "w.csv"))
    at("032_baseline.wav").rename("023_baseline.wav")
    sounds(_032_baseline=5)
    table = sheet(H + rows_with("", who="023") + ";032,baseline,2", "w.csv")
    assert ["Was it renamed?" in text for text in asked(table)] == [True]
    add(table, "--prefer", "source")
    assert (scores("023"), scores("032")) == ({}, {"PHQ-9": 2})


def test_two_ids_that_are_swapped_are_followed_though_a_score_was_emptied():
    first(sheet(H + rows_with(21), "w.csv"))
    correct("032", new_participant="023")
    sounds(_031_baseline=3, _032_baseline=2)
    table = sheet(H + "007,baseline,4;032,baseline,9;031,baseline,", "w.csv")
    assert any("Was it renamed?" in text for text in asked(table))
    add(table, "--prefer", "source")
    assert (len(cohort_store.load("c").visits), scores("031"), scores("032")) == (3, {}, {"PHQ-9": 9})
