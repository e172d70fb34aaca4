"""Work in other processes: jobs, and a real Dask cluster on loopback."""

import json
import shutil

import psutil
import pytest

from tcc_core.jobs import queue
from tcc_core.records import jobs
from tcc_core.records.settings import Settings
from tcc_core.storage import checkpoint_store, job_store, run_store
from tests.tools import free_port, spawn, tcc, until


def order(model="depaudionet", **more):
    return jobs.Order(kind="train", cohort="study", settings=Settings(model=model, early_stopping=False, **more))


def state(folder):
    return job_store.read(folder).status.state


def fits(home):
    return {path: path.stat().st_mtime_ns for path in (home / "fits/study").iterdir()}


def test_jobs_queue_and_can_be_cancelled(study):
    """The second also asks for a name that is taken, as a resumed job does if its name was used meanwhile."""
    first = queue.submit(order(max_steps=100_000))
    second = queue.submit(order("mfcc-logistic").but(checkpoint="mine"))
    try:
        until(lambda: job_store.read(first).status.fraction > 0 and state(second) == "queued")
        assert state(first) == "running"
    finally:
        queue.cancel(first)
    until(lambda: state(second) not in jobs.ACTIVE)
    assert (state(first), state(second)) == ("cancelled", "done")
    assert checkpoint_store.names_by_run() == {study: "mine", job_store.read(second).status.runs[0]: "mine-2"}


@pytest.mark.slow
def test_a_killed_job_resumes_from_its_finished_folds(study, home):
    shutil.rmtree(home / "fits/study")
    (home / "fits/study").mkdir()
    job = queue.submit(order(max_steps=12, folds=3))
    finished = until(lambda: fits(home))
    (worker,) = [child for child in psutil.Process().children() if str(job) in child.cmdline()]
    worker.kill()
    until(lambda: state(job) == "interrupted")
    queue.resume(job)
    until(lambda: state(job) not in jobs.ACTIVE)
    assert state(job) == "done"
    assert finished.items() < fits(home).items()
    assert len(job_store.read(job).status.curves) == 3


def test_a_failed_job_says_why(study):
    job = queue.submit(order(folds=12))
    until(lambda: state(job) == "failed")
    assert "at least 12 participants" in job_store.read(job).status.text


@pytest.fixture
def cluster(tmp_path):
    address = f"tcp://127.0.0.1:{free_port()}"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with open(tmp_path / "dask.log", "w") as log:
        options = {"stdout": log, "stderr": log, "cwd": tmp_path, "env": {"TCC_HOME": str(tmp_path / "elsewhere")}}
        started = [spawn("-m", "dask", "scheduler", "--port", address.rpartition(":")[2], *common, **options)]
        started += [
            spawn(
                "-m", "dask", "worker", address, "--nthreads", 1, "--no-nanny", "--memory-limit", 0, *common, **options
            )
            for _ in range(2)
        ]
    yield address, started[1:]
    for process in started:
        process.kill()
        process.wait()


@pytest.mark.slow
def test_a_cluster_predicts_as_this_machine_does_even_if_a_worker_is_killed(study, home, cluster):
    from distributed import Client

    address, workers = cluster
    words = ["train", "study", "--model", "depaudionet", "--folds", 4, "--max-steps", 4, "--json"]
    local = run_store.load(tcc(*words).json["run"])
    shutil.rmtree(home / "fits")
    shutil.rmtree(home / "runs")
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2)
        command = spawn("-m", "tcc_core.cli", *words, "--scheduler", address)
        until(lambda: all(any(key.startswith("fit-") for key in keys) for keys in client.processing().values()))
        workers[0].kill()
        out, err = command.communicate()
    assert command.returncode == 0, err
    assert run_store.load(json.loads(out)["run"]).segments.equals(local.segments)


def test_an_address_that_is_no_scheduler_is_refused(study):
    assert "No Dask scheduler" in tcc("train", "study", "--model", "cnn", "--scheduler", "nonsense://x", status=1).err
