"""Transcribing with whisper-tiny."""

import sys

import jiwer
import numpy as np
import pytest
from hypothesis import given, strategies as st

import tcc_core
from scripts.sample_texts import JOURNEY, MORNING
from tcc_core.audio.segments import Piece
from tcc_core.cohorts import transcribing
from tcc_core.cohorts.editing import correct
from tcc_core.features.words import recogniser, windows
from tcc_core.features.words.in_segment import words_in
from tcc_core.features.words.tokens import tokens
from tcc_core.features.words.transcripts import transcript_of
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import Turn, Turns
from tcc_core.storage import cohort_store
from tests.speech import RATE, SAMPLES, sample, write
from tests.tools import tcc
from tests.turns.writers import subtitles
from tests.words import models
from tests.words.made import file_of
from tests.words.models import TINY

WOMAN = SAMPLES / "synthetic-woman.flac"


@pytest.fixture
def tiny(home, tmp_path_factory):
    """Converted once for all tests."""
    models.required(TINY)
    (shared := tmp_path_factory.getbasetemp() / "recognisers").mkdir(exist_ok=True)
    home.mkdir()
    (home / "recognisers").symlink_to(shared)
    return "--asr", TINY


def errors(said, heard):
    return jiwer.wer(" ".join(tokens(said)), " ".join(tokens(heard)))


def test_speech_is_transcribed_with_times_and_without_a_runtime_that_phones_home(tiny, tmp_path):
    (found,) = tcc("transcribe", WOMAN, *tiny, "--json", "-o", tmp_path).json
    assert errors(MORNING, found["text"]) < 0.15
    assert (found["language"], found["untranscribed_s"], found["warnings"], found["origin"]) == ("en", 0, [], TINY)
    times = [time for word in found["words"] for time in (word["start_s"], word["end_s"])]
    assert times == sorted(times)
    assert "onnxruntime" not in sys.modules
    (again,) = tcc("transcribe", WOMAN, "--turns", found["output"], "--json").json
    assert (again["text"], again["origin"], again["has_word_times"]) == (found["text"], "given", True)
    assert tcc_core.transcribe(WOMAN, asr=TINY).text == found["text"]


@pytest.mark.parametrize("level", [0, 0.001, 0.03])
def test_a_long_pause_gets_no_words_and_moves_the_later_ones(tiny, tmp_path, level):
    first, second = sample()[: int(3.4 * RATE)], sample("synthetic-man-slow")[: 12 * RATE]
    pause = np.random.default_rng(0).normal(0, level, 30 * RATE)
    alone = tcc("transcribe", write(tmp_path / "pause.wav", pause), *tiny, "--json", status=1).json
    assert alone[0].keys() == {"file", "error"}
    words = tcc_core.transcribe(write(tmp_path / "a.wav", np.r_[first, pause, second]), asr=TINY).words
    assert not words.start_s.between(3.6, 33).any()
    expected = tcc_core.transcribe(second, sample_rate_hz=RATE, asr=TINY).words.set_index("word").end_s["train"]
    assert words.set_index("word").end_s["train"] == pytest.approx(33.4 + expected, abs=0.2)


def conversation(folder, texts=("", "")):
    """The woman talks for 26 s or so, and then the slow man."""
    first, second = sample(), sample("synthetic-man-slow")
    change_s, end_s = len(first) / RATE, (len(first) + len(second)) / RATE
    rows = [(0, change_s, "Interviewer", texts[0]), (change_s, end_s, "Participant", texts[1])]
    table = "start,end,speaker,text\n" + "".join(f'{a},{b},{who},"{text}"\n' for a, b, who, text in rows)
    return write(folder / "talk.wav", np.r_[0.1 * first, second]), write(folder / "talk.csv", table)


def test_each_speaker_is_heard_alone_and_given_words_win(tiny, tmp_path):
    audio, turns = conversation(tmp_path)
    found = tcc_core.transcribe(audio, turns=turns, asr=TINY)
    assert errors(JOURNEY, found.text) < 0.2
    assert errors(MORNING, " ".join(found.words.word[found.words.speaker == "Interviewer"])) < 0.15
    conversation(tmp_path, ("What did you do last month?", ""))
    found = tcc_core.transcribe(audio, turns=turns, asr=TINY)
    assert " ".join(found.words.word[found.words.speaker == "Interviewer"]) == "What did you do last month?"
    conversation(tmp_path, ("", "I went to sea."))
    assert tcc_core.transcribe(audio, turns=turns, asr="no/such-model").text == "I went to sea."


@pytest.mark.parametrize("recovers", [True, False])
def test_a_dropped_passage_is_tried_again_or_reported(tiny, monkeypatch, recovers):
    real = recogniser.Recogniser.words

    def dropping(self, heard, language, allows_repeats):
        found = real(self, heard, language, allows_repeats)
        if allows_repeats:
            return found if recovers else [[] for _ in found]
        return [[word for word in found[0] if not 4 < word[1] < 12], *found[1:]]

    monkeypatch.setattr(recogniser.Recogniser, "words", dropping)
    found = tcc_core.transcribe(WOMAN, asr=TINY)
    if recovers:
        assert (errors(MORNING, found.text) < 0.2, found.untranscribed_s) == (True, 0)
    else:
        assert found.untranscribed_s == pytest.approx(8, abs=1.5)
        assert "have no words" in found.warnings[0]


def test_a_stated_language_that_is_not_heard_is_warned_of(tiny):
    assert "It sounds like English" in tcc_core.transcribe(WOMAN, asr=TINY, language="German").warnings[0]
    assert "no language that is known" in tcc("transcribe", WOMAN, *tiny, "--language", "Elvish", status=1).err


