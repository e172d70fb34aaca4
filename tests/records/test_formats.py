"""What earlier and later releases stored."""

import json
import shutil

import pytest

from tcc_core import TccError, load_cohort, load_run, score
from tcc_core.cohorts import editing
from tcc_core.cohorts.visit_order import order_visits
from tcc_core.features.encoder import Embedding
from tcc_core.features.mfcc import Mfcc
from tcc_core.records.base import parse
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit
from tcc_core.storage import checkpoint_store, cohort_store, run_store
from tests.speech import ROOT, SAMPLES
from tests.tools import tcc

WOMAN = SAMPLES / "synthetic-woman.flac"
FORMAT_1 = ROOT / "tests/format_1/workspace"


def test_format_version_1_still_opens(home, tmp_path):
    """tests/format_1 was written by the product, and is never regenerated."""
    shutil.copytree(FORMAT_1, home)
    expected = json.loads((ROOT / "tests/format_1/expected.json").read_text())
    (cohort,) = tcc("list", "cohorts", "--json").json
    assert cohort.items() >= expected["cohort"].items()
    run = next(run for run in tcc("list", "runs", "--json").json if run["run"] == expected["run"]["run"])
    assert run["visit"]["confusion"] == expected["run"]["visit"]["confusion"]
    assert run["segment"]["auc"] == pytest.approx(expected["run"]["segment"]["auc"])
    tcc("report", run["run"], "-o", tmp_path / "report.html")
    assert score(WOMAN, "first").score == pytest.approx(expected["score"], abs=1e-3)
    assert (
        tcc("train", "first", "--model", "mfcc-logistic", "--folds", 3, "--json").json["visit"]["n"] == cohort["visits"]
    )
    assert load_cohort("first").visits[["date", "PHQ-9", "label"]].values.tolist()[1] == [
        "2026-01-02",
        15,
        "PHQ-9 ≥ 10",
    ]
    assert {visit.key for visit in cohort_store.load("first").visits} == set(run_store.load(run["run"]).visits.key)
    for path in FORMAT_1.rglob("*.*"):
        assert (home / path.relative_to(FORMAT_1)).read_bytes() == path.read_bytes()


def test_format_version_2_still_opens(home, tmp_path):
    """tests/format_2 was written by the product, and is never regenerated."""
    shutil.copytree(ROOT / "tests/format_2/workspace", home)
    expected = json.loads((ROOT / "tests/format_2/expected.json").read_text("utf-8"))
    cohort = cohort_store.load("second")
    assert cohort.summary().items() >= expected["cohort"].items()
    assert [visit.key for visit in cohort.visits] == expected["keys"]
    assert [each.describe() for each in cohort.corrections] == expected["corrections"]
    assert (cohort.visits[0].files[0].turns.origin, len(cohort.withdrawn)) == ("confirmed", 1)
    for name, figures in expected["runs"].items():
        found = load_run(name).to_dict()["visit"]
        assert {metric: found[metric] for metric in figures} == pytest.approx(figures)
        tcc("report", name, "-o", tmp_path / "report.html")
    for name, value in expected["scores"].items():
        assert score(WOMAN, name).score == pytest.approx(value, abs=1e-3)
    assert tcc("train", "second", "--model", "mfcc-logistic", "--folds", 2, "--json").json["visit"]["n"] == 8


def test_format_1_with_classes_turns_and_an_erased_person():
    old = json.loads((FORMAT_1 / "cohorts/first.json").read_text("utf-8"))
    old |= {"labels": {"negative": "HC", "positive": "MDD", "cutoff": None, "highest": None}, "erased": [5]}
    old["visits"][1]["files"][0]["turns"] = [[0.5, 2.0], [3.0, 4.0]]
    old["visits"][1]["info"]["arm"] = "B"
    cohort = parse(Cohort, json.dumps(old), "It")
    visit = cohort.visits[1]
    assert (cohort.label_name(visit), visit.scores, visit.info) == ("MDD", {"score": 15}, {"arm": "B"})
    assert (visit.files[0].kept, visit.speech_s) == ([(0.5, 2), (3, 4)], 4.5)
    assert [entry.loose_id for entry in cohort.withdrawn] == [5]
    assert parse(Cohort, cohort.encode(), "It") == cohort


@pytest.mark.parametrize(("name", "released"), [("tcc-kernel", 0.347413), ("tcc-softmax", 0.451905)])
def test_the_bundled_checkpoints_score_as_they_were_released(name, released, monkeypatch):
    monkeypatch.setattr(Embedding, "latest_revision", 2)
    monkeypatch.setattr(Mfcc, "latest_revision", 2)
    assert score(WOMAN, name).score == pytest.approx(released, abs=1e-4)
    assert checkpoint_store.read(checkpoint_store.locate(name)).demonstration == "acted"


def test_only_features_of_a_later_release_are_refused():
    with pytest.raises(TccError, match="upgrade the workbench"):
        Mfcc(Mfcc.latest_revision + 1)


def test_a_run_of_a_model_that_this_release_lacks_still_opens(study, home, tmp_path):
    path = home / "runs" / study / "run.json"
    path.write_bytes(path.read_bytes().replace(b'"model":"mfcc-logistic"', b'"model":"from-the-future"'))
    assert tcc("compare", study, study, "--json").json["difference"] == 0
    tcc("report", study, "-o", tmp_path / "report.html")
    assert "The model was from-the-future" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "names",
    [
        ["Screening", "baseline", "week 2", "Week10", "3 months", "Follow-up"],
        ["pre", "post", "follow_up"],
        ["1", "2", "10"],
        ["baseline_arm_1", "day_14_arm_1", "month_1_arm_1"],
    ],
)
def test_visits_are_in_the_order_of_time(names):
    assert order_visits([Visit(participant="a", visit=name) for name in sorted(names, reverse=True)]) == names


def test_dates_order_visits_whose_names_say_nothing():
    dates = {"well": "2024-03-01", "ill": "2024-01-01"}
    assert order_visits([Visit(participant="a", visit=name, date=date) for name, date in dates.items()]) == [
        "ill",
        "well",
    ]


@pytest.mark.parametrize(("folder", "name"), [("format_1", "first"), ("format_2", "second")])
def test_an_older_cohort_is_rewritten_whole_when_it_is_changed(folder, name, home):
    shutil.copytree(ROOT / "tests" / folder / "workspace", home)
    before = cohort_store.load(name)
    editing.reorder_visits(name, ["none of its visits"])
    assert json.loads(cohort_store.path_of(name).read_bytes())["format_version"] == 3
    after = cohort_store.load(name)
    assert [(each.field, each.new) for each in after.history] == [("visit_order", ["none of its visits"])]
    assert after.but(history=[], visit_order=before.visit_order, visits=before.visits) == before
    assert {visit.id: visit for visit in after.visits} == {visit.id: visit for visit in before.visits}


def test_a_stored_date_that_is_none_is_kept_as_text():
    old = json.loads((ROOT / "tests/format_2/workspace/cohorts/second.json").read_text("utf-8"))
    old["visits"][0]["date"] = "spring"
    visit = parse(Cohort, json.dumps(old), "It").visits[0]
    assert (visit.date, visit.info["date (own)"]) == (None, "spring")
