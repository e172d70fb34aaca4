"""Telling two voices on one microphone apart, for a recording that has no turns."""

import dataclasses
from pathlib import PurePath

import streamlit as st

from tcc_core.audio import speakers
from tcc_core.audio.recording import Recording
from tcc_core.audio.voiceprints import Blocks
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.progress import Progress
from tcc_core.records.recordings import Turn, Turns
from tcc_core.turns.writing import RTTM_LIMIT, to_rttm, to_textgrid
from tcc_ui import background, frame, once, show, voices
from tcc_ui.analyze.shelf import Shelf, Take
from tcc_ui.files import download

_LONGEST_MARK_S = 120


def _downloads(take: Take, turns: list[Turn], duration_s: float) -> None:
    stem = PurePath(take.name).stem
    download("RTTM", lambda: to_rttm(take.name, turns), f"{stem}.rttm", small=True, help=RTTM_LIMIT)
    download("TextGrid", lambda: to_textgrid(turns, duration_s), f"{stem}.TextGrid", small=True)


def _marking(take: Take, recording: "Recording", blocks: "Blocks") -> None:
    def mark(turn: Turn) -> None:
        speakers.marked_blocks(blocks, [turn], 2)
        if turn not in take.marks[-1:]:
            take.marks = (*take.marks, turn)

    def unmark() -> None:
        take.marks = take.marks[:-1]

    st.caption("Choose a stretch in which one person speaks, and listen to it. About 5 s of each voice helps most.")
    duration_s, key = round(recording.wave.duration_s, 1), f"mark-{take.number}"
    with st.container(horizontal=True):
        start_s = st.number_input("From (s)", 0.0, duration_s, 0.0, 1.0, "%.1f", f"{key}-from")
        length_s = st.number_input("For how long (s)", 0.5, float(_LONGEST_MARK_S), 3.0, 1.0, "%.1f", f"{key}-for")
    end_s = start_s + length_s
    show.sound(recording.read(round(start_s * RATE_HZ), round(end_s * RATE_HZ)))
    with st.container(horizontal=True):
        for voice in map(speakers.voice_name, range(2)):
            turn = Turn(start_s, end_s, voice)
            once.button(f"This is {voices.title(voice)}", take.number, on_click=frame.callback(mark, turn))
        last_mark = take.number, len(take.marks)
        once.button("Undo the last mark", last_mark, disabled=not take.marks, on_click=frame.callback(unmark))
    if take.marks:
        marked = (f"{start:.1f} to {end:.1f} s is {voices.title(voice)}" for start, end, voice, _ in take.marks)
        st.caption(f"Marked: {'; '.join(marked)}.")


def _ask(shelf: Shelf, take: Take) -> None:
    def describe(progress: Progress) -> tuple["Recording", "Blocks"]:
        recording = shelf.recording(take)
        return recording, speakers.describe_voices(recording, progress)

    recording, blocks = background.latest("voices", take.number, describe)
    marks = take.marks
    proposal = background.latest("proposal", (take.number, marks), lambda _: speakers.propose(blocks, 2, marks))
    if len(proposal.voices) == 1:
        show.warnings(proposal.warnings)
    elif chosen := voices.choose(recording, proposal, str(take.number)):
        shelf.restrict(take, dataclasses.replace(take.selection, confirmed=proposal.confirmed(chosen)))
        st.rerun()
    with st.expander("Correct it: mark a stretch as one person's", icon=":material/edit:"):
        _marking(take, recording, blocks)
    with st.container(horizontal=True, vertical_alignment="center"):
        if once.button("It is one person", take.number, help="Keeps the whole recording."):
            shelf.restrict(take, dataclasses.replace(take.selection, is_one_voice=True)).asks_for_voices = False
            st.rerun()
        _downloads(take, proposal.turns, recording.wave.duration_s)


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
    if not (take.has_two_voices or take.asks_for_voices) or take.selection.turns or not take.is_speech:
        return
    with st.container(border=True), frame.guarded():
        found = "**Two voices were found.** " if take.has_two_voices else ""
        st.markdown(f"{found}Listen, and choose the participant. Until you do, the results below are of everyone.")
        _ask(shelf, take)
