"""Numbers in a file's name that are no ids, and words that are asked about once."""

import csv

import pytest

from tcc_core import TccError
from tcc_core.importers.plain_table import plain_table
from tcc_core.records.importing import Assignment
from tcc_core.reporting.exports import to_csv
from tests.importers.tables import files_of, preview_of, text
from tests.speech import write
from tests.tools import tcc

TWELVE = "id,phq9\n" + "".join(f"{number:03},5\n" for number in range(1, 13))
TRIAL = "id,visit,phq9\n007,Baseline,18\n007,Week 6,4\n012,Baseline,9\n012,Week 6,3\n"


@pytest.mark.parametrize(
    "layout",
    [
        "WhatsApp Audio 2024-03-02 at {}.41.52",
        "WhatsApp Audio 2024-03-02 a las 9.{}.52 PM",
        "signal-2024-03-02-{}-41-52",
        "audio_2024-03-02_{}-41",
        "call {}.41",
        "call {}h41",
        "rec {}-03-24",
        "rec {}.03.24",
        "2024/03/{}/rec",
        "talk {} March",
        "New Recording {}",
        "Recording ({})",
        "Voice 0{}",
        "ZOOM00{}",
        "Neue Aufnahme {}",
        "Enregistrement {}",
        "PTT-20240302-WA00{}",
        "Sprachmemo 0{}",
        "TASCAM_00{}",
        "240302_00{}",
        "Recording_{}",
        "Track{}",
        "audio_{}@02-03-2024_10-41-52",
        "ZOOM00{0}/ZOOM00{0}_LR",
        "ZOOM00{}_Tr1",
        "2024-03-02-{}-41",
        "site1/0{}5",
        "2024-03-02 {}am",
        "1{}_1",
    ],
)
def test_a_time_a_date_or_a_counter_is_never_an_id_nor_proposed_as_one(layout, preview, tmp_path):
    assert files_of(preview(TWELVE, [f"{layout.format(number)}.m4a" for number in (10, 11)])) == {}
    assert preview_of(tmp_path / "table.csv").proposals() == {}


@pytest.mark.parametrize(
    "layout", ["rec_{}", "mood_{}", "Participant {}", "Interview {}", "{} 2024-03-02 at 10.41.52", "{}/New Recording 3"]
)
def test_an_id_beside_them_is_still_found(layout, preview):
    files = {number: f"{layout.format(number)}.m4a" for number in ("007", "012")}
    assert files_of(preview(TWELVE, files.values())) == {(who, "1"): [path] for who, path in files.items()}


@pytest.mark.parametrize(
    ("layout", "is_sure"),
    [("MDD{}", True), ("Case {}", True), ("Q1/{}", True), ("Meeting with {}-20240302_104152", True), ("{}_T{}", False)],
)
def test_a_number_that_is_written_as_the_tables_ids_are_is_the_id(layout, is_sure, preview, tmp_path):
    files = {number: f"{layout.format(number, number[-1])}.m4a" for number in ("007", "012")}
    found = files_of(preview(TWELVE, files.values()))
    assert found == ({(who, "1"): [path] for who, path in files.items()} if is_sure else {})
    assert {each.participant for each in preview_of(tmp_path / "table.csv").doubtful} <= files.keys()


@pytest.mark.parametrize("name", ["baseline_007", "007_baseline_arm_1_voice", "sub-007/ses-baseline/beh/sub-007"])
def test_a_visits_name_beside_the_id(name, preview):
    assert files_of(preview(f"{TRIAL}001,Baseline,3\n", [f"{name}.wav"])) == {("007", "Baseline"): [f"{name}.wav"]}


