"""Browser tabs: a reloaded one gets its recordings back, and a closed one's are dropped on time.

Streamlit gives a reloaded tab a new session. It also drops a closed tab's session only when another tab comes or
goes, so without the sweeper here, audio could stay in memory for as long as the server runs.
"""

import functools
import gc
import re
import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

if TYPE_CHECKING:
    from tcc_ui.analyze.shelf import Shelf

_COOKIE = "tcc_browser"
_CHECKS_PER_LIFETIME = 40


@dataclass
class Tab:
    browser: str
    """A random name from a cookie, which lasts until the browser is closed."""
    shelf: "Shelf | None" = None
    seen_at: float = field(default_factory=time.monotonic)


_tabs: dict[str, Tab] = {}
_lock = threading.Lock()


def _is_open(session: str) -> bool:
    return runtime.get_instance().is_active_session(session)


def _drop_closed(after_s: float) -> bool:
    """Whether any was dropped."""
    server, now, dropped = runtime.get_instance(), time.monotonic(), False
    with _lock:
        for session, tab in list(_tabs.items()):
            if _is_open(session):
                tab.seen_at = now
            elif now - tab.seen_at > after_s:
                del _tabs[session]
                if tab.shelf:
                    tab.shelf.clear()
                server._get_async_objs().eventloop.call_soon_threadsafe(server.close_session, session)
                dropped = True
    return dropped


def _sweep() -> None:
    lifetime_s = st.get_option("server.disconnectedSessionTTL")
    interval_s, dropped = lifetime_s / _CHECKS_PER_LIFETIME, False
    while True:
        time.sleep(interval_s)
        if dropped:
            gc.collect()  # a closed session is full of cycles
        dropped = _drop_closed(lifetime_s - 3 * interval_s)


@functools.cache
def _start_sweeper() -> None:
    threading.Thread(target=_sweep, name="tcc-tabs", daemon=True).start()


def _inherit(tab: Tab) -> None:
    """Take over the recordings of this browser's closed tabs."""
    for session, other in _tabs.items():
        if other.browser == tab.browser and other.shelf and not _is_open(session):
            shelf, other.shelf = other.shelf, None
            shelf.finish_recording("The page was left during the recording. What was said until then is kept.")
            if tab.shelf is None:
                tab.shelf = shelf
            else:
                tab.shelf.add(shelf.takes)


def _browser() -> str:
    name = st.context.cookies.get(_COOKIE)
    return name if isinstance(name, str) and re.fullmatch("[0-9a-f]{32}", name) else secrets.token_hex(16)


def current() -> Tab:
    if "tab" not in st.session_state:
        st.session_state["tab"] = Tab(_browser())
    return st.session_state["tab"]


def register() -> None:
    """Every page calls this first."""
    tab, context = current(), get_script_run_ctx()
    if context and runtime.exists() and type(runtime.get_instance()) is runtime.Runtime:  # not under AppTest
        with _lock:
            _start_sweeper()
            if context.session_id not in _tabs:
                _inherit(tab)
                _tabs[context.session_id] = tab


def cookie_script() -> str:
    return f"<script>document.cookie = '{_COOKIE}={current().browser}; path=/; SameSite=Strict'</script>"
