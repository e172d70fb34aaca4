"""A cohort that several tables feed, each with its own columns and its own pace."""

import pytest

from tcc_core import TccError
from tcc_core.cohorts import erase
from tcc_core.storage import cohort_store
from tests.cohorts.test_new_tables import (
    H,
    R,
    add,
    add_unless_asked,
    at,
    base,
    correct,
    first,
    held,
    sheet,
    sounds,
    undo_last,
)

C = "participant,visit,hamd17;"
CLINICIAN = C + "007,baseline,10;031,baseline,12;032,baseline,25"


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    (tmp_path / "clinic").mkdir()
    monkeypatch.chdir(tmp_path / "clinic")


def visit(person, name="baseline"):
    return next(each for each in cohort_store.load("c").visits if each.id == (person, name))


def asked(*words):
    return [each["text"] for each in add(*words, "--dry-run")["conflicts"] if each["needs_answer"]]


def test_the_real_032_in_this_weeks_sheet_of_the_same_name_does_not_land_on_023():
    sounds(_007=1, _031=2, _032=3)
    first(sheet("participant,phq9;007,4;031,9;032,21"))
    correct("032", "1", new_participant="023")
    at("032.wav").rename("023.wav")
    add_unless_asked(sheet("participant,phq9;032,5;033,7"))
    sounds(_032=5, _033=6)
    add_unless_asked()
    assert held()["023 1"] == (21, [3])


def test_an_unchanged_second_table_does_not_give_023s_score_to_the_real_032():
    base()
    add(sheet(CLINICIAN, "clin.csv"))
    correct("032", new_participant="023")
    at("032_baseline.wav").rename("023_baseline.wav")
    sounds(_032_baseline=5)
    add(sheet(H + R.replace("032", "023") + ";032,baseline,2,m"))
    add(at("clin.csv"))
    assert (visit("023").scores, visit("032").scores) == ({"PHQ-9": 21, "HAM-D 17": 25}, {"PHQ-9": 2})
    assert (held()["023 baseline"][1], held()["032 baseline"][1]) == ([3], [5])


def test_the_real_032_in_a_table_of_other_columns_is_asked_about():
    base()
    correct("032", new_participant="023")
    add_unless_asked(sheet(C + "032,baseline,2", "clin.csv"))
    assert "HAM-D 17" not in visit("023").scores


def test_an_unchanged_table_does_not_take_back_a_correction():
    base()
    add(sheet("participant,visit,phq9,hamd17;007,baseline,4,10;031,baseline,9,12;032,baseline,21,22", "clin.csv"))
    correct("032", scores={"PHQ-9": 12})
    add(sheet(H + R.replace("21", "12")))
    add_unless_asked(at("clin.csv"))
    assert held()["032 baseline"][0] == 12


def test_two_unchanged_tables_do_not_flip_a_date():
    sounds(_007_baseline=1, _031_baseline=2)
    first(sheet("participant,visit,date,phq9;007,baseline,2026-01-05,4;031,baseline,2026-01-06,9"))
    add_unless_asked(
        sheet("participant,visit,date,hamd17;007,baseline,2026-01-05,10;031,baseline,2026-01-08,12", "k.csv")
    )
    before = visit("031").date
    add_unless_asked(at("t.csv"))
    assert visit("031").date == before


def test_an_answer_is_not_asked_for_again_when_tables_alternate():
    sounds(a=1, b=2, c=3, d=4)
    head = "path,participant,visit,task,phq9;"
    first(sheet(head + "a.wav,P1,baseline,reading,4;b.wav,P2,baseline,reading,9"))
    add(sheet(head + "c.wav,P1,baseline,interview,;d.wav,P2,baseline,interview,9", "w2.csv"), "--prefer", "cohort")
    add(at("t.csv"))
    assert not asked(at("w2.csv"))


def test_an_erased_person_does_not_return_under_their_earlier_id():
    base()
    add(sheet(CLINICIAN, "clin.csv"))
    at("032_baseline.wav").rename("023_baseline.wav")
    add(sheet(H + R.replace("032", "023")))
    erase.erase("c", "023")
    add_unless_asked(at("clin.csv"))
    assert "032 baseline" not in held()