@pytest.mark.parametrize(
    ("layout", "ids"),
    [("{} 02-03-2024", "1001 1002"), ("Recording {}", "1001 1002"), ("MOOD_{}", "01-001 01-002"), ("audio_{}", "1 2")],
)
def test_ids_that_no_counter_would_hit(layout, ids, preview):
    table = text([["id", "phq9"], *([person, 3] for person in [*ids.split(), "3", "4"])])
    files = {person: f"{layout.format(person)}.wav" for person in ids.split()}
    assert files_of(preview(table, files.values())) == {(person, "1"): [name] for person, name in files.items()}


def test_visit_1_may_be_t0_or_t1(preview):
    assert files_of(preview("id,visit,phq9\nA,T0,9\nA,T1,3\n", ["A_visit1.wav", "A_t0.wav"])) == {
        ("A", "T0"): ["A_t0.wav"]
    }


def test_the_user_may_say_that_the_number_is_the_id(preview, tmp_path):
    assert files_of(preview(TWELVE, ["Fall 7.wav"])) == {}
    assert [(each.word, each.is_before_a_number) for each in preview_of(tmp_path / "table.csv").unknown_words] == [
        ("fall", True)
    ]
    assert files_of(preview(TWELVE, [], words={"Fall": "ignore"})) == {("007", "1"): ["Fall 7.wav"]}


def test_each_unknown_word_is_asked_about_once_and_holds_for_all(tmp_path):
    for person in ("007", "012"):
        for rest in ("BL_rainbow", "T2_rainbow", "BL_north_wind", "BL_aah_final", "T2_mictest"):
            write(tmp_path / f"{person}_{rest}.wav", b"")
    command = "import", write(tmp_path / "t.csv", TRIAL), "--name", "c", "--dry-run", "--json"
    said = tcc(*command)
    unknown = {each["word"]: len(each["files"]) for each in said.json["unknown_words"]}
    assert unknown == {"rainbow": 4, "t2": 4, "north wind": 2, "final": 2, "mictest": 2}
    assert said.err.count("What does “rainbow” mean") == 1
    words = "rainbow=reading", "T2=wk6", "north wind=task:fable", "final=ignore", "mictest=leave-out"
    found = tcc(*command, *(f"--word={word}" for word in words)).json
    assert [(each["visit"], each["task"]) for each in found["mapping"] if each["participant"] == "007"] == [
        ("Baseline", "vowel"),
        ("Baseline", "fable"),
        ("Baseline", "reading"),
        ("Week 6", "reading"),
    ]
    assert (found["unknown_words"], len(found["doubtful"])) == ([], 2)


def test_a_meaning_that_names_nothing_is_refused_and_a_visit_lends_no_score(preview):
    with pytest.raises(TccError, match="neither a visit of the table nor a usual task"):
        preview(TRIAL, [], words={"x": "Week 9"})
    assert files_of(preview(TRIAL, ["007_baseline_x.wav"], words={"x": "visit:Week 6"})) == {}


def test_a_typed_abbreviation_finds_its_visit(preview):
    settled = {"x.wav": Assignment(participant="7", visit="wk6")}
    assert files_of(preview(TRIAL, ["x.wav"], assignments=settled)) == {("007", "Week 6"): ["x.wav"]}


def test_the_downloaded_preview_keeps_its_proposals_and_adds_no_columns(preview, tmp_path, tmp_path_factory):
    preview(TRIAL, ["007_baseline.wav", "007_T2_reading.wav", "012_T2_reading.wav"])
    shown = preview_of(tmp_path / "table.csv")
    saved = write(tmp_path_factory.mktemp("downloads") / "preview.csv", to_csv(plain_table(shown)))
    assert preview_of(saved).proposals() == shown.proposals() != {}
    rows = list(csv.reader(saved.read_text("utf-8-sig").splitlines()))
    rows[1][rows[0].index("participant")], rows[1][rows[0].index("visit")] = "007", "wk6"
    cohort = preview_of(write(saved, text(rows))).cohort
    assert (cohort.visits[1].tasks, cohort.visits[1].scores, cohort.own_columns) == (["reading"], {"PHQ-9": 4}, [])
