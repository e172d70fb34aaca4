"""Hearing the voices of a proposal, correcting it, and choosing the participant's."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import streamlit as st

from tcc_core.audio.recording import Recording
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.records.recordings import REMOVED, Turn
from tcc_core.reporting import audio_figures
from tcc_ui import background, frame, once, show

if TYPE_CHECKING:
    from tcc_core.audio.speakers import Proposal
    from tcc_core.audio.voiceprints import Blocks

_LONGEST_MARK_S = 120


class Split(NamedTuple):
    recording: Recording
    blocks: "Blocks"
    proposal: "Proposal"
    """Before any marks."""


def title(voice: str) -> str:
    return "Doubtful" if voice == REMOVED else voice.replace("voice", "Voice ")


def _choice(recording: Recording, proposal: "Proposal", key: str, suggestion: str | None) -> str | None:
    """The voice whose button was pressed."""
    chosen = None
    for column, voice in zip(st.columns(len(proposal.voices)), proposal.voices, strict=True):
        with column:
            hint = " :blue-badge[suggested]" if voice == suggestion else ""
            st.markdown(f"**{title(voice)}**, {proposal.seconds_of(voice):.0f} s{hint}")
            show.sound(np.concatenate([recording.read(*span) for span in proposal.sample_of(voice)]))
            kind = "primary" if voice == suggestion else "secondary"
            if once.button(f"{title(voice)} is the participant", key, type=kind):
                chosen = voice
    titles = {voice: title(voice) for voice in [*proposal.voices, REMOVED]}
    show.chart(audio_figures.who_speaks(proposal.turns, titles, recording.wave.duration_s), "who-speaks")
    st.caption(f"Doubtful stretches ({proposal.seconds_of(REMOVED):.0f} s) are given to nobody.")
    return chosen


def _marking(split: Split, marks: list[Turn], key: str) -> None:
    from tcc_core.audio import speakers

    def mark(turn: Turn) -> None:
        speakers.marked_blocks(split.blocks, [turn], 2)
        if turn not in marks[-1:]:
            marks.append(turn)

    def unmark() -> None:
        del marks[-1:]

    st.caption("Choose a stretch in which one person speaks, and listen to it. A mark changes only that stretch.")
    duration_s = round(split.recording.wave.duration_s, 1)
    with st.container(horizontal=True):
        start_s = st.number_input("From (s)", 0.0, duration_s, 0.0, 1.0, "%.1f", f"mark-{key}-from")
        length_s = st.number_input("For how long (s)", 0.5, float(_LONGEST_MARK_S), 3.0, 1.0, "%.1f", f"mark-{key}-for")
    end_s = start_s + length_s
    show.sound(split.recording.read(round(start_s * RATE_HZ), round(end_s * RATE_HZ)))
    with st.container(horizontal=True):
        for voice in map(speakers.voice_name, range(2)):
            once.button(f"This is {title(voice)}", key, on_click=frame.callback(mark, Turn(start_s, end_s, voice)))
        once.button("Undo the last mark", (key, len(marks)), disabled=not marks, on_click=frame.callback(unmark))
    if marks:
        marked = (f"{start:.1f} to {end:.1f} s is {title(voice)}" for start, end, voice, _ in marks)
        st.caption(f"Marked: {'; '.join(marked)}.")
    st.checkbox(
        "Also sort the rest again from my marks",
        key=f"mark-{key}-again",
        help="Use it if much is wrong, with about 5 s of each voice marked. It says how much else has changed.",
    )


def choose(split: Split, marks: list[Turn], key: str, suggestion: str | None = None) -> tuple["Proposal", str | None]:
    """The proposal with the user's marks, which this adds to `marks`, and the voice that was chosen, if one was."""
    from tcc_core.audio import speakers

    given, sorts_again = tuple(marks), bool(st.session_state.get(f"mark-{key}-again"))
    proposal = background.latest(
        "marked",
        (key, id(split.proposal), given, sorts_again),
        lambda _: speakers.with_marks(split.blocks, split.proposal, given, sorts_again),
    )
    chosen, is_renumbered = None, sorts_again and bool(given)
    with st.container():
        show.warnings(proposal.warnings)
        if len(proposal.voices) > 1:
            chosen = _choice(split.recording, proposal, key, None if is_renumbered else suggestion)
    with st.expander("Correct it: mark a stretch as one person's", icon=":material/edit:"):
        _marking(split, marks, key)
    return proposal, chosen
