"""Forgetting a recording. One that exists nowhere else goes only once the user has confirmed that."""

import streamlit as st

from tcc_ui import background, once
from tcc_ui.analyze.shelf import Shelf, Take
from tcc_ui.text import plain

_HELP = "Forget this recording and its scores."


def _is_confirmed(take: Take) -> bool:
    with st.popover("Discard", icon=":material/delete:", help=_HELP, key=once.key("Discard?", take.number)):
        st.markdown(
            f"**{plain(take.name)}** has not been saved into a cohort. Unless you have downloaded its audio, it "
            "exists nowhere else, and cannot be brought back."
        )
        return once.button("Discard it for good", take.number, type="primary")


def offer(shelf: Shelf, take: Take) -> None:
    if take.from_microphone and not take.last_save:
        is_asked_for = _is_confirmed(take)
    else:
        is_asked_for = once.button("Discard", take.number, icon=":material/delete:", help=_HELP)
    if is_asked_for:
        shelf.remove([take])
        background.forget("segment", "pitch", "pushes", "voice-part", "voices", "proposal", "line")
        st.rerun()
