"""The table for the statistician."""

import csv

import openpyxl
import pandas as pd
import pytest

import tcc_core
from tcc_core.cohorts import erase
from tcc_core.cohorts.summary import details_table
from tcc_core.reporting import analysis_files
from tcc_core.storage import cohort_store
from tcc_core.study.sources.held_out import HeldOutScores
from tests.handing import made
from tests.handing.made import recording, visit
from tests.tools import made_run, tcc

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_items_and_the_mark_on_prorated_totals(tmp_path):
    made.store(
        tmp_path,
        [
            visit("a1", "1", total=9, items={"PHQ-9": [1] * 8 + [None]}, prorated=["PHQ-9"]),
            visit("a2", "1", total=3, items={"PHQ-9": [3] + [0] * 8}, info={"PHQ-9_item_1": "mine"}),
            visit("a3", "1"),
        ],
    )
    tcc("export", "trial", "-o", tmp_path / "t.csv")
    rows = rows_of(tmp_path / "t.csv")
    assert [row["PHQ-9_prorated"] for row in rows] == ["1", "0", ""]
    assert [row["PHQ-9_item_9"] for row in rows] == ["", "0.0", ""]
    assert (rows[1]["PHQ-9_item_1"], rows[1]["PHQ-9_item_1_tcc"]) == ("mine", "3.0")
    assert [row["column"] for row in rows_of(tmp_path / "t-dictionary.csv")] == list(rows[0])


def test_a_recording_that_is_missing_or_excluded_has_a_row_and_a_missed_visit_has_none(tmp_path):
    excluded = [recording("b.wav"), recording("c.wav", "vowel", exclusion="A television is on.")]
    visits = [
        visit("a1", "baseline", tasks=("reading", "vowel")),
        visit("a1", "week2"),
        visit("a1", "week6"),
        visit("a2", "baseline", files=excluded),
        visit("a2", "week6", tasks=()),
        visit("a3", "baseline"),
        visit("a3", "phone", tasks=()),
    ]
    made.store(tmp_path, visits)
    table = tcc_core.export("trial").query("participant != 'a1'")
    shown = table[["participant", "visit", "task", "visit_number", "recordings", "missing_recording"]]
    assert shown.fillna("").values.tolist() == [
        ["a2", "baseline", "reading", 1, 1, ""],
        ["a2", "baseline", "vowel", 1, 0, "Excluded: A television is on."],
        ["a2", "week6", "reading", 2, 0, "No recording"],
        ["a3", "baseline", "reading", 1, 1, ""],
        ["a3", "baseline", "vowel", 1, 0, "No recording"],
        ["a3", "phone", "", 2, 0, "No recording"],
    ]
    assert (table.f0_median_hz.isna() == table.missing_recording.notna()).all()


def test_the_arm_is_on_every_row_unless_a_person_has_two(tmp_path):
    typed = {"a1": ["", "drug", ""], "a2": ["drug", "placebo", ""], "a3": ["Placebo", "placebo", ""], "a4": [""] * 3}
    visits = [
        visit(who, f"week{week}", info={"Treatment group": arm} if arm else {})
        for who, arms in typed.items()
        for week, arm in enumerate(arms)
    ]
    made.store(tmp_path, visits)
    found = tcc_core.export("trial").fillna({"Treatment group": ""}).groupby("participant")["Treatment group"].agg(list)
    assert found.to_dict() == typed | {"a1": ["drug"] * 3, "a3": ["Placebo", "placebo", "Placebo"]}


@pytest.mark.parametrize(
    "typed",
    ["12345678901234567890", "123456789012", "999999999999999", "-0.12345678901234567891", "0.000000123456", "1234567"],
)
def test_a_long_number_stays_as_it_was_typed(tmp_path, typed):
    made.store(tmp_path, [visit("a1", "1", info={"n": typed, "bmi": "21,5"}), visit("a2", "1")])
    tcc("export", "trial", "-o", tmp_path / "t.csv")
    table = tcc_core.export("trial", tmp_path / "t.xlsx")
    header, first, *_ = openpyxl.load_workbook(tmp_path / "t.xlsx")["data"].values
    assert rows_of(tmp_path / "t.csv")[0]["n"] == str(table.n[0]) == str(first[header.index("n")]) == typed
    assert table.bmi[0] == 21.5


def test_runs_still_get_numbers(tmp_path):
    cohort = made.store(tmp_path, [visit("a1", "1", info={"n": "123456789012"}), visit("a2", "1")])
    assert details_table(cohort, cohort.visits).n.dtype == float


