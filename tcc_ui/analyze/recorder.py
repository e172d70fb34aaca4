"""The microphone, by two routes: live through WebRTC, or recorded in the browser and then sent."""

import json
import logging
import time
from urllib.parse import urlsplit

import streamlit as st
from streamlit_webrtc import WebRtcMode, create_audio_sink_track, webrtc_streamer

from tcc_core import limits
from tcc_core.models import checkpoint
from tcc_core.reporting import audio_figures
from tcc_ui import background, network, show
from tcc_ui.analyze.live import Recorder
from tcc_ui.analyze.shelf import Shelf, Take

# Browsers clean a voice up for calls, which changes the very things that a model listens to.
RAW = {"echoCancellation": False, "noiseSuppression": False, "autoGainControl": False}
# st.audio_input has no switch for that, so its request for the microphone is amended.
_FORCE_RAW = f"""<script>(() => {{
  const devices = navigator.mediaDevices;
  if (!devices || devices.tccRaw) return;
  devices.tccRaw = true;
  const ask = devices.getUserMedia.bind(devices);
  devices.getUserMedia = (wanted) => ask({{...wanted, audio: {{...wanted.audio, ...{json.dumps(RAW)}}}}});
}})()</script>"""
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


def _keep(shelf: Shelf, wav: bytes, remark: str | None = None) -> None:
    shelf.add([Take(time.strftime("Recording at %H.%M.%S"), wav, from_microphone=True, note=remark)])


@st.fragment(run_every=0.3)
def _meter(shelf: Shelf, recorder: Recorder, name: str | None, began: float, takes: int) -> None:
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
        st.session_state["catching-up"] = background.Work(lambda _: live.catch_up(checkpoint.load(name))).start()
    minutes, seconds = divmod(int(live.duration_s), 60)
    st.markdown(
        f":red[:material/radio_button_checked:] **Speak now.** {minutes}:{seconds:02} recorded, with "
        f"{live.speech_s:.0f} s of speech."
    )
    st.progress(min(max(1 + live.level_db / 60, 0.0), 1.0), "Microphone level")
    if result := live.result:
        st.markdown(f"Score so far: **{result.score:.2f}** (provisional)")
        show.chart(audio_figures.scores([result]), "live-scores")


def _live(shelf: Shelf, name: str | None) -> None:
    network.offer_loopback()
    recorder = st.session_state.setdefault("recorder", Recorder(lambda wav, remark: _keep(shelf, wav, remark)))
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
    if state.playing or state.signalling or recorder.live:
        with st.container():
            _meter(shelf, recorder, name, time.monotonic(), len(shelf.takes))
    else:
        st.session_state.pop("catching-up", None)


def _simple(shelf: Shelf) -> None:
    def keep() -> None:
        if recorded := st.session_state["simple-recording"]:
            _keep(shelf, recorded.getvalue())

    st.html(_FORCE_RAW, unsafe_allow_javascript=True)
    st.audio_input("Press the microphone, speak, and press it again", key="simple-recording", on_change=keep)


def microphone(shelf: Shelf, name: str | None) -> None:
    """`name` is the checkpoint that scores while the user speaks."""
    if not allows_microphone(st.context.url or ""):
        show.warnings([NEEDS_HTTPS])
        return
    st.caption(
        f"Speak for half a minute or more, up to {limits.LIVE_S // 60} minutes. Nothing is stored unless you save it."
    )
    place = st.container()
    simple = st.toggle(
        "Use the simple recorder", help="For when the live one cannot connect. Scores come when you stop."
    )
    with place:
        if not simple:
            try:
                _live(shelf, name)
                return
            except Exception:  # it leans on Streamlit's internals, and the other route does not
                logging.getLogger(__name__).exception("The live recorder could not start")
                st.caption("The live recorder could not start, so this is the simple one.")
        _simple(shelf)
