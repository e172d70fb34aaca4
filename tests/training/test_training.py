import dataclasses

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st
from scipy.special import logit

from tcc_core import TccError
from tcc_core.cohorts import editing
from tcc_core.evaluation.class_target import ClassTarget
from tcc_core.features.mfcc import DCT, mfcc
from tcc_core.jobs import estimate
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import Turn, Turns
from tcc_core.records.runs import Learning
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit
from tcc_core.reporting.paper import Reproduction, published
from tcc_core.storage import cohort_store, run_store
from tcc_core.training import reproduce, scheduling, splits
from tcc_core.training.batches import Batches, augment
from tcc_core.training.dataset import Dataset
from tcc_core.training.experiment import Experiment
from tcc_core.training.fit import Fit, fit
from tcc_core.training.folds import fuse
from tcc_core.training.prepared import prepare
from tests.speech import make_clinic, sample
from tests.tools import tcc

PEOPLE = st.lists(st.lists(st.tuples(st.integers(0, 1), st.integers(1, 5)), min_size=1, max_size=3), max_size=25)


def cohort_of(people):
    """Each person is a list of (label, segments). Six more in each class make any split possible."""
    people = [*people, *([(n % 2, 2)] for n in range(12))]
    visits = [
        Visit(participant=f"p{n}", visit=str(i), stratum=label, files=[])
        for n, own in enumerate(people)
        for i, (label, _) in enumerate(own)
    ]
    return visits, np.repeat(np.arange(len(visits)), [count for own in people for _, count in own])


def bare_dataset(labels, visit_of):
    rows = np.concatenate([np.arange(count) for count in np.bincount(visit_of)])
    values = [np.full((count, 900, 40), n, "f4") for n, count in enumerate(np.bincount(visit_of))]
    return Dataset(
        ClassTarget(None),
        {},
        {"mfcc": values},
        np.array(labels, float),
        np.full(len(labels), -1),
        visit_of,
        rows,
        np.full(len(rows), 900),
    )


@given(PEOPLE, st.integers(1, 6), st.integers(0, 99))
def test_speaker_folds_share_nobody_and_test_everyone_once(people, folds, seed):
    visits, visit_of = cohort_of(people)
    made = splits.make_splits(visits, visit_of, Settings(folds=folds, seed=seed))
    assert len(made) == folds
    for split in made:
        sides = [{visits[v].participant for v in visit_of[part]} for part in split[1:4]]
        assert sum(map(len, sides)) == len(set().union(*sides)) == len(people) + 12
        assert all({visits[v].stratum for v in visit_of[part]} == {0, 1} for part in split[1:4])
    if folds > 1:
        assert sorted(np.concatenate([split.test for split in made])) == list(range(len(visit_of)))


@given(PEOPLE, st.integers(0, 99))
def test_the_papers_split_is_a_balanced_quarter_of_segments(people, seed):
    visits, visit_of = cohort_of(people)
    (split,) = splits.make_splits(visits, visit_of, Settings(protocol="paper", seed=seed))
    assert sorted(np.concatenate(split[1:4])) == list(range(len(visit_of)))
    assert np.mean([visits[v].stratum for v in visit_of[split.test]]) == 0.5
    assert 0 < len(split.test) <= len(visit_of) / 4


@given(PEOPLE, st.integers(0, 99))
def test_the_papers_choice_of_speakers_is_balanced(people, seed):
    chosen = splits.balanced(cohort_of(people)[0], seed)
    assert (
        len({v.participant for v in chosen if v.stratum}) == len({v.participant for v in chosen if not v.stratum}) >= 6
    )


def test_batches_weigh_classes_and_visits_equally():
    data = bare_dataset([0, 0, 1], np.repeat([0, 1, 2], [30, 1, 2]))
    batches = Batches(data, np.arange(33), 0, None)
    drawn = np.concatenate([batches.draw()[0][:, 0, 0] for _ in range(60)]).astype(int)
    assert np.bincount(drawn) / len(drawn) == pytest.approx([0.25, 0.25, 0.5], abs=0.04)


@pytest.mark.parametrize("model", ["mfcc-logistic", "depaudionet"])
def test_a_fit_is_seeded_and_blind_to_its_test_people(model, study):
    settings = Settings(model=model, folds=1, max_steps=2)
    prepared = prepare(cohort_store.load("study"), settings)
    data, split = prepared.data, Experiment(prepared, settings).folds[0].split
    tested = np.isin(np.arange(16), data.visit[split.test])
    values = [rows[:] * (-3 if hidden else 1) for rows, hidden in zip(data.features["mfcc"], tested, strict=True)]
    spoiled = dataclasses.replace(data, features={"mfcc": values}, truth=np.where(tested, 1 - data.truth, data.truth))
    first, second = fit(data, split, settings), fit(spoiled, split, settings)
    assert all(np.array_equal(first.weights[name], second.weights[name]) for name in first.weights)
    assert not np.allclose(first.test, second.test)
    if model == "depaudionet":
        assert not np.allclose(first.test, fit(data, split, settings.but(seed=1)).test)


