"""One name under its many spellings, and different names that look alike."""

import pandas as pd
import pytest
from hypothesis import given, strategies as st

import tcc_core
from tcc_core import TccError, names
from tcc_core.cohorts import editing, lookup
from tcc_core.names import name_key
from tcc_core.records.importing import Correction
from tcc_core.storage import cohort_store, run_store
from tcc_core.study.trial import lay_out_trial
from tests.importers.tables import files_of, preview_of, workbook
from tests.speech import voice, wav, write
from tests.study import simulated
from tests.tools import save, tcc


@pytest.mark.parametrize(
    "spellings",
    [
        ["Week 6", "week6", "WEEK_06", "week-6", "ｗｅｅｋ ６", "Week 6."],
        ["2.5 mg", "2,5mg", "2.5 MG"],
        ["Day -7", "day_-7", "Day −7", "Day –7", "day (-07)"],
        ["Follow-up", "follow up", "FollowUp"],
        ["0.5", ".5"],
        ["1", "1.0", "01"],
    ],
)
def test_spellings_of_one_name(spellings):
    assert len(set(map(name_key, spellings))) == 1


@pytest.mark.parametrize(
    "different",
    [
        ["2.5 mg", "25 mg", "0.25 mg", "0.025 mg", "2 5 mg"],
        ["Day -7", "Day 7", "Day +7"],
        ["1 mg", "1,000 mg"],
        ["visit 1.1", "visit 1.10", "visit 11"],
        ["HIV+", "HIV-", "HIV"],
        ["<65", "<=65", ">65", "65", "65+"],
        ["+", "-"],
        ["कम", "काम"],
    ],
)
def test_names_that_only_look_alike(different):
    assert len(set(map(name_key, different))) == len(different)


PARTS = st.tuples(st.sampled_from(["day", "week", "dose"]), st.integers(-400, 400).map(lambda n: n / 4))
STYLES = st.tuples(st.sampled_from([str.lower, str.upper, str.title]), st.sampled_from([" ", "_", "  ", "\u00a0"]))


@given(st.lists(st.tuples(PARTS, STYLES), max_size=30))
def test_two_names_are_one_just_if_their_word_and_number_are(written):
    keys = [name_key(f"{case(word)}{space}{number:g}") for (word, number), (case, space) in written]
    meanings = [meaning for meaning, _ in written]
    assert pd.factorize(pd.Series(keys))[0].tolist() == pd.factorize(pd.Series(meanings, dtype=object))[0].tolist()


def test_a_hyphen_finds_the_name_that_is_written_like_it():
    known = ["Day-7", "Day 7"]
    assert [names.find(typed, known) for typed in ("day7", "day -7", "DAY-7", "day 70")] == [
        "Day 7",
        "Day-7",
        "Day-7",
        None,
    ]


def test_arms_that_differ_in_a_decimal_point_stay_apart():
    measured = simulated.measured(24)
    arms = ["placebo", "2.5 mg", "25 mg", "Placebo", "2,5mg", "25MG"]
    people = measured.cohort.participants
    visits = [visit.but(info={"arm": arms[people.index(visit.participant) % 6]}) for visit in measured.cohort.visits]
    study = simulated.study(type(measured)(measured.cohort.but(visits=visits), measured.measurements, 0, []))
    trial = lay_out_trial(study, None, "25mg")
    assert (trial.control, trial.treated) == ("25 mg", ["2.5 mg", "placebo"])


def one_visit(folder, visit, total, seed, stem=None, **cells):
    """Its file is named in a column, unless `stem` is to be matched."""
    write(folder / f"{stem or seed}.wav", voice(seed, 6))
    cells = {"participant": "P1", "visit": visit, "phq9": total} | ({} if stem else {"path": f"{seed}.wav"}) | cells
    return write(folder / f"{seed}.csv", pd.DataFrame([cells]).to_csv(index=False))


@pytest.mark.parametrize("stems", [(None, None), ("P1_day-7", "P1_day7")])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_day_minus_7_is_not_day_7(stems, order, tmp_path):
    visits = [("Day -7", 22, 1, stems[0]), ("Day 7", 6, 2, stems[1])]
    tcc("import", one_visit(tmp_path / "s", *visits[order[0]]), "--name", "c")
    tcc("import", one_visit(tmp_path / "s", *visits[order[1]]), "--name", "c", "--add")
    found = [(visit.visit, visit.scores["PHQ-9"], len(visit.files)) for visit in cohort_store.load("c").visits]
    assert found == [("Day -7", 22, 1), ("Day 7", 6, 1)]


