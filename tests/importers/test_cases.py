"""Tables as REDCap, Qualtrics and statistics programs write them, and every shape that a study is kept in."""

import pandas as pd
import pyreadstat
import pytest

from tcc_core import TccError
from tcc_core.importers.plain_table import plain_table
from tcc_core.records.importing import Assignment
from tcc_core.records.scales import Scale
from tcc_core.reporting.exports import to_csv
from tests.importers.tables import files_of, preview_of, reasons, text, totals_of, unnumbered, workbook
from tests.speech import CASES, write

THREE = {"P01": 14, "P02": 2, "P03": 3}
TWO = {"P01": 13, "P02": 2}
BIDS = "sub-0{0}/ses-0{1}/beh/sub-0{0}_ses-0{1}_task-read_audio"
RIGHT = {
    "answers-number-and-words": THREE,
    "answers-words-false-advice": THREE,
    "bids-session-id-not-a-visit": {BIDS.format(1, 1): 18, BIDS.format(1, 2): 4, BIDS.format(2, 1): 3},
    "bridge2ai-item-names": TWO,
    "dpq-item-names": {"1001": 13, "1002": 2},
    "epds-items-only": {"P01": 14, "P02": 2},
    "item-missing-code": {"1": 13, "2": 2.25, "3": 2.25, "4": 2.25, "5": 2.25},
    "long-table-gad-as-phq": {"P01_baseline": 4, "P02_baseline": None, "P03_baseline": 3},
    "phq9-named-items-as-phq8": {"P01": 11, "P02": 2, "P03": 16},
    "qualtrics-q-names": TWO,
    "qualtrics-status-column": TWO | {"P03": 16},
    "redcap-labelled-incomplete-zero": {"1_baseline": 13, "2_baseline": 2, "3_baseline": None},
    "redcap-labelled-items": {"1_baseline": 13, "2_baseline": 2},
    "redcap-repeat-no-events": {"a": 18, "b": 18, "c": 3},
    "redcap-repeat-paired-by-number": {"a": 18, "b": 4, "c": 3},
    "redcap-upload-placeholder": {"documents/1_voice_recording": 13, "documents/2_voice_recording": 2},
    "stata-file": TWO,
    "unlisted-suffix-skipped": {"P01_part1": 13, "P01_part2.m4v": 13, "P02": 2},
    "wide-followup-gets-baseline": {"P01_week6": 4, "P02_baseline": 3},
    "wide-table": {"P01_baseline": 18, "P01_week6": 4, "P02_baseline": 3, "P02_week6": 12},
}


def case(preview, name, files, **options):
    (path,) = CASES.glob(f"{name}.*")
    return preview(path.read_bytes(), files, path.suffix, **options)


@pytest.mark.parametrize("name", RIGHT)
def test_each_recording_gets_its_own_total(name, preview):
    expected = {stem if "." in stem else f"{stem}.wav": total for stem, total in RIGHT[name].items()}
    assert totals_of(case(preview, name, expected)) == expected


@pytest.mark.parametrize(
    ("name", "options", "question", "answer", "totals"),
    [
        ("depression-history-beats-phq", {}, "could give the label", {"cutoff": 10}, {"1": 3, "2": 17}),
        ("items-coded-1-to-4-mild", {}, "coded 1 to 4", {"items_from": 1}, {"P01": 13, "P02": 2, "P03": 1}),
        (
            "phq4-gets-phq9-cutoff",
            {"columns": {"score": "phq4"}},
            "--highest",
            {"cutoff": 6, "highest": 12},
            {"P01": 9},
        ),
    ],
)
def test_a_doubt_is_a_question_that_an_option_answers(name, options, question, answer, totals, preview):
    expected = {f"{stem}.wav": total for stem, total in totals.items()}
    with pytest.raises(TccError, match=question):
        case(preview, name, expected, **options)
    assert totals_of(case(preview, name, expected, **options | answer)) == expected