def test_changing_the_test_labels_changes_no_fitted_value(study):
    settings = Settings(model="mfcc-logistic", folds=1)
    plan = Experiment(prepare(cohort_store.load("study"), settings), settings).folds[0]
    data = plan.prepared.data
    tested = np.isin(np.arange(16), data.visit[plan.split.test])
    results = []
    for name, truth in (("as given", data.truth), ("all positive", np.where(tested, 1.0, data.truth))):
        facts = plan.prepared.facts.but(fingerprint=name)  # so that the fit is not reused
        prepared = dataclasses.replace(plan.prepared, data=dataclasses.replace(data, truth=truth), facts=facts)
        own = dataclasses.replace(plan, prepared=prepared)
        scheduling.finish(prepared, own.fits(), scheduling.ExecutionOptions("cpu"))
        results.append(own.result())
    (first_fit, first_calibration), (second_fit, second_calibration) = results
    assert first_calibration == second_calibration
    assert np.array_equal(first_fit.test, second_fit.test)


def test_a_shifted_segment_never_runs_on_into_a_test_segment():
    numbered = np.arange(3, dtype="f4")[:, None, None] + np.zeros((3, 900, 40), "f4")
    data = dataclasses.replace(bare_dataset([1], np.zeros(3, int)), features={"mfcc": [numbered]})
    batches = Batches(data, np.array([0, 1]), 0, torch.ones(40))
    assert set(np.unique([batches.shifted(0) for _ in range(5)])) == {0, 1}
    assert set(np.unique([batches.shifted(1) for _ in range(5)])) == {1}


def test_augmentation_changes_the_channel_and_keeps_the_speech():
    torch.manual_seed(0)
    plain = torch.from_numpy(mfcc(sample()[None, :144_000] * 2)).repeat(32, 1, 1)
    varied = augment(plain.clone(), plain[0].std(0))
    assert varied.shape == plain.shape
    shift = (varied - plain).mean(1)[:, 1:13].std(0) / plain[0].std(0)[1:13]
    assert 0.3 < shift.mean() < 0.8
    loudness = [(values @ DCT.T).mean(-1) for values in (plain[:1], varied)]
    assert torch.corrcoef(torch.cat(loudness))[0, 1:].min() > 0.9


def lively_or_flat(labels):
    """24 visits of noise, in which every second one varies more over time, and a split of them."""
    noise = np.random.default_rng(0).normal(size=(24, 1, 900, 40)).astype("f4")
    data = dataclasses.replace(
        bare_dataset(labels, np.arange(24)), features={"mfcc": [x * (1 + n % 2) for n, x in enumerate(noise)]}
    )
    return data, splits.Split("1", *np.split(np.arange(24), [12, 18]))


@pytest.mark.parametrize("model", ["decision-tree", "mfcc-logistic", "depaudionet", "tcc-kernel"])
def test_a_plain_cue_is_learned(model):
    data, split = lively_or_flat(np.arange(24) % 2)
    log_odds = fit(data, split, Settings(model=model, max_steps=4 if model == "tcc-kernel" else 24, augment=False)).test
    assert log_odds[1::2].min() > log_odds[::2].max()


def test_training_stops_once_validation_no_longer_improves_after_the_warm_up(monkeypatch):
    data, split = lively_or_flat(np.arange(24) % 2)
    margins = iter(np.linspace(3, 0, 20))
    monkeypatch.setattr(Dataset, "predict", lambda self, model, rows: next(margins) * (2 * self.truth_of(rows) - 1))
    learning = fit(data, split, Settings(model="depaudionet", max_steps=12)).learning
    assert (learning.best_step, learning.curve[-1].step) == (6, 11)


@pytest.mark.parametrize(("useful", "weight"), [(True, 1.0), (False, 0.0)])
def test_validation_chooses_the_weight_of_tcc_beside_whisper(useful, weight):
    label, everyone = np.arange(20) % 2, np.arange(20)
    right = logit(0.3 + 0.4 * label)
    tcc_fit, whisper = (
        Fit(Learning(), {"weight": np.ones(1), "bias": np.ones(())}, values, -values)
        for values in (right if useful else -right, right)
    )
    fused = fuse(bare_dataset(label, everyone), splits.Split("1", everyone, everyone, everyone), tcc_fit, whisper)
    assert fused.learning.tcc_weight == weight


