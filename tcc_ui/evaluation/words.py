"""Setting one run against its cohort's words."""

import streamlit as st

from tcc_core.features.words.model_files import SENTENCE_ENCODER
from tcc_core.records.runs import RunInfo
from tcc_core.reporting.run_views import words as in_words
from tcc_core.reporting.run_views.base import RunView
from tcc_core.storage import cohort_store
from tcc_core.training import run_words, staleness
from tcc_core.training.run_words import NO_WORDS, NOT_EMBEDDED, RunWords
from tcc_ui import cohort_jobs, fetching, frame, once, out_of_date, show, stored
from tcc_ui.text import plain


def of_run(info: RunInfo) -> RunWords:
    """From the embeddings that are stored."""
    name = info.cohort.name
    if not staleness.can_be_stale(info) or name not in cohort_store.names():
        return RunWords(NO_WORDS)
    what = "words", stored.cohort_stamp(name), run_words.embeddings_state()
    with st.spinner("Setting the voice against the words"):
        return stored.about_runs(what, [info.id], lambda: run_words.of_stored_run(stored.run(info.id)))


def _offer(info: RunInfo) -> None:
    name = info.cohort.name
    job = cohort_jobs.latest("embed", name)
    if job and job.is_active:
        cohort_jobs.watch("embed", name)
        return
    cohort_jobs.show_problems(job)
    st.markdown("A text model has yet to read the cohort's transcripts. That takes a second or so for each.")
    if fetching.has_model(SENTENCE_ENCODER, None):
        once.button(
            "Set it against the words",
            info.id,
            type="primary",
            on_click=frame.callback(cohort_jobs.start, "embed", name, {"run": info.id}),
        )


def show_words(view: RunView) -> None:
    info, words = view.info, view.words
    if not staleness.can_be_stale(info):
        return
    show.heading(
        "The voice against the words",
        "Did the model hear how people spoke, or what they spoke about? A text model is tested on the same folds.",
    )
    if words.voice == NO_WORDS:
        st.markdown(f"{NO_WORDS} Make them on the Cohorts page, under Words.")
        return
    if words.voice == NOT_EMBEDDED:
        _offer(info)
        return
    for heading, text in in_words.finding(words).items():
        st.markdown(f"**{heading}.** {plain(text)}")
    st.markdown(f"**The interviewer.** {plain(in_words.interviewer_sentence(words))}")
    if not isinstance(words.voice, str):
        show.table(in_words.table(view.run, words.voice), "voice-and-words", out_of_date.about(info))
        st.caption(plain(f"The text model is a linear one on {words.encoder}. {in_words.CAUTION}"))