def test_the_hour_in_a_zoom_folder_is_never_an_id(preview):
    files = [
        f"2024-03-11 {hour}.02.11 Interview {n}/audio{n}234567890.m4a"
        for hour, n in (("10", 9), ("11", 10), ("09", 11))
    ]
    found = files_of(case(preview, "zoom-hour-as-id", files))
    assert found == {(person, "1"): [name] for person, name in zip(["9", "10", "11"], files, strict=True)}


def test_a_folder_of_zoom_tracks_is_not_joined_in_silence(preview):
    files = ["P01/Interview/audio1.m4a", "P01/Interview/Audio Record/audioInterviewer1.m4a", "P02/a.m4a"]
    assert "several files that are joined" in " ".join(case(preview, "zoom-folder-all-tracks", files).notes)


LONG = "id,visit,phq9,GAD-7,arm\n7,Baseline,18,9,A\n7,Follow-up,4,,A\n8,Baseline,3,2,B\n"
FILES = ["7_baseline.wav", "7_followup.wav", "8_BL.wav"]
SHAPES = {
    "wide": "id,arm,phq9_Baseline,gad7_Baseline,Follow-up PHQ-9\n7,A,18,9,4\n8,B,3,2,\n",
    "instrument rows": "id,visit,arm,scale,total\n7,Baseline,A,GAD-7,9\n7,Baseline,A,PHQ9,18\n7,Follow-up,A,phq-9,4\n"
    "8,Baseline,B,PHQ-9,3\n8,Baseline,B,GAD-7,2\n",
    "merged cells": workbook(
        [line.split(",") for line in LONG.replace("7,Follow", ",Follow").split()], merged=["A2:A3"]
    ),
    "a sheet for each visit": workbook(
        [["About this study"], ["Nothing"]],
        Baseline=[["id", "arm", "phq9", "gad7"], [7, "A", 18, 9], [8, "B", 3, 2]],
        **{"Follow-up": [["PHQ9", "ID", "Arm"], [4, 7, "A"]]},
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_visits(shape, preview):
    expected = preview(LONG, FILES)
    assert [visit.scores for visit in expected.visits] == [
        {"PHQ-9": 18, "GAD-7": 9},
        {"PHQ-9": 4},
        {"PHQ-9": 3, "GAD-7": 2},
    ]
    assert unnumbered(preview(SHAPES[shape], FILES).complete_visits()) == unnumbered(expected.visits)


def test_spss_with_labelled_codes_and_declared_missing_values(preview, tmp_path):
    items = {f"q{n}": [4.0, 1.0, 9.0 if n < 3 else 1.0] for n in range(1, 10)}
    wording = "interest,depressed,sleep,tired,appetite,failure,concentrating,moving,better off dead".split(",")  # noqa: SIM905
    answers = {1: "Not at all", 2: "Several days", 3: "More than half the days", 4: "Nearly every day"}
    pyreadstat.write_sav(
        pd.DataFrame({"id": [7.0, 10, 11], "sex": [2.0, 1, 1], **items}),
        tmp_path / "made.sav",
        column_labels=dict(zip(items, wording, strict=True)),
        variable_value_labels=dict.fromkeys(items, answers) | {"sex": {1: "Male", 2: "Female"}},
        missing_ranges={item: [9] for item in items},
    )
    cohort = preview((tmp_path / "made.sav").read_bytes(), suffix=".sav")
    assert [(v.scores.get("PHQ-9"), v.info["sex"]) for v in cohort.visits] == [(0, "m"), (None, "m"), (27, "f")]


def test_a_google_forms_export(preview):
    asked = "Little interest,Feeling down,Trouble sleeping,Feeling tired,Poor appetite,Feeling bad about yourself"
    questions = [f"How often? [{words}]" for words in [*asked.split(","), "Trouble concentrating", "Moving slowly"]]
    rows = [
        ["Timestamp", "What is your study code?", *questions],
        ["2024/03/01 2:05:11 PM GMT", "007", *["Several days"] * 8],
    ]
    (visit,) = preview(text(rows), ["007.wav"]).visits
    assert (visit.participant, visit.date, visit.scores) == ("007", "2024-03-01", {"PHQ-8": 8})


def test_reversed_items_are_asked_about_and_items_are_counted(preview):
    table = text([["id", *(f"cesd_{n}" for n in range(1, 21))], ["007", *[0] * 20]])
    with pytest.raises(TccError, match="count in reverse"):
        preview(table)
    assert preview(table, reverse={"CES-D": [4, 8, 12, 16]}).visits[0].scores == {"CES-D": 12}
    assert preview(table, reverse={"cesd": []}).visits[0].scores == {"CES-D": 0}
    with pytest.raises(TccError, match="has 16 items, and 2 were named"):
        preview(table, items={"QIDS-SR": ["cesd_1", "cesd_2"]})


def test_every_total_is_checked_against_its_own_scales_range(preview):
    table = "id,madrs_total,HAMD17,mine,a,b\n007,55,99,7,1,5\n010,61,20,99,2,2\n"
    ranges = [Scale(name="Mine", highest=100), Scale(name="Pair", lowest=2, highest=10)]
    cohort = preview(table, scales={"Mine": "mine"}, items={"Pair": ["a", "b"]}, ranges=ranges, reverse={"Pair": [1]})
    assert [visit.scores for visit in cohort.visits] == [
        {"MADRS": 55, "Mine": 7, "Pair": 10},
        {"HAM-D 17": 20, "Pair": 6},
    ]
    assert cohort.labels.positive == "MADRS ≥ 20"
    assert "not a number from 0 to 52" in reasons(cohort)


def test_tasks_and_visits_without_a_label_or_a_recording(preview):
    cohort = preview("id,visit\n7,pre\n7,post\n", ["7_pre_vowel.wav", "7_pre_Reading.wav", "7_pre_task-picture.wav"])
    assert [sorted(visit.tasks) for visit in cohort.visits] == [["picture", "reading", "vowel"], []]
    assert (cohort.labels, cohort.summary()["visits"], cohort.summary()["all_visits"]) == (None, 1, 2)


def test_unfamiliar_names_are_proposed_and_never_take_another_visits_score(preview, tmp_path):
    table, files = (
        "id,visit,phq9\n7,baseline,18\n7,week 6,4\n8,baseline,3\n",
        ["7_T2.wav", "7_1.wav", "8_remission.wav"],
    )
    assert files_of(preview(table, files)) == {}
    proposals = preview_of(tmp_path / "table.csv").proposals()
    assert totals_of(preview(table, files, assignments=proposals)) == {
        "7_T2.wav": 4,
        "7_1.wav": 18,
        "8_remission.wav": None,
    }
    corrected = {"8_remission.wav": Assignment(participant="08", visit="Baseline")}
    assert totals_of(preview(table, files, assignments=corrected)) == {"8_remission.wav": 3}


@pytest.mark.parametrize(
    "options", [{"cutoff": 5}, {"columns": {"label": "arm"}, "positive": "A"}, {"columns": {"score": "GAD-7"}}]
)
def test_the_downloaded_preview_imports_exactly(options, preview, tmp_path, tmp_path_factory):
    write(tmp_path / "7_baseline_vowel.wav", b"")
    cohort = preview(f"{LONG}9,Baseline,1,1,B\n", [*FILES, "8_unknown.wav"], channel=2, **options)
    saved = write(
        tmp_path_factory.mktemp("downloads") / "preview.csv",
        to_csv(plain_table(preview_of(tmp_path / "table.csv", channel=2, **options))),
    )
    again = preview_of(saved).cohort
    assert (again.visits, again.labels, again.root, again.scales) == (
        cohort.visits,
        cohort.labels,
        cohort.root,
        cohort.scales,
    )
