"""Slow work runs outside the script's thread, which Streamlit stops whenever a widget is touched."""

import contextvars
import os
import threading
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

import streamlit as st

from tcc_core.errors import TccError
from tcc_core.progress import Progress
from tcc_ui.text import plain
from tcc_ui.wording import explain

T = TypeVar("T")
POOL = ThreadPoolExecutor(max(3, (os.cpu_count() or 1) // 2), "tcc")
"""Shared by all users, which bounds the cores and memory that they take together."""


class Work(Generic[T]):
    def __init__(self, function: Callable[[Progress], T]) -> None:
        self._function = function
        self._context = contextvars.copy_context()  # it holds the user's login
        self.fraction, self.text = 0.0, "Waiting for its turn"
        self.done = threading.Event()
        self.value: T | None = None
        self.error: str | None = None

    def _report(self, fraction: float, text: str) -> None:
        self.fraction, self.text = fraction, text

    def run(self) -> None:
        try:
            self._report(0, "Working")
            self.value = self._context.run(self._function, self._report)
        except Exception as error:
            self.error = explain(error)  # the exception itself would keep the audio of its frames alive
        del self._function
        self.done.set()

    def start(self) -> "Work[T]":
        POOL.submit(self.run)
        return self

    def wait(self) -> T:
        """With a progress bar. A click may stop the waiting, and never the work."""
        wait_for([self])
        if self.error:
            raise TccError(self.error)
        return self.value  # type: ignore[return-value]


class Lane:
    """One user's work, one piece at a time, so that a large batch does not hold up other users."""

    def __init__(self) -> None:
        self._waiting: deque[Work[Any]] = deque()
        self._lock = threading.Lock()

    def add(self, work: Work[T]) -> Work[T]:
        with self._lock:
            self._waiting.append(work)
            if len(self._waiting) == 1:
                POOL.submit(self._next)
        return work

    def _next(self) -> None:
        self._waiting[0].run()
        with self._lock:
            self._waiting.popleft()
            if self._waiting:
                POOL.submit(self._next)


def wait_for(works: Sequence[Work[Any]]) -> None:
    bar = st.empty()
    for number, work in enumerate(works):
        while not work.done.wait(0.2):
            bar.progress(min((number + work.fraction) / len(works), 1.0), plain(work.text))
    bar.empty()


def started(slot: str, inputs: Hashable, function: Callable[[Progress], T]) -> Work[T]:
    """The function's work, begun again only when this user's `inputs` for `slot` change."""
    held = st.session_state.setdefault("latest", {})
    if slot not in held or held[slot][0] != inputs:
        held[slot] = inputs, Work(function).start()
    return held[slot][1]


def latest(slot: str, inputs: Hashable, function: Callable[[Progress], T]) -> T:
    return started(slot, inputs, function).wait()


def forget(*slots: str) -> None:
    for slot in slots:
        st.session_state.get("latest", {}).pop(slot, None)
