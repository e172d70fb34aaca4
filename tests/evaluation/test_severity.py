"""Estimating a scale's total: its metrics, its intervals, and every command that meets such a run."""

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

import tcc_core
from tcc_core.evaluation.calibration import conformal_margin
from tcc_core.evaluation.compare import compare_runs
from tcc_core.evaluation.scale_target import ScaleTarget
from tcc_core.records.runs import Learning
from tcc_core.records.settings import Settings
from tcc_core.reporting.run_views import view_of
from tcc_core.training.dataset import Dataset
from tcc_core.training.fit import Fit, fit
from tcc_core.training.folds import fuse
from tcc_core.training.splits import Split
from tests.speech import make_clinic, voice, write
from tests.study import simulated
from tests.tools import tcc

COHORT = simulated.measured(60).cohort
TOTALS = pd.Series([visit.scores["PHQ-9"] for visit in COHORT.visits], dtype=float)
NOISE = np.random.default_rng(3).normal(0, 1, len(TOTALS))


def test_the_metrics_match_their_definitions():
    run = simulated.severity_run(COHORT, 0.5 * TOTALS + 5 + NOISE)
    found, score = view_of(run).visit, run.by_visit.score
    (true_variance, covariance), (_, variance) = np.cov(TOTALS, score, bias=True)
    expected = {
        "mae": mean_absolute_error(TOTALS, score),
        "rmse": root_mean_squared_error(TOTALS, score),
        "ccc": 2 * covariance / (true_variance + variance + (TOTALS.mean() - score.mean()) ** 2),
        "baseline_mae": (TOTALS - TOTALS.mean()).abs().mean(),
        "coverage": ((TOTALS - score).abs() <= 4).mean(),
    }
    assert {name: found[name].value for name in expected} == pytest.approx(expected)


def test_it_says_whether_change_is_followed_or_people_are_only_told_apart():
    usual = TOTALS.groupby([visit.participant for visit in COHORT.visits]).transform("mean")
    following, apart, noise = (simulated.severity_run(COHORT, each) for each in (TOTALS + NOISE, usual + NOISE, None))
    assert "It follows change" in view_of(following).finding()["Whether it follows change"]
    assert "It tells people apart" in view_of(apart).finding()["Whether it follows change"]
    assert "is not shown to follow change" in view_of(apart).finding()["Whether it follows change"]
    assert [view_of(run).evidence.checks.beats_chance for run in (following, noise)] == [True, False]
    assert compare_runs(noise, following).verdict.startswith("second did better")


@pytest.mark.parametrize("people", [4, 9, 30])
def test_conformal_intervals_cover_new_people(people):
    rng = np.random.default_rng(0)
    margins = [
        conformal_margin(pd.DataFrame({"participant": range(people), "score": rng.uniform(0, 1, people), "truth": 0}))
        for _ in range(200)
    ]
    assert 0.78 < np.mean(margins) < 0.85  # a uniform error lies under a margin that often
    assert conformal_margin(pd.DataFrame({"participant": [1, 1, 2, 3], "score": 1, "truth": 0})) == np.inf


def test_from_training_to_scoring_validating_and_the_report(study, tmp_path):
    said = tcc(
        "train", "study", "--model", "mfcc-logistic", "--target", "phq-9", "--folds", 4, "--save", "total", "--json"
    ).json
    assert said["visit"]["mae"] < said["visit"]["baseline_mae"] / 2
    assert (said["target"], said["visit"]["ccc"] > 0.8) == ("PHQ-9", True)
    assert set(tcc_core.load_run(said["run"]).predictions.truth) == {3, 15}
    scored = tcc_core.score(write(tmp_path / "new.wav", voice(77, dull=True)), "total")
    assert scored.interval[0] <= scored.score <= scored.interval[1]
    assert (scored.score, scored.threshold) == (pytest.approx(15, abs=4), None)
    assert (
        "Estimated PHQ-9"
        in tcc("score", tmp_path / "new.wav", "--checkpoint", "total", "--csv", tmp_path / "s.csv").out
    )
    assert pd.read_csv(tmp_path / "s.csv").overall_high[0] == pytest.approx(scored.interval[1])
    tcc("import", make_clinic(tmp_path / "other", 4, first=41), "--name", "other")
    assert "too few people" in tcc("validate", "total", "other").out
    tcc("report", said["run"], "-o", tmp_path / "r.html")
    report = (tmp_path / "r.html").read_text(encoding="utf-8").partition("<body>")[2]
    assert ("split conformal" in report, "P001" in report, "permutation" in report) == (True, False, False)
    assert "same scale" in tcc("compare", said["run"], study, status=1).err
    assert "no cut-off" in tcc("train", "study", "--target", "PHQ-9", "--cutoff", 5, status=1).err


@pytest.mark.slow
def test_a_network_learns_a_total():
    """The higher the total, the more the features vary over time."""
    rng, places = np.random.default_rng(0), np.arange(40)
    truth = rng.uniform(0, 27, len(places))
    features = {"mfcc": [rng.normal(0, 1 + total / 9, (1, 900, 40)).astype("f4") for total in truth]}
    data = Dataset(ScaleTarget(simulated.SCALE), {}, features, truth, 0 * places, places, 0 * places, np.full(40, 900))
    settings = Settings(model="tcc-kernel", target="PHQ-9", max_steps=4, augment=False)
    fitted = fit(data, Split("1", *np.split(places, [24, 30])), settings, "cpu")
    assert np.corrcoef(data.target.score(fitted.test), truth[30:])[0, 1] > 0.7


def test_the_loss_is_least_where_the_estimate_is_the_total():
    target, outputs = ScaleTarget(simulated.SCALE), np.linspace(-2, 2, 28)
    losses = [target.loss(torch.tensor(output), torch.tensor(8.0)) for output in outputs]
    assert target.score(outputs)[np.argmin(losses)] == pytest.approx(8)


def test_joining_tcc_and_whisper_averages_two_totals():
    truth = np.tile([3.0, 20.0], 10)
    right = (truth - 13.5) / 6.75
    places = np.arange(len(truth))
    data = Dataset(ScaleTarget(simulated.SCALE), {}, {}, truth, places, places, places, places)
    arrays = {"weight": np.ones(2, "f4"), "bias": np.array(1, "f4")}
    tcc_fit, whisper_fit = (Fit(Learning(), arrays, right + shift, right + shift) for shift in (0.3, -0.3))
    joined = fuse(data, Split("1", places, places, places), tcc_fit, whisper_fit)
    assert data.target.score(joined.test) == pytest.approx(truth)
    assert (joined.weights["whisper.bias"], joined.weights["tcc_weight"]) == (0.5, 0.5)