def test_a_hyphen_that_could_be_a_sign_is_asked_about(tmp_path):
    tcc("import", one_visit(tmp_path / "s", "Day-7", 22, 1), "--name", "c")
    said = tcc("import", one_visit(tmp_path / "s", "Day 7", 6, 2), "--name", "c", "--add", status=1)
    assert "Is “Day 7” the cohort's visit “Day-7”?" in said.err
    both = write(tmp_path / "s/both.csv", "participant,visit,phq9,path\nP1,Day-7,22,1.wav\nP1,Day 7,6,2.wav\n")
    tcc("import", both, "--name", "c", "--add")
    assert files_of(cohort_store.load("c")) == {("P1", "Day-7"): ["1.wav"], ("P1", "Day 7"): ["2.wav"]}


def test_whatever_comes_later_takes_the_cohorts_spelling(tmp_path):
    first = one_visit(tmp_path / "s", "Week 6", 9, 1, task="picture story", site="St Mary", Arm="a")
    second = one_visit(tmp_path / "s", "week06", 4, 2, participant="P2", task="Picture_Story", site="st. mary", arm="b")
    tcc("import", first, "--name", "c")
    tcc("import", second, "--name", "c", "--add")
    save("c", wav(voice(3, 6)), "P3", 5, visit="WEEK6", task="picture-story")
    save("c", wav(voice(4, 6)), "P4", 5, visit="wk?")
    cohort = editing.correct("c", [Correction(participant="P4", visit="wk?", new_visit="week_6")])
    assert {visit.visit for visit in cohort.visits} == {"Week 6"}
    assert cohort.tasks == ["", "picture story"]
    assert [visit.info for visit in cohort.visits[:2]] == [{"Arm": arm, "site": "St Mary"} for arm in "ab"]


@pytest.mark.parametrize("first", ["week6", "week-6"])
@pytest.mark.parametrize("mode", ["--add", "--replace"])
def test_a_correction_outlasts_a_new_spelling_in_the_source(first, mode, tmp_path):
    tcc("import", one_visit(tmp_path / "s", first, 9, 1), "--name", "c")
    editing.correct("c", [Correction(participant="P1", visit=first, scores={"phq9": 19})])
    tcc("import", one_visit(tmp_path / "s", "Week 6", 9, 1), "--name", "c", mode)
    assert [visit.scores for visit in cohort_store.load("c").visits] == [{"PHQ-9": 19}]


def test_a_task_or_a_scale_is_found_by_any_name_that_imports_it(clinic, home, tmp_path):
    tcc("import", clinic, "--name", "c", "--task", "Passage", "--scale", "HAM-D=phq9_total", "--cutoff", 10)
    train = "train", "c", "--model", "mfcc-logistic", "--folds", 4, "--json"
    run = tcc(*train, "--task", "Reading", "--classes-from", "hdrs", "--cutoff", 10, "--save", "m").json
    assert run == tcc(*train, "--task", "passage", "--classes-from", "HAM-D 17", "--cutoff", 10).json
    assert run["task"] == "reading"

    # As format 2 stored it.
    path = run_store.locate(run["run"]) / "run.json"
    path.write_bytes(path.read_bytes().replace(b'"task":"reading"', b'"task":"Reading"'))
    assert tcc_core.export("c", runs=[run["run"]]).held_out.notna().all()
    study = tcc("study", "c", "--scale", "HAM-D", "--run", run["run"], "--json").json
    assert (study["scale"], study["associations"][0]["task"]) == ("HAM-D 17", "reading")
    with pytest.raises(TccError, match="no scale “MADRS”"):
        tcc_core.study_cohort("c", scale="MADRS")

    tcc("import", clinic, "--name", "other", "--task", "reading")
    other = cohort_store.load("other")
    assert lookup.task_heard(other, run_store.load(run["run"]).info.settings) == "reading"


def preview_with(folder, table, *stems, **options):
    for stem in stems:
        write(folder / f"{stem}.wav", b"")
    return preview_of(write(folder / "t.csv", table), **options)


