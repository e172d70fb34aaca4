"""The same fits, on dask.distributed."""

import dataclasses
import uuid
from collections.abc import Iterator, Sequence

import numpy as np

from tcc_core.errors import TccError, missing_extra
from tcc_core.features.cache import Rows
from tcc_core.records.settings import Settings
from tcc_core.training.dataset import Dataset
from tcc_core.training.fit import Fit, fit
from tcc_core.training.planned import REVISION, PlannedFit
from tcc_core.training.splits import Split


def _fit_there(
    revision: int, bare: Dataset, features: dict[str, list[Rows]], split: Split, settings: Settings, device: str
) -> Fit:
    if revision != REVISION:
        raise TccError("A worker runs another release of the workbench: install the same one everywhere.")
    return fit(dataclasses.replace(bare, features=features), split, settings, device)


def run_on_cluster(
    data: Dataset, fits: Sequence[PlannedFit], address: str, device: str
) -> Iterator[tuple[PlannedFit, Fit]]:
    """Yield each fit as it ends. Workers get features and labels: no audio, id or path."""
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.client import FutureCancelledError
    except ImportError as error:
        raise missing_extra("A scheduler needs", "dask") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise TccError(f"No Dask scheduler could be reached at {address} ({error}).") from error

    def send(arrays: Sequence[Rows]) -> list[object]:
        # Submitted, not scattered: the scheduler keeps what is submitted, and can give it out again when a worker dies.
        return [client.submit(np.asarray, rows[:], key=f"features-{uuid.uuid4().hex}") for rows in arrays]

    with client:
        shared = data.only([]), {name: send(rows) for name, rows in data.features.items()}
        futures = {
            client.submit(
                _fit_there,
                REVISION,
                *shared,
                planned.split._replace(name=""),
                planned.settings,
                device,
                key=f"fit-{uuid.uuid4().hex}",
                priority=planned.cost,
            ): planned
            for planned in fits
        }
        try:
            for future in as_completed(futures, loop=client.loop):
                yield futures[future], future.result()
        except (KilledWorker, FutureCancelledError, OSError) as error:
            raise TccError(
                f"The cluster failed ({type(error).__name__}); finished fits are kept, so run the command again."
            ) from error
