"""Every model is trained, saved, loaded and used in the same way."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from tcc_core import TccError, score
from tcc_core.features import encoder, encoder_files
from tcc_core.features.voice import measuring
from tcc_core.inference import explaining, scoring
from tcc_core.models import catalog, checkpoint
from tcc_core.opening import open_recording
from tcc_core.records.models import ExtractorRef
from tcc_core.records.settings import Settings
from tcc_core.reporting.methods import methods
from tcc_core.storage import cohort_store, run_store
from tcc_core.training import experiment, folds, options, scheduling
from tcc_core.training.export import make_checkpoint
from tcc_core.training.prepared import prepare
from tests.encoders import tiny_whisper
from tests.speech import SAMPLES, voice, wav
from tests.tools import PHQ_9, made_run, tcc


@pytest.fixture(scope="session")
def whisper_folder(tmp_path_factory):
    return tiny_whisper(tmp_path_factory.mktemp("whisper"), 0)


@pytest.mark.parametrize("name", [name for name, spec in catalog.MODELS.items() if spec.can_be_saved])
def test_contract(name, study, clinic, home, request, monkeypatch):
    monkeypatch.setattr(measuring, "QUALITY_SAMPLE_S", 2)
    if catalog.MODELS[name].needs_encoder:
        tcc("encoder", request.getfixturevalue("whisper_folder"))
    cohort, settings = cohort_store.load("study"), Settings(model=name, folds=4, max_steps=1)
    planned = experiment.Experiment(prepare(cohort, settings), settings)
    plan = planned.final()
    scheduling.finish(planned.prepared, plan.fits(), scheduling.ExecutionOptions("cpu"))
    info = run_store.load(study).info.but(extractors=planned.prepared.data.extractors)
    (path := home / "saved.safetensors").write_bytes(make_checkpoint("saved", plan, info).encode())

    # From the file's audio, the reloaded model gives what the fit gave from the cache.
    visit = planned.prepared.data.visit[plan.split.validation]
    expected = expit(plan.result()[0].validation)
    if catalog.MODELS[name].learns_from_everyone:  # those outputs are of the fit before its last
        expected = expit(planned.prepared.data.predict(checkpoint.load(path).model, plan.split.validation))
    result = score(clinic.parent / cohort.visits[visit[0]].files[0].path, path)
    assert [segment.score for segment in result.segments] == pytest.approx(expected[visit == visit[0]], abs=1e-4)
    assert np.ptp(expected) > 0
    assert result.positive_label == "PHQ-9 ≥ 10"

    loaded = checkpoint.load(path)
    recording = open_recording(wav(voice(1, 25)), "x")
    together = logit([segment.score for segment in scoring.score_recording(recording, loaded).segments])
    found = explaining.explain(recording, scoring.cut(recording)[1], loaded)
    assert found.typical + sum(found.shares.values()) == pytest.approx(together[1], rel=1e-4, abs=1e-4)
    assert (found.attention is not None) == catalog.MODELS[name].has_heads

    # The shares are measured from the training visits' mean output, with the two classes weighted equally.
    data, train = planned.prepared.data, plan.split.train
    by_visit = pd.Series(data.predict(loaded.model, train)).groupby(data.visit[train]).mean()
    assert found.typical == pytest.approx(by_visit.groupby(data.truth[by_visit.index]).mean().mean(), abs=1e-3)


def test_a_saved_estimate_of_a_total_is_the_fitted_one(study, whisper_folder, clinic, home, monkeypatch):
    monkeypatch.setattr(folds, "TCC_WEIGHTS", (0.25,))
    tcc("encoder", whisper_folder)
    cohort, settings = cohort_store.load("study"), Settings(model="tcc-whisper", target="PHQ-9", folds=4, max_steps=1)
    planned = experiment.Experiment(prepare(cohort, settings), settings)
    plan, data = planned.final(), planned.prepared.data
    scheduling.finish(planned.prepared, plan.fits(), scheduling.ExecutionOptions("cpu"))
    facts = {"extractors": data.extractors, "cohort": planned.prepared.facts}
    saved = make_checkpoint("saved", plan, run_store.load(study).info.but(**facts))
    (path := home / "saved.safetensors").write_bytes(saved.encode())
    audio = clinic.parent / cohort.visits[data.visit[plan.split.validation[0]]].files[0].path
    expected = data.target.score(plan.result()[0].validation)[0]
    assert score(audio, path).segments[0].score == pytest.approx(expected, abs=1e-3)
    recording = open_recording(audio, "x")
    found = explaining.explain(recording, scoring.cut(recording)[0], checkpoint.load(path))
    assert found.typical + sum(found.shares.values()) == pytest.approx(expected, abs=1e-3)


def test_embeddings_are_cached_and_tied_to_their_encoder(study, whisper_folder, tmp_path, home, monkeypatch):
    tcc("encoder", whisper_folder)
    tcc("train", "study", "--model", "whisper-logistic", "--folds", 1, "--save", "w")
    with monkeypatch.context() as patch:
        patch.delattr(encoder.Encoder, "embed")
        assert tcc("train", "study", "--model", "whisper-logistic", "--folds", 2, "--json").json["visit"]["n"] == 16
    before = score(SAMPLES / "synthetic-man.flac", "w").score
    tcc("encoder", tiny_whisper(tmp_path / "other", 1))
    assert score(SAMPLES / "synthetic-man.flac", "w").score == before
    choices = home / "encoder.json"
    choices.write_text(json.dumps(json.loads(choices.read_text()) | {"known": {}}))
    with pytest.raises(TccError, match="was trained with encoder"):
        score(SAMPLES / "synthetic-man.flac", "w")


@pytest.mark.parametrize("kind", ["Wav2Vec2", "Hubert", "WavLM"])
def test_each_kind_of_encoder_is_recorded_by_its_checkpoint(kind, study, tmp_path):
    import transformers

    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = getattr(transformers, f"{kind}Config")(**sizes, conv_dim=[4] * 7)
    getattr(transformers, f"{kind}Model")(config).save_pretrained(folder := tmp_path / "own")
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    run = tcc("train", "study", "--encoder", folder, "--folds", 1, "--save", "own", "--json").json
    assert (run["model"], run["encoder"]) == ("encoder-linear", "own")
    assert checkpoint.load("own").card.extractors["embedding"].identity.startswith(f"{kind.lower()}-1x16-")
    assert 0 < score(SAMPLES / "synthetic-man.flac", "own").score < 1


def test_an_encoder_that_was_saved_with_its_whole_processor_is_the_same_encoder(whisper_folder, tmp_path):
    import transformers

    shutil.copytree(whisper_folder, folder := tmp_path / "processor")
    (folder / "preprocessor_config.json").unlink()
    tokenizer = transformers.WhisperTokenizer(vocab={"a": 0}, merges=[])
    transformers.WhisperProcessor(transformers.WhisperFeatureExtractor(), tokenizer).save_pretrained(folder)
    assert [path.name for path in folder.glob("*processor*")] == ["processor_config.json"]
    tcc("encoder", folder)
    sound = voice(1, 9)[None].astype(np.float32)
    assert np.array_equal(encoder.load().embed(sound), encoder.load(str(whisper_folder)).embed(sound))


def test_without_the_extra_or_a_network_the_message_says_what_to_do(study, tmp_path, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "empty"))
    assert "tcc encoder FOLDER" in tcc("train", "study", "--model", "tcc-whisper", status=1).err
    assert "has no config.json" in tcc("encoder", tmp_path, status=1).err
    monkeypatch.setattr(encoder_files.importlib.util, "find_spec", lambda name: None)
    assert "[whisper]" in tcc("train", "study", "--model", "tcc-whisper", status=1).err


INPUTS = {
    "mfcc": ExtractorRef(identity="mfcc", revision=1),
    "embedding": ExtractorRef(identity="whisper-1x16-0", revision=1, width=32),
    "measures": ExtractorRef(identity="measures", revision=1, width=13),
    "table": ExtractorRef(identity="table-0", revision=1, width=2, columns=["a", "b"]),
    "sentences": ExtractorRef(identity="sentences-0", revision=1, width=384),
}
SIGNS = {
    "mfcc": "MFCC",
    "embedding": "encoder",
    "measures": "Praat",
    "table": "columns of the table",
    "sentences": "fillers",
}


@pytest.mark.parametrize("is_total", [False, True])
@pytest.mark.parametrize("name", catalog.MODELS)
def test_the_methods_say_what_the_model_does_and_nothing_else(name, is_total):
    spec, info = catalog.MODELS[name], made_run(np.arange(20) % 2, np.full(20, 0.5)).info
    is_total = is_total and spec.estimates_totals
    info = info.but(
        settings=options.settle(Settings(model=name, target="PHQ-9" if is_total else None, features="t.csv"), 100),
        cohort=info.cohort.but(scale=PHQ_9 if is_total else None),
        extractors={each: INPUTS[each] for each in ("mfcc", *spec.inputs)},
    )
    sections = methods(info)
    text = " ".join(sections.values())
    assert all(section.endswith(".") for section in sections.values())
    assert {each for each, sign in SIGNS.items() if sign in text} == set(spec.inputs)
    assert ("Adam" in text, "attention head" in text) == (spec.has_steps, spec.has_heads)
    assert text.count("threshold") == (not is_total)
    assert ("threshold was fixed beforehand" in text) == (spec.learns_from_everyone and not is_total)
    assert ("chose" in sections["Design"]) != spec.learns_from_everyone
    wrong_target = ("class", "logistic regression", "Brier", "Platt") if is_total else ("ridge", "conformal", "total")
    assert [word for word in wrong_target if word in text] == []


def test_every_bundled_run_has_its_methods():
    infos, problems = run_store.listing()
    reads_mfccs = {info.id: "MFCCs" in methods(info)["Features"] for info in infos}
    assert reads_mfccs == {info.id: "mfcc" in catalog.MODELS[info.settings.model].inputs for info in infos}
    assert (len(infos) > 40, problems) == (True, [])
