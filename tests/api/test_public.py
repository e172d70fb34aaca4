"""The Python calls, and the facade."""

import inspect
import re

import numpy as np
import pytest
import soxr
import typer

import tcc_core
from tcc_core import hardware
from tcc_core.cli import training
from tcc_core.cli.app import cli
from tests.speech import RATE, ROOT, SAMPLES, make_clinic, sample, voice, write
from tests.study import simulated
from tests.tools import tcc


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


def test_every_call_takes_all_the_options_of_its_command():
    lacking, calls = {}, 0
    for name, command in typer.main.get_command(cli).commands.items():
        call = next(
            (getattr(tcc_core, own) for own in (name.replace("-", "_"), f"{name}_cohort") if own in tcc_core.__all__),
            None,
        )
        flags = {each.opts[0][2:].replace("-", "_") for each in command.params if each.opts[0].startswith("--")}
        calls += bool(call)
        if call and (missing := flags - {"json", *inspect.signature(call).parameters}):
            lacking[name] = missing
    assert (lacking, calls) == ({}, 21)


def test_a_flags_name_and_the_released_name_give_the_same():
    simulated.keep(simulated.measured(30))
    visits = list(dict.fromkeys(tcc_core.load_cohort("made").visits.visit))[:2]
    by_flag = tcc_core.study_cohort("made", repeat=visits, run="made").to_dict()
    assert by_flag == tcc_core.study_cohort("made", repeats=visits, runs=["made"]).to_dict()
    assert by_flag == tcc("study", "made", "--repeat", visits[0], "--repeat", visits[1], "--run", "made", "--json").json
    assert by_flag != tcc_core.study_cohort("made", run="made").to_dict()
    with pytest.raises(tcc_core.TccError, match="one option"):
        tcc_core.study_cohort("made", repeat=visits, repeats=visits)


def test_a_dry_run_and_a_csv_are_those_of_the_commands(clinic, tmp_path):
    planned = tcc_core.import_cohort(clinic, name="dry", dry_run=True, preview_to=tmp_path / "a.csv")
    tcc("import", clinic, "--name", "dry", "--dry-run", "--preview-to", tmp_path / "b.csv")
    assert (len(planned.visits), tcc("list", "cohorts", "--json").json) == (16, [])
    file = write(tmp_path / "it.wav", voice(1, 5))
    for name in ("score", "measure"):
        getattr(tcc_core, name)(file, csv=tmp_path / f"a{name}.csv")
        tcc(name, file, "--csv", tmp_path / f"b{name}.csv")
    for name in ("", "score", "measure"):
        assert (tmp_path / f"a{name}.csv").read_bytes() == (tmp_path / f"b{name}.csv").read_bytes()


def test_an_array_scores_as_its_file_does():
    expected = tcc_core.score(SAMPLES / "synthetic-woman.flac").score
    stereo = np.stack([(soxr.resample(sample(), RATE, 44100) * 32767).astype(np.int16)] * 2)
    assert tcc_core.score(sample(), sample_rate_hz=RATE).score == pytest.approx(expected, abs=1e-4)
    assert tcc_core.score(stereo, sample_rate_hz=44100).score == pytest.approx(expected, abs=0.03)
    with pytest.raises(tcc_core.TccError, match="needs its sample_rate_hz"):
        tcc_core.score(sample())
