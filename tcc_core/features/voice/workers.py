"""The processes in which Praat runs. It holds Python's lock while it computes, and so would hold up every page.

All threads share one pool: loky's own reusable one is kept for each thread.
"""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from typing import TypeVar

import psutil
from loky import ProcessPoolExecutor, cpu_count

from tcc_core import cores
from tcc_core.errors import TccError

_MOST_WORKERS = 8
_IDLE_S = 60
_WATCH_S = 0.5
T = TypeVar("T")

_lock = threading.Lock()
_pool: ProcessPoolExecutor | None = None


class WorkerKilledError(TccError):
    """It says nothing about the recording, so the same work may be tried again."""


def count() -> int:
    return min(cpu_count(), _MOST_WORKERS)


def _begin(parent_pid: int) -> None:
    """In a worker. It watches its parent, which cannot tell it to stop if it is killed."""
    cores.give_way()

    def watch() -> None:
        try:
            parent = psutil.Process(parent_pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_WATCH_S)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _submit(function: Callable[..., T], arguments: tuple[object, ...]) -> "Future[T]":
    """A pool that has lost a worker takes no more work, and is replaced."""
    global _pool
    with _lock:
        if _pool is not None:
            try:
                return _pool.submit(function, *arguments)
            except BrokenExecutor:
                _pool.shutdown(wait=False)
        _pool = ProcessPoolExecutor(
            count(), timeout=_IDLE_S, initializer=_begin, initargs=(os.getpid(),), env={"OPENBLAS_NUM_THREADS": "1"}
        )
        return _pool.submit(function, *arguments)


def run_each(function: Callable[..., T], calls: Iterable[tuple[object, ...]]) -> Iterator[T]:
    """The results in order. Only a few calls wait at a time, so memory stays flat and other users get their turn."""
    waiting, most = [], count()
    try:
        for arguments in calls:
            waiting.append(_submit(function, arguments))
            if len(waiting) > most:
                yield waiting.pop(0).result()
        for future in waiting:
            yield future.result()
    except BrokenExecutor as error:
        raise WorkerKilledError(
            "A process that measures the voice was ended, perhaps for want of memory. Nothing is lost: try again."
        ) from error