@pytest.mark.parametrize("what", [{}, {"file": "032_baseline.wav"}], ids=["visit", "recording"])
def test_a_recording_that_was_removed_before_the_erasure_stays_out(what):
    base()
    correct("032", remove=True, **what)
    erase.erase("c", "032")
    at("032_baseline.wav").rename("S32_baseline.wav")
    add_unless_asked(sheet(H + R.replace("032", "S32")))
    assert "S32 baseline" not in held()


def test_a_second_round_under_the_same_file_names_does_not_land_on_the_first():
    sounds(P1=1, P2=2)
    first(sheet("participant,date,phq9;P1,2026-01-05,4;P2,2026-01-06,9"))
    sounds(P1=3, P2=4)
    march = sheet("participant,date,phq9;P1,2026-03-05,14;P2,2026-03-06,19", "march.csv")
    assert len(asked(march)) == 2
    add(march, "--prefer", "source")
    assert (held()["P1 2026-01-05"], held()["P1 2026-03-05"], add()["changes"]) == ((4, []), (14, [3]), [])


def test_renaming_in_one_of_two_tables_does_not_split_a_person_without_a_word():
    sounds(S3_baseline=1, S3_week6=2, S4_baseline=3, S4_week6=4)
    first(sheet(H + "S3,baseline,4,f;S4,baseline,9,m"))
    add(sheet(H + "S3,week6,5,f;S4,week6,10,m", "w2.csv"))
    for name in ("baseline", "week6"):
        at(f"S3_{name}.wav").rename(f"S30_{name}.wav")
    assert "other visits follow" in asked(sheet(H + "S30,week6,5,f;S4,week6,10,m", "w2.csv"))[0]
    add(at("w2.csv"), "--prefer", "source")
    add(at("t.csv"))
    assert held() == {"S30 baseline": (4, [1]), "S30 week6": (5, [2]), "S4 baseline": (9, [3]), "S4 week6": (10, [4])}


def test_undoing_a_removal_after_an_overwrite_can_be_mended_by_adding():
    base()
    correct("031", file="031_baseline.wav", remove=True)
    sounds(_031_baseline=6)
    add("--prefer", "cohort")
    with pytest.raises(TccError, match="has changed again"):
        undo_last()
    add("--readmit", "031")
    assert held()["031 baseline"][1] == [6]


def test_undo_gives_the_sources_new_task():
    sounds(a=1, b=2)
    head = "path,participant,visit,task,phq9;"
    first(sheet(head + "a.wav,P1,baseline,reading,4;b.wav,P2,baseline,reading,9"))
    correct("P1", file="a.wav", task="interview")
    add(sheet(head + "a.wav,P1,baseline,counting,4;b.wav,P2,baseline,reading,9"), "--prefer", "cohort")
    undo_last()
    add_unless_asked()
    assert visit("P1").files[0].task == "counting"


def test_undo_gives_the_sources_new_id():
    base()
    correct("032", new_participant="023")
    at("032_baseline.wav").rename("033_baseline.wav")
    add(sheet(H + R.replace("032", "033")), "--prefer", "cohort")
    undo_last()
    add_unless_asked()
    assert "033 baseline" in held()


@pytest.mark.parametrize("name", ["S32", "032"])
def test_readmitting_a_recoded_person_gives_row_and_recording(name):
    base()
    erase.erase("c", "032")
    at("032_baseline.wav").rename("S32_baseline.wav")
    add(sheet(H + R.replace("032", "S32")))
    add("--readmit", name)
    assert held().get("S32 baseline") == (21, [3])


def test_a_clinicians_table_does_not_offer_to_drop_a_visit_that_it_never_had():
    base()
    assert not add(sheet(C + "007,baseline,10;031,baseline,12", "clin.csv"))["conflicts"]


def test_a_table_of_people_makes_no_empty_visits():
    sounds(P1_baseline=1, P2_baseline=2, P1_week6=3)
    first(sheet("participant,visit,phq9;P1,baseline,4;P2,baseline,9;P1,week6,4"))
    add_unless_asked(sheet("participant,sex,age;P1,f,30;P2,m,40", "people.csv"))
    assert [each.info["age"] for each in cohort_store.load("c").visits] == ["30", "30", "40"]
