"""Running fits, here or on a cluster. Each is run at most once, and kept."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from filelock import Timeout

from tcc_core import hardware, workspace
from tcc_core.errors import TccError
from tcc_core.progress import Progress, silent, spoken_duration
from tcc_core.records.runs import Point
from tcc_core.storage import erasures
from tcc_core.training.fit import Fit, fit
from tcc_core.training.planned import PlannedFit, load_fit, store_fit
from tcc_core.training.prepared import PreparedCohort


@dataclass(frozen=True)
class ExecutionOptions:
    """Where fits run, and who watches."""

    device: str = "auto"
    scheduler: str | None = None
    progress: Progress = silent
    on_curve: Callable[[str, list[Point]], None] = lambda title, curve: None


@contextlib.contextmanager
def _training_lock(execution: ExecutionOptions) -> Iterator[None]:
    """Wait until no other training uses this machine's cores. Work sent to a cluster does not wait."""
    if execution.scheduler:
        yield
        return
    hardware.pick_device(execution.device)
    lock = workspace.lock("training")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            execution.progress(0, "Waiting for another training to finish")
    try:
        yield
    finally:
        lock.release()


def _run_here(
    prepared: PreparedCohort,
    fits: list[PlannedFit],
    execution: ExecutionOptions,
    advance: Callable[[PlannedFit, float], None],
) -> Iterator[tuple[PlannedFit, Fit]]:
    for planned in fits:

        def on_step(step: int, curve: list[Point], planned: PlannedFit = planned) -> None:
            erasures.check(prepared.cohort)
            advance(planned, step / (planned.settings.max_steps or 1))
            execution.on_curve(planned.title, curve)

        advance(planned, 0)
        yield planned, fit(prepared.data, planned.split, planned.settings, execution.device, on_step)


def _unfinished(prepared: PreparedCohort, fits: Sequence[PlannedFit], execution: ExecutionOptions) -> list[PlannedFit]:
    waiting = []
    for planned in fits:
        try:
            execution.on_curve(planned.title, load_fit(planned).learning.curve)
        except TccError as error:
            if planned.path.exists():
                prepared.warnings.append(f"{error} It was trained again.")
            waiting.append(planned)
    return waiting


def _run(prepared: PreparedCohort, waiting: list[PlannedFit], count: int, execution: ExecutionOptions) -> None:
    """`count` is the number of fits in all, with those that were finished before."""
    began, total = time.monotonic(), sum(planned.cost for planned in waiting)
    finished: list[PlannedFit] = []

    def advance(planned: PlannedFit, part: float) -> None:
        done = (sum(each.cost for each in finished) + part * planned.cost) / total
        elapsed = time.monotonic() - began
        is_steady = done and elapsed > (10 if done > 0.01 else 60)  # a fit's first step is slow
        left = f", about {spoken_duration(elapsed * (1 - done) / done)} left" if is_steady else ""
        number = min(count - len(waiting) + len(finished) + 1, count)
        execution.progress(min(done, 1), f"Fit {number} of {count} ({planned.title}){left}")

    if execution.scheduler:
        from tcc_core.training.cluster import run_on_cluster

        execution.progress(0, f"Waiting for the workers to finish {len(waiting)} fit(s)")
        results = run_on_cluster(prepared.data, waiting, execution.scheduler, execution.device)
    else:
        results = _run_here(prepared, waiting, execution, advance)
    for planned, result in results:
        with erasures.writing(prepared.cohort):
            store_fit(planned, result)
        finished.append(planned)
        execution.on_curve(planned.title, result.learning.curve)
        advance(planned, 0)


def finish(prepared: PreparedCohort, fits: Sequence[PlannedFit], execution: ExecutionOptions) -> None:
    """Afterwards `load_fit` has the result of each."""
    distinct = list({planned.path: planned for planned in fits}.values())
    with _training_lock(execution):
        if waiting := _unfinished(prepared, distinct, execution):
            _run(prepared, waiting, len(distinct), execution)