@pytest.mark.parametrize("letter", ["x", "😀"])
def test_a_cell_that_is_too_long_for_xlsx_is_reported_and_marked(tmp_path, letter):
    long = letter * (40_000 // len(letter.encode("utf-16-le")) * 2)
    made.store(tmp_path, [visit("a1", "1", info={"text": "y" * 32_767}), visit("a2", "1", info={"text": long})])
    said = tcc("export", "trial", "-o", tmp_path / "t.xlsx").err
    assert "1 cell(s) of “text” are too long for xlsx" in said
    assert "participant a2" in said
    whole, cut = pd.read_excel(tmp_path / "t.xlsx").text
    assert (len(whole), len(cut.encode("utf-16-le")) <= 2 * 32_767, "cut here" in cut) == (32_767, True, True)
    assert "too long" not in tcc("export", "trial", "-o", tmp_path / "t.csv").err
    assert rows_of(tmp_path / "t.csv")[1]["text"] == long


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_identifiers_are_pointed_out_and_each_export_may_replace_the_last(trial, tmp_path, name):
    path, read = tmp_path / name, pd.read_csv if name == "t.csv" else pd.read_excel
    said = tcc("export", "trial", "-o", path).err
    assert [column for column in trial.own_columns if f"“{column}” may identify" in said] == [
        "full_name",
        "email",
        "dob",
    ]
    assert "--leave-out" in said
    for each in tmp_path.glob("t*.*"):
        each.chmod(0o644)
    assert "“dob”" in tcc("export", "trial", "-o", path, "--leave-out", "Email", "--leave-out", "bmi").err
    assert {"email", "bmi", "dob"} & set(read(path)) == {"dob"}
    assert "may identify" not in tcc("export", "trial", "-o", path, "--leave-out-identifiers").err
    assert set(trial.own_columns) & set(read(path)) == {"sex", "age", "bmi", "arm"}
    assert {made.mode(each) for each in tmp_path.glob("t*.*")} == {0o600}
    tcc("export", "trial", "-o", path, "--deidentify", "--keep", "dob")
    tcc("export", "trial", "-o", path)
    assert set(trial.own_columns) <= set(read(path))


def test_options_that_make_no_sense_are_refused(trial, tmp_path):
    for options, cause in [
        (["--leave-out", "emial"], "no own column “emial”"),
        (["--leave-out", "participant"], "--deidentify"),
        (["--keep", "bmi"], "--deidentify"),
        (["--deidentify", "--keep", "bmi", "--leave-out", "bmi"], "both"),
    ]:
        assert cause in tcc("export", "trial", "-o", tmp_path / "t.csv", *options, status=1).err
    assert not list(tmp_path.glob("*.csv"))


def test_python_warns_of_identifiers(trial):
    with pytest.warns(UserWarning, match="“email” may identify people"):
        tcc_core.export("trial")


def test_each_export_is_entered_and_names_nobody(trial, tmp_path):
    tcc("export", "trial", "-o", tmp_path / "ZQ501.csv")
    tcc_core.export("trial", deidentify=True)
    assert [(each.action, each.new) for each in cohort_store.load("trial").history[-2:]] == [
        ("export", "CSV: 9 rows, 7 of 7 own columns"),
        ("export", "DataFrame: 9 rows, 3 of 7 own columns, de-identified"),
    ]


@pytest.mark.parametrize("participant", ["ZQ502", None])
def test_an_erasure_stops_an_export_with_nothing_written(trial, tmp_path, monkeypatch, participant):
    def to_csv(table):
        if "participant" in table:
            erase.erase("trial", participant)
        return b"ZQ502"

    monkeypatch.setattr(analysis_files, "to_csv", to_csv)
    (out := tmp_path / "out").mkdir()
    assert "erased" in tcc("export", "trial", "-o", out / "t.csv", status=1).err
    assert not list(out.iterdir())


def test_a_runs_scores_and_warnings(tmp_path, monkeypatch):
    visits = [visit(f"p{n}", "1", total=15 * (n % 2), tasks=("reading", "story")[: 1 + (n > 0)]) for n in range(10)]
    cohort = made.store(tmp_path, visits)
    run = made_run([n % 2 for n in range(10)], [n / 10 for n in range(10)], key=[each.key for each in cohort.visits])
    monkeypatch.setattr(HeldOutScores, "warnings", lambda self: ["Its data have changed."])
    monkeypatch.setattr("tcc_core.storage.run_store.load", lambda name: run)
    assert "Its data have changed." in tcc("export", "trial", "-o", tmp_path / "t.csv", "--run", "made").err
    with pytest.warns(UserWarning, match="Its data have changed"):
        table = tcc_core.export("trial", runs=["made"])
    assert table.held_out[:4].fillna(-1).tolist() == [0, -1, 0.1, 0.1]
    coded = tcc_core.export("trial", runs=["made"], deidentify=True).rename(columns={"participant": "code"})
    joined = coded.merge(tcc_core.key("trial")).sort_values(["participant", "task"])
    assert joined.held_out.fillna(-1).tolist() == table.held_out.fillna(-1).tolist()
