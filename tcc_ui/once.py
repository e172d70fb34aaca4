"""Buttons that a double click presses once.

Once a button has done its work, the page moves, and the second click would land on whatever has taken its place: the
same button of the next run, or Cancel where Resume was. Two things prevent that. The button's key names its subject,
so Streamlit drops a click that was aimed at one which has gone. And the browser drops a second click at the same spot
within 0.9 s, if either click is on such a button. The server cannot judge that, since a busy one gets clicks late.
"""

from typing import Any

import streamlit as st

from tcc_core import workspace

SCRIPT = """<script>(() => {
  if (window.tccOnce) return;
  window.tccOnce = true;
  const isGuarded = (event) => Boolean(event.target.closest?.("[class*=st-key-once-]"));
  let last = null;
  const check = (event) => {
    if (event.type === "click" && !event.detail) return;  // from the keyboard, or from a script
    const isSecond = last && event.timeStamp - last.at < 900
      && Math.hypot(event.clientX - last.x, event.clientY - last.y) < 16;
    if (isSecond && (last.isGuarded || isGuarded(event))) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.type === "click") {
      last = { at: event.timeStamp, x: event.clientX, y: event.clientY, isGuarded: isGuarded(event) };
    }
  };
  for (const type of ["pointerdown", "mousedown", "click"]) window.addEventListener(type, check, true);
})()</script>"""


def key(title: str, subject: object) -> str:
    """For any other widget, such as a form's button. `subject` is JSON-like, and names what it acts on."""
    return f"once-{workspace.digest(title, subject)}"


def button(title: str, subject: object, **options: Any) -> bool:
    """As `st.button`, for one that deletes, undoes or starts something."""
    return st.button(title, key(title, subject), **options)
