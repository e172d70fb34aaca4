"""Choosing a file or a folder on the machine that runs the app, by typing or by browsing."""

import contextlib
from pathlib import Path

import streamlit as st

from tcc_core.audio.folders import on_disk, storable
from tcc_ui import frame, show

_MOST_SHOWN = 2000


def _entries(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Folders first."""
    found = []
    with contextlib.suppress(OSError):
        visible = [path for path in folder.iterdir() if not path.name.startswith((".", "~$"))]
        found = [path for path in visible if path.suffix.lower() in suffixes or path.is_dir()]
    return sorted(found, key=lambda path: (not path.is_dir(), path.name.casefold()))[:_MOST_SHOWN]


def _browser(key: str, suffixes: tuple[str, ...], typed: Path | None) -> None:
    starts = [typed, *typed.parents] if typed and typed.is_absolute() else []
    here = st.session_state.get(f"{key}-here") or next(filter(Path.is_dir, starts), Path.home())
    entries = {storable(path.name) + ("/" if path.is_dir() else ""): path for path in _entries(here, suffixes)}

    def go(folder: Path) -> None:
        st.session_state[f"{key}-here"] = folder

    def take(path: Path) -> None:
        st.session_state.update({key: storable(str(path)), f"{key}-here": None, f"{key}-browser": False})

    def open_entry() -> None:
        if path := entries.get(st.session_state[f"{key}-entry"]):
            (go if path.is_dir() else take)(path)
        st.session_state[f"{key}-entry"] = None

    st.text(storable(str(here)))
    title = "Open a folder, or choose a table" if suffixes else "Open a folder"
    st.selectbox(title, entries, None, key=f"{key}-entry", on_change=frame.callback(open_entry), width=420)
    with st.container(horizontal=True):
        st.button("Up", f"{key}-up", icon=":material/arrow_upward:", on_click=frame.callback(go, here.parent))
        st.button("Use this folder", f"{key}-use", type="primary", on_click=frame.callback(take, here))


def path_field(title: str, key: str, suffixes: tuple[str, ...] = (), help: str | None = None) -> Path | None:
    """A box with a Browse button, for a horizontal container. Files with these `suffixes` can be chosen too."""
    typed = show.path_input(title, key, persist_state="session", help=help)
    browser = st.popover("Browse", icon=":material/folder_open:", key=f"{key}-browser", on_change="rerun")
    if browser.open:
        with browser, frame.guarded():
            _browser(key, suffixes, typed)
    return typed and on_disk(typed)