def test_a_files_sign_must_be_its_visits(tmp_path):
    table = "participant,visit,phq9\nP1,Day -7,20\nP1,Day 7,5\nP2,Day 7,6\nP3,Day -7,7\n"
    found = preview_with(tmp_path, table, "P1-day-7", "P1_day -7", "P2_day-7", "P2_day7", "P3_day7")
    assert files_of(found.cohort) == {("P1", "Day -7"): ["P1_day -7.wav"], ("P2", "Day 7"): ["P2_day7.wav"]}
    assert sorted(match.file for match in found.doubtful) == ["P1-day-7.wav", "P2_day-7.wav", "P3_day7.wav"]


@pytest.mark.parametrize(
    ("table", "options", "scores"),
    [
        ("ID #,PHQ -9\nP1,13", {}, [{"PHQ-9": 13}]),
        ("id,PHQ09,PHQ9\nP1,1,13", {"scales": {"PHQ-9": "PHQ9"}}, [{"PHQ-9": 13}]),
        ("id,dose 2.5,dose 25\nP1,1,13", {"scales": {"PHQ-9": "dose 25"}}, [{"PHQ-9": 13}]),
        ("id,phq9_week6,gad7_week-6\nP1,13,4", {}, [{"PHQ-9": 13, "GAD-7": 4}]),
        ("id,phq9.0,phq9.6\nP1,13,4", {}, [{"PHQ-9": 13}, {"PHQ-9": 4}]),
    ],
)
def test_a_header_is_known_by_its_letters_and_digits(table, options, scores, tmp_path):
    assert [visit.scores for visit in preview_with(tmp_path, table, **options).cohort.visits] == scores


def test_a_sign_tells_two_classes_apart(tmp_path):
    assert [visit.label for visit in preview_with(tmp_path, "id,label\nA,MDD+\nB,HC").cohort.visits] == [1, 0]
    signed = preview_with(tmp_path, "id,label\nA,MDD+\nB,MDD-", positive="MDD+")
    assert [visit.label for visit in signed.cohort.visits] == [1, 0]
    with pytest.raises(TccError, match="which value is the positive class"):
        preview_with(tmp_path, "id,label\nA,MDD+\nB,MDD-")


def test_a_share_never_overwrites_a_count(tmp_path):
    tcc("import", one_visit(tmp_path / "s", "1", 9, 1, Lymph="1.8"), "--name", "c")
    tcc("import", one_visit(tmp_path / "s", "1", 9, 1, **{"Lymph %": "31"}), "--name", "c", "--add")
    assert cohort_store.load("c").visits[0].info == {"Lymph": "1.8", "Lymph %": "31"}


@pytest.mark.parametrize(("first", "later", "seed"), [("ses-01", "ses01", 2), ("week-6", "Week 6", 1)])
def test_a_hyphen_raises_no_question_where_it_cannot_be_a_sign(first, later, seed, tmp_path):
    tcc("import", one_visit(tmp_path / "s", first, 9, 1), "--name", "c")
    tcc("import", one_visit(tmp_path / "s", later, 9, seed), "--name", "c", "--add", "--prefer", "cohort")
    assert [visit.visit for visit in cohort_store.load("c").visits] == [first]


def test_respelling_a_visit_does_so_for_everyone(tmp_path):
    tcc("import", one_visit(tmp_path / "s", "week6", 9, 1), "--name", "c")
    tcc("import", one_visit(tmp_path / "s", "week6", 9, 2, participant="P2"), "--name", "c", "--add")
    editing.correct("c", [Correction(participant="P2", visit="week6", scores={"PHQ-9": 19})])
    editing.correct("c", [Correction(participant="P1", visit="week6", new_visit="Week 6")])
    tcc("import", "--name", "c", "--add")
    tcc("import", one_visit(tmp_path / "s", "week6", 9, 3, participant="P3"), "--name", "c", "--add")
    found = [(visit.visit, visit.scores["PHQ-9"]) for visit in cohort_store.load("c").visits]
    assert found == [("Week 6", 9), ("Week 6", 19), ("Week 6", 9)]


