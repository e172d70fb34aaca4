"""Writing a cohort's file. Only `cohorts.door` may import this, and import-linter holds that."""

from filelock import FileLock

from tcc_core import workspace
from tcc_core.records.cohorts import Cohort
from tcc_core.storage import cohort_store, erasures


def lock() -> FileLock:
    """Hold this from reading a cohort to saving it."""
    return workspace.lock("cohorts")


def write(cohort: Cohort) -> None:
    with erasures.writing(cohort):
        workspace.write(cohort_store.path_of(cohort.name), cohort.encode())


def delete(name: str) -> None:
    cohort_store.path_of(name).unlink(missing_ok=True)
