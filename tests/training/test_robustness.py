"""Several seeds in one run, an official dev set, and adapting to sites."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

import tcc_core
from tcc_core.cohorts import editing
from tcc_core.evaluation.compare import compare_runs
from tcc_core.evaluation.seeds import run_metrics
from tcc_core.records.importing import Correction
from tcc_core.storage import checkpoint_store
from tests.speech import make_clinic, write
from tests.tools import made_run, tcc


def test_a_run_of_several_seeds_holds_each_seeds_own_run(study):
    def train(*options):
        return tcc("train", "study", "--model", "mfcc-logistic", "--folds", 2, "--json", *options).json

    together, alone = train("--seed", 4, "--seeds", 2), [train("--seed", seed)["visit"] for seed in (4, 5)]
    briers = [each["brier"] for each in alone]
    assert [(each["seed"], each["brier"]) for each in together["seeds"]] == list(zip((4, 5), briers, strict=True))
    assert together["visit"]["brier"] == pytest.approx(np.mean(briers))
    assert together["seed_sd"]["brier"] == pytest.approx(np.std(briers, ddof=1))
    assert tcc_core.load_run(together["run"]).predictions.seed.value_counts().to_dict() == {4: 16, 5: 16}


def test_the_spread_over_seeds_widens_the_interval_and_stops_a_lucky_win():
    label, rng = np.arange(600) % 2, np.random.default_rng(0)

    def right_by(share):
        return made_run(label, np.where(rng.random(600) < share, label, 1 - label) * 0.8 + 0.1)

    def of_seeds(*shares):
        first, *later = map(right_by, shares)
        return dataclasses.replace(first, later_seeds=later)

    steady, unsteady, rival = of_seeds(0.75, 0.75, 0.75), of_seeds(0.95, 0.55, 0.75), right_by(0.65)
    assert np.ptp(run_metrics(unsteady)["ua"].interval) > 3 * np.ptp(run_metrics(steady)["ua"].interval)
    assert "did better" in compare_runs(steady, rival).verdict
    assert "cannot tell them apart" in compare_runs(unsteady, rival).verdict


def with_columns(clinic, folder, name, **columns):
    table = pd.read_csv(clinic).assign(**columns)
    tcc("import", write(folder / f"{name}.csv", table.to_csv(index=False)), "--name", name, "--audio", clinic.parent)
    return table


def test_an_official_split_gives_dev_and_test_by_name(study, clinic, tmp_path):
    with_columns(clinic, tmp_path, "split", split=["train"] * 6 + ["dev"] * 4 + ["test"] * 6)
    words = "train", "split", "--model", "mfcc-logistic", "--protocol", "official"
    assert {name: own["participants"] for name, own in tcc(*words, "--json").json["splits"].items()} == {
        "dev": 4,
        "test": 6,
    }
    assert "official dev set of 4 people" in tcc(*words).out


def test_centring_takes_off_a_sites_offset(study, tmp_path):
    number = np.arange(1, 17)
    values = number % 2 + 5 * (number // 4 % 2) + 0.05 * np.random.default_rng(0).normal(size=16)
    table = pd.DataFrame({"participant": [f"P{n:03}" for n in number], "x1": values})
    features = write(tmp_path / "x.csv", table.to_csv(index=False))
    plain, adapted = (
        tcc_core.train("study", features=features, protocol="site", adapt_to_site=adapts) for adapts in (False, True)
    )
    assert [run.to_dict()["visit"]["ua"] for run in (plain, adapted)] == [0.5, 1]
    assert "Only one of the runs was adapted" in tcc_core.compare(plain, adapted).cautions[0]
    assert "like mix of cases" in adapted._repr_html_()


def test_a_validation_can_centre_on_reference_visits_which_it_does_not_test(study, tmp_path):
    clinic = make_clinic(tmp_path / "new", people=12, seconds=5, first=101)
    with_columns(clinic, tmp_path, "new", site="east", role=["patient", "volunteer"] * 5 + ["patient"] * 2)
    plain, centred = tcc_core.validate("mine", "new"), tcc_core.validate("mine", "new", reference="role=volunteer")
    assert set(centred.predictions.role) == {"patient"}
    odds = [
        np.log(run.predictions.set_index("participant").score.pipe(lambda s: s / (1 - s))) for run in (centred, plain)
    ]
    shift = (odds[0] - odds[1]).dropna()
    assert (np.ptp(shift), abs(shift.mean()) > 1e-3) == (pytest.approx(0, abs=1e-3), True)
    assert "No visit of cohort new" in tcc("validate", "mine", "new", "--reference", "role=x", status=1).err
    editing.correct("new", [Correction(participant=f"P{n}", visit="1", scores={"PHQ-9": 20}) for n in (102, 104, 106)])
    assert "most of them are positive" in tcc("validate", "mine", "new", "--reference", "role=volunteer", status=1).err

    (clinic.parent / "audio/P101.wav").unlink()
    warnings = " ".join(tcc_core.validate("mine", "new").warnings)
    assert ("have moved" in warnings, "P101" in warnings) == (True, False)


def test_centring_moves_a_site_to_the_training_cohorts_own_mix(study, clinic, tmp_path):
    with_columns(clinic, tmp_path, "few", phq9_total=[15, 3] * 4 + [3] * 8)
    tcc("train", "few", "--model", "mfcc-logistic", "--folds", 2, "--save", "few")
    card = checkpoint_store.read(checkpoint_store.locate("few"))
    assert card.typical_reference < card.typical_output < sum(card.typical_streams.values())
    tcc("import", make_clinic(tmp_path / "new", people=6, seconds=5, first=101), "--name", "new", "--column", "site=")
    scores = tcc_core.validate("few", "new", adapt_to_site=True).predictions.score
    assert np.log(scores / (1 - scores)).mean() == pytest.approx(card.typical_output, abs=1e-3)