def test_nothing_is_downloaded_unasked(monkeypatch, tmp_path):
    monkeypatch.setattr("tcc_core.hub.fetch", lambda *words, **more: pytest.fail("It was fetched"))
    assert "(--download)" in tcc("transcribe", WOMAN, "--asr", "nobody/whisper-none", status=1).err
    assert "has no config.json" in tcc("transcribe", WOMAN, "--asr", tmp_path, status=1).err
    assert "either recordings or a cohort" in tcc("transcribe", status=1).err


@given(st.lists(st.tuples(st.integers(0, 5 * RATE), st.integers(RATE // 5, 14 * RATE)), min_size=1, max_size=30))
def test_windows_hold_every_phrase_once_and_map_back(steps):
    edges = np.cumsum(steps).reshape(-1, 2).tolist()
    packed = windows.packed(phrases := list(map(tuple, edges)))
    assert [phrase for window in packed for phrase in window.phrases] == phrases
    for window in packed:
        assert len(window) <= windows.LONGEST
        phrase, word = window.place("last", len(window) / RATE - 0.1, len(window) / RATE)
        assert (phrase, word.end_s) == (window.phrases[-1], pytest.approx(phrase[1] / RATE, abs=0.006))


def test_words_follow_a_segment_whose_pauses_were_cut():
    transcript = transcript_of(file_of([(1, 3, "P", "one two"), (4, 5, "I", "and then"), (10, 12, "P", "six ten")]))
    found = words_in(transcript, [Piece(0, 2 * RATE, 3 * RATE), Piece(0, 10 * RATE, 11 * RATE)])
    assert (found.words, found.are_timed) == ([("two", 0, 1), ("six", 1, 2)], False)


@pytest.fixture
def readers(tiny, tmp_path):
    """Two who read one text, one who reads another, and one whose words are given."""
    for name, own in {"A": "synthetic-woman", "B": "synthetic-man", "C": "synthetic-man-slow"}.items():
        write(tmp_path / f"{name}.wav", sample(own))
    write(tmp_path / "D.wav", sample()[RATE:] * 0.5)
    write(tmp_path / "D.vtt", subtitles([(0, 24, "Participant", MORNING)]))
    rows = ["path,participant,phq9,task,turns", *(f"{n}.wav,{n},3,reading,{'D.vtt' * (n == 'D')}" for n in "ABCD")]
    tcc("import", write(tmp_path / "t.csv", "\n".join(rows)), "--name", "c")
    return tmp_path


def files():
    return {visit.participant: visit.files[0] for visit in cohort_store.load("c").visits}


def test_a_cohort_resumes_and_a_wrong_passage_goes_to_the_review(readers, tiny):
    def stop_at_the_third(fraction, text):
        if text.startswith("Recording 3"):
            raise KeyboardInterrupt

    keys = [visit.key for visit in cohort_store.load("c").visits]
    with pytest.raises(KeyboardInterrupt):
        transcribing.transcribe_cohort(cohort_store.load("c"), transcribing.Asked(TINY), progress=stop_at_the_third)
    assert [bool(file.recognised) for file in files().values()] == [True, True, False, False]
    said = tcc("transcribe", "--cohort", "c", "--passage", write(readers / "passage.txt", MORNING), "--json")
    assert [each["origin"] for each in said.json] == [TINY, TINY, TINY, "given"]
    history = tcc("history", "c", "--json").json
    assert [entry["participant"] for entry in history if entry["action"] == "transcribe"] == ["A", "B", "C"]
    assert "train" not in str(history)
    assert [visit.key for visit in cohort_store.load("c").visits] == keys
    assert [
        each["participant"] for each in tcc("check", "c", "--json").json["findings"] if each["kind"] == "wrong_passage"
    ] == ["C"]
    table = tcc_core.export("c").set_index("participant")
    assert list(table.passage_read_percent.fillna(-1) > 85) == [True, True, False, True]
    assert table.words_per_min["A"] == pytest.approx(60 * len(tokens(MORNING)) * RATE / len(sample()), rel=0.06)
    assert table.fillers_per_100_words.isna().all()
    tcc("import", readers / "t.csv", "--name", "c", "--add")
    tcc("import", readers / "t.csv", "--name", "c", "--replace")
    assert tcc_core.export("c").set_index("participant").words_per_min.equals(table.words_per_min)
    tcc("history", "c", "--undo", next(entry["change"] for entry in history if entry["field"] == "passages"))
    assert cohort_store.load("c").passages == {}


def test_corrections_stay_can_be_undone_and_other_turns_set_a_transcript_aside(readers, tiny):
    tcc("transcribe", "--cohort", "c", *tiny, "--language", "en")
    line = transcript_of(files()["A"]).own[0]
    about = Correction(participant="A", visit="1", file="A.wav")
    change = correct("c", [about.but(words={line.key: f"Quorvath {line.text}"})]).history[-1].change
    corrected = transcript_of(files()["A"]).own[0]
    assert (corrected.timed_words()[0][0], corrected.timed_words()[1:]) == ("Quorvath", line.timed_words())
    assert "Quorvath" not in tcc("history", "c").out + tcc("history", "c", "--json").out
    assert "since you corrected it" in tcc("transcribe", "--cohort", "c", "--language", "de").err
    waiting = transcribing.waiting(cohort_store.load("c"), transcribing.Asked(language="de", again=True))
    assert [file.name for file in waiting] == ["B.wav", "C.wav"]
    tcc("history", "c", "--undo", change)
    assert transcript_of(files()["A"]).own[0] == line
    correct("c", [about.but(turns=Turns(turns=[Turn(0, 9, "x"), Turn(9, 20, "y")], participant="y"))])
    assert transcript_of(files()["A"]) is None
    tcc("transcribe", "--cohort", "c")
    assert "synthetic" not in transcript_of(files()["A"]).text
