"""TCC's starting weights and its teacher."""

import dataclasses
import json

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st
from torch import nn

import tcc_core
from tcc_core.evaluation.scale_target import ScaleTarget
from tcc_core.features import encoder_files, speeds
from tcc_core.features.mfcc import DCT, FLOOR_DB, mfcc
from tcc_core.models import checkpoint
from tcc_core.models.student import HEARD, Student
from tcc_core.models.tcc import TCC
from tcc_core.records.base import parse
from tcc_core.records.runs import RunInfo
from tcc_core.records.settings import Settings
from tcc_core.reporting.methods import methods
from tcc_core.storage import cohort_store, run_store
from tcc_core.training import options, tutoring
from tcc_core.training.experiment import Experiment
from tcc_core.training.fit import fit
from tcc_core.training.prepared import prepare
from tcc_core.training.rooms import elsewhere
from tcc_core.training.teacher import Teacher
from tests.encoders import tiny_whisper
from tests.speech import SAMPLES, sample
from tests.tools import PHQ_9, tcc
from tests.training.test_training import bare_dataset, lively_or_flat

QUICK = ("--folds", 1, "--max-steps", 2, "--json")
ON_CUDA = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA card"))


@pytest.fixture
def encoder(study, tmp_path):
    tcc("encoder", tiny_whisper(tmp_path / "whisper", 0))


@pytest.mark.parametrize("attention", ["kernel", "softmax"])
def test_a_finished_student_is_a_plain_tcc_that_gives_the_same_output(attention):
    torch.manual_seed(0)
    student, output, plain = Student(attention), nn.Linear(HEARD, 1), TCC(attention).eval()
    student.load_starting_weights()
    features = np.concatenate(
        [mfcc(np.resize(sample(name), (1, 144_000))) for name in ("synthetic-man", "synthetic-woman")]
    )
    expected = output(student(torch.from_numpy(features)))[:, 0].detach().numpy()
    plain.restore(student.finished(output).arrays())
    assert plain.predict({"mfcc": features}) == pytest.approx(expected, abs=1e-5)
    assert abs(expected[0] - expected[1]) > 1e-3


def test_the_starting_weights_hear_a_speaker_through_other_rooms():
    """Random weights would not: the rooms move the MFCCs further than the speakers do."""
    torch.manual_seed(0)
    student = Student("kernel")
    student.load_starting_weights()
    names = ("synthetic-woman", "synthetic-man", "synthetic-man-slow")
    sounds = np.stack([np.resize(sample(name), 144_000) for name in names])
    clean = torch.from_numpy(mfcc(0.1 * sounds / sounds.std(1, keepdims=True)))
    with torch.no_grad():
        nearest = torch.cdist(student(elsewhere(clean.repeat(8, 1, 1) @ DCT.T)), student(clean)).argmin(1)
    assert (nearest == torch.arange(3).repeat(8)).sum() >= 22


@given(st.integers(0, 99), st.sampled_from([FLOOR_DB, -20.0, 30.0]), st.sampled_from([0.0, 15.0]))
def test_any_room_gives_mfccs(seed, level, spread):
    torch.manual_seed(seed)
    assert elsewhere(level + spread * torch.randn(2, 40, 64)).isfinite().all()


@given(st.integers(1, 300))
def test_copies_cover_a_visit_and_none_is_made_twice(count):
    sources = speeds.sources(count)
    copies = {(segment, copy % len(speeds.SPEEDS)) for copy, segment in enumerate(sources)}
    assert len(copies) == len(sources) <= speeds.MOST_FOR_A_VISIT
    assert set(sources) <= set(range(count))
    assert len(set(sources)) == min(count, speeds.MOST_FOR_A_VISIT)


def spoiled(data, kept):
    """With nonsense for every segment that is not `kept`, for its copies, and for visits that have none left."""
    is_kept = np.isin(np.arange(len(data.visit)), kept)
    features = {name: [] for name in data.features}
    for visit in range(len(data.truth)):
        own = is_kept[data.visit == visit]
        for name, rows in data.features.items():
            stays = own[speeds.sources(len(own))] if name == "speeds" else own
            features[name].append(rows[visit][:].copy())
            features[name][-1][~stays] *= -3
    truth = np.where(np.isin(np.arange(len(data.truth)), data.visit[kept]), data.truth, data.truth[::-1])
    return dataclasses.replace(data, features=features, truth=truth)


@pytest.mark.parametrize(
    "asked", [{}, {"protocol": "site", "target": "PHQ-9"}, {"protocol": "paper", "pretrained": False, "heads": 2}]
)
def test_nothing_of_the_test_side_reaches_the_teacher_or_its_student(asked, encoder):
    settings = Settings(**{"folds": 1, "max_steps": 3, "pretrained": True, "teacher": True} | asked)
    prepared = prepare(cohort_store.load("study"), settings)
    data, split = prepared.data, Experiment(prepared, settings).folds[0].split
    first, second = (fit(each, split, settings) for each in (data, spoiled(data, np.r_[split.train, split.validation])))
    assert all(np.array_equal(first.weights[name], second.weights[name]) for name in first.weights)
    assert not np.allclose(first.test, second.test)
    # The validation people set the threshold, so the teacher must not know them either.
    teachers = [Teacher(each, split.train) for each in (data, spoiled(data, split.train))]
    assert torch.equal(teachers[0].outputs, teachers[1].outputs)


