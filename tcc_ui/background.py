"""Slow work runs outside the script's thread, which Streamlit stops whenever a widget is touched."""

import contextvars
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

import streamlit as st

from tcc_core import cores
from tcc_core.cores import Urgency
from tcc_core.errors import TccError
from tcc_core.progress import Progress
from tcc_ui import redrawing
from tcc_ui.text import plain
from tcc_ui.wording import explain

T = TypeVar("T")
_POOLS = {urgency: ThreadPoolExecutor(max(3, (os.cpu_count() or 1) // 2), "tcc") for urgency in Urgency}
"""Shared by all users, which bounds the memory that they take together. No kind of work can fill another's places."""
_FRESH_S = 8
"""For so long after a recording or a score was asked for, other work stands back. A long batch holds nobody up."""
_LOOK_AGAIN_S, _PROGRESS_S = 0.02, 0.3
_urgent: "set[Work[Any]]" = set()


class Work(Generic[T]):
    def __init__(self, function: Callable[[Progress], T], urgency: Urgency = Urgency.PAGE) -> None:
        self._function, self.urgency, self.asked_at = function, urgency, time.monotonic()
        self._context = contextvars.copy_context()  # it holds the user's login
        self._context.run(cores.urgency.set, urgency)
        self.fraction, self.text = 0.0, "Waiting for its turn"
        self.done = threading.Event()
        self.value: T | None = None
        """It may be a first part of the result, until the work is `done`."""
        self.has_value = threading.Event()
        """Or never will have."""
        self.error: str | None = None
        if urgency <= Urgency.SCORES:
            _urgent.add(self)

    def _stand_back(self) -> None:
        began = time.monotonic()
        while self.urgency > Urgency.SCORES and (now := time.monotonic()) - began < _FRESH_S:
            if not any(now - other.asked_at < _FRESH_S for other in _urgent.copy()):
                return
            time.sleep(_LOOK_AGAIN_S)

    def _report(self, fraction: float, text: str) -> None:
        self._stand_back()
        self.fraction, self.text = fraction, text

    def give_first_part(self, value: T) -> None:
        self.value = value
        self.has_value.set()

    def run(self) -> None:
        try:
            self._report(0, "Working")
            self.value = self._context.run(self._function, self._report)
        except Exception as error:
            self.value, self.error = None, explain(error)  # the exception would keep the audio of its frames alive
        del self._function
        _urgent.discard(self)
        self.done.set()
        self.has_value.set()

    def start(self) -> "Work[T]":
        _POOLS[self.urgency].submit(self.run)
        return self

    def wait(self) -> T:
        """With a progress bar. A click may stop the waiting, and never the work."""
        wait_for([self])
        if self.error:
            raise TccError(self.error)
        return self.value  # type: ignore[return-value]


class Lane:
    """One user's work of one kind, a piece at a time, so that a large batch does not hold up other users."""

    def __init__(self) -> None:
        self._waiting: deque[Work[Any]] = deque()
        self._lock = threading.Lock()

    def add(self, work: Work[T]) -> Work[T]:
        with self._lock:
            self._waiting.append(work)
            if len(self._waiting) == 1:
                _POOLS[work.urgency].submit(self._next)
        return work

    def _next(self) -> None:
        self._waiting[0].run()
        with self._lock:
            self._waiting.popleft()
            if self._waiting:
                _POOLS[self._waiting[0].urgency].submit(self._next)


def wait_for(works: Sequence[Work[Any]], first_part: bool = False, with_bar: bool = True) -> None:
    bar = st.empty()
    for number, work in enumerate(works):
        while not (work.has_value if first_part else work.done).wait(_PROGRESS_S):
            redrawing.heed_touches()
            if with_bar:
                bar.progress(min((number + work.fraction) / len(works), 1.0), plain(work.text))
            else:
                bar.empty()  # Streamlit can stop a script only in one of its own calls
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
