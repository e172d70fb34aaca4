"""Tables that share columns: a value is the one that they last gave, unless the user chose another."""

import os
import random

import pytest

from tcc_core.storage import cohort_store
from tests.cohorts.test_new_tables import add, at, correct, first, held, reasons, sheet, sounds, undo_last
from tests.cohorts.test_weekly_exports import C, H, asked, rows_with, scores
from tests.tools import tcc

G, B = "participant,visit,phq9,gad7;", "participant,visit,phq9,hamd17;"
PEOPLE = "participant,age,sex;007,30,f;031,40,m;032,50,f"
SCALES = {"phq9": "PHQ-9", "gad7": "GAD-7", "hamd17": "HAM-D 17"}
SEEDS = range(*map(int, os.environ.get("TCC_SEEDS", "0:8").split(":")))


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    (tmp_path / "clinic").mkdir()
    monkeypatch.chdir(tmp_path / "clinic")
    sounds(_007_baseline=1, _031_baseline=2, _032_baseline=3)


def replace(table):
    tcc("import", table, "--name", "c", "--replace", "--prefer", "source")


def keep(table):
    add(table, "--prefer", "cohort")


def ages():
    return {" ".join(visit.id): visit.info.get("age") for visit in cohort_store.load("c").visits}


@pytest.mark.parametrize("seed", SEEDS)
def test_exports_of_any_columns_under_any_names_follow_the_database(seed):
    """Corrections are 20 and 21, which the database never holds, so the model always knows whose a value is."""
    draw = random.Random(seed)
    cells = [(person, column) for person in ("031", "032") for column in SCALES]
    database = {cell: draw.randrange(3) for cell in cells}

    def export(columns, name):
        rows = [[person, "baseline", *("4" for _ in columns)] for person in ("007", "008")]
        for person in ("031", "032"):
            rows.append([person, "baseline", *(database[person, column] for column in columns)])
        lines = [["participant", "visit", *columns], *rows]
        return sheet(";".join(",".join("" if cell is None else str(cell) for cell in line) for line in lines), name)

    first(export(list(SCALES), "a.csv"))
    exported, expected = dict(database), dict(database)
    for step in range(14):
        for cell in draw.sample(cells, 2):
            database[cell] = draw.choice([None, 0, 1, 2])
        if draw.random() < 0.3:
            person, column = cell = draw.choice(cells)
            expected[cell] = 21 if expected[cell] == 20 else 20
            correct(person, scores={SCALES[column]: expected[cell]})
        replaces = draw.random() < 0.1
        columns = list(SCALES) if replaces else draw.sample(list(SCALES), draw.randint(1, 3))
        table = export(columns, draw.choice(["a.csv", "b.csv", f"week{step}.csv"]))
        if replaces:
            replace(table)
        else:
            add(table, "--prefer", "source")
        for cell in (cell for cell in cells if cell[1] in columns and database[cell] != exported[cell]):
            exported[cell] = expected[cell] = database[cell]
        assert {cell: scores(cell[0]).get(SCALES[cell[1]]) for cell in cells} == expected, step
        again = add(table, "--dry-run")
        assert (again["changes"], again["conflicts"]) == ([], []), step


@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_is_answered_a_new_total_is_never_missed_and_the_questions_end(seed):
    draw = random.Random(seed)
    unused = draw.sample(range(28), 28)
    layouts = {"p": (H, ""), "k": (B, ",20"), "g": (G, ",5")}
    totals = dict.fromkeys(layouts, unused.pop())
    first(latest := sheet(H + rows_with(totals["p"]), "p.csv"))
    tables = {"p": latest}
    for step in range(12):
        if draw.random() < 0.2:
            correct("032", scores={"PHQ-9": unused.pop()})
        kind, is_new = draw.choice(list(layouts)), draw.random() < 0.4
        totals[kind] = unused.pop() if is_new else draw.choice([totals[kind], totals[kind], "", *totals.values()])
        head, more = layouts[kind]
        table = tables[kind] = sheet(
            head + rows_with(totals[kind], more), draw.choice([kind, f"{kind}{step}"]) + ".csv"
        )
        before, side, was_asked = scores("032").get("PHQ-9"), draw.choice(["cohort", "source"]), bool(asked(table))
        add(table, "--prefer", side)
        if was_asked and side == "cohort":
            assert scores("032").get("PHQ-9") == before, step
        elif was_asked or is_new:
            assert scores("032").get("PHQ-9", "") == totals[kind], step
        again = add(table, "--dry-run")
        assert (again["changes"], again["conflicts"]) == ([], []), step
    for table in tables.values():
        keep(table)
    for table in tables.values():
        again = add(table)
        assert (again["changes"], again["conflicts"]) == ([], [])


