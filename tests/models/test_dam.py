"""DAM, on a file of its layout with random weights."""

import shutil

import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F

import tcc_core
from tcc_core import hub
from tcc_core.dam import facts, network
from tests.random_dam import write_random_dam
from tests.speech import RATE, make_clinic, voice, write
from tests.tools import tcc


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    path = tmp_path_factory.mktemp("dam") / "random.ckpt"
    return path, write_random_dam(path)


@pytest.fixture
def installed(made):
    tcc("download", "dam", "--from", made[0])


@torch.no_grad()
def by_whispers_own_code(sound, audio, plain, head):
    from transformers import WhisperFeatureExtractor

    sound = (sound - sound.mean()) / np.abs(sound - sound.mean()).max()
    chunks = np.pad(sound, (0, -len(sound) % (30 * RATE))).reshape(-1, 30 * RATE)
    chunks = (chunks - chunks.mean(1, keepdims=True)) / np.sqrt(chunks.var(1, keepdims=True) + 1e-7)
    mel = WhisperFeatureExtractor()(list(chunks), sampling_rate=RATE, return_tensors="pt").input_features
    mel = mel - mel.mean(2, keepdim=True) + network._front_end()[1]
    joined = torch.cat([encoder(mel).last_hidden_state.mean((0, 1)) for encoder in (audio, plain)])
    first, second, *rest = head.values()
    shared = second(F.mish(first(joined)))
    return [float(last(F.mish(linear(shared)))) for linear, last in (rest[:2], rest[2:])]


def test_the_whole_file_gives_what_whispers_own_code_does(made, installed):
    sound = voice(1, 33)
    result = tcc_core.score(sound, "dam", sample_rate_hz=RATE, whole_file=True)
    assert list(result.outputs.values()) == pytest.approx(by_whispers_own_code(sound, *made[1]), abs=1e-4)
    assert (result.probability, len(result.segments)) == (None, 2)
    assert "not the published weights" in result.warnings[0]
    assert "never ran the published" in result.notice


def test_a_short_last_chunk_does_not_swing_the_result(installed):
    sound = voice(1, 70)

    def value(seconds, **options):
        return tcc_core.score(sound[: round(seconds * RATE)], "dam", sample_rate_hz=RATE, **options)

    end_s = value(70).segments[0].end_s
    assert [len(value(end_s + more).segments) for more in (0.3, 1.5)] == [2, 2]
    swing = abs(value(31, whole_file=True).score - value(30, whole_file=True).score)
    assert abs(value(end_s + 1.5).score - value(end_s + 0.3).score) < swing / 10
    with pytest.raises(tcc_core.TccError, match="needs at least 30 s"):
        value(25)


def test_a_value_equal_to_a_cut_point_falls_below_it():
    assert [facts.DEPRESSION.band(value) for value in (-0.6699, -0.6698, -0.2908, 0)] == [
        "PHQ-9 up to 9",
        "PHQ-9 10 to 14",
        "PHQ-9 10 to 14",
        "PHQ-9 15 and over",
    ]


class RunsCode:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_wrong_file_installs_nothing_and_runs_nothing(made, tmp_path):
    state = torch.load(made[0])
    wrong = {"code": {"x": RunsCode(tmp_path / "ran")}, "spare": state | {"more": torch.ones(1)}}
    wrong["lacking"] = dict(list(state.items())[1:])
    for name, content in wrong.items():
        torch.save(content, tmp_path / name)
    write(tmp_path / "cut", made[0].read_bytes()[:100_000])
    for name in [*wrong, "cut"]:
        assert "nothing was installed" in tcc("download", "dam", "--from", tmp_path / name, status=1).err
    assert not (tmp_path / "ran").exists()
    assert "tcc download dam" in tcc("score", "a.wav", "--checkpoint", "dam", status=1).err


def test_a_download_is_pinned_and_a_failed_one_leaves_nothing(made, home, monkeypatch):
    def breaks_off(name, file, progress, revision, into):
        write(into / "part", b"half")
        raise OSError("the connection was lost")

    monkeypatch.setattr(hub, "fetch", breaks_off)
    assert "--from FILE" in tcc("download", "dam", status=1).err
    assert list((home / "models").iterdir()) == []

    def arrives(name, file, progress, revision, into):
        assert (name, revision) == ("KintsugiHealth/dam", "df83a1e00101d9c06a5042b96b921eb94d5a2528")
        return into / shutil.copy(made[0], into / file)

    monkeypatch.setattr(hub, "fetch", arrives)
    assert "736 MB" in tcc("download", "dam").err
    assert [path.name for path in (home / "models").iterdir()] == ["dam.safetensors"]
    assert tcc("list", "checkpoints", "--json").json[-1]["name"] == "dam"


def test_a_validation_has_the_values_of_scoring_and_reaches_the_table_and_report(installed, tmp_path):
    table = make_clinic(tmp_path, people=3, seconds=36)
    write(tmp_path / "audio/P003.wav", voice(3, 6))
    tcc("import", table, "--name", "c")
    run = tcc_core.validate("dam", "c")
    outputs = tcc_core.score(tmp_path / "audio/P001.wav", "dam").outputs
    assert run.predictions.score[0] == pytest.approx(outputs["depression"], abs=1e-5)
    assert "1 visit(s) have under 30 s of speech, and were left out." in run.warnings
    tcc("report", run.id, "-o", tmp_path / "r.html")
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert all(text in report for text in ("not the published weights", "not probabilities", "theirs, not ours"))
    tcc("score", tmp_path / "audio/P001.wav", "--checkpoint", "dam", "--csv", tmp_path / "s.csv")
    assert pd.read_csv(tmp_path / "s.csv").overall_anxiety[0] == pytest.approx(outputs["anxiety"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tcc_core.features.voice.measuring.QUALITY_SAMPLE_S", 1)
        exported = tcc_core.export("c", runs=[run])[["held_out_depression", "held_out_anxiety"]]
    assert exported.iloc[0].tolist() == pytest.approx(list(outputs.values()), abs=1e-5)
