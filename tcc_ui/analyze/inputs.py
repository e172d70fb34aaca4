"""The top of the Analyze page: which model, and which recordings."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from tcc_core import limits
from tcc_core.inference.scorer import Scorer
from tcc_ui import address, choices, frame, tabs
from tcc_ui.analyze import recorder, samples
from tcc_ui.analyze.shelf import Shelf, Take


def own_shelf() -> Shelf:
    tab = tabs.current()
    tab.shelf = tab.shelf or Shelf()
    return tab.shelf


def choose_checkpoints() -> dict[str, Scorer]:
    """One or two that can be used now."""
    found = choices.models()
    offered = next(iter(found), None)
    if frame.is_arrival() and offered != st.session_state.get("offered-checkpoint"):  # a model was saved meanwhile
        st.session_state["checkpoint"] = st.session_state["offered-checkpoint"] = offered
    address.hold(
        checkpoint=address.among("checkpoint", list(found), offered),
        beside=address.among("second-checkpoint", list(found), None),
    )

    def title(name: str) -> str:
        return found[name].title

    left, right = st.columns(2)
    first = left.selectbox(
        "Model",
        found,
        format_func=title,
        key="checkpoint",
        persist_state="session",
        help="Models that you save on the Train page appear here too. Specialists call them checkpoints.",
    )
    second = right.selectbox(
        "Beside it (optional)",
        found,
        None,
        title,
        key="second-checkpoint",
        persist_state="session",
        placeholder="Compare with a second model",
    )
    return choices.ready({name: found[name] for name in (first, second) if name})


def _take_uploads(shelf: Shelf, key: str) -> None:
    """Move the files to the shelf. Streamlit would otherwise hold every upload until the tab closes."""
    files = [file for file in st.session_state.get(key) or [] if isinstance(file, UploadedFile)]
    if not files:  # Streamlit also calls back with stand-ins for files that are gone
        return
    shelf.add(Take(file.name, file.getvalue()) for file in files)
    st.session_state.uploads += 1
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]


def sources(shelf: Shelf, chosen: dict[str, Scorer]) -> None:
    record, upload, sample = st.tabs(
        [":material/mic: Record", ":material/upload: Upload", ":material/smart_toy: Sample"]
    )
    with record, frame.guarded():
        recorder.microphone(shelf, next((name for name, scorer in chosen.items() if scorer.card), None))
    with upload:
        key = f"upload-{st.session_state.setdefault('uploads', 0)}"
        st.file_uploader(
            f"One or many recordings of up to {limits.RECORDING_S // 3600} hours: "
            "WAV, FLAC, MP3, Ogg, Opus, M4A, WebM, MP4 and other sound or video files",
            accept_multiple_files=True,
            key=key,
            on_change=frame.callback(_take_uploads, shelf, key),
        )
    with sample:
        st.caption("Synthetic voices, made by a computer. They show how the page works, and have no true label.")
        with st.container(horizontal=True):
            for name, read in samples.by_name().items():
                if st.button(name.replace("-", " ").capitalize(), icon=":material/play_arrow:"):
                    shelf.add_sample(f"{name}.flac", read())
