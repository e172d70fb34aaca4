"""Killed processes, full disks, writers at once and damaged files."""

import json
import shutil
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tcc_core import TccError, score, workspace
from tcc_core.records import base
from tcc_core.records.base import FORMAT_VERSION
from tcc_core.storage import cohort_store, run_store
from tests import tools
from tests.speech import SAMPLES, make_clinic, voice, wav, write
from tests.tools import spawn, tcc

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The faults are made with fork and rlimit.")
WOMAN = SAMPLES / "synthetic-woman.flac"


@pytest.mark.parametrize("fault", [pytest.param("kill", marks=pytest.mark.slow), "full-disk"])
def test_at_any_point_nothing_is_lost_and_the_work_resumes(fault, study, tmp_path):
    table = make_clinic(tmp_path / "small", people=6, seconds=4, first=40)
    out, err = (process := spawn("-m", "tests.faulty", fault, table)).communicate()
    assert process.returncode == 0, err
    stopped = json.loads(out)
    assert stopped.keys() == {"import", "save", "cache and train"}
    assert min(stopped.values()) >= 2, stopped


def save(number):
    tools.save("study", wav(voice(100 + number, 6)), f"N{number}", 3)


@pytest.mark.slow
def test_writers_at_once_lose_nothing(study, clinic):
    saving = "from tests.records.test_faults import save\nfor n in range(10, 16): save(n)"
    others = [
        spawn("-c", saving),
        *(spawn("-m", "tcc_core.cli", "import", clinic, "--name", "twice") for _ in range(2)),
    ]
    count = 0
    with ThreadPoolExecutor(2) as tabs:
        while count < 4 or (others[0].poll() is None and count < 120):
            list(tabs.map(save, (20 + count, 21 + count)))
            count += 2
    said = [process.communicate()[1] for process in others]
    assert [others[0].returncode, *sorted(process.returncode for process in others[1:])] == [0, 0, 1], said
    assert len(cohort_store.load("study").visits) == 16 + 6 + count
    assert len(cohort_store.load("twice").visits) == 16


def spoil(path, how):
    content = bytearray(path.read_bytes())
    if how == "flipped":
        content[-20] ^= 1
    path.write_bytes({"empty": b"", "cut": content[: len(content) // 2], "flipped": content}[how])


@pytest.mark.parametrize("how", ["empty", "cut", "flipped"])
def test_a_damaged_run_or_checkpoint_is_named_and_the_rest_opens(how, study, home, monkeypatch):
    monkeypatch.setattr(run_store, "BUNDLED", home / "none")
    shutil.copytree(home / "runs" / study, home / "runs/intact")
    spoil(home / "runs" / study / "predictions.json", how)
    said = tcc("list", "runs", "--json")
    assert [run["run"] for run in said.json] == ["intact"]
    assert f"Run {study} is damaged" in said.err
    assert tcc("train", "study", "--model", "mfcc-logistic", "--folds", 4, "--json").json["run"] == study
    spoil(home / "checkpoints/mine.safetensors", how)
    assert (
        tcc("score", WOMAN, "--checkpoint", "mine", status=1).err
        == "Checkpoint mine.safetensors is damaged and cannot be opened.\n"
    )


@pytest.mark.parametrize("how", ["empty", "cut", "flipped"])
def test_a_damaged_cache_entry_or_fit_is_named_and_made_again(how, study, home):
    words = ["train", "study", "--model", "mfcc-logistic", "--folds", 4, "--json"]
    before = tcc(*words).json
    spoil(entry := next((home / "cache").iterdir()), how)
    for path in (home / "fits/study").iterdir():
        spoil(path, how)
    shutil.rmtree(home / "runs")
    said = tcc(*words)
    assert said.json == before
    assert entry.name in said.err
    assert "trained again" in said.err


def test_a_damaged_or_newer_cohort_is_named_and_the_rest_opens(study, home):
    stored = json.loads((home / "cohorts/study.json").read_text())
    write(home / "cohorts/newer.json", json.dumps(stored | {"format_version": FORMAT_VERSION + 1}))
    write(home / "cohorts/broken.json", "[1,")
    said = tcc("list", "cohorts", "--json")
    assert [cohort["name"] for cohort in said.json] == ["study"]
    assert "Cohort broken is damaged" in said.err
    assert "Cohort newer has format version 4" in said.err
    assert "upgrade the workbench" in tcc("remove", "newer", "--yes", status=1).err
    assert (home / "cohorts/newer.json").exists()
    tcc("remove", "broken", "--yes")
    assert not (home / "cohorts/broken.json").exists()


def test_a_newer_run_or_checkpoint_is_refused(study, monkeypatch):
    monkeypatch.setattr(base, "FORMAT_VERSION", 0)
    for opening in (lambda: run_store.load(study), lambda: score(WOMAN, "mine")):
        with pytest.raises(TccError, match="upgrade the workbench"):
            opening()


def test_the_workspace_is_its_owners_alone(clinic, home):
    tcc("import", clinic, "--name", "c")
    stored = [home, home / "cohorts/c.json", *(home / "cache").iterdir()]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in stored} == {0}


def test_a_file_that_windows_holds_open_for_a_moment_is_still_replaced(home, monkeypatch):
    workspace.write(path := workspace.folder("jobs") / "status.json", b"old")
    refusals, replace = [PermissionError()] * 3, Path.replace

    def as_windows_does(self, target):
        if refusals:
            raise refusals.pop()
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", as_windows_does)
    workspace.write(path, b"new")
    assert (path.read_bytes(), refusals) == (b"new", [])
