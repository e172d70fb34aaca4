"""Jobs lie in the workspace, so that they outlive the app."""

import time
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from tcc_core import workspace
from tcc_core.records.base import parse
from tcc_core.records.jobs import ACTIVE, Order, Status

_START_WITHIN_S = 60


@dataclass(frozen=True)
class Job:
    folder: Path
    order: Order
    status: Status

    @property
    def is_active(self) -> bool:
        return self.status.state in ACTIVE

    @property
    def is_cancelled(self) -> bool:
        """Whether it has been asked to stop."""
        return (self.folder / "cancel").exists()


def worker_lock(folder: Path) -> FileLock:
    """A job's process holds it for as long as it lives."""
    return workspace.lock(f"job-{folder.name}")


def _has_worker(folder: Path) -> bool:
    try:
        with worker_lock(folder).acquire(timeout=0.02):
            return False
    except Timeout:
        return True


def read(folder: Path) -> Job:
    """A job whose process has died without a word reads as interrupted."""
    what = f"Job {folder.name}"
    with workspace.reading(what):
        order = parse(Order, workspace.read(folder / "order.json"), what)
        alive = _has_worker(folder)  # before the status, which a job writes last and only then lets go
        status = parse(Status, workspace.read(folder / "status.json"), what)
    launching = status.state == "starting" and time.time() - status.asked_at < _START_WITHIN_S
    if status.state in ACTIVE and not alive and not launching:
        status = status.but(state="interrupted", text="It was interrupted. Finished work is kept.")
    return Job(folder, order, status)


def listing() -> tuple[list[Job], list[str]]:
    """The newest first."""
    jobs, problems = workspace.open_each(workspace.folder("jobs").iterdir(), read)
    return sorted(jobs, key=lambda job: -job.status.asked_at), problems


def write_status(folder: Path, status: Status) -> None:
    workspace.write(folder / "status.json", status.encode())


def forget_details(cohort: str) -> None:
    """Drop the messages and logs of a cohort's jobs, which may name its participants."""
    for job in listing()[0]:
        if job.order.cohort == cohort:
            (job.folder / "log.txt").write_bytes(b"")
            if not job.is_active:
                text = "It failed." if job.status.state == "failed" else job.status.text
                write_status(job.folder, job.status.but(warnings=[], text=text))
