"""Sharing the processor. Each core works through whole pieces by itself, and the most urgent piece goes first.

torch would spread each small operation over all the cores, which then mostly wait for each other. With several users
at once, they wait far longer than they work.
"""

import contextvars
import functools
import itertools
import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from enum import IntEnum
from typing import Any, TypeVar

_MOST_CORES = 8
"""Each holds about 100 MB while it scores."""
_NICENESS = 10
Item = TypeVar("Item")
T = TypeVar("T")


class Urgency(IntEnum):
    RECORDING = 0
    """Somebody is at a microphone."""
    SCORES = 1
    PAGE = 2
    """Anything else that a page waits for."""
    MEASURES = 3
    WORDS = 4
    AHEAD = 5
    """Nobody has asked for it yet."""


urgency = contextvars.ContextVar("urgency", default=Urgency.RECORDING)


def give_way() -> None:
    """Have the system run this whole process only when the app leaves a core free. Windows has no `nice`."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)


class _Workers:
    """They are no executor's threads, which would refuse a user's own thread once the main one has ended."""

    def __init__(self) -> None:
        import torch

        usual = torch.get_num_threads()
        self.count = min(usual, _MOST_CORES)
        self.waiting: queue.PriorityQueue[tuple[Urgency, int, Callable[[], Any], Future[Any]]] = queue.PriorityQueue()
        self._order, ready = itertools.count(), threading.Barrier(self.count + 1)
        for _ in range(self.count):
            threading.Thread(target=self._serve, args=[ready], name="tcc-core", daemon=True).start()
        ready.wait()
        torch.set_num_threads(usual)  # the workers' setting would also hold for any thread that starts later

    def _serve(self, ready: threading.Barrier) -> None:
        import torch

        torch.get_num_threads()  # a thread's first call would undo the setting
        torch.set_num_threads(1)
        ready.wait()
        while True:
            self._do_next()

    def _do_next(self) -> None:
        """Apart, so that an idle worker holds nothing of its last piece."""
        _, _, work, future = self.waiting.get()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    def submit(self, work: Callable[[], T]) -> "Future[T]":
        future: Future[T] = Future()
        self.waiting.put((urgency.get(), next(self._order), work, future))
        return future


_of_process: dict[int, _Workers] = {}
"""By its id, since a forked child has none of its parent's threads."""
_starting = threading.Lock()


def _workers() -> _Workers:
    if (process := os.getpid()) not in _of_process:
        with _starting:
            _of_process[process] = _of_process.get(process) or _Workers()
    return _of_process[process]


def each(function: Callable[[Item], T], items: Iterable[Item]) -> Iterator[T]:
    """As `map`, on all the cores. Only a few items are under way at a time, so memory stays flat.

    The function must not itself call `each` or `run`.
    """
    workers, under_way = _workers(), deque[Future[T]]()
    try:
        for item in items:
            under_way.append(workers.submit(functools.partial(function, item)))
            if len(under_way) > workers.count:
                yield under_way[0].result()
                under_way.popleft()
        while under_way:
            yield under_way[0].result()
            under_way.popleft()
    finally:  # after Ctrl-C, Python must not end while a worker is inside torch
        wait([future for future in under_way if not future.cancel()])


def run(function: Callable[..., T], *arguments: object) -> T:
    """On one core."""
    (result,) = each(lambda given: function(*given), [arguments])
    return result
