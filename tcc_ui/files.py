"""Handing a file to the browser."""

import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from tcc_ui import frame

DOUBLE_CLICK_S = 1.5
_OFFERED_S = 30
_AWAITED_S = 300
"""The page may have long work to finish before it comes to the button."""
_CLICK_ONCE = """<script>(() => {
  const clicked = (window.tccClicked ??= new Set());
  const timer = setInterval(() => {
    const button = document.querySelector(".st-key-handed-TOKEN [data-testid=stDownloadButton] button");
    if (!button || clicked.has("TOKEN")) return;
    clicked.add("TOKEN");
    button.click();
  }, 30);
  setTimeout(() => clearInterval(timer), 20000);
})()</script>"""


@dataclass
class _Request:
    button: str
    name: str = ""
    """Of the file, once it is made."""
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    asked_at: float = field(default_factory=time.monotonic)
    content: bytes | str | None = None

    @property
    def has_lapsed(self) -> bool:
        return time.monotonic() - self.asked_at > (_AWAITED_S if self.content is None else _OFFERED_S)

    @property
    def is_under_way(self) -> bool:
        return time.monotonic() - self.asked_at < (_AWAITED_S if self.content is None else DOUBLE_CLICK_S)


def _ask(button: str, counts_once: bool) -> None:
    earlier = st.session_state.get("file-request")
    if not (counts_once and earlier and earlier.button == button and earlier.is_under_way):
        st.session_state["file-request"] = _Request(button)


def _hand_over(request: _Request, make: Callable[[], bytes | str], name: str) -> None:
    if request.content is None:
        with st.spinner("Preparing"):
            try:
                request.content, request.name, request.asked_at = make(), name, time.monotonic()
            except Exception:
                request.asked_at -= _AWAITED_S  # it lapses, or the next click anywhere would try again
                raise
    with st.container(key=f"handed-{request.token}"):  # the page's style hides it
        st.download_button(request.name, request.content, request.name, on_click="ignore")
        st.html(_CLICK_ONCE.replace("TOKEN", request.token), unsafe_allow_javascript=True)


def download(
    title: str,
    make: Callable[[], bytes | str],
    name: str,
    small: bool = False,
    help: str | None = None,
    counts_once: bool = False,
    key: str | None = None,
) -> None:
    """The file is made only when it is asked for, from what the controls say at that click.

    Streamlit's own button would make it from the page as it was last drawn, and gives a 404 if the page is being drawn
    again. So this one reruns the page, which then holds the file for a while in a hidden button, and clicks that.
    With `counts_once`, a double click makes one file, as it must where making one is entered in a history.
    A button whose file's name follows the controls needs a `key`, or a click just after a change would be lost.
    """
    request = st.session_state.get("file-request")
    if request and request.has_lapsed:
        request = st.session_state["file-request"] = None
    with st.container(width="content", gap=None):
        st.button(
            title,
            f"download-{key or name}",
            help=help,
            on_click=frame.callback(_ask, key or name, counts_once),
            icon=":material/download:",
            size="small" if small else None,
        )
        if request and request.button == (key or name):
            with frame.guarded():
                _hand_over(request, make, name)
