"""The clinic's sheet meets what was collected."""

import pytest

import tcc_core
from tcc_core.cohorts.visit_order import baseline_of, visit_names
from tcc_core.importers import importing
from tcc_core.importers.previews import ImportRequest, preview
from tcc_core.storage import cohort_store, staff_pins
from tcc_core.visiting import protocols, starter
from tests.speech import write
from tests.tools import tcc
from tests.visiting import made
from tests.visiting.made import PIN, TODAY, Tab, days_ago

FIRST = days_ago(28)


@pytest.fixture
def add(tmp_path):
    def add(text, *flags, status=0, mode="--add"):
        return tcc("import", write(tmp_path / "sheet.csv", text), "--name", "c", mode, *flags, status=status)

    return add


@pytest.fixture
def collected():
    made.start(tasks=["reading"])
    tab = Tab().whole_visit("P1")
    made.corrected("P1", date=FIRST)
    return tab.whole_visit("P1", "week 4", answers=[0] * 9)


def totals():
    return [(*visit.id, visit.scores, len(visit.files)) for visit in cohort_store.load("c").visits]


MERGED = [("P1", "baseline", {"PHQ-9": 8, "MADRS": 30}, 1), ("P1", "week 4", {"PHQ-9": 0, "MADRS": 12}, 1)]


@pytest.mark.parametrize("mode", ["--add", "--replace"])
@pytest.mark.parametrize(
    ("sheet", "asks"),
    [
        ("id,visit,madrs,phq9\nP1,Baseline,30,\nP1,Week_4,12,0", False),
        ("id,madrs_baseline,madrs_week4\nP1,30,12", False),
        (f"id,date,madrs\nP1,{FIRST},30\nP1,{TODAY},12", False),
        (f"id,date,madrs\nP1,{FIRST},30\nP1,{days_ago(2)},12", True),
        ("id,visit,madrs\nP1,pre,30\nP1,month 1,12", True),
        (f"id,visit,date,madrs\nP1,T0,{FIRST},30\nP1,T1,{TODAY},12", True),
        ("id,visit,madrs\nP1,1,30\nP1,2,12", True),
    ],
)
def test_ratings_meet_their_recordings_or_a_question_is_asked_once(collected, add, sheet, asks, mode):
    if asks:
        assert "nothing was changed" in add(sheet, status=1, mode=mode).err
    add(sheet, *["--prefer", "cohort"] * asks, mode=mode)
    assert (totals(), cohort_store.load("c").excluded) == (MERGED, [])
    assert add(sheet, "--json", mode=mode).json["changes"] == []
    cohort = cohort_store.load("c")
    assert (visit_names(cohort), baseline_of(cohort)) == (["baseline", "week 4"], "baseline")
    assert [(visit.corrected, len(visit.items["PHQ-9"])) for visit in cohort.visits] == [([], 9)] * 2


def test_a_visit_of_the_sheets_own_stays_apart_and_is_pointed_out(collected, add):
    notes = add("id,visit,madrs\nP1,screening,33\nP1,baseline,30\nP1,week 4,12", "--json").json["notes"]
    assert [visit for _, visit, _, _ in totals()] == ["screening", "baseline", "week 4"]
    assert any("The protocol has no visit “screening”" in note for note in notes)


def test_a_collected_total_is_never_changed_or_dropped_unasked(collected, add):
    add("id,visit,phq9\nP1,baseline,8\nP1,week 4,0")
    for cell in ("11", ""):
        refusal = add(f"id,visit,phq9\nP1,baseline,{cell}\nP1,week 4,0", status=1).err
        assert "from the participant's answers" in refusal
    add("id,visit,phq9\nP1,baseline,11\nP1,week 4,0", "--prefer", "source")
    assert (made.stored("P1").scores, made.stored("P1").items) == ({"PHQ-9": 11}, {})


def test_replacing_keeps_a_visit_that_has_only_answers(add):
    made.start(tasks=[])
    Tab().whole_visit("P1").whole_visit("P2")
    add("id,visit,madrs\nP1,baseline,30\nP2,baseline,20")
    add("id,visit,madrs\nP1,baseline,30", mode="--replace")
    assert (made.stored("P2").scores, made.stored("P2").date) == ({"PHQ-9": 8}, TODAY)


@pytest.mark.parametrize("list_comes_first", [True, False])
def test_a_list_of_people_enrols_them(add, list_comes_first):
    people = "id,arm,sex\nP1,drug,f\nP2,placebo,m"
    if list_comes_first:
        add(people, mode="--replace")
        protocols.set_up("c", made.protocol(tasks=[], visits=starter.for_cohort(cohort_store.load("c")).visits))
        staff_pins.save("c", PIN, PIN)
    else:
        made.start(tasks=[])
        add(people)
    tab = Tab()
    assert ("2 due" in tab.text, "drug" in tab.text) == (True, False)
    tab.whole_visit("P1", is_new=False).whole_visit("P1", "week 4")
    add(people)
    table = tcc_core.export("c").query("participant == 'P1'")
    assert list(zip(table.visit, table.arm, table.sex, strict=True)) == [
        ("baseline", "drug", "f"),
        ("week 4", "drug", "f"),
    ]
    assert len(cohort_store.load("c").visits) == 3


