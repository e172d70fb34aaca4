"""Going through a cohort's recordings that seem to hold two voices."""

import dataclasses
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from tcc_core.audio.recording import load_recording
from tcc_core.cohorts.editing import correct
from tcc_core.cohorts.undoing import undo
from tcc_core.progress import Progress
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import AudioFile, Turn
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

    if len(question.proposal.voices) == 1:
        return "It seems to hold one voice."
    if question.proposal.distance < speakers.DISTINCT:
        return "The voices are alike: it may be one person."
    if not question.is_balanced:
        return "One of the voices says very little: it may be one person."
    count = "Two voices" if question.proposal.distance >= speakers.SURELY_DISTINCT else "There may be two voices"
    if question.suggestion is None:
        return f"{count}. The cohort gives no hint which is the participant."
    return f"{count}. {voices.title(question.suggestion)} is suggested."


def _key(cohort: Cohort, file: AudioFile) -> str:
    return f"{cohort.name}-{file.number}-{file.sound_key}"


def _marks(cohort: Cohort, file: AudioFile) -> list[Turn]:
    return st.session_state.setdefault(f"marks-{_key(cohort, file)}", [])


def _split(cohort: Cohort, question: "voice_review.Question") -> voices.Split:
    from tcc_core.audio import speakers
    from tcc_core.cohorts import proposals

    recording, blocks = load_recording(cohort, question.file), proposals.blocks_of(cohort, question.file)
    if len(question.proposal.voices) > 1:
        return voices.Split(recording, blocks, question.proposal)
    return voices.Split(recording, blocks, speakers.propose(blocks, 2, interviewers=proposals.interviewers(cohort)))


def _ask(cohort: Cohort, question: "voice_review.Question") -> None:
    from tcc_core.cohorts.voice_review import other_than_interviewer

    file = question.file
    inputs = cohort.root, file.model_dump_json(), question.proposal.confirmed_before
    split = background.latest("cohort-voices", inputs, lambda _: _split(cohort, question))
    suggestion = other_than_interviewer(split.proposal) or question.suggestion
    if split.proposal.interviewer:
        st.caption("The other voice is like the interviewer of recordings that are confirmed.")
    elif suggestion:
        st.caption("The suggested voice is heard least in other people's recordings, and most in this person's own.")
    proposal, chosen = voices.choose(split, _marks(cohort, file), _key(cohort, file), suggestion)
    if chosen:
        _answer(cohort.name, [dataclasses.replace(question, proposal=proposal).answer(chosen)])
    if once.button("It is one person", (cohort.name, file.number), help="Keeps the whole recording."):
        _answer(cohort.name, [question.answer(None)])


def _go_through(cohort: Cohort, found: "voice_review.Review") -> None:
    lists = {"Two voices": found.questions, "One voice": found.single}
    shown = st.radio(
        "Those that seem to hold",
        [name for name, questions in lists.items() if questions],
        format_func=lambda name: f"{name.lower()} ({len(lists[name])})",
        horizontal=True,
        key=f"voice-list-{cohort.name}",
    )
    by_file = {f"{each.visit.name}: {each.file.name}": each for each in lists[shown]}
    key = f"asked-{cohort.name}-{shown}-{len(by_file)}"
    with st.container(border=True), frame.guarded():
        title, first = ("Recording, the least certain first", 0) if shown == "Two voices" else ("Split in two", None)
        if name := st.selectbox(title, by_file, first, key=key, placeholder="Choose a recording"):
            _ask(cohort, by_file[name])
    rows = [(*each.visit.id, each.file.name, _certainty(each)) for each in by_file.values()]
    show.grid(pd.DataFrame(rows, columns=["Participant", "Visit", "File", "What was found"]))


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
        f"**{len(found.questions)}** recording(s) seem to hold two voices or are interviews, and wait for you. "
        f"{found.confirmed} are confirmed, {len(found.single)} seem to hold one voice, and {found.unsearched} have "
        "not been searched."
    )
    clear = [each for each in found.questions if each.is_clear and not _marks(cohort, each.file)]
    with st.container(horizontal=True):
        if found.unsearched:
            st.button(
                "Look for second voices",
                type="primary",
                icon=":material/record_voice_over:",
                on_click=frame.callback(cohort_jobs.start, "speakers", cohort.name),
            )
        elif found.unguided:
            st.button(
                "Search again, with the interviewer's voice",
                icon=":material/record_voice_over:",
                help="The recordings that are confirmed show how the interviewer sounds. That splits the others "
                "better, above all where both are of one sex.",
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
    if found.questions or found.single:
        _go_through(cohort, found)
