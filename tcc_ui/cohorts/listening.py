"""Hearing a visit, with its kept speech marked."""

import numpy as np
import streamlit as st

from tcc_core import spans
from tcc_core.audio.recording import Recording, load_recording
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.progress import Progress
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile
from tcc_core.reporting import audio_figures
from tcc_ui import background, show

_PART_S = 300
"""The player gets this much at a time, so that an hour-long interview loads at once."""


def listen(cohort: Cohort) -> None:
    visits = [visit for visit in cohort.visits if visit.files]
    if not visits:
        st.markdown("No visit has a recording.")
        return
    left, right = st.columns(2)
    visit = visits[left.selectbox("Visit", range(len(visits)), format_func=lambda n: visits[n].name)]
    file = visit.files[right.selectbox("File", range(len(visit.files)), format_func=lambda n: visit.files[n].name)]
    play(cohort, file)


def opened(cohort: Cohort, file: AudioFile) -> Recording:
    def load(progress: Progress) -> "Recording":
        progress(0, f"Opening {file.name}")
        return load_recording(cohort, file)

    return background.latest("listen", (cohort.root, file.model_dump_json(exclude={"corrected_words"})), load)


def play(cohort: Cohort, file: AudioFile) -> None:
    recording = opened(cohort, file)
    show.chart(audio_figures.kept_speech(recording), "kept-speech")
    st.caption(
        f"{recording.speech_s:.0f} s of its {recording.wave.duration_s:.0f} s are kept as the participant's speech."
    )
    starts = range(0, int(recording.wave.duration_s) or 1, _PART_S)
    start_s = st.selectbox("Part", starts, format_func=lambda s: f"from {s} s") if len(starts) > 1 else 0
    part = [(start_s * RATE_HZ, min((start_s + _PART_S) * RATE_HZ, len(recording.wave)))]
    if st.toggle("Play only the kept speech", True, help="The interviewer should not be heard in it."):
        part = spans.intersect(part, recording.speech)
    if part:
        show.sound(np.concatenate([recording.read(*span) for span in part]))
    else:
        st.caption("No speech is kept in this part.")
