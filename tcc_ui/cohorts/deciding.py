"""Hearing a recording beside the same person's others, and keeping, reassigning or excluding it."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tcc_core.audio import sources
from tcc_core.audio.recording import load_recording
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.cohorts.editing import correct
from tcc_core.cohorts.undoing import undo, undoable
from tcc_core.errors import TccError
from tcc_core.progress import Progress
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import TASKS, AudioFile
from tcc_core.records.visits import Visit
from tcc_core.review import decisions
from tcc_core.review.findings import Review, short_name, without_folder
from tcc_core.review.grid import Cell
from tcc_ui import background, frame, once, show
from tcc_ui.text import plain

_OWN_S, _OTHER_S, _MOST_OTHERS = 300, 30, 4
_WORK = "deciding"


def _sound(cohort: Cohort, file: AudioFile, most_s: int, is_whole: bool) -> np.ndarray | str:
    """From its start, or only the participant's speech. A sentence says why there is none."""
    try:
        recording = load_recording(cohort, file)
    except TccError as error:
        return (
            without_folder(error.sentence, file.name)
            if sources.location(cohort, file).exists()
            else "Its file has moved."
        )
    left, parts = most_s * RATE_HZ, []
    for start, stop in [(0, len(recording.wave))] if is_whole else recording.speech:
        if left > 0:
            parts.append(recording.read(start, min(stop, start + left)))
            left -= len(parts[-1])
    return np.concatenate(parts)


def _play(sound: np.ndarray | str) -> None:
    if isinstance(sound, str):
        st.caption(plain(sound))
    else:
        show.sound(sound)


def _listen(cohort: Cohort, visit: Visit, file: AudioFile) -> DeltaGenerator:
    """Returns the column of the recording itself."""
    own = [(each, other) for each in cohort.visits if each.participant == visit.participant for other in each.files]
    others = sorted((pair for pair in own if pair[1] is not file), key=lambda pair: pair[1].task != file.task)
    others = others[:_MOST_OTHERS]

    def load(progress: Progress) -> list[np.ndarray | str]:
        progress(0, "Opening the recordings")
        return [_sound(cohort, file, _OWN_S, True), *(_sound(cohort, other, _OTHER_S, False) for _, other in others)]

    inputs = cohort.root, file.model_dump_json(), tuple(other.model_dump_json() for _, other in others)
    sound, *beside = background.latest("review-sound", inputs, load)
    left, right = st.columns([3, 2], gap="large")
    with left:
        is_cut = file.stats is not None and file.stats.duration_s > _OWN_S
        st.markdown(f"**This recording**: {plain(short_name(file.name))}" + (", its first 5 minutes" if is_cut else ""))
        _play(sound)
    with right:
        st.markdown("**This person's others**" if others else "This person has no other recording.")
        for (each, other), its_sound in zip(others, beside, strict=True):
            st.caption(plain(", ".join(filter(None, [each.visit, other.task, other.exclusion and "excluded"]))))
            _play(its_sound)
    return left


def _decided(name: str) -> list[int]:
    """The changes that this tab's decisions made, for undoing."""
    return st.session_state.setdefault(f"review-decisions-{name}", [])


def _check_again(cohort: Cohort, name: str | None, progress: Progress) -> None:
    """A recording that has a new task, or is back in use, may never have been checked as such."""
    from tcc_core.review.sketching import sketch_cohort  # it loads torch

    sketch_cohort(cohort, progress, only=name)


def _store(name: str, file: AudioFile, correction: Correction, message: str) -> None:
    history = _decided(name)

    def store(progress: Progress) -> str:
        progress(0, "Saving the decision")
        try:
            cohort = correct(name, [correction])
        except TccError as error:
            raise TccError(without_folder(error.sentence, file.name)) from None
        history.append(cohort.history[-1].change)
        _check_again(cohort, file.name, progress)
        return message

    st.session_state[_WORK] = background.Work(store).start()
    st.rerun()


def _undo(name: str, change: int) -> None:
    def work(progress: Progress) -> str:
        cohort = undo(name, change)
        for file in {entry.file for entry in cohort.history if entry.change == change and entry.file}:
            _check_again(cohort, file, progress)
        return "Your last decision was taken back."

    st.session_state[_WORK] = background.Work(work).start()


