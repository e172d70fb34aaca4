"""What was said in a recording on the Analyze page."""

from pathlib import PurePath

import numpy as np
import streamlit as st

from tcc_core.features.words.definitions import LANGUAGE_MEASURES, PASSAGE_READ
from tcc_core.features.words.measuring import measure, without_absent_fillers
from tcc_core.features.words.model_files import RECOGNISER
from tcc_core.features.words.transcripts import transcript_of
from tcc_core.records.recordings import INTERVIEW
from tcc_ui import background, fetching, frame, once, recognisers, show
from tcc_ui.analyze import measures
from tcc_ui.analyze.shelf import Shelf, Take
from tcc_ui.text import plain
from tcc_ui.transcript import Desk, show_transcript


def _ask(take: Take, wants_words: bool) -> None:
    take.wants_words, take.transcribing, take.awaited = wants_words, None, None


def _offer(shelf: Shelf, take: Take, title: str) -> None:
    """Nothing is downloaded or started until the button is pressed."""
    is_busy = bool(take.transcribing and not take.transcribing.done.is_set())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model, language = recognisers.choose("analyze")
        if is_busy:
            once.button("Stop", (take.number, "words"), on_click=frame.callback(_ask, take, False))
        else:
            once.button(title, take.number, icon=":material/subtitles:", on_click=frame.callback(_ask, take, True))
    if take.transcribing and take.transcribing.error:
        st.error(plain(take.transcribing.error), icon=":material/error:")
    if take.wants_words and fetching.has_model(RECOGNISER, model):
        shelf.transcribe(take, model, language)
        st.rerun()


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
        st.caption(plain(" ".join([f"From {found.words} words.", *found.reasons])))


def offer_words(shelf: Shelf, take: Take) -> None:
    """Above the segment's figure, while there are none."""
    if transcript_of(take.as_file()) is None:
        st.markdown("**What was said.** Transcribe it, to see the words under the sound and to measure the language.")
        if take.recognised:
            st.caption("Its transcript was made for other turns, or another channel, and is not used.")
        _offer(shelf, take, "Transcribe")


def show_words(shelf: Shelf, take: Take) -> None:
    if (transcript := transcript_of(take.as_file())) is None:
        return

    def sound(start: int, stop: int) -> np.ndarray:
        return background.latest("line", (take.number, start, stop), lambda _: shelf.recording(take).read(start, stop))

    show.heading("What was said")
    show_transcript(transcript, Desk(str(take.number), PurePath(take.name).stem, take.duration_s, sound, take.correct))
    _language_measures(take)
    if transcript.recognised and not any(line.is_corrected for line in transcript.lines):
        _offer(shelf, take, "Transcribe again")


def finish(take: Take) -> None:
    """Call this last, since a transcript may take minutes. The page is drawn again with the words."""
    if work := take.awaited:
        background.wait_for([work])
        take.awaited = None
        st.rerun()