@pytest.mark.parametrize("mode", ["--add", "--replace"])
def test_two_spellings_that_an_earlier_release_kept_apart_stay_apart(mode, tmp_path):
    tcc("import", one_visit(tmp_path / "s", "V1", 20, 1), "--name", "c")
    tcc("import", one_visit(tmp_path / "s", "other", 3, 2), "--name", "c", "--add")
    path = cohort_store.path_of("c")
    path.write_bytes(path.read_bytes().replace(b'"other"', b'"V01"'))
    both = write(tmp_path / "s/both.csv", "participant,visit,phq9,path\nP1,V1,20,1.wav\nP1,V01,3,2.wav\n")
    tcc("import", both, "--name", "c", mode)
    assert files_of(cohort_store.load("c")) == {("P1", "V1"): ["1.wav"], ("P1", "V01"): ["2.wav"]}
    editing.correct("c", [Correction(participant="P1", visit="V01", remove=True)])
    for source in (both, tmp_path / "s/1.csv"):
        tcc("import", source, "--name", "c", mode)
        assert files_of(cohort_store.load("c")) == {("P1", "V1"): ["1.wav"]}


def test_a_respelled_visit_keeps_its_place_in_the_users_order(tmp_path):
    tcc("import", one_visit(tmp_path / "s", "well", 3, 1), "--name", "c")
    tcc("import", one_visit(tmp_path / "s", "ill", 20, 2), "--name", "c", "--add")
    editing.reorder_visits("c", ["ill", "well"])
    cohort = editing.correct("c", [Correction(participant="P1", visit="ill", new_visit="Ill")])
    assert [visit.visit for visit in cohort.visits] == ["Ill", "well"]


@pytest.mark.parametrize("person", ["C01", "D01", "D07", "M-01", "W7"])
def test_an_id_gives_no_visit_its_sign(person, tmp_path):
    table = f"participant,visit,phq9\n{person},Day -7,20\n{person},Day 7,5\n"
    found = files_of(preview_with(tmp_path, table, f"{person}_day -7", f"{person}_day7").cohort)
    assert found == {(person, "Day -7"): [f"{person}_day -7.wav"], (person, "Day 7"): [f"{person}_day7.wav"]}


def test_day_plus_7_is_after_the_baseline(tmp_path):
    found = preview_with(tmp_path, "id,visit,phq9\nP1,Day +7,5\nP1,Day -7,20", "P1_day-7", "P1_day+7")
    assert list(files_of(found.cohort).values()) == [["P1_day-7.wav"], ["P1_day+7.wav"]]


def test_week_2_with_a_hyphen_is_not_day_minus_14(tmp_path):
    found = preview_with(tmp_path, "id,visit,phq9\nP1,Day -14,20\nP1,Week 2,5\nP2,Week 2,6", "P1_week-2", "P2_week-2")
    assert files_of(found.cohort) == {("P1", "Week 2"): ["P1_week-2.wav"], ("P2", "Week 2"): ["P2_week-2.wav"]}


@pytest.mark.parametrize("mode", ["--add", "--replace"])
def test_an_unclear_hyphen_can_be_respelled_as_a_sign_for_good(mode, tmp_path):
    for seed in (1, 2):
        write(tmp_path / f"s/{seed}.wav", voice(seed, 6))
    table = write(tmp_path / "s/t.csv", "participant,visit,phq9,path\nP1,Day-7,20,1.wav\nP2,Day-7,3,2.wav\n")
    tcc("import", table, "--name", "c")
    editing.correct("c", [Correction(participant="P1", visit="Day-7", new_visit="Day -7")])
    for each in ("--add", mode, mode):
        tcc("import", table, "--name", "c", each)
        assert [visit.id for visit in cohort_store.load("c").visits] == [("P1", "Day -7"), ("P2", "Day -7")]


def test_sheets_share_their_columns_but_for_those_that_one_sheet_tells_apart(tmp_path):
    first = [["Subject #", "PHQ -9", "dose 2.5", "dose 25"], ["P1", 9, "a", "b"]]
    book = workbook([["notes"]], Baseline=first, Week6=[["Subject", "PHQ-9", "Dose 25"], ["P1", 4, "c"]])
    visits = preview_of(write(tmp_path / "t.xlsx", book)).cohort.visits
    assert [(visit.scores["PHQ-9"], visit.info) for visit in visits] == [
        (9, {"dose 2.5": "a", "dose 25": "b"}),
        (4, {"dose 25": "c"}),
    ]