def offer_undo(cohort: Cohort) -> None:
    possible = undoable(cohort)
    if changes := [change for change in _decided(cohort.name) if change in possible]:
        once.button(
            "Undo my last decision",
            (cohort.name, changes[-1]),
            icon=":material/undo:",
            on_click=frame.callback(_undo, cohort.name, changes[-1]),
        )


def finish_the_last() -> None:
    """A decision is stored outside the script, so that a click meanwhile cannot lose it."""
    with st.container():
        if work := st.session_state.get(_WORK):
            background.wait_for([work])
            del st.session_state[_WORK]
            if work.error:
                st.error(plain(work.error), icon=":material/error:")
            else:
                st.success(plain(work.value), icon=":material/check:")


def _destination(cohort: Cohort, visit: Visit, file: AudioFile, key: str) -> tuple[str, str | None, str]:
    people, tasks = cohort.participants, list(dict.fromkeys([file.task, *cohort.tasks, *TASKS]))
    with st.container(horizontal=True):
        participant = st.selectbox("It is of participant", people, people.index(visit.participant), key=f"whom-{key}")
        own, lacking = decisions.possible_visits(cohort, participant)
        name = st.selectbox(
            "At visit",
            own + lacking,
            own.index(visit.visit) if visit.visit in own else None,
            lambda name: name if name in own else f"{name} (new, without scores)",
            key=f"to-visit-{key}-{participant}",
        )
        task = st.selectbox("Its task", tasks, format_func=lambda task: task or "None", key=f"to-task-{key}")
    return participant, name, task


def _decide(review: Review, visit: Visit, file: AudioFile, is_doubtful: bool) -> None:
    cohort, name = review.cohort, short_name(file.name)
    key = once.key("decision", (cohort.name, visit.id, file.model_dump_json())).removeprefix("once-")
    choices = ["Take it back in", "Reassign it"] if file.exclusion else ["Keep it", "Reassign it", "Exclude it"]
    choice = st.segmented_control(
        "Your decision", choices if is_doubtful or file.exclusion else choices[1:], key=f"decision-{key}"
    )
    if choice is None:
        return
    to = _destination(cohort, visit, file, key) if choice == "Reassign it" else None
    reason = st.text_input("Because", key=f"reason-{key}", help="The cohort's history keeps it. Name nobody in it.")
    if not once.button("Save the decision", key, type="primary"):
        return
    if to:
        correction = decisions.reassigning(cohort, visit, file, to, reason)
        stays = " It stays excluded." if file.exclusion else ""
        _store(cohort.name, file, correction, f"{name} is now of {', '.join(filter(None, to))}.{stays}")
    elif choice == "Exclude it":
        _store(cohort.name, file, decisions.excluding(visit, file, reason), f"{name} is left out of every analysis.")
    else:
        _store(cohort.name, file, decisions.keeping(review, visit, file, reason), f"{name} is kept.")


def _choose_file(cell: Cell) -> AudioFile:
    doubted = {each.file for each in cell.findings}
    files = {file.name: file for file in sorted(cell.files, key=lambda file: file.name not in doubted)}
    if len(files) == 1:
        return cell.files[0]
    chosen = st.selectbox(
        f"This visit has {len(files)} recordings of the task",
        files,
        format_func=lambda name: short_name(name) + (" ⚠" if name in doubted else ""),
        key=f"reviewed-file-{cell.place}",
    )
    return files[chosen]


def show_cell(review: Review, cell: Cell) -> None:
    held = {file.name for file in cell.files}
    show.warnings(each.text for each in cell.findings if each.file not in held)
    if not cell.files:
        return
    visit = next(each for each in review.cohort.visits if each.id == (cell.participant, cell.visit))
    file = _choose_file(cell)
    doubts = [each for each in cell.findings if each.file == file.name]
    with st.container():
        show.warnings(each.text for each in doubts)
        if any(each.kind in ("two_voices", "other_voices") for each in doubts):
            st.caption("To remove an interviewer, go to “Two voices”, above.")
        notes = [f"Kept, because: {reason} ({each.title})" for each, reason in cell.kept if each.file == file.name]
        notes += (
            [f"Reassigned, because: {file.review[decisions.REASSIGNED]}"] if decisions.REASSIGNED in file.review else []
        )
        show.notices([file.exclusion and f"Excluded, because: {file.exclusion}", *notes])
    with st.container():
        own_column = _listen(review.cohort, visit, file)
    with own_column, frame.guarded():
        _decide(review, visit, file, bool(doubts))
