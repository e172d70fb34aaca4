"""Keeping slow work from undoing an erasure. Each cohort has a mark, which changes whenever anyone is erased."""

import contextlib
import uuid
from collections.abc import Iterator
from pathlib import Path

from tcc_core import workspace
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort


def _path(cohort_name: str) -> Path:
    return workspace.folder("locks") / f"{workspace.digest(cohort_name)}.erased"


def mark(cohort_name: str) -> str:
    path = _path(cohort_name)
    return workspace.read(path).decode() if path.exists() else ""


def stop_writers(cohort_name: str) -> None:
    """From now on, work that opened the cohort earlier can store nothing."""
    with workspace.lock("erasure"):
        workspace.write(_path(cohort_name), uuid.uuid4().hex.encode())


def check(cohort: Cohort) -> None:
    if mark(cohort.name) != cohort.erasure_mark:
        raise TccError(
            f"Something was erased from cohort {cohort.name} meanwhile, so this work stopped: start it again."
        )


@contextlib.contextmanager
def writing(cohort: Cohort) -> Iterator[None]:
    """Store anything that derives from a cohort inside this."""
    with workspace.lock("erasure"):
        check(cohort)
        yield
