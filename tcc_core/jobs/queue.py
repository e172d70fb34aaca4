"""Starting and stopping jobs. Each is a process of its own, which outlives the app."""

import os
import shutil
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path

from tcc_core import workspace
from tcc_core.records.jobs import Order, Status
from tcc_core.storage.job_store import Job, listing, read


def _launch(folder: Path, files: dict[str, bytes]) -> None:
    workspace.write_folder(folder, files | {"status.json": Status(asked_at=time.time()).encode()})
    # On Windows. With DETACHED_PROCESS, a virtual environment's launcher would open a console for Python.
    windowless = getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    with open(folder / "log.txt", "ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "tcc_core.jobs.worker", str(folder)],
            cwd=Path(__file__).parents[2],  # a checkout need not be installed
            env=os.environ | {"TCC_HOME": str(workspace.home())},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=windowless,
        )
    threading.Thread(target=process.wait, daemon=True).start()


def submit(order: Order) -> Path:
    folder = workspace.folder("jobs") / uuid.uuid4().hex[:12]
    _launch(folder, {"order.json": order.encode()})
    return folder


def latest(order: Order) -> Job | None:
    """The newest job with this order, on any device."""
    return next((job for job in listing()[0] if job.order.but(device=order.device) == order), None)


def submit_once(order: Order) -> None:
    """Unless the same order is waiting or running, as after a double click."""
    with workspace.lock("jobs"):
        if (job := latest(order)) is None or not job.is_active:
            submit(order)


def cancel(folder: Path) -> None:
    """The job stops at its next step."""
    (folder / "cancel").touch()


def resume(folder: Path) -> None:
    with workspace.lock("jobs"):
        if not read(folder).is_active:
            (folder / "cancel").unlink(missing_ok=True)
            _launch(folder, {})


def dismiss(folder: Path) -> None:
    """Forget a job that has ended. Its runs and checkpoint stay."""
    with workspace.lock("jobs"):
        if folder.exists() and not read(folder).is_active:
            shutil.rmtree(folder)
