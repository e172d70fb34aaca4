"""Recordings whose file holds another sound than it did at import. What the cache has of them is of the old one."""

from tcc_core import workspace
from tcc_core.audio import sources
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile

_hashes: dict[str, str] = {}
"""Of the files that were touched since their import, so that each state of one is read only once."""


def _is_overwritten(cohort: Cohort, file: AudioFile) -> bool:
    try:
        stamp = sources.stamp(cohort, file)
        if stamp == file.stamp:
            return False
        state = workspace.digest(str(sources.location(cohort, file)), file.member, stamp)
        if state not in _hashes:
            _hashes[state] = sources.content_hash(cohort, file)
    except (OSError, TccError):  # it has moved, and what was measured of it still holds
        return False
    return _hashes[state] != file.sha256


def overwritten_files(cohort: Cohort) -> frozenset[str]:
    """The names of those among its recordings in use. Only a file whose size or time has changed is read."""
    files = (file for visit in cohort.visits for file in visit.files_in_use)
    return frozenset(file.name for file in files if _is_overwritten(cohort, file))


def forget_hashes() -> None:
    _hashes.clear()


def add_command(cohort_name: str) -> str:
    """The one that takes their new sound in."""
    return f'tcc import SOURCE --name "{cohort_name}" --add'
