"""Other people's features and predictions, judged by the same evidence."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import tcc_core
from tcc_core.cohorts import editing
from tcc_core.records.importing import Correction
from tcc_core.reporting.run_views import view_of
from tcc_core.storage import run_store
from tests.speech import voice, write
from tests.tools import tcc

PEOPLE = [f"P{number:03}" for number in range(1, 17)]
LABEL = np.arange(1, 17) % 2
NOISE = np.random.default_rng(0).normal(size=(3, 16))


def judged(tmp_path, table, *options, status=0):
    text = table if isinstance(table, str) else table.to_csv(index=False)
    return tcc("judge", "study", write(tmp_path / "t.csv", text), "--name", "theirs", "--json", *options, status=status)


def test_outside_predictions_get_the_same_figures_comparison_and_report(study, tmp_path):
    probability = (0.3 + 0.3 * LABEL + 0.15 * NOISE[0]).clip(0, 1).round(3)
    table = pd.DataFrame({"participant": PEOPLE, "probability": probability})
    run = judged(tmp_path, table[::-1]).json
    assert run["visit"]["auc"] == pytest.approx(roc_auc_score(LABEL, probability))
    assert run["visit"]["ua"] == pytest.approx(balanced_accuracy_score(LABEL, probability >= 0.5))
    assert "made elsewhere" in run["warnings"][0]
    assert tcc("compare", run["run"], study, "--json").json["paired"]
    tcc("report", run["run"], "-o", tmp_path / "r.html")
    saved_abroad = "Results\n\n" + table.assign(participant=table.participant.str.lower(), visit="1.0").to_csv(
        index=False, sep=";", decimal=","
    )
    assert judged(tmp_path, saved_abroad).json["visit"] == run["visit"]


def test_other_values_need_a_threshold_and_totals_a_target(study, tmp_path):
    table = pd.DataFrame({"participant": PEOPLE, "prediction": 5 + 8 * LABEL})
    assert "--threshold" in judged(tmp_path, table, status=1).err
    assert judged(tmp_path, table, "--threshold", 9).json["visit"]["ua"] == 1
    run = judged(tmp_path, table, "--target", "PHQ-9").json
    assert (run["visit"]["mae"], run["visit"]["coverage"]) == (pytest.approx(2), None)
    tcc("report", run["run"], "-o", tmp_path / "r.html")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("P001,0.2\nP001,0.4", "both of participant P001"), ("P001,high", "is not a number"), ("Q9,0.1", "No row of")],
)
def test_a_table_that_could_be_misread_is_refused(study, tmp_path, rows, cause):
    assert cause in judged(tmp_path, f"participant,probability\n{rows}\n", status=1).err


def test_a_users_columns_are_learned_and_the_answer_is_never_one_of_them(study, tmp_path):
    columns = {"loudness_sma3": LABEL + 0.1 * NOISE[0], "jitter": NOISE[1], "phq9_total": 3 + 12 * LABEL}
    table = pd.DataFrame({"file": [f"C:\\data\\audio\\{name}.wav" for name in PEOPLE], **columns})
    run = tcc_core.train("study", features=write(tmp_path / "egemaps.csv", table.to_csv(index=False)), folds=4)
    assert run.to_dict()["visit"]["auc"] == 1
    assert any("were not used as features: phq9_total" in warning for warning in tcc_core.load_run(run.id).warnings)
    tcc("report", run.id, "-o", tmp_path / "r.html")
    assert str(tmp_path) not in (tmp_path / "r.html").read_text(encoding="utf-8")
    write(tmp_path / "leak.csv", table.assign(outcome2=1 - LABEL).to_csv(index=False))
    assert "the very thing" in tcc("train", "study", "--features", tmp_path / "leak.csv", status=1).err


def test_a_row_never_goes_to_a_file_of_another_folder_or_task(tmp_path):
    rows = ["path,participant,task,phq9"]
    for number, (person, task) in enumerate((person, task) for person in "AB" for task in ("reading", "interview")):
        write(tmp_path / f"base/{person}_{task}.wav", voice(number, 5))
        rows.append(f"base/{person}_{task}.wav,{person},{task},{3 if person == 'A' else 15}")
    tcc("import", write(tmp_path / "visits.csv", "\n".join(rows)), "--name", "c")
    files = ["base/A_reading.wav", "base/A_interview.wav", "base/B_reading.wav", "week4/B_reading.wav"]
    table = pd.DataFrame({"file": files, "score": [0.1, 0.9, 0.8, 0.2]})
    for own in (table, table[:3].assign(participant=list("AAB"), visit=1)):
        assert tcc_core.judge("c", own, name="x", task="reading").predictions.score.tolist() == [0.1, 0.8]


def test_folds_name_nobody_and_the_decision_curve_ignores_the_threshold(study, tmp_path):
    table = pd.DataFrame({"participant": PEOPLE, "probability": np.linspace(0.1, 0.9, 16), "fold": PEOPLE})
    runs = [judged(tmp_path, table, *more).json["run"] for more in ([], ["--threshold", 0.25])]
    tcc("report", runs[0], "-o", tmp_path / "r.html")
    assert "P001" not in (tmp_path / "r.html").read_text(encoding="utf-8").partition("<body>")[2]
    first, second = (view_of(run_store.load(run)).decision_curve(0.5) for run in runs)
    assert first.equals(second)


def test_a_copy_of_a_scale_is_no_feature(study, tmp_path):
    totals = [3 + 12 * int(label) + number % 3 for number, label in enumerate(LABEL)]
    changes = [Correction(participant=p, visit="1", scores={"PHQ-9": t}) for p, t in zip(PEOPLE, totals, strict=True)]
    editing.correct("study", changes)
    table = write(tmp_path / "t.csv", pd.DataFrame({"participant": PEOPLE, "x7": totals}).to_csv(index=False))
    assert "“x7” is the PHQ-9 total" in tcc("train", "study", "--features", table, status=1).err
