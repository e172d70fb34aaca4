"""The recorder that Collect uses, on Analyze. It needs only the page's own connection, and uses no codec."""

import secrets
import weakref
from collections.abc import Callable
from importlib.resources import files

import streamlit as st

from tcc_core import limits
from tcc_core.screens import uploads
from tcc_core.screens.messages import Reply, Sent
from tcc_ui import frame, server

_SCRIPT = (files("tcc_ui.analyze") / "simple_recorder.js").read_text(encoding="utf-8")
_BROKEN_OFF = "The recording was interrupted, and may have a gap. What was heard is kept."
_by_token: "weakref.WeakValueDictionary[str, SimpleRecorder]" = weakref.WeakValueDictionary()


class SimpleRecorder:
    """Hands over a WAV file, with any remark, however the recording ends."""

    def __init__(self, keep: Callable[[bytes, str | None], None]) -> None:
        self.keep, self.token = keep, secrets.token_urlsafe(24)
        self.last_kept = ""
        """The upload's name, since the browser may ask twice."""
        _by_token[self.token] = self

    def finish(self, remark: str | None) -> None:
        if (upload := uploads.drop(self.token)) and upload.samples:
            self.last_kept = upload.name
            self.keep(upload.wav(), remark)


def reply(sent: Sent) -> Reply:
    if (recorder := _by_token.get(sent.token)) is None:
        return {
            "is_unknown": True,
            "error": "The app has been restarted. When the page is back, press the button again.",
        }
    if sent.action == "begin":
        recorder.finish(_BROKEN_OFF)
        return {"upload": uploads.begin(sent.token, sent.rate_hz, limits.LIVE_S).name}
    if sent.upload != recorder.last_kept:
        if not uploads.is_whole(sent.token, sent.upload, sent.samples):
            return {"resend": True}
        recorder.finish(_BROKEN_OFF if sent.action == "broken" else None)
    return {}


def show(recorder: SimpleRecorder, is_shown: bool) -> None:
    """It stays on the page when it is hidden, so that it can end a recording that is under way."""
    data = {"address": server.recorder_address(), "token": recorder.token, "mostS": limits.LIVE_S, "isShown": is_shown}
    component = st.components.v2.component("simple_recorder", js=_SCRIPT)
    component(key="simple-recorder", data=data, on_news_change=frame.callback(lambda: None))
