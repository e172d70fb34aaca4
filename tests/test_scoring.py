"""The bundled checkpoints and runs, through the command line and the Python call."""

import csv

import numpy as np
import pytest
import soxr

import tcc_core
from tcc_core import explaining
from tcc_core.evaluation import runs
from tcc_core.models import checkpoint
from tests.speech import RATE, SAMPLES, encoded, sample, voice, wav, write
from tests.tools import spawn, tcc

WOMAN = SAMPLES / "synthetic-woman.flac"


def test_help_imports_neither_torch_nor_librosa():
    out, imports = spawn("-X", "importtime", "-m", "tcc_core.cli", "--help").communicate()
    assert "reproduce" in out
    assert "typer" in imports
    assert "torch" not in imports
    assert "librosa" not in imports


def test_scoring_never_imports_librosa_or_streamlit():
    loaded = "{'torch', 'librosa', 'numba', 'streamlit'} & set(sys.modules)"
    program = f"import sys, tcc_core; tcc_core.score({str(WOMAN)!r}); print({loaded})"
    assert spawn("-c", program).communicate()[0].strip() == "{'torch'}"


def test_a_batch_goes_on_past_a_bad_file(tmp_path):
    write(tmp_path / "in/a.wav", voice(1))
    write(tmp_path / "in/b.wav", np.zeros(RATE))
    said = tcc(
        "score", tmp_path / "in", tmp_path / "absent.wav", WOMAN, "--json", "--csv", tmp_path / "out.csv", status=1
    )
    first, silent, absent, last = said.json
    assert (silent.keys(), absent.keys()) == ({"file", "error"},) * 2
    assert "b.wav is silent." in said.err
    assert "does not measure depression" in said.err
    assert last == tcc_core.score(WOMAN).to_dict()
    assert (last["checkpoint"], last["positive_label"]) == ("tcc-kernel", "sad")
    assert last["score"] == pytest.approx(np.mean([segment["score"] for segment in last["segments"]]))
    assert "little speech" in first["warnings"][0]
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["score"]) for row in rows if row["file"] == str(WOMAN)] == [s["score"] for s in last["segments"]]


def test_turns_work_on_the_command_line(tmp_path):
    turns = write(tmp_path / "t.rttm", "SPEAKER x 1 0 8 <NA> <NA> A <NA> <NA>\nSPEAKER x 1 8 7 <NA> <NA> B <NA> <NA>\n")
    (segment,) = tcc("score", WOMAN, "--turns", turns, "--speaker", "B", "--json").json[0]["segments"]
    assert 8 <= segment["start_s"] < segment["end_s"] <= 15
    assert "one at a time" in tcc("score", SAMPLES, "--turns", turns, "--speaker", "B", status=1).err
    assert "says that it describes x" in tcc_core.score(WOMAN, turns=turns, speaker="B").warnings[0]


def test_scores_overwrite_only_earlier_scores(tmp_path):
    table = write(tmp_path / "visits.csv", "id,phq9\n1,3\n")
    assert "left alone" in tcc("score", WOMAN, "--csv", table, status=1).err
    assert table.read_text() == "id,phq9\n1,3\n"
    for _ in range(2):
        tcc("score", WOMAN, "--csv", tmp_path / "scores.csv")


@pytest.mark.parametrize("name", ["tcc-kernel", "tcc-softmax"])
@pytest.mark.parametrize("speaker", ["synthetic-woman", "synthetic-man-slow"])
def test_a_score_does_not_depend_on_how_it_was_saved(name, speaker, tmp_path):
    sound = sample(speaker)
    copies = [
        (0.03, wav(soxr.resample(sound, RATE, 44100), 44100, "PCM_24")),
        (0.03, wav(sound * 10 ** (-30 / 20))),
        (0.10, encoded(sound, "mp3", "libmp3lame")),
        (0.10, encoded(sound, "ipod", "aac")),
        (0.10, encoded(sound, "ogg", "libopus", bit_rate=32000)),
        (0.10, wav(np.r_[np.zeros(41_000), sound])),
    ]
    original = tcc_core.score(SAMPLES / f"{speaker}.flac", name).score
    for most, content in copies:
        assert tcc_core.score(write(tmp_path / "copy", content), name).score == pytest.approx(original, abs=most)


def test_a_recording_unlike_the_training_data_is_flagged(study, tmp_path):
    def flagged(sound):
        return any("unlike" in text for text in tcc_core.score(write(tmp_path / "x.wav", sound), "mine").warnings)

    usual = voice(50, 14)
    assert not flagged(usual)
    assert flagged(0.4 * (usual + np.roll(usual, 12)))  # a comb filter, as from a hard table top


def whistled(seed, second):
    sound = voice(seed, 9)
    sound[second * RATE : (second + 1) * RATE] += 0.2 * np.sin(2 * np.pi * 3000 * np.arange(RATE) / RATE)
    return sound


def test_occlusion_finds_a_planted_cue(tmp_path):
    """A model learns that positives whistle for one second, and then hears new people."""
    for n in range(24):
        write(tmp_path / f"cue/{n}.wav", whistled(n, 1 + n % 7) if n % 2 else voice(n, 9))
    rows = "".join(f"{n}.wav,{n},{n % 2}\n" for n in range(24))
    tcc("import", write(tmp_path / "cue/table.csv", "path,participant,label\n" + rows), "--name", "cue")
    tcc("train", "cue", "--model", "mfcc-logistic", "--folds", 1, "--save", "cue")
    for second in range(1, 8):
        falls = explaining.occlusion(whistled(100 + second, second), checkpoint.load("cue"))
        assert len(falls) == 18
        assert set(np.argsort(falls)[-2:]) == {2 * second, 2 * second + 1}


def test_bundled_things_are_listed_and_marked():
    listed = {run["run"]: run for run in tcc("list", "runs", "--json").json}
    assert all(
        ("acted sadness" if run["cohort"] == "acted" else "coin toss") in run["notice"] for run in listed.values()
    )
    assert all((run["shared_participants"] > 0) == (run["protocol"] == "paper") for run in listed.values())
    assert sum("reproduction" in name for name in listed) == 30
    cards = tcc("list", "checkpoints", "--json").json
    assert [card["name"] for card in cards] == ["tcc-kernel", "tcc-softmax", "tcc-whisper"]
    assert all("does not measure depression" in card["notice"] and card["run"] in listed for card in cards)


def test_compare_gives_the_difference_of_the_stored_predictions():
    first, second = (runs.load(f"acted-{model}-speaker") for model in ("tcc-whisper", "tcc-kernel"))
    said = tcc("compare", first.info.id, second.info.id, "--json").json
    right = [
        (run.by_visit.label == run.by_visit.predicted).groupby(run.by_visit.label).mean().mean()
        for run in (first, second)
    ]
    assert said["difference"] == pytest.approx(right[0] - right[1])
    assert said["difference_ci"][0] < said["difference"] < said["difference_ci"][1]
    assert "no run named" in tcc("compare", "a", "b", status=1).err
