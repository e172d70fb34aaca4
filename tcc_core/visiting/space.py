"""Whether the disk has room for a take, asked before anyone speaks."""

import shutil

from tcc_core import workspace
from tcc_core.errors import TccError
from tcc_core.storage import cohort_store

SAMPLE_BYTES = 4
USUAL_RATE_HZ = 48_000
_SPARE_BYTES = 20 * 10**6


def check_room(cohort_name: str, seconds: float, rate_hz: int = USUAL_RATE_HZ) -> None:
    """The cohort's own file is written anew beside the old one."""
    needed = seconds * rate_hz * SAMPLE_BYTES + 2 * cohort_store.path_of(cohort_name).stat().st_size + _SPARE_BYTES
    if (free := shutil.disk_usage(workspace.folder("recordings")).free) < needed:
        raise TccError(
            f"The disk is too full to record: {free / 1e6:,.0f} MB are free, and {needed / 1e6:,.0f} MB are needed. "
            "Make room on the machine that runs the workbench."
        )