def test_protocols_say_how_many_people_are_on_both_sides(study):
    def train(protocol, status=0):
        return tcc("train", "study", "--model", "mfcc-logistic", "--protocol", protocol, "--json", status=status)

    assert train("paper").json["shared_participants"] > 0
    assert train("site").json["shared_participants"] == 0
    assert "needs a split for every visit" in train("official", 1).err


def test_a_cohort_that_cannot_be_split_is_refused_beforehand(study):
    cohort = cohort_store.load("study")
    assert estimate.duration_s(cohort, [Settings()]) > estimate.duration_s(cohort, [Settings(folds=1)])
    with pytest.raises(TccError, match="at least 9 participants in each class, and the smaller class has 8"):
        estimate.duration_s(cohort, [Settings(folds=9)])


def test_the_stored_command_repeats_the_run(study, home):
    options = ["--model", "decision-tree", "--sampling", "turns", "--balance-speakers", "--seed", 3, "--json"]
    assert "have no turn of 3 to 12 s" in " ".join(tcc("train", "study", *options, status=1).err.split())
    first = tcc("train", "study", *options, "--folds", 3).json
    assert run_store.load(first["run"]).visits.label.mean() == 0.5
    assert tcc(*run_store.load(first["run"]).info.command.split()[1:], "--json").json == first


def test_validation_leaves_out_people_and_audio_that_the_model_knows(study, tmp_path):
    table = make_clinic(tmp_path / "next", people=8, first=15)
    table.write_text(table.read_text().replace(",P015,", ",renamed,").replace(",P020,", ",p2,"))
    tcc("import", table, "--name", "next")
    run = tcc("validate", "mine", "next", "--json").json
    assert (run["protocol"], run["known_participants"], run["visit"]["n"]) == ("external", 3, 5)
    assert "2 known by their audio, 1 by their id alone" in run["warnings"][0]
    assert run["visit"]["auc"] == 1
    assert tcc("validate", "mine", "next", "--ids-differ", "--json").json["visit"]["n"] == 6
    assert "trained on 16 of this cohort's 16" in tcc("validate", "mine", "study", status=1).err


def test_a_reproduction_plans_each_configuration_once_and_resumes(study, monkeypatch):
    planned = reproduce.plan(prepare(cohort_store.load("study"), Settings()), Settings(folds=1, max_steps=1))
    assert len({task.path for experiment in planned for task in experiment.fits()}) == len(planned) == 2 * 15

    every, fitted = reproduce.paper_experiments, []
    quick = ("mfcc-logistic", "decision-tree", "depaudionet")
    monkeypatch.setattr(reproduce, "paper_experiments", lambda base: [s for s in every(base) if s.model in quick])

    def fit_until_interrupted(*arguments):
        fitted.append(arguments[2])
        if len(fitted) == 3:
            raise TccError("Interrupted.")
        return fit(*arguments)

    monkeypatch.setattr(scheduling, "fit", fit_until_interrupted)
    tcc("reproduce", "study", "--max-steps", 1, status=1)
    made = tcc("reproduce", "study", "--max-steps", 1, "--json").json
    assert (len(made), len(fitted)) == (6, 7)

    found = Reproduction(run_store.load(run["run"]) for run in made if run["protocol"] == "speaker")
    assert not any("published" in column for column in found.table("table_2"))
    found.corpus = "modma"
    assert found.table("table_2").set_index("System").loc["DepAudioNet", "F1 (published)"] == 85.7
    assert published("table_1").set_index("Heads").loc[4, "DAIC-WOZ (published)"] == 93.8


def test_other_speakers_turns_that_change_the_measures_give_a_new_fit_and_a_new_run(study, monkeypatch):
    monkeypatch.setattr("tcc_core.features.voice.measuring.QUALITY_SAMPLE_S", 1)

    def plans(between):
        turns = Turns(turns=[Turn(0, 4, "me"), Turn(*between, "doctor"), Turn(6, 12, "me")], participant="me")
        first = cohort_store.load("study").visits[0]
        change = Correction(participant=first.participant, visit=first.visit, file=first.files[0].name, turns=turns)
        cohort = editing.correct("study", [change])
        every = [Settings(model=model, folds=4) for model in ("measures-linear", "mfcc-logistic")]
        return [Experiment(prepare(cohort, settings), settings) for settings in every]

    (measures, mfccs), (later_measures, later_mfccs) = plans((4.5, 5.5)), plans((20, 21))
    assert measures.prepared.facts.fingerprint == later_measures.prepared.facts.fingerprint
    assert not np.array_equal(*(each.prepared.visit_means("measures")[0] for each in (measures, later_measures)))
    assert measures.fits()[0].path != later_measures.fits()[0].path
    # MFCCs hear the participant alone, so their fit is kept. The audit of the interviewer is the run's.
    assert mfccs.fits()[0].path == later_mfccs.fits()[0].path
    assert mfccs.id != later_mfccs.id