@pytest.mark.parametrize("name", ["k1.csv", "k2.csv"])
def test_a_rating_that_was_blank_does_not_land_on_the_ids_earlier_owner(name):
    first(sheet(H + rows_with(21), "p1.csv"))
    add(sheet(C + rows_with(""), "k1.csv"))
    at("032_baseline.wav").rename("023_baseline.wav")
    add(sheet(H + rows_with(21, who="023") + ";032,baseline,2", "p2.csv"))
    assert len(asked(sheet(C + rows_with(3), name))) == 1
    add(at(name), "--prefer", "source")
    assert (scores("023"), scores("032")) == ({"PHQ-9": 21}, {"PHQ-9": 2, "HAM-D 17": 3})


@pytest.mark.parametrize(("right", "wrong"), [(21, ""), ("", 12)])
def test_the_earlier_table_takes_back_a_change_to_or_from_a_blank(right, wrong):
    first(sheet(H + rows_with(right), "w1.csv"))
    add(sheet(H + rows_with(wrong), "w2.csv"), "--prefer", "source")
    assert len(asked(at("w1.csv"))) == 1
    add(at("w1.csv"), "--prefer", "source")
    assert scores("032").get("PHQ-9") == (right or None)


def test_a_score_that_was_cleared_here_stays_so_when_a_name_comes_round():
    first(sheet(H + rows_with(""), "export.csv"))
    add(sheet(H + rows_with(21), "export (1).csv"))
    correct("032", scores={"PHQ-9": None})
    add(sheet(H + rows_with(21), "export.csv"))
    assert scores("032") == {}


def test_two_tables_that_disagree_are_asked_about_once():
    first(sheet(H + rows_with(21), "p.csv"))
    add(sheet(B + rows_with(21, ",20"), "k.csv"))
    correct("032", scores={"PHQ-9": 12})
    for name in ("k.csv", "k2.csv"):
        add(sheet(B + rows_with(12, ",20"), name))
    assert asked(at("p.csv")) == [
        "For participant 032, visit baseline, the source gives PHQ-9 as 21. The cohort has 12, from an earlier table."
    ]
    keep(at("p.csv"))
    for table in (at("k2.csv"), at("p.csv"), sheet(H + rows_with(21), "p2.csv"), at("k2.csv")):
        assert (add(table)["conflicts"], scores("032")["PHQ-9"]) == ([], 12)


def test_an_own_column_that_was_emptied_is_pointed_out_until_it_is_answered():
    head = "participant,visit,phq9,ward;007,baseline,4,x;031,baseline,9,x;032,baseline,21,"
    first(sheet(head + "x", "w1.csv"))
    for week in (2, 3, 4):
        (conflict,) = add(sheet(head, f"w{week}.csv"))["conflicts"]
    add(at("w4.csv"), "--prefer", f"{conflict['key']}=source")
    assert [visit.info.get("ward") for visit in cohort_store.load("c").visits] == ["x", "x", None]


def test_a_removal_that_is_undone_follows_the_source_again():
    first(sheet(H + rows_with(21), "w.csv"))
    correct("032", remove=True)
    keep(sheet(H + rows_with(12), "w.csv"))
    undo_last()
    add(at("w.csv"))
    assert (scores("032"), reasons()) == ({"PHQ-9": 12}, "")


def test_replacing_drops_what_other_tables_gave():
    first(sheet(G + rows_with(21, ",5"), "w1.csv"))
    add(sheet(B + rows_with(12, ",25"), "k.csv"), "--prefer", "source")
    tcc("import", at("w1.csv"), "--name", "c", "--replace")
    assert scores("032") == {"PHQ-9": 21, "GAD-7": 5}


def test_undoing_gives_the_last_word_of_two_tables_with_one_name():
    first(sheet(H + rows_with(21), "export.csv"))
    correct("032", scores={"PHQ-9": 12})
    keep(sheet(H + rows_with(15), "export.csv"))
    add(sheet(C + rows_with(24), "export.csv"))
    undo_last()
    assert scores("032")["PHQ-9"] == 15


def test_a_new_person_with_a_recording_does_not_keep_a_table_of_people_from_the_others():
    first(sheet(H + rows_with(21), "w1.csv"))
    sounds(_033=4)
    add(sheet(PEOPLE + ";033,60,m", "people.csv"))
    assert ages() == {"007 baseline": "30", "031 baseline": "40", "032 baseline": "50", "033 1": "60"}


