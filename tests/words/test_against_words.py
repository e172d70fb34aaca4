"""The voice against the words, on planted data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import roc_auc_score

import tcc_core
from benchmarks.word_evidence import SETTINGS, simulated
from tcc_core.cohorts.editing import correct
from tcc_core.errors import Unanswerable
from tcc_core.evaluation import words
from tcc_core.evaluation.metrics import Sample
from tcc_core.features.words.embedding import talk_of
from tcc_core.features.words.model_files import SENTENCE_ENCODER
from tcc_core.features.words.transcripts import transcript_of
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import AudioFile
from tcc_core.records.visits import Visit
from tcc_core.storage import cohort_store
from tests.tools import tcc
from tests.words import models
from tests.words.made import SECRET, file_of, make_talks, rows_of
from tests.words.models import MINI


def trained(folder, cue, *flags):
    SENTENCE_ENCODER.use_copy(models.required(MINI), SENTENCE_ENCODER.usual)
    tcc("import", make_talks(folder, cue), "--name", "c")
    return tcc("train", "c", "--model", "mfcc-logistic", "--folds", 4, "--json", *flags).json["run"]


@pytest.mark.parametrize("cue", ["words", "voice", "interviewer", "neither"])
def test_the_label_is_found_where_it_was_planted(tmp_path, cue):
    run = trained(tmp_path, cue)
    tcc("report", run, "-o", tmp_path / "before.html")
    assert "has not been set against their words" in (tmp_path / "before.html").read_text()
    found = tcc("words", run, "--json").json
    assert (found["participants"], found["encoder"]) == (32, MINI)
    verdicts = found["words_beat_chance"], found["voice_adds"], found["interviewer_is_shortcut"]
    assert verdicts == (cue == "words", cue == "voice", cue == "interviewer")
    tcc("report", run, "-o", tmp_path / "after.html")
    report = (tmp_path / "after.html").read_text()
    assert "The voice against the words" in report
    assert ("words alone predict the label" in report) == (cue == "interviewer")
    assert SECRET.lower() not in report.lower()


@pytest.mark.parametrize("flags", [(), ("--target", "PHQ-9")])
def test_the_words_alone_are_the_text_model_on_the_same_folds(tmp_path, flags):
    run = trained(tmp_path, "neither", *flags)
    text = tcc("train", "c", "--model", "words-linear", "--folds", 4, "--json", *flags).json
    found = tcc_core.words(run)
    assert found["words"] == pytest.approx(text["visit"][found["metric"]], abs=0.005)
    if not flags:
        scores = tcc_core.load_run(text["run"]).predictions
        assert found["words"] == pytest.approx(roc_auc_score(scores.label, scores.score), abs=0.005)
    assert tcc_core.words(text["run"])["voice_adds"] is None
    assert "cannot be saved" in tcc("train", "c", "--model", "words-linear", "--save", "x", status=1).err


def test_a_correction_outdates_only_the_text_model_and_erasing_removes_embeddings(tmp_path, home):
    run = trained(tmp_path, "words")
    text = tcc("train", "c", "--model", "words-linear", "--folds", 4, "--json").json["run"]
    tcc("words", run)
    visit = cohort_store.load("c").visits[0]
    key = transcript_of(visit.files[0]).own[0].key
    correct("c", [Correction(participant="P01", visit="1", file="P01.wav", words={key: "All is quite well with me."})])
    stale = {each["run"] for each in tcc("list", "runs", "--json").json if each["stale"]}
    assert stale == {text}
    tcc("words", run)
    assert len(list((home / "cache").glob(f"{visit.key}.sentences.*"))) == 3
    tcc("remove", "c", "--participant", "P01", "--yes")
    assert not list((home / "cache").glob(f"{visit.key}.*"))
    assert tcc("words", run, "--json").json["participants"] == 31


def test_the_correlation_beyond_the_words_is_that_of_two_regressions():
    run, _ = simulated(SETTINGS["in both"], 60, 0)
    tested = run.by_visit
    other = tested.truth + np.random.default_rng(1).normal(size=len(tested))
    known = pd.get_dummies(tested.fold, dtype=float).assign(
        curve=IsotonicRegression().fit_transform(other, tested.truth), rank=other.rank()
    )
    fit = sm.OLS(tested.truth.astype(float), known.assign(voice=tested.score.rank())).fit()
    expected = fit.tvalues["voice"] / np.hypot(fit.tvalues["voice"], fit.df_resid**0.5)
    assert words.beyond(tested, other.to_numpy(), Sample.of(tested)).value == pytest.approx(expected)
    assert words.beyond(tested, tested.truth.to_numpy(float), Sample.of(tested)).interval == [0, 0]


@pytest.mark.parametrize(
    ("setting", "least", "most"), [("in neither", 0, 2), ("in the words", 0, 2), ("in both", 14, 20)]
)
def test_the_voice_adds_only_where_it_has_something_of_its_own(setting, least, most):
    found = [words.voice_and_words(*simulated(SETTINGS[setting], 100, seed)) for seed in range(20)]
    assert least <= sum(each.voice_adds for each in found) <= most


def test_no_answer_is_given_from_a_minority_of_the_visits():
    run, embeddings = simulated(SETTINGS["in the words"], 40, 0)
    embeddings.iloc[len(embeddings) // 3 :] = np.nan
    with pytest.raises(Unanswerable, match="Fewer than half"):
        words.voice_and_words(run, embeddings)


@pytest.mark.parametrize("with_words", [0, 2])
def test_no_answer_is_given_where_a_fold_has_no_words_to_learn_from(with_words):
    run, embeddings = simulated(SETTINGS["in both"], 60, 0)
    is_south = np.arange(len(embeddings)) < len(embeddings) // 3
    sites = [np.flatnonzero(is_south).tolist(), np.flatnonzero(~is_south).tolist()]
    run = replace(run, segments=run.segments.assign(fold=is_south.astype(int)), trained=sites)
    embeddings.iloc[sites[0][with_words:]] = np.nan
    with pytest.raises(Unanswerable, match="too few of the training visits"):
        words.voice_and_words(run, embeddings)


def test_the_text_model_takes_only_sound_transcripts_and_skips_a_reading():
    rows = [(*row[:2], row[2][0], row[3]) for row in rows_of(1, "words")]

    def own(*files):
        return talk_of(Visit(participant="a", files=list(files))).own

    talk = file_of(rows, task="interview")
    assert own(talk, AudioFile(path="b.wav", task="reading")) == own(talk) != []
    assert own(talk, AudioFile(path="b.wav", task="story")) == []
    assert own(file_of([*rows, (30, 40, "P", "[inaudible]")])) == []


def test_the_report_has_what_another_encoder_found(tmp_path):
    tcc("import", make_talks(tmp_path, "interviewer", 20), "--name", "c")
    run = tcc("train", "c", "--model", "mfcc-logistic", "--folds", 4, "--json").json["run"]
    tcc("words", run, "--encoder", models.required(MINI))
    tcc("report", run, "-o", tmp_path / "a.html")
    assert "words alone predict the label" in (tmp_path / "a.html").read_text()