@pytest.mark.parametrize("device", ["cpu", ON_CUDA])
@pytest.mark.parametrize("is_total", [False, True])
def test_the_starting_weights_learn_a_plain_cue_at_once(is_total, device):
    data, split = lively_or_flat(np.arange(24) % 2)
    if is_total:
        data = dataclasses.replace(data, target=ScaleTarget(PHQ_9), truth=4 + 16 * data.truth)
    scores = data.target.score(fit(data, split, Settings(pretrained=True, max_steps=1), device).test)
    assert scores[1::2].min() > data.truth.mean() > scores[::2].max()


@pytest.mark.parametrize("device", ["cpu", ON_CUDA])
def test_a_student_follows_its_teacher_and_not_the_labels(device, monkeypatch):
    """The teacher learns the labels from the segments. On the copies, most of its lessons, it hears the opposite."""
    monkeypatch.setattr(tutoring, "_AVERAGING", 0.5)
    rng = np.random.default_rng(0)
    lively = rng.uniform(size=40)
    sounds = [rng.normal(size=(1, 900, 40)).astype("f4") * np.float32(5 + 10 * each) for each in lively]
    embeddings = [np.full((1, 200), each, "f4") for each in lively]
    copies = [
        np.tile(np.c_[sound.reshape(1, -1), 1 - heard], (4, 1)) for sound, heard in zip(sounds, embeddings, strict=True)
    ]
    data = dataclasses.replace(
        bare_dataset(lively > 0.5, np.arange(40)), features={"mfcc": sounds, "embedding": embeddings, "speeds": copies}
    )

    def agreement(is_taught):
        torch.manual_seed(0)
        tutor = tutoring.Tutor(data, np.arange(32), Settings(pretrained=True, teacher=is_taught), device)
        for _ in range(40 if is_taught else 4):
            tutor.step()
        return np.corrcoef(data.only(["mfcc"]).predict(tutor.averaged(), np.arange(32, 40)), lively[32:])[0, 1]

    assert agreement(True) < -0.5 < 0.5 < agreement(False)


@pytest.mark.parametrize("asked", [(), ("--target", "PHQ-9", "--model", "tcc-softmax")])
def test_a_taught_model_scores_without_the_encoder(asked, encoder, tmp_path, monkeypatch):
    run = tcc("train", "study", "--teacher", "--encoder", tmp_path / "whisper", "--save", "own", *asked, *QUICK).json
    assert (run["model"][:4], run["pretrained"], run["teacher"]) == ("tcc-", True, True)
    described = methods(run_store.load(run["run"]).info)["Model"]
    assert "The teacher's encoder was whisper-1x16-" in described
    assert "starting weights" in described
    as_validated = run_store.load(run["run"]).info.but(extractors=checkpoint.load("own").card.extractors)
    assert "The teacher's encoder was whisper." in methods(as_validated)["Model"]
    monkeypatch.setattr(encoder_files.importlib.util, "find_spec", lambda name: None)
    assert np.isfinite(tcc_core.score(SAMPLES / "synthetic-man.flac", "own").score)
    assert "whisper extra" in tcc("train", "study", "--teacher", status=1).err


def test_training_begins_at_the_starting_weights_and_needs_no_encoder(study, monkeypatch):
    monkeypatch.setattr(encoder_files.importlib.util, "find_spec", lambda name: None)
    usual, plain = (tcc("train", "study", *flags, *QUICK).json for flags in ((), ("--no-pretrained",)))
    assert (usual["pretrained"], plain["pretrained"]) == (True, False)
    assert tcc_core.train("study", folds=1, max_steps=2).id == usual["run"] != plain["run"]
    for run in (usual, plain):
        info = run_store.load(run["run"]).info
        assert tcc(*info.command.split()[1:], "--json").json["run"] == run["run"]
        assert ("starting weights" in methods(info)["Model"]) == run["pretrained"]
    assert "of pretrained tcc-kernel minus that of tcc-kernel" in tcc_core.compare(usual["run"], plain["run"]).verdict


def test_other_heads_learn_from_nothing_and_say_so(study):
    said = tcc("train", "study", "--heads", 2, *QUICK)
    assert not said.json["pretrained"]
    assert "with 2 TCC begins from nothing" in " ".join(said.err.split())


def test_without_augmentation_a_teacher_has_no_copies_at_other_speeds(encoder, home):
    run = tcc("train", "study", "--teacher", "--no-augment", *QUICK).json["run"]
    assert not list(home.glob("cache/*.speeds.*"))
    assert "speed" not in methods(run_store.load(run).info)["Model"]
    assert f"{run} (taught)" in tcc("list", "runs").out


def test_only_tcc_takes_a_teacher(study):
    assert "cannot have a teacher" in tcc("train", "study", "--model", "cnn", "--teacher", status=1).err
    assert "--teacher" in tcc("train", "study", "--model", "tcc-kernel", "--encoder", "a/b", status=1).err


def test_the_papers_experiments_learn_from_nothing():
    every = options.paper_experiments(Settings(pretrained=True, teacher=True))
    assert not any(settings.pretrained or settings.teacher for settings in every)


def test_an_earlier_releases_command_still_repeats_its_run():
    for path in run_store.BUNDLED.iterdir():
        if json.loads(text := (path / "run.json").read_text("utf-8"))["format_version"] < 3:
            info = parse(RunInfo, text, "It")
            assert not info.settings.pretrained
            assert sorted(info.command.split()) == sorted(options.command(info.cohort.name, info.settings).split())
