"""Recordings whose file holds another sound than it did at import. What the cache has of them is of the old one."""

from tcc_core.audio import sources
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile


def _is_overwritten(cohort: Cohort, file: AudioFile) -> bool:
    """If it has moved, what was measured of it still holds."""
    try:
        return sources.stamp(cohort, file) != file.stamp and sources.present_hash(cohort, file) not in ("", file.sha256)
    except OSError:
        return False


def overwritten_files(cohort: Cohort) -> frozenset[str]:
    """The names of those among its recordings in use. Only a file whose size or time has changed is read."""
    files = (file for visit in cohort.visits for file in visit.files_in_use)
    return frozenset(file.name for file in files if _is_overwritten(cohort, file))


def add_command(cohort_name: str) -> str:
    """The one that takes their new sound in."""
    return f'tcc import SOURCE --name "{cohort_name}" --add'
