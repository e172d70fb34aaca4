"""Going through a cohort's recordings that seem to hold two voices."""

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from tcc_core.audio.recording import load_recording
from tcc_core.cohorts.editing import correct
from tcc_core.cohorts.undoing import undo
from tcc_core.progress import Progress
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_ui import background, cohort_jobs, frame, once, show, stored, voices
from tcc_ui.text import plain

if TYPE_CHECKING:
    from tcc_core.cohorts import voice_review


def _answered(name: str) -> list[int]:
    """The changes that this tab's answers made, for undoing."""
    return st.session_state.setdefault(f"voice-answers-{name}", [])


def _answer(name: str, answers: list[Correction]) -> None:
    history = _answered(name)

    def store(progress: Progress) -> None:
        progress(0, f"Cutting {len(answers)} recording(s)")
        history.append(correct(name, answers).history[-1].change)

    st.session_state["answering"] = background.Work(store).start()
    st.rerun()


def _undo(name: str) -> None:
    change = _answered(name).pop()
    st.session_state["answering"] = background.Work(lambda _: undo(name, change)).start()


def _wait_for_the_last_answer() -> None:
    if work := st.session_state.get("answering"):
        background.wait_for([work])
        del st.session_state["answering"]
        st.session_state["answer-fault"] = work.error
        st.rerun()
    if fault := st.session_state.pop("answer-fault", None):
        st.error(plain(fault), icon=":material/error:")


def _certainty(question: "voice_review.Question") -> str:
    from tcc_core.audio import speakers

    if question.proposal.distance < speakers.DISTINCT:
        return "The voices are alike: it may be one person."
    if question.suggestion is None:
        return "Two voices. The cohort gives no hint which is the participant."
    return f"Two voices. {voices.title(question.suggestion)} is suggested."


def _ask(cohort: Cohort, questions: list["voice_review.Question"]) -> None:
    by_file = {f"{each.visit.name}: {each.file.name}": each for each in questions}
    question = by_file[st.selectbox("Recording, the least certain first", by_file, key=f"asked-{len(by_file)}")]
    file = question.file
    recording = background.latest(
        "listen", (cohort.root, file.model_dump_json()), lambda _: load_recording(cohort, file)
    )
    if question.suggestion:
        st.caption("The suggested voice is heard least in other people's recordings, and most in this person's own.")
    if chosen := voices.choose(recording, question.proposal, file.sound_key, question.suggestion):
        _answer(cohort.name, [question.answer(chosen)])
    if once.button("It is one person", (cohort.name, file.number), help="Keeps the whole recording."):
        _answer(cohort.name, [question.answer(None)])


def show_voices(cohort: Cohort) -> None:
    from tcc_core.cohorts import voice_review

    show.heading(
        "Two voices on one microphone",
        "An interviewer who is not removed is scored and measured as the participant. Nothing is removed until you "
        "confirm it, and your files are never changed.",
    )
    job = cohort_jobs.latest("speakers", cohort.name)
    if job and job.is_active:
        cohort_jobs.watch("speakers", cohort.name)
        return
    _wait_for_the_last_answer()
    cohort = stored.cohort(cohort.name)  # the job may have ended since the page began
    found = stored.about_cohort(
        ("voices", job and job.status.asked_at), cohort.name, lambda: voice_review.review(cohort)
    )
    cohort_jobs.show_problems(job)
    st.markdown(
        f"**{len(found.questions)}** recording(s) seem to hold two voices, and wait for you. {found.confirmed} are "
        f"confirmed, {found.single} seem to hold one voice, and {found.unsearched} have not been searched."
    )
    clear = [each for each in found.questions if each.is_clear]
    with st.container(horizontal=True):
        if found.unsearched:
            st.button(
                "Look for second voices",
                type="primary",
                icon=":material/record_voice_over:",
                on_click=frame.callback(cohort_jobs.start, "speakers", cohort.name),
            )
        if clear and once.button(
            f"Confirm the {len(clear)} clear suggestion(s)", cohort.name, help="Listen to some of them first."
        ):
            _answer(cohort.name, [each.answer(each.suggestion) for each in clear])
        if answered := _answered(cohort.name):
            once.button(
                "Undo my last answer",
                (cohort.name, answered[-1]),
                icon=":material/undo:",
                on_click=frame.callback(_undo, cohort.name),
            )
    if found.questions:
        with st.container(border=True), frame.guarded():
            _ask(cohort, found.questions)
        rows = [(*each.visit.id, each.file.name, _certainty(each)) for each in found.questions]
        show.grid(pd.DataFrame(rows, columns=["Participant", "Visit", "File", "What was found"]))
