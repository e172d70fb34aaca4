"""Offering the models that are not on this machine yet. Nothing is downloaded unless the user asks."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from tcc_core.errors import TccError
from tcc_core.features import encoder_files
from tcc_core.features.words.model_files import ModelKind
from tcc_core.inference.scorer import Download
from tcc_core.progress import Progress
from tcc_core.records.models import ExtractorRef
from tcc_ui import background, browsing, show
from tcc_ui.text import plain

_under_way: dict[str, background.Work[object]] = {}
"""For all users, so that a reloaded page finds its download again, and none is begun twice."""


def _offer(
    name: str,
    facts: str,
    download: Callable[[Progress], object],
    copy_title: str,
    use_copy: Callable[[Path, Progress], object],
    suffixes: tuple[str, ...] = (),
) -> None:
    with st.container(border=True):
        st.markdown(f"{plain(facts)} No audio and no words are sent.")
        is_busy = name in _under_way
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if st.button(f"Download {plain(name)}", icon=":material/download:", disabled=is_busy):
                _under_way[name] = background.Work(download).start()
            path = browsing.path_field(copy_title, f"copy-of-{name}", suffixes)
            if st.button("Use this copy", f"use-{name}", disabled=is_busy or not path) and path:
                _under_way[name] = background.Work(lambda progress: use_copy(path, progress)).start()
        if work := _under_way.get(name):
            background.wait_for([work])
            st.session_state[f"fault-of-{name}"] = work.error
            _under_way.pop(name, None)
            st.rerun()
        show.warnings(filter(None, [st.session_state.pop(f"fault-of-{name}", None)]))


def offer(model: Download, about: str) -> None:
    copy_title, suffix = f"Or the path of {model.file_name}", Path(model.file_name).suffix
    _offer(model.title, f"{model.offer} {about}", model.fetch, copy_title, model.install, (suffix,))


def has_encoder(name: str | None, trained_with: "ExtractorRef | None" = None) -> bool:
    """By hub name or folder, or else the usual one. Where it is missing, this offers it."""
    from tcc_core.features import encoder

    try:
        if trained_with and encoder.is_at_hand(trained_with):
            return True
        if not trained_with and (folder := encoder_files.find(name)):
            encoder_files.check_folder(folder)
            return True
    except TccError as error:
        show.warnings([error.sentence])
        return False
    size = (
        f"{encoder_files.DOWNLOAD_MB} MB"
        if name in (None, encoder_files.HUB_NAME)
        else "its page there gives the size and licence"
    )
    _offer(
        name or "the encoder",
        f"This model needs {name or encoder_files.HUB_NAME}, which is not on this machine yet. "
        f"It comes once from huggingface.co ({size}).",
        lambda progress: encoder.load(name, progress),
        "Or a folder that holds it",
        lambda folder, _: encoder.choose(folder, name),
    )
    return False


def has_model(kind: ModelKind, name: str | None) -> bool:
    """A recogniser or a sentence encoder, by hub name or folder, or else the usual one. A missing one is offered."""
    if kind.find(name):
        return True
    wanted = name or kind.usual
    _offer(
        wanted.rpartition("/")[2],
        kind.offer(wanted),
        lambda progress: kind.download(wanted, progress),
        "Or a folder that holds it",
        lambda folder, _: kind.use_copy(folder, wanted),
    )
    return False
