"""A cohort's transcripts: making them, reading and correcting each, and the passages that were read aloud."""

from collections.abc import Mapping
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import streamlit as st

from tcc_core import workspace
from tcc_core.cohorts import transcribing
from tcc_core.cohorts.editing import correct
from tcc_core.cohorts.transcribing import Asked
from tcc_core.features.words.model_files import RECOGNISER
from tcc_core.features.words.transcripts import transcript_of
from tcc_core.handing.releasing import release
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import READING, AudioFile
from tcc_core.records.visits import Visit
from tcc_ui import cohort_jobs, fetching, frame, once, recognisers, show, stored
from tcc_ui.cohorts import listening
from tcc_ui.text import plain
from tcc_ui.transcript import Desk, show_transcript


def _usual_language(cohort: Cohort) -> str | None:
    """One that was stated for all that have been transcribed."""
    made = [file.recognised for file in transcribing.spoken_files(cohort) if file.recognised]
    stated = {each.language if each.is_language_stated else None for each in made}
    return stated.pop() if len(stated) == 1 else None


def _transcribing(cohort: Cohort) -> None:
    job = cohort_jobs.latest("transcribe", cohort.name)
    if job and job.is_active:
        cohort_jobs.watch("transcribe", cohort.name)
        return
    cohort_jobs.show_problems(job)
    if not any(file.recognised for file in transcribing.spoken_files(cohort)) and not _waiting(cohort, Asked()):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model, language = recognisers.choose(cohort.name, transcribing.model_in_use(cohort), _usual_language(cohort))
    asked = transcribing.settled(Asked(model, language))
    count, with_others = _waiting(cohort, asked), _waiting(cohort, Asked(asked.model, asked.language, again=True))
    again = with_others > count and st.checkbox(
        f"Also redo the {with_others - count:,} that another recogniser or language gave", key=f"again-{cohort.name}"
    )
    if not with_others:
        st.caption("Nothing is left to transcribe. To redo those that you have not corrected, choose otherwise above.")
    if not (count := with_others if again else count) or not fetching.has_model(RECOGNISER, model):
        return
    options = {"recogniser": model, "language": language, "again": again}
    once.button(
        f"Transcribe {count:,} recording(s)",
        cohort.name,
        type="primary",
        icon=":material/subtitles:",
        on_click=frame.callback(cohort_jobs.start, "transcribe", cohort.name, options),
    )
    st.caption("It goes on if you leave this page, and resumes if it is stopped. Remove any interviewer first.")


def _waiting(cohort: Cohort, asked: Asked) -> int:
    return stored.about_cohort(("untranscribed", asked), cohort.name, lambda: len(transcribing.waiting(cohort, asked)))


def _to_check(cohort: Cohort) -> pd.DataFrame:
    rows = [
        (*visit.id, file.name, warning)
        for visit in cohort.visits
        for file in visit.speech().files
        if (transcript := transcript_of(file))
        for warning in transcript.warnings
    ]
    return pd.DataFrame(rows, columns=["Participant", "Visit", "File", "What to check"])


def _desk(cohort: Cohort, visit: Visit, file: AudioFile) -> Desk:
    def sound(start: int, stop: int) -> np.ndarray:
        return listening.opened(cohort, file).read(start, stop)

    def correct_words(words: Mapping[str, str | None]) -> None:
        _correct(cohort, visit, file, {"words": words})

    def hand_on(content: bytes) -> bytes:
        release(cohort, "transcripts", "The words of 1 recording(s)")
        return content

    duration_s = file.stats.duration_s if file.stats else 0
    return Desk(
        f"{cohort.name}-{file.number}", PurePosixPath(file.name).stem, duration_s, sound, correct_words, hand_on
    )


def _correct(cohort: Cohort, visit: Visit, file: AudioFile, changes: Mapping[str, object]) -> None:
    correct(cohort.name, [Correction(participant=visit.participant, visit=visit.visit, file=file.name).but(**changes)])


def _one_recording(cohort: Cohort) -> None:
    held = {file.number: (visit, file) for visit in cohort.visits for file in visit.speech().files if file.has_words}
    if not held:
        return
    show.heading("Read and correct")
    number = st.selectbox(
        "Recording", held, format_func=lambda n: f"{held[n][0].name}: {held[n][1].name}", key=f"words-of-{cohort.name}"
    )
    visit, file = held[number]
    if transcript := transcript_of(file):
        show_transcript(transcript, _desk(cohort, visit, file))
    elif file.labels_are_no_words:
        st.markdown("You set the text of its turns aside, and it has not been transcribed here.")
    else:
        st.markdown("It has no transcript in use: its turns have changed, or give none of the participant's words.")
    if file.turns and any(file.turns.words):
        is_set_aside = file.labels_are_no_words
        once.button(
            "Use the text of its turns again" if is_set_aside else "Set this text aside, as no transcript",
            (cohort.name, number),
            size="small",
            help="For turns that are labelled with notes or codes. The recording can then be transcribed here.",
            on_click=frame.callback(_correct, cohort, visit, file, {"labels_are_no_words": not is_set_aside}),
        )


def _set_passage(name: str, task: str, box: str) -> None:
    transcribing.set_passage(name, task, st.session_state[box])


def _passages(cohort: Cohort) -> None:
    show.heading(
        "A passage that was read aloud",
        "Each reading then gets the share of it that was read rightly, and a wrong passage goes to the review.",
    )
    tasks = cohort.speech_tasks
    usual = next((task for task in [*cohort.passages, READING] if task in tasks), None)
    task = st.selectbox(
        "Read in the task",
        tasks,
        None if usual is None else tasks.index(usual),
        lambda task: task or "The recordings without a task",
        key=f"passage-task-{cohort.name}",
    )
    if task is None:
        return
    saved = cohort.passages.get(task, "")
    box = f"passage-{workspace.digest(cohort.name, task, saved)}"
    with st.form(f"passage-{cohort.name}", border=False):
        st.text_area("The passage", saved, key=box, help="Only what is read aloud. Save it empty to take it away.")
        st.form_submit_button("Save the passage", on_click=frame.callback(_set_passage, cohort.name, task, box))
    if saved:
        st.caption(plain(f"A passage of {len(saved.split())} words is saved for this task."))


def show_words(cohort: Cohort) -> None:
    if not transcribing.spoken_files(cohort):
        st.markdown("No visit has a recording of speech.")
        return
    show.heading(
        "Transcripts",
        "They give the language measures, and let the Evaluation page set the voice against the words. Words identify "
        "people, so they stay out of reports, the exported table and de-identified packs.",
    )
    st.markdown(plain(stored.about_cohort("transcripts", cohort.name, lambda: transcribing.summary(cohort))))
    with st.container(), frame.guarded():
        _transcribing(cohort)
    with st.container():
        if not (doubts := stored.about_cohort("words-to-check", cohort.name, lambda: _to_check(cohort))).empty:
            show.grid(doubts)
    with st.container(), frame.guarded():
        _one_recording(cohort)
    _passages(cohort)
