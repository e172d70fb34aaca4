"""The Python calls, and the facade."""

import inspect
import re

import numpy as np
import pytest
import soxr

import tcc_core
from tcc_core import hardware
from tcc_core.cli import training
from tests.speech import RATE, ROOT, SAMPLES, make_clinic, sample, voice, write


def test_the_documented_example_runs(tmp_path, monkeypatch):
    make_clinic(tmp_path / "clinic")
    make_clinic(tmp_path / "other-clinic", people=4, first=31)
    write(tmp_path / "visit.wav", voice(99))
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(hardware, "reuse_memory")  # only entry points may retune the allocator
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL):
        exec(block, names)
    run, cohort = names["run"], names["cohort"]
    assert list(run.predictions.participant) == list(cohort.visits.participant)
    assert list(run.predictions.site) == list(cohort.visits.site)
    assert (run.predictions.label == (cohort.visits["PHQ-9"] >= 10)).all()
    assert names["external"].to_dict()["visit"]["n"] == 4
    for shown in (run, cohort, names["result"], names["comparison"]):
        assert "<p>" in shown._repr_html_()


def test_train_has_the_commands_options_and_defaults():
    def defaults(function):
        return {
            name: each.default for name, each in inspect.signature(function).parameters.items() if name != "as_json"
        }

    assert defaults(tcc_core.train) == defaults(training.train)


def test_an_array_scores_as_its_file_does():
    expected = tcc_core.score(SAMPLES / "synthetic-woman.flac").score
    stereo = np.stack([(soxr.resample(sample(), RATE, 44100) * 32767).astype(np.int16)] * 2)
    assert tcc_core.score(sample(), sample_rate_hz=RATE).score == pytest.approx(expected, abs=1e-4)
    assert tcc_core.score(stereo, sample_rate_hz=44100).score == pytest.approx(expected, abs=0.03)
    with pytest.raises(tcc_core.TccError, match="needs its sample_rate_hz"):
        tcc_core.score(sample())
