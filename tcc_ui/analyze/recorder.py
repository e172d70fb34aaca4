"""The microphone, by two routes: live through WebRTC, or simply sent as it is."""

import logging
import time
from urllib.parse import urlsplit

import streamlit as st
from streamlit_webrtc import WebRtcMode, create_audio_sink_track, webrtc_streamer

from tcc_core import limits
from tcc_core.cores import Urgency
from tcc_core.models import checkpoint
from tcc_core.reporting import audio_figures
from tcc_ui import background, network, show
from tcc_ui.analyze import simple_recorder
from tcc_ui.analyze.shelf import Shelf

# Browsers clean a voice up for calls, which changes the very things that a model listens to.
RAW = {"echoCancellation": False, "noiseSuppression": False, "autoGainControl": False}
NEEDS_HTTPS = (
    "Browsers allow the microphone only on localhost or over HTTPS, and this page is on neither. Uploads still work."
)
_CONNECT_WITHIN_S = 8


def allows_microphone(url: str) -> bool:
    address = urlsplit(url)
    host = address.hostname or "localhost"
    return (
        address.scheme == "https"
        or host in ("localhost", "::1")
        or host.startswith("127.")
        or host.endswith(".localhost")
    )


@st.fragment(run_every=0.3)
def _meter(shelf: Shelf, name: str | None, began: float, takes: int) -> None:
    recorder = shelf.recorder
    recorder.check_line()
    if len(shelf.takes) != takes:
        st.rerun()
    if (live := recorder.live) is None:
        if recorder.full:
            st.markdown("The recording has ended. Press **Stop** to release the microphone.")
        elif time.monotonic() - began > _CONNECT_WITHIN_S:
            show.warnings(
                ["No sound is arriving. Allow the microphone if the browser asks, or use the simple recorder."]
            )
        else:
            st.markdown("Connecting: wait for **Speak now**.")
        return
    work = st.session_state.get("catching-up")
    if name and (work is None or (work.done.is_set() and live.duration_s - st.session_state.caught_up_s >= 1)):
        st.session_state.caught_up_s = live.duration_s
        st.session_state["catching-up"] = background.Work(
            lambda _: live.catch_up(checkpoint.load(name, shelf.device)), Urgency.RECORDING
        ).start()
    minutes, seconds = divmod(int(live.duration_s), 60)
    st.markdown(
        f":red[:material/radio_button_checked:] **Speak now.** {minutes}:{seconds:02} recorded, with "
        f"{live.speech_s:.0f} s of speech."
    )
    st.progress(min(max(1 + live.level_db / 60, 0.0), 1.0), "Microphone level")
    if result := live.result:
        st.markdown(f"Score so far: **{result.score:.2f}** (provisional)")
        show.chart(audio_figures.scores([result]), "live-scores")


def _live(shelf: Shelf, name: str | None) -> bool:
    """Whether it is recording."""
    network.offer_loopback()
    recorder = shelf.recorder
    state = webrtc_streamer(
        "microphone",
        WebRtcMode.SENDONLY,
        rtc_configuration=network.NO_STUN,
        media_stream_constraints={"audio": RAW, "video": False},
        sink_audio_track=create_audio_sink_track(recorder.on_frame, "microphone", recorder.on_ended),
        media_toggle_controls=False,
        translations={
            "start": "Start recording",
            "stop": "Stop",
            "select_device": "Choose microphone",
            "media_api_not_available": NEEDS_HTTPS,
        },
    ).state
    if state.signalling and not recorder.live:
        recorder.awaits_sound = True
    if state.playing or state.signalling or recorder.live:
        with st.container():
            _meter(shelf, name, time.monotonic(), len(shelf.takes))
        return state.playing
    st.session_state.pop("catching-up", None)
    if recorder.awaits_sound:
        show.warnings(["The live recorder stopped before any sound arrived. If that repeats, use the simple recorder."])
    return False


def microphone(shelf: Shelf, name: str | None) -> None:
    """`name` is the checkpoint that scores while the user speaks."""
    if not allows_microphone(st.context.url or ""):
        show.warnings([NEEDS_HTTPS])
        return
    st.caption(
        f"Speak for half a minute or more, up to {limits.LIVE_S // 60} minutes. Nothing is stored unless you save it."
    )
    recording_live, is_simple = False, bool(st.session_state.get("use-simple-recorder"))
    with st.container(gap=None):
        with st.container():
            if is_simple:
                shelf.recorder.finish(
                    "The recorder was changed during the recording. What was said until then is kept."
                )
            else:
                try:
                    recording_live = _live(shelf, name)
                except Exception:  # it leans on Streamlit's internals, and the other route does not
                    logging.getLogger(__name__).exception("The live recorder could not start")
                    st.caption("The live recorder could not start, so this is the simple one.")
                    is_simple = True
        simple_recorder.show(shelf.simple_recorder, is_simple)
    st.toggle(
        "Use the simple recorder",
        key="use-simple-recorder",
        persist_state="session",
        disabled=recording_live,
        help="It keeps the sound without loss, and works where the live one cannot connect. Scores come when you stop.",
    )
