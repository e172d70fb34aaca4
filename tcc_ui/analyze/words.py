"""What was said in a recording on the Analyze page."""

from pathlib import PurePath

import numpy as np
import streamlit as st

from tcc_core.features.words.definitions import LANGUAGE_MEASURES, PASSAGE_READ
from tcc_core.features.words.measuring import measure, without_absent_fillers
from tcc_core.features.words.model_files import RECOGNISER
from tcc_core.features.words.transcripts import GIVEN, transcript_of
from tcc_core.records.recordings import INTERVIEW
from tcc_ui import background, fetching, frame, once, recognisers, show
from tcc_ui.analyze import measures
from tcc_ui.analyze.shelf import Shelf, Take
from tcc_ui.text import plain
from tcc_ui.transcript import Desk, show_transcript

_AS_CHOSEN = ""
"""The choice may have changed just before the click, so it is read when the page is next drawn."""


def _ask(take: Take, model: str | None) -> None:
    """With None, it stops."""
    take.wanted_recogniser, take.transcribing = model, None


@st.fragment(run_every=1)
def _watch(work: background.Work[None]) -> None:
    """A transcript may take minutes, in which the rest of the page stays in use."""
    if work.done.is_set():
        st.rerun()
    st.progress(work.fraction, plain(work.text))


def _start(shelf: Shelf, take: Take, model: str, language: str | None) -> None:
    """The request stands only while its model waits for a download."""
    is_wanted, take.wanted_recogniser = take.wanted_recogniser in (_AS_CHOSEN, model), None
    if is_wanted and RECOGNISER.find(model):
        shelf.transcribe(take, model, language)
        st.rerun()
    elif is_wanted:
        take.wanted_recogniser = model
        fetching.has_model(RECOGNISER, model)


def _language_measures(take: Take) -> None:
    file = take.as_file()
    if found := measure([file.but(task=INTERVIEW) if take.two_voices else file]):
        (found,) = without_absent_fillers([found])
        st.markdown(
            "**Language measures**",
            help="Point at a name for its meaning, and when it is measured. None has a normal range.",
        )
        shown = (each for each in LANGUAGE_MEASURES.values() if each.name != PASSAGE_READ)  # only a cohort has passages
        measures.show_cells({each: found.values.get(each.name) for each in shown})
        fillers = [] if found.origin == GIVEN else ["Fillers are counted only in transcripts that you give."]
        st.caption(plain(" ".join([f"From {found.words} words.", *found.reasons, *fillers])))


class Words:
    """A take's transcript as it stands when the page is drawn, since it may arrive at any moment."""

    def __init__(self, shelf: Shelf, take: Take) -> None:
        self.shelf, self.take, work = shelf, take, take.transcribing
        self.under_way = work if work and not work.done.is_set() else None
        self.transcript = transcript_of(take.as_file())

    def _controls(self, title: str) -> None:
        """Nothing is downloaded or started until the button is pressed."""
        take = self.take
        with st.container(horizontal=True, vertical_alignment="bottom"):
            model, language = recognisers.choose("analyze")
            if self.under_way:
                once.button("Stop", (take.number, "words"), on_click=frame.callback(_ask, take, None))
            else:
                once.button(
                    title, take.number, icon=":material/subtitles:", on_click=frame.callback(_ask, take, _AS_CHOSEN)
                )
        if self.under_way:
            _watch(self.under_way)
        elif take.transcribing and take.transcribing.error:
            st.error(plain(take.transcribing.error), icon=":material/error:")
        _start(self.shelf, take, model, language)

    def offer(self) -> None:
        """Above the segment's figure, while there are none."""
        if self.transcript:
            return
        st.markdown("**What was said.** Transcribe it, to see the words under the sound and to measure the language.")
        if self.take.recognised:
            st.caption("Its transcript was made for other turns or another channel. A new one will replace that.")
        elif self.take.two_voices:
            st.caption(
                "Choose the participant's voice first, since a transcript holds only for the turns it was made with."
            )
        self._controls("Transcribe")

    def _sound(self, start: int, stop: int) -> np.ndarray:
        shelf, take = self.shelf, self.take
        return background.latest("line", (take.number, start, stop), lambda _: shelf.recording(take).read(start, stop))

    def show(self) -> None:
        take, transcript = self.take, self.transcript
        if transcript is None:
            return
        show.heading("What was said")
        desk = Desk(str(take.number), PurePath(take.name).stem, take.duration_s, self._sound, take.correct)
        show_transcript(transcript, desk)
        _language_measures(take)
        if transcript.recognised and transcript.is_corrected and not self.under_way:
            st.caption("To transcribe it again, first discard your corrections.")
        elif transcript.recognised:
            self._controls("Transcribe again")
