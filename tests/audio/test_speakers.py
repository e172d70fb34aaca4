"""Two voices on one microphone."""

import itertools

import numpy as np
import pytest
from hypothesis import given, strategies as st

import tcc_core
from tcc_core import spans
from tcc_core.audio import speakers, voice_clusters
from tcc_core.features.voice.turn_times import response_latencies
from tcc_core.opening import open_recording
from tcc_core.records.recordings import REMOVED, Turn
from tcc_core.turns.file import TurnsFile
from tcc_core.turns.writing import to_textgrid
from tests.speech import RATE, SAMPLES, dialogue, sample, wav, write
from tests.tools import tcc

WOMAN, MAN = ([(9 * turn + offset, 9 * turn + offset + 4) for turn in range(4)] for offset in (0, 4.5))


@pytest.fixture(scope="module")
def talk():
    return dialogue(sample()[: 16 * RATE], sample("synthetic-man")[: 16 * RATE])


@pytest.fixture(scope="module")
def talk_blocks(talk):
    return speakers.describe_voices(open_recording(wav(talk), "x"))


def seconds_of(turns, voice, within):
    own = [(turn["start_s"], turn["end_s"]) for turn in turns if turn["speaker"] == voice]
    return sum(end - start for start, end in spans.intersect(own, within))


def test_turns_are_proposed_written_and_read_back(talk, tmp_path):
    file = write(tmp_path / "a talk.wav", talk)
    found = tcc("speakers", file, "-o", tmp_path / "t.rttm", "--json").json
    assert (found["voices"], found["warnings"]) == (2, [])
    assert min(seconds_of(found["turns"], "voice1", WOMAN), seconds_of(found["turns"], "voice2", MAN)) > 14
    assert seconds_of(found["turns"], "voice1", MAN) + seconds_of(found["turns"], "voice2", WOMAN) < 0.3
    tcc("speakers", file, "-o", tmp_path / "t.TextGrid")
    for name in ("t.rttm", "t.TextGrid"):
        read = TurnsFile(tmp_path / name).turns_for(file.name, "voice2").turns
        assert [
            {"start_s": turn.start_s, "end_s": turn.end_s, "speaker": turn.speaker}
            for turn in read
            if turn.speaker != REMOVED
        ] == [pytest.approx(turn) for turn in found["turns"]]
    assert speakers.TWO_VOICES in tcc_core.score(file).warnings
    cut = tcc_core.score(file, turns=tmp_path / "t.rttm", speaker="voice2")
    assert (cut.speech_s < 17, [text for text in cut.warnings if "voices" in text or "describes" in text]) == (True, [])


def test_turns_that_were_corrected_by_hand_are_never_replaced(talk, tmp_path):
    edited = write(tmp_path / "t.rttm", "my corrections")
    assert tcc_core.speakers(talk, sample_rate_hz=RATE, output=edited).output.name == "t-2.rttm"
    assert edited.read_text() == "my corrections"


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.flac")), ids=lambda path: path.stem)
def test_one_voice_is_one_and_forcing_two_says_that_it_cannot_be_trusted(path):
    assert tcc_core.speakers(path).voices == 1
    assert tcc_core.speakers(path, voices=2).warnings


def test_a_mark_is_obeyed_and_names_its_voice(talk):
    blocks = speakers.describe_voices(open_recording(wav(talk), "x"))
    marked = speakers.propose(blocks, marks=[Turn(5, 8, "voice1")]).summary("x")["turns"]
    assert seconds_of(marked, "voice1", MAN) > 14
    against_the_sound = [Turn(0, 4, "voice1"), Turn(5, 8, "voice2"), Turn(14, 15, "voice1")]
    marked = speakers.propose(blocks, marks=against_the_sound).summary("x")["turns"]
    assert seconds_of(marked, "voice1", [(14.2, 14.8)]) == pytest.approx(0.6)
    with pytest.raises(tcc_core.TccError, match="no speech to mark"):
        speakers.propose(blocks, marks=[Turn(100, 101, "voice1")])


