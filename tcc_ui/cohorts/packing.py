"""Packing a study into one file, and unpacking one. The file stays on the app's machine, whatever its size."""

import time
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from tcc_core import outputs
from tcc_core.errors import TccError
from tcc_core.handing import archive, packing, unpacking
from tcc_core.handing.disclosure import Disclosure
from tcc_core.progress import Progress
from tcc_core.records.cohorts import Cohort
from tcc_core.storage import cohort_store
from tcc_ui import background, browsing, files, frame, show
from tcc_ui.cohorts import disclosure, exporting
from tcc_ui.text import plain


@dataclass(frozen=True)
class _Order:
    cohort: str
    folder: Path | None
    disclosure: Disclosure
    with_audio: bool

    def carry_out(self, progress: Progress) -> tuple[packing.Packed, float]:
        """An earlier pack is never replaced, since it may be a backup. Also returns when it was done."""
        if self.folder is None or not self.folder.is_absolute() or not self.folder.is_dir():
            raise TccError("Give the whole path of a folder that exists, or choose one with Browse.")
        marks = ["deidentified"] * self.disclosure.deidentify + ["without-audio"] * (not self.with_audio)
        path = self.folder / f"{'-'.join([self.cohort, *marks])}.zip"
        path = outputs.free_name_beside(path) if path.exists() else path
        packed = packing.pack_cohort(cohort_store.load(self.cohort), path, self.disclosure, self.with_audio, progress)
        return packed, time.monotonic()


def _ask_for_pack(name: str) -> None:
    """The second half of a double click asks for nothing."""
    _, work = st.session_state.get(f"packing-{name}", (None, None))
    is_fresh = work and work.value and time.monotonic() - work.value[1] < files.DOUBLE_CLICK_S
    if not work or (work.done.is_set() and not is_fresh):
        st.session_state["pack-asked"] = name


def _outcome(order: _Order) -> None:
    """A file that was written is always reported, and so is that the controls have changed since."""
    ordered, work = st.session_state.get(f"packing-{order.cohort}", (None, None))
    if work is None or (work.error and ordered != order):
        return
    remark = st.caption("You may use the other pages meanwhile.")
    background.wait_for([work])
    remark.empty()
    if work.error:
        st.error(plain(work.error), icon=":material/error:")
        return
    packed, _ = work.value
    if ordered == order:
        st.success(plain(f"Wrote {packed.path}: {packed.description}. Only you can read it."), icon=":material/check:")
    else:
        show.warnings([f"{packed.path} was packed with other choices than those above: {packed.description}."])
    show.warnings(packed.warnings + packed.changes)


def show_pack(cohort: Cohort) -> None:
    show.heading(
        "One study in one file",
        "To move it to another machine, or to back it up: its data, history, plan, runs and checkpoints.",
    )
    with_audio = st.checkbox(
        "With the audio",
        value=True,
        key=f"pack-audio-{cohort.name}",
        help="Without it, the study can be analysed and exported, but not listened to or trained on.",
    )
    with st.container():
        chosen = disclosure.choose(cohort, "pack", can_leave_out=False)
        if chosen.deidentify:
            st.caption(packing.STAYS_BEHIND)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        folder = browsing.path_field("Folder to write it to", "pack-folder", help="On the machine that runs the app.")
        st.button(
            "Pack", type="primary", icon=":material/archive:", on_click=frame.callback(_ask_for_pack, cohort.name)
        )
    order = _Order(cohort.name, folder, chosen, with_audio)
    frame.callback(_begin_pack, order)()
    with st.container():
        _outcome(order)
    if chosen.deidentify:
        exporting.offer_key(cohort)


def _begin_pack(order: _Order) -> None:
    if st.session_state.pop("pack-asked", None) == order.cohort:
        st.session_state[f"packing-{order.cohort}"] = order, background.Work(order.carry_out).start()


def _begin_unpack(path: Path, name_key: str) -> None:
    """The second half of a double click finds the work begun, or its cohort there."""
    name = st.session_state[name_key].strip()
    ordered, work = st.session_state.get("unpacking", (None, None))
    is_repeat = ordered == (path, name) and work.value and name in cohort_store.names()
    if not work or (work.done.is_set() and not is_repeat):
        work = background.Work(lambda progress: unpacking.unpack_cohort(path, name, progress))
        st.session_state["unpacking"] = (path, name), work.start()


def _open(name: str) -> None:
    st.session_state["chosen-cohort"] = name


def _unpacked(path: Path, name: str) -> bool:
    """Shows how the unpacking of this file under this name went. Returns whether there was one."""
    ordered, work = st.session_state.get("unpacking", (None, None))
    if work is None:
        return False
    background.wait_for([work])
    if ordered != (path, name) or (work.value and name not in cohort_store.names()):
        return False
    if work.error:
        st.error(plain(work.error), icon=":material/error:")
        return True
    found: unpacking.Unpacked = work.value
    counts = f"{len(found.runs)} run(s) and {len(found.checkpoints)} checkpoint(s)"
    st.success(plain(f"Unpacked cohort {name}, with {counts}."), icon=":material/check:")
    show.notices(found.remarks)
    st.button("Open it", icon=":material/group:", on_click=frame.callback(_open, name))
    return True


def show_unpack() -> None:
    st.markdown("Open a study that was packed into one file, here or on another machine. Nothing is overwritten.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        path = browsing.path_field("The packed study", "unpack-file", (".zip",), "On the machine that runs the app.")
    if path is None:
        return
    with frame.guarded():
        with archive.reading(path) as reader:
            manifest = reader.manifest
        st.markdown(plain(f"It holds cohort {manifest.cohort}: {packing.describe(manifest)}."))
        name_key = f"unpack-name-{path}"
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Its name here", manifest.cohort, key=name_key).strip()
            st.button(
                "Unpack",
                type="primary",
                icon=":material/unarchive:",
                on_click=frame.callback(_begin_unpack, path, name_key),
            )
        if not _unpacked(path, name) and name.casefold() in map(str.casefold, cohort_store.names()):
            show.warnings([f"A cohort named {name} exists already: give this one another name."])
