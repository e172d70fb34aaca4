"""Erasing is final."""

import pytest

from tcc_core import TccError
from tcc_core.cohorts import erase
from tcc_core.importers.importing import import_cohort
from tcc_core.importers.previews import ImportRequest
from tcc_core.jobs import queue
from tcc_core.records import jobs
from tcc_core.records.settings import Settings
from tcc_core.storage import cohort_store, job_store
from tcc_core.training import experiment
from tcc_core.training.scheduling import ExecutionOptions
from tests.speech import make_clinic, voice, wav, write
from tests.tools import save, tcc, until


def holding(home, text):
    return {path.relative_to(home).parts[0] for path in home.rglob("*") if path.is_file() and text in path.read_bytes()}


def cached(home):
    return {path.name.partition(".")[0] for path in (home / "cache").iterdir()}


def test_the_id_is_left_only_where_the_message_says_and_those_can_go_too(study, clinic, home):
    tcc("import", clinic, "--name", "other")
    said = tcc("remove", "study", "--participant", "P003", "--yes").err
    assert all(name in said for name in (f"run {study}", "checkpoint mine", "cohort other"))
    assert holding(home, b"P003") == {"runs", "cohorts"}
    tcc("remove", "study", "--participant", "P003", "--yes", "--also", study, "--also", "mine", "--also", "other")
    assert holding(home, b"P003") == set()
    assert not list((home / "checkpoints").iterdir())
    assert len(cohort_store.load("other").participants) == len(cached(home)) == 15


def test_someone_who_was_only_left_out_can_be_erased_and_stays_erased(tmp_path, home):
    table = make_clinic(tmp_path, people=3, seconds=5)
    write(table, table.read_text().replace("32,north", "32,north,a stray cell"))
    tcc("import", table, "--name", "c")
    assert (holding(home, b"P002"), cohort_store.load("c").participants) == ({"cohorts"}, ["P001", "P003"])
    tcc("remove", "c", "--participant", "P002", "--yes")
    assert holding(home, b"P002") == set()
    tcc("import", table, "--name", "c", "--replace")
    assert holding(home, b"P002") == set()
    assert "no participant" in tcc("remove", "c", "--participant", "P009", "--yes", status=1).err


def test_erasing_007_bars_that_id_and_its_recordings_but_not_7(tmp_path):
    for name, seed in (("a", 1), ("b", 2)):
        write(tmp_path / f"{name}.wav", voice(seed, 5))
    tcc("import", write(tmp_path / "t.csv", "path,id,label\na.wav,007,1\nb.wav,7,0\n"), "--name", "c")
    tcc("remove", "c", "--participant", "007", "--yes")
    for erased_id in ("007", "0007"):
        write(tmp_path / "t.csv", f"path,id,label\na.wav,{erased_id},1\nb.wav,7,0\n")
        tcc("import", tmp_path / "t.csv", "--name", "c", "--replace")
        assert cohort_store.load("c").participants == ["7"]


@pytest.mark.parametrize("who", ["P016", None])
@pytest.mark.parametrize("work", ["import", "train"])
def test_work_under_way_cannot_bring_anyone_back(work, who, study, clinic, home):
    cohort, erased = cohort_store.load("study"), []
    for path in (home / "cache").iterdir():
        path.unlink()

    def erase_midway(fraction, text):
        if fraction > 0.2 and not erased:
            erased.append(erase.erase("study", who, erase.plan("study", who).copies))

    def do_work():
        if work == "import":
            import_cohort(ImportRequest(clinic, "study", mode="replace"), erase_midway)
        else:
            experiment.train(cohort, Settings(model="mfcc-logistic"), ExecutionOptions(progress=erase_midway), "late")

    with pytest.raises(TccError, match="Something was erased"):
        do_work()
    assert holding(home, b"P016") == set()
    assert cohort.visits[-1].key not in cached(home)
    assert cohort_store.path_of("study").exists() == (who is not None)


def test_features_of_a_killed_import_can_be_erased(clinic, home):
    def stop(fraction, text):
        if fraction > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_cohort(ImportRequest(clinic, "half"), stop)
    assert cached(home)
    tcc("remove", "half", "--yes")
    assert not cached(home)
    assert "no cohort named" in tcc("remove", "half", "--yes", status=1).err


@pytest.mark.parametrize("damaged", [False, True])
def test_removing_a_cohort_warns_of_saved_recordings_and_spares_the_source(damaged, study, clinic, home):
    save("study", wav(voice(77, 5)), "Q1", 12)
    if damaged:
        cohort_store.path_of("study").write_text("{")
    said = tcc("remove", "study", "--yes").err
    assert "1 recording(s) that were saved" in said
    assert study in said
    assert not [path for part in ("cohorts", "cache", "fits", "recordings") for path in (home / part).rglob("*")]
    assert len(list(clinic.parent.glob("audio/*"))) == 16


def test_a_jobs_message_forgets_the_person_too(study, home):
    job = queue.submit(jobs.Order(kind="train", cohort="study", settings=Settings(protocol="official")))
    until(lambda: job_store.read(job).status.state == "failed")
    assert "jobs" in holding(home, b"P001")
    tcc("remove", "study", "--participant", "P001", "--yes")
    assert holding(home, b"P001") == {"runs"}