def test_a_long_recording_is_searched_on_a_sample_with_the_same_result(talk, monkeypatch):
    whole = tcc_core.speakers(talk, sample_rate_hz=RATE).turns
    monkeypatch.setattr(voice_clusters, "_SEARCHED_BLOCKS", 100)
    sampled = tcc_core.speakers(talk, sample_rate_hz=RATE).turns
    assert sampled.speaker.equals(whole.speaker)
    assert np.allclose(sampled[["start_s", "end_s"]], whole[["start_s", "end_s"]], atol=0.25)


def test_the_smoothing_equals_a_sum_over_every_path():
    rng = np.random.default_rng(0)
    scores, switch = rng.normal(size=(5, 1, 3)), rng.uniform(0, 0.3, 5)
    expected = np.zeros((5, 3))
    for path in itertools.product(range(3), repeat=5):
        moves = [1 - 2 * p if a == b else p for (a, b), p in zip(itertools.pairwise(path), switch[1:], strict=True)]
        expected[range(5), path] += np.prod(moves) * np.exp(scores[range(5), 0, path].sum())
    assert voice_clusters._smoothed(scores, switch)[:, 0] == pytest.approx(expected / expected.sum(1, keepdims=True))


def test_a_doubtful_stretch_is_neither_kept_nor_taken_for_a_slow_answer(talk):
    """Also once it has been written as a TextGrid."""
    turns = [Turn(0, 4, "a"), Turn(4.5, 8.5, "b"), Turn(9, 13, "a"), Turn(13.5, 16, REMOVED), Turn(16, 17.5, "b")]
    recording = open_recording(wav(talk), "x", TurnsFile(("t.TextGrid", to_textgrid(turns, 36))), "b")
    assert response_latencies(recording) == [0.5]
    assert not spans.intersect(recording.speech, [(round(13.5 * RATE), 16 * RATE)])


@pytest.mark.parametrize(("words", "cause"), [(["--voices", 0], "between 1 and"), (["-o", "t.csv"], ".rttm or")])
def test_bad_options_are_refused_before_any_work(words, cause):
    assert cause in tcc("speakers", "missing.wav", *words, status=1).err


@given(st.lists(st.tuples(st.integers(0, 7), st.sampled_from(["voice1", "voice2"])), min_size=1, max_size=3))
def test_a_mark_moves_nothing_else_unless_that_is_asked_for_and_said(talk_blocks, chosen):
    marks = [Turn(4.5 * turn + 1, 4.5 * turn + 3, voice) for turn, voice in chosen]
    proposal, elsewhere = speakers.propose(talk_blocks, 2), ~talk_blocks.within([mark[:2] for mark in marks])
    before = speakers._speakers_of(talk_blocks, proposal)
    after = speakers._speakers_of(talk_blocks, speakers.with_marks(talk_blocks, proposal, marks, sorts_again=False))
    assert set(after[talk_blocks.within([marks[-1][:2]])]) == {marks[-1].speaker}
    assert (after == before)[elsewhere & ~talk_blocks.is_quiet].all()
    again = speakers.with_marks(talk_blocks, proposal, marks, sorts_again=True)
    moved = (speakers._speakers_of(talk_blocks, again) != before) & elsewhere & ~talk_blocks.is_quiet
    assert any("that you did not mark" in warning for warning in again.warnings) == (moved.sum() >= 3)


def test_a_known_interviewer_is_named_and_an_absent_one_is_not(talk_blocks):
    def vectors(name):
        return speakers.describe_voices(open_recording(wav(sample(name)[16 * RATE :]), "x")).vectors

    for name, voice in (("synthetic-woman", "voice1"), ("synthetic-man", "voice2")):
        assert speakers.propose(talk_blocks, interviewers=[vectors(name)]).interviewer == voice
    alone = speakers.describe_voices(open_recording(wav(sample()[: 16 * RATE]), "x"))
    assert speakers.propose(alone, interviewers=[vectors("synthetic-man")]).voices == ["voice1"]
