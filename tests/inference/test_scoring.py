"""The bundled checkpoints and runs, through the command line and the Python call."""

import csv
import os
import sys

import numpy as np
import pytest
import soxr

import tcc_core
from tcc_core.inference import moments
from tcc_core.models import checkpoint
from tcc_core.storage import run_store
from tests import disturbances
from tests.speech import RATE, SAMPLES, encoded, make_clinic, sample, voice, wav, write
from tests.tools import spawn, tcc

WOMAN = SAMPLES / "synthetic-woman.flac"


def test_help_imports_no_heavy_library():
    out, imports = spawn("-X", "importtime", "-m", "tcc_core.cli", "--help").communicate()
    assert "reproduce" in out
    assert "typer" in imports
    assert [name for name in ("torch", "librosa", "numpy", "pydantic") if name in imports] == []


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
    assert (last["checkpoint"], last["positive_label"]) == ("tcc-kernel-taught", "sad")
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


@pytest.mark.parametrize("name", ["tcc-kernel-taught", "tcc-softmax-taught", "tcc-kernel", "tcc-softmax"])
@pytest.mark.parametrize("speaker", ["synthetic-woman", "synthetic-man-slow"])
def test_a_score_does_not_depend_on_how_it_was_saved(name, speaker, tmp_path):
    sound = sample(speaker)
    copies = [
        (0.03, wav(soxr.resample(sound, RATE, 44100), 44100, "PCM_24")),
        (0.03, wav(sound * 10 ** (-30 / 20))),
        (0.10, encoded(sound, "mp3", "libmp3lame")),
        (0.15 if "taught" in name else 0.10, encoded(sound, "ipod", "aac")),  # a weakness that results.md states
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


@pytest.mark.parametrize("name", ["tcc-kernel-taught", "tcc-softmax"])
def test_tcc_warns_of_noise_and_not_of_another_microphone(name, tmp_path):
    def flagged(sound):
        path = write(tmp_path / "x.wav", wav(0.5 * sound / np.abs(sound).max()))
        return any("unlike" in text for text in tcc_core.score(path, name).warnings)

    sound = sample("synthetic-woman")
    assert not flagged(sound)
    assert not flagged(disturbances.tilted(sound, 0.9))
    assert flagged(disturbances.noise(sound, 5))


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
        found = moments.occlusion(whistled(100 + second, second), checkpoint.load("cue"))
        falls = found.pushes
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
    released = ["tcc-kernel", "tcc-softmax", "tcc-whisper", "encoder-linear"]
    assert [card["name"] for card in cards] == ["tcc-kernel-taught", "tcc-softmax-taught", *released]
    assert all("does not measure depression" in card["notice"] and card["run"] in listed for card in cards)


def test_compare_gives_the_difference_of_the_stored_predictions():
    first, second = (run_store.load(f"acted-{model}-speaker") for model in ("tcc-whisper", "tcc-kernel"))
    said = tcc("compare", first.info.id, second.info.id, "--json").json
    right = [
        (run.by_visit.label == run.by_visit.predicted).groupby(run.by_visit.label).mean().mean()
        for run in (first, second)
    ]
    assert said["difference"] == pytest.approx(right[0] - right[1])
    assert said["difference_ci"][0] < said["difference"] < said["difference_ci"][1]
    assert "no run named" in tcc("compare", "a", "b", status=1).err


def test_a_failure_or_an_added_column_never_costs_earlier_scores(tmp_path):
    tcc("score", WOMAN, "--csv", table := tmp_path / "old.csv")
    before = table.read_bytes()
    tcc("score", tmp_path / "typo.wav", "--csv", table, status=1)
    assert "old-2.csv" in tcc("score", SAMPLES, tmp_path / "typo.wav", "--csv", table, status=1).err
    assert table.read_bytes() == before
    assert "synthetic-man" in (tmp_path / "old-2.csv").read_text("utf-8-sig")
    table.write_bytes(before.replace(b"\r\n", b",rating\r\n", 1))
    assert "left alone" in tcc("score", WOMAN, "--csv", table, status=1).err


def test_a_training_recording_is_flagged_on_any_channel(study, clinic, tmp_path):
    def flagged(path, name):
        return any("This model was trained on this recording" in text for text in tcc_core.score(path, name).warnings)

    assert flagged(clinic.parent / "audio/P001.wav", "mine")
    assert not flagged(write(tmp_path / "new.wav", voice(50)), "mine")
    for n in range(8):
        write(tmp_path / f"two/{n}.wav", np.stack([voice(n + 20, 6), voice(n, 6)], 1))
    table = write(tmp_path / "two/t.csv", "id,label\n" + "".join(f"{n},{n % 2}\n" for n in range(8)))
    tcc("import", table, "--name", "two", "--channel", 2)
    tcc("train", "two", "--model", "mfcc-logistic", "--folds", 2, "--save", "two")
    assert flagged(tmp_path / "two/3.wav", "two")


def test_scoring_cuts_as_the_checkpoint_was_trained_and_validation_says_what_it_dropped(tmp_path):
    def imported(name, first):
        table = make_clinic(tmp_path / name, people=9, first=first)
        for n, path in enumerate(sorted(table.parent.glob("audio/*.wav"))):
            write(path.with_suffix(".txt"), "0\t4\tP\n5\t13\tP\n" if n else "0\t13.5\tP\n")
        tcc("import", table, "--name", name, "--speaker", "P")

    imported("first", 1)
    imported("second", 21)
    tcc("train", "first", "--model", "mfcc-logistic", "--folds", 2, "--sampling", "turns", "--save", "turns")
    said = tcc("validate", "turns", "second", "--json").json
    assert "1 visit(s) have no turn of 3 to 12 s" in " ".join(said["warnings"])
    path = tmp_path / "second/audio/P022.wav"
    result = tcc_core.score(path, "turns", turns=path.with_suffix(".txt"), speaker="p")
    assert [(s.start_s, s.end_s) for s in result.segments] == [(0, 4), (5, 13)]
    assert result.score == pytest.approx(run_store.load(said["run"]).by_visit.score[0], abs=1e-4)
    assert (result.speaker, result.channel, result.track) == ("P", None, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="It needs pipes, links and names of any bytes.")
def test_a_folder_with_a_pipe_a_link_and_a_name_that_is_not_utf_8(tmp_path):
    folder = tmp_path / os.fsdecode(b"\xe9tude")
    write(folder / "b/P1.wav", voice(1, 6))
    write(folder / os.fsdecode(b"P2 \xe9.sph"), wav(voice(2, 6), format="NIST"))
    os.mkfifo(folder / "P3.wav")
    (folder / "a").symlink_to(folder / "b")
    (folder / "P1-again.wav").symlink_to(folder / "b/P1.wav")
    said = tcc("score", folder, "--json", "--csv", tmp_path / "out.csv").json
    assert [os.path.basename(result["file"]) for result in said] == ["P2 \ufffd.sph", "P1.wav"]
    assert "not an ordinary file" in tcc("score", folder / "P3.wav", status=1).err
    table = write(folder / "t.csv", "id,label\nP1,1\nP2,0\n")
    assert tcc("import", table, "--name", "c", "--accept-proposals", "--json").json["files"] == 2