def test_a_table_of_people_follows_a_corrected_id():
    first(sheet(H + rows_with(21), "w1.csv"))
    correct("032", new_participant="023")
    keep(sheet(PEOPLE, "people.csv"))
    assert ages() == {"007 baseline": "30", "031 baseline": "40", "023 baseline": "50"}
    assert held()["023 baseline"] == (21, [3])


def test_a_new_visit_has_the_age_that_a_full_export_no_longer_gives():
    first(sheet("participant,visit,phq9,age;" + rows_with(21, ",30"), "w1.csv"))
    add(sheet(H + rows_with(21) + ";032,week6,3", "w2.csv"))
    assert ages()["032 week6"] == "30"


def test_a_value_that_was_turned_down_is_taken_once_both_tables_give_it():
    first(sheet(H + rows_with(21), "p.csv"))
    add(sheet(B + rows_with(21, ",20"), "k.csv"))
    add(sheet(B + rows_with(12, ",20"), "k.csv"))
    keep(at("p.csv"))
    add(sheet(B + rows_with(21, ",20"), "k.csv"))
    assert scores("032")["PHQ-9"] == 21


def test_turning_an_old_export_down_does_not_answer_for_the_next_one():
    first(sheet(H + rows_with(21), "w1.csv"))
    add(sheet(H + rows_with(12), "w2.csv"))
    keep(at("w1.csv"))
    assert len(asked(sheet(H + rows_with(21), "w3.csv"))) == 1
    keep(at("w3.csv"))
    assert (asked(sheet(H + rows_with(21), "w4.csv")), scores("032")) == ([], {"PHQ-9": 12})


@pytest.mark.parametrize("now", [13, ""])
def test_a_table_is_followed_after_anothers_blank_was_turned_down(now):
    first(sheet(H + rows_with(21), "p.csv"))
    keep(sheet(B + rows_with("", ",20"), "k.csv"))
    add(sheet(H + rows_with(now), "p.csv"))
    add(at("k.csv"))
    assert scores("032").get("PHQ-9") == (now or None)


@pytest.mark.parametrize("other", [12, ""])
def test_two_tables_ask_once_each_about_a_correction(other):
    first(sheet(H + rows_with(21), "p.csv"))
    keep(sheet(B + rows_with(other, ",20"), "k.csv"))
    correct("032", scores={"PHQ-9": 15})
    tables = at("p.csv"), at("k.csv")
    for table in tables:
        keep(table)
    assert [add(table)["conflicts"] for table in tables * 2] == [[]] * 4
    assert scores("032")["PHQ-9"] == 15


def test_a_total_that_is_turned_down_brings_no_items():
    head = f"participant,visit,{','.join(f'phq9_{item}' for item in range(1, 10))};032,baseline,{'1,' * 8}"
    first(sheet(head + "3", "w1.csv"), "--items-from", 0)
    add(sheet(head + "0", "w2.csv"))
    keep(at("w1.csv"))
    (visit,) = cohort_store.load("c").visits
    assert (visit.scores["PHQ-9"], visit.items["PHQ-9"][-1], visit.corrected) == (8, 0, [])


def test_an_age_that_is_put_right_reaches_the_visits_that_took_it_over():
    head = "participant,visit,phq9,age;"
    first(sheet(head + rows_with(21, ",30"), "baseline.csv"))
    add(sheet(H + "032,week6,3", "later.csv"))
    add(sheet(head + rows_with(21, ",50"), "baseline.csv"))
    add(sheet(H + "032,week6,3;032,week12,2", "later.csv"))
    assert set(ages().values()) == {"50"}


def test_visits_that_were_merged_stay_so_when_two_tables_share_a_scale():
    first(sheet(H + rows_with(21), "p.csv"))
    keep(sheet(B + rows_with(21, ",20", who="023"), "k.csv"))
    correct("023", new_participant="032")
    for table in ("p.csv", "k.csv"):
        result = add(at(table))
        assert (result["changes"], result["conflicts"]) == ([], [])


def test_two_tables_that_differ_on_a_new_visit_are_asked_about():
    first(sheet(H + rows_with(21), "p.csv"))
    add(sheet(B + rows_with(21, ",20"), "k.csv"))
    add(sheet(H + rows_with(21) + ";032,week6,15", "p.csv"))
    assert len(asked(sheet(B + rows_with(21, ",20") + ";032,week6,5,9", "k.csv"))) == 1
