"""Hearing a visit, with its kept speech marked."""

from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from tcc_core.audio import spans
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.cohorts.manifest import Cohort
from tcc_core.progress import Progress
from tcc_ui import background, show

if TYPE_CHECKING:
    from tcc_core.audio.recording import Recording

_PART_S = 300
"""The player gets this much at a time, so that an hour-long interview loads at once."""


def listen(cohort: Cohort) -> None:
    titles = [f"{visit.name} ({cohort.labels[visit.label]})" for visit in cohort.visits]
    left, right = st.columns(2)
    visit = cohort.visits[left.selectbox("Visit", range(len(titles)), format_func=titles.__getitem__)]
    file = visit.files[right.selectbox("File", range(len(visit.files)), format_func=lambda n: visit.files[n].name)]

    def hear(progress: Progress) -> "Recording":
        progress(0, f"Listening to {file.name}")
        from tcc_core.cohorts import features

        return features.hear(cohort, file)

    recording = background.latest("listen", (cohort.root, file.model_dump_json()), hear)
    from tcc_core.reporting import audio_figures

    show.chart(audio_figures.kept_speech(recording), "kept-speech")
    st.caption(
        f"{recording.speech_s:.0f} s of its {recording.wave.duration_s:.0f} s are kept as the participant's speech."
    )
    starts = range(0, int(recording.wave.duration_s) or 1, _PART_S)
    start_s = st.selectbox("Part", starts, format_func=lambda s: f"from {s} s") if len(starts) > 1 else 0
    part = [(start_s * RATE_HZ, min((start_s + _PART_S) * RATE_HZ, len(recording.wave)))]
    if st.toggle("Play only the kept speech", help="The interviewer should not be heard in it."):
        part = spans.intersect(part, recording.speech)
    if part:
        show.sound(np.concatenate([recording.read(*span) for span in part]))
    else:
        st.caption("No speech is kept in this part.")
