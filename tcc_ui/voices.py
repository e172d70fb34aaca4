"""Hearing the voices of a proposal, and choosing the participant's."""

from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from tcc_core.audio.recording import Recording
from tcc_core.records.recordings import REMOVED
from tcc_core.reporting import audio_figures
from tcc_ui import once, show

if TYPE_CHECKING:
    from tcc_core.audio.speakers import Proposal


def title(voice: str) -> str:
    return "Doubtful" if voice == REMOVED else voice.replace("voice", "Voice ")


def choose(recording: "Recording", proposal: "Proposal", key: str, suggestion: str | None = None) -> str | None:
    """The voice whose button was pressed."""

    show.warnings(proposal.warnings)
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
