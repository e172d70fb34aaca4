"""Sharing the processor. Each core works through whole pieces by itself, and the most urgent piece goes first.

torch would spread each small operation over all the cores, which then mostly wait for each other. With several users
at once, they wait far longer than they work.
"""

import contextlib
import contextvars
import functools
import itertools
import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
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
_waiting: "queue.PriorityQueue[tuple[Urgency, int, Callable[[], Any], Future[Any]]]" = queue.PriorityQueue()
_order = itertools.count()
_lock = threading.Lock()


def give_way() -> None:
    """Have the system run this whole process only when the app leaves a core free. Windows has no `nice`."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)


def _keep_to_one_core(usual: int) -> None:
    """torch's setting holds for this thread, but also for any that starts later. So another thread sets that back."""
    import torch

    torch.get_num_threads()  # a thread's first call would undo the setting
    torch.set_num_threads(1)
    other = threading.Thread(target=torch.set_num_threads, args=[usual])
    other.start()
    other.join()


@functools.cache
def _workers() -> tuple[ThreadPoolExecutor, int]:
    import torch

    usual = torch.get_num_threads()
    count = min(usual, _MOST_CORES)
    return ThreadPoolExecutor(count, "tcc-core", _keep_to_one_core, (usual,)), count


def _do_most_urgent() -> None:
    with contextlib.suppress(queue.Empty):
        while True:
            _, _, work, future = _waiting.get_nowait()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)


def _submit(work: Callable[[], T]) -> "Future[T]":
    future: Future[T] = Future()
    with _lock:
        _waiting.put((urgency.get(), next(_order), work, future))
        _workers()[0].submit(_do_most_urgent)
    return future


def run(function: Callable[..., T], *arguments: object) -> T:
    """On one core. The function must not itself call `run` or `each`."""
    return _submit(functools.partial(function, *arguments)).result()


def each(function: Callable[[Item], T], items: Iterable[Item]) -> Iterator[T]:
    """As `map`, on all the cores. Only a few items are under way at a time, so memory stays flat."""
    under_way: deque[Future[T]] = deque()
    try:
        for item in items:
            under_way.append(_submit(functools.partial(function, item)))
            if len(under_way) > _workers()[1]:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    finally:
        for future in under_way:
            future.cancel()