def test_an_import_during_a_visit_loses_no_answer(add, tmp_path):
    made.start(tasks=[])
    tab = Tab().whole_visit("P1")
    planned = preview(ImportRequest(write(tmp_path / "a.csv", "id,visit,madrs\nP1,baseline,30"), "c", mode="add"))
    tab.hand_over("P2", is_new=True)
    importing.carry_out(planned)
    tab.press("agree")
    tab.answer(1, 1, 1)
    add("id,visit,phq9\nP2,baseline,20")
    tab.answer(1, 1, 1, 1, 1, 0).hand_back()
    assert made.stored("P2").scores == {"PHQ-9": 20}
    assert "The answers give a PHQ-9 of 8, and the cohort keeps the 20" in tab.text


def test_a_list_may_come_after_the_visits_and_a_sheets_items_replace_no_answers(collected, add):
    add("id,arm,sex\nP1,drug,f")
    items = ",".join(f"phq9_{number}" for number in range(1, 10))
    add(f"id,visit,{items},gad7_total\nP1,baseline,3,3,2,0,0,0,0,0,0,5")
    cohort = cohort_store.load("c")
    assert [(visit.info["arm"], visit.items["PHQ-9"][0]) for visit in cohort.visits] == [("drug", 1), ("drug", 0)]
    assert cohort.visits_found == 2


def test_a_sheets_total_beside_a_take_is_not_marked_as_corrected(add):
    made.start(tasks=["reading"])
    tab = Tab().hand_over("P1", is_new=True)
    for action in ("agree", "skip"):
        tab.press(action)
    tab.record(made.speech())
    tab.hand_back()
    add(f"id,visit,{','.join(f'phq9_{number}' for number in range(1, 10))}\nP1,baseline,3,3,2,0,0,0,0,0,0")
    tab.desk()
    assert (made.stored("P1").corrected, "1 done" in tab.text) == ([], True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("visit", ["baseline", "week 4"])
def test_a_visit_under_the_wrong_person_moves_without_their_arm_or_ratings(add, tmp_path, visit):
    def everyone():
        table = tcc_core.export("c").query(f"visit == '{visit}'").fillna(0)
        return table[["participant", "arm", "sex", "MADRS", "PHQ-9"]].drop_duplicates().values.tolist()

    made.start(tasks=["reading"])
    people = write(tmp_path / "people.csv", "id,arm,sex\nP1,drug,f\nP2,placebo,m")
    tcc("import", people, "--name", "c", "--add")
    tab = Tab().whole_visit("P1", visit, is_new=False)
    add(sheet := f"id,visit,madrs\nP1,{visit},30\nP2,{visit},20")
    made.corrected("P1", visit, new_participant="P2")
    for _ in range(2):
        assert everyone() == [["P1", "drug", "f", 30, 0], ["P2", "placebo", "m", 20, 8]]
        add(sheet)
        tcc("import", people, "--name", "c", "--add")
    assert "To do: reading, PHQ-9." in tab.propose("P1", visit).text
    made.corrected("P2", visit, new_participant="P1")
    assert everyone() == [["P1", "drug", "f", 30, 8], ["P2", "placebo", "m", 20, 0]]
    assert [len(made.stored(person, visit).files) for person in ("P1", "P2")] == [1, 0]
    assert [sitting.place for sitting in cohort_store.load("c").sittings] == [("P1", visit)]


def test_a_visit_under_the_wrong_name_moves_without_that_visits_row(add):
    made.start(tasks=[])
    tab = Tab().hand_over("P1", is_new=True)
    tab.press("agree")
    tab.answer(1, 1, 1)
    add(f"id,visit,date,dose,phq9,madrs\nP1,baseline,,0,20,\nP1,week 4,,50,,\nP1,week 8,{FIRST},75,,9")
    tab.answer(1, 1, 1, 1, 1, 0).hand_back()
    made.corrected("P1", scores={"MADRS": 35})
    with pytest.raises(tcc_core.TccError, match="correct or empty that date first"):
        made.corrected("P1", new_visit="week 8")
    made.corrected("P1", new_visit="week 4")
    left, moved = made.stored("P1"), made.stored("P1", "week 4")
    assert (left.scores, left.info, left.date) == ({"PHQ-9": 20, "MADRS": 35}, {"dose": "0"}, None)
    assert (moved.scores, moved.info, moved.items) == ({"PHQ-9": 8}, {"dose": "50"}, {"PHQ-9": [1] * 8 + [0]})
    tab.whole_visit("P2", "week 4", is_new=True)
    with pytest.raises(tcc_core.TccError, match="has been collected too"):
        made.corrected("P2", "week 4", new_participant="P1")


def test_a_removed_visit_that_is_collected_again_gets_its_row_back(add):
    made.start(tasks=[])
    add(sheet := "id,visit,arm,madrs\nP1,baseline,drug,30\nP2,baseline,placebo,20")
    tab = Tab().whole_visit("P1", is_new=False)
    made.corrected("P1", remove=True)
    tab.whole_visit("P1", answers=[0] * 9)
    assert add(sheet, "--json").json["excluded"] == []
    assert (made.stored("P1").scores, made.stored("P1").info) == ({"PHQ-9": 0, "MADRS": 30}, {"arm": "drug"})
