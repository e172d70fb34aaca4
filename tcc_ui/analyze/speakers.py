"""Telling two voices on one microphone apart, for a recording that has no turns."""

import dataclasses
from pathlib import PurePath

import streamlit as st

from tcc_core.audio import speakers
from tcc_core.progress import Progress
from tcc_core.records.recordings import Turn, Turns
from tcc_core.turns.writing import RTTM_LIMIT, to_rttm, to_textgrid
from tcc_ui import background, frame, once, voices
from tcc_ui.analyze.shelf import Shelf, Take
from tcc_ui.files import download

_FOUND = {
    speakers.TWO_VOICES: "**Two voices were found.** ",
    speakers.MAYBE_TWO_VOICES: "**There may be two voices.** ",
}


def _downloads(take: Take, turns: list[Turn], duration_s: float) -> None:
    stem = PurePath(take.name).stem
    download("RTTM", lambda: to_rttm(take.name, turns), f"{stem}.rttm", small=True, help=RTTM_LIMIT)
    download("TextGrid", lambda: to_textgrid(turns, duration_s), f"{stem}.TextGrid", small=True)


def _ask(shelf: Shelf, take: Take) -> None:
    def describe(progress: Progress) -> voices.Split:
        recording = shelf.recording(take)
        blocks = speakers.describe_voices(recording, progress)
        return voices.Split(recording, blocks, speakers.propose(blocks, 2))

    split = background.latest("voices", take.number, describe)
    proposal, chosen = voices.choose(split, take.marks, str(take.number))
    if chosen:
        shelf.restrict(take, dataclasses.replace(take.selection, confirmed=proposal.confirmed(chosen)))
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        if once.button("It is one person", take.number, help="Keeps the whole recording."):
            shelf.restrict(take, dataclasses.replace(take.selection, is_one_voice=True)).asks_for_voices = False
            st.rerun()
        _downloads(take, proposal.turns, split.recording.wave.duration_s)


def _confirmed(shelf: Shelf, take: Take, turns: Turns) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Only **{voices.title(turns.participant)}** is scored and measured, as you confirmed.")
        if once.button("Undo", take.number, icon=":material/undo:"):
            shelf.restrict(take, dataclasses.replace(take.selection, confirmed=None)).asks_for_voices = True
            st.rerun()
        _downloads(take, turns.turns, take.duration_s)


def show_voices(shelf: Shelf, take: Take) -> None:
    if confirmed := take.selection.confirmed:
        with st.container(border=True), frame.guarded():
            _confirmed(shelf, take, confirmed)
        return
    if not (take.two_voices or take.asks_for_voices) or take.selection.turns or not take.is_speech:
        return
    with st.container(border=True), frame.guarded():
        found = _FOUND.get(take.two_voices or "", "")
        st.markdown(f"{found}Listen, and choose the participant. Until you do, the results below are of everyone.")
        _ask(shelf, take)
