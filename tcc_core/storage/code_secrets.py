"""Each cohort's secret, from which the codes that replace its ids are derived. No id is stored with it."""

import secrets
from pathlib import Path

from tcc_core import workspace
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.storage import erasures

SECRET_BYTES = 32


def path_of(cohort_name: str) -> Path:
    return workspace.folder("keys") / f"{workspace.check_name(cohort_name, 'cohort')}.secret"


def secret_of(cohort: Cohort) -> bytes:
    """It is made when it is first needed."""
    path = path_of(cohort.name)
    with erasures.writing(cohort):
        if not path.exists():
            workspace.write(path, secrets.token_bytes(SECRET_BYTES))
        secret = workspace.read(path)
    if len(secret) != SECRET_BYTES:
        raise TccError(f"The key of cohort {cohort.name} is damaged: restore {path}, or delete it to get new codes.")
    return secret


def delete(cohort_name: str) -> None:
    path_of(cohort_name).unlink(missing_ok=True)
