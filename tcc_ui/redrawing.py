"""Drawing only the part of a page that changed, or that has come into view."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequestType

from tcc_ui import frame

Arguments = ParamSpec("Arguments")
T = TypeVar("T")
_PRESS_WHEN_SEEN = """<script>(() => {
  window.tccSeen ??= setInterval(() => {
    const button = document.querySelector("[class*=st-key-when-seen-] button");
    const top = button?.getBoundingClientRect().top;
    if (!top || top > innerHeight || Date.now() - (button.tccPressedAt ?? 0) < 2000) return;
    button.tccPressedAt = Date.now();
    button.click();
  }, 50);
})()</script>"""


def part(draw: Callable[Arguments, T]) -> Callable[Arguments, T | None]:
    """A control inside it redraws it alone, and a fault inside costs only it."""

    @functools.wraps(draw)
    def guarded(*arguments: Arguments.args, **options: Arguments.kwargs) -> T | None:
        with frame.guarded():
            return draw(*arguments, **options)
        return None

    return st.fragment(guarded)


def heed_touches() -> None:
    """Call this while waiting. Streamlit would keep a touch inside a `part` until the wait and the page had ended.

    There is no public way to see that one has come.
    """
    context = get_script_run_ctx()
    requests = context.script_requests if context else None
    if requests and requests._state == ScriptRequestType.RERUN and not requests._rerun_data.is_auto_rerun:
        st.rerun()


@part
def when_seen(title: str, draw: Callable[[], None]) -> None:
    """Figures far down a page hold the browser up for a second, so they wait until they are first scrolled to.

    Until then a button with this title stands in their place, which also serves the keyboard.
    """
    seen = st.session_state.setdefault("seen", set())
    if title in seen:
        draw()
        return
    st.button(title, f"when-seen-{title}", on_click=frame.callback(seen.add, title), icon=":material/bar_chart:")
    st.html(_PRESS_WHEN_SEEN, unsafe_allow_javascript=True)
