"""Saving a recording into a cohort."""

import datetime

import streamlit as st

from tcc_core.cohorts import known_scales
from tcc_core.cohorts.collecting import save_recording
from tcc_core.cohorts.tasks import task_name
from tcc_core.cohorts.visit_order import visit_names
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import TASKS, VOWEL
from tcc_core.records.scales import Scale
from tcc_core.records.visits import Visit
from tcc_core.reporting.prose import listed
from tcc_core.storage import cohort_store
from tcc_core.workspace import home
from tcc_ui import background, frame, once, show, stored
from tcc_ui.analyze.shelf import Save, Shelf, Take
from tcc_ui.text import plain

_TWO_VOICES = (
    "There may be two voices, and both would be saved as the participant's. Choose the participant's voice above, "
    "or say there that it is one person."
)
_INTERVIEW = (
    "This is an interview with no turns and no channel, so the interviewer's speech would be measured as the "
    "participant's. Use “Remove the interviewer” first."
)


def _new_scales() -> list[Scale]:
    with st.container(horizontal=True):
        name = st.selectbox("Questionnaire", [*known_scales.KNOWN, ""], format_func=lambda name: name or "None")
        if not name:
            return []
        scale = known_scales.KNOWN[name].scale
        cutoff = st.number_input("Positive from", 1, int(scale.highest), int(scale.cutoff or 1))
    return [scale.but(cutoff=float(cutoff))]


def _choose_cohort(take: Take) -> str:
    """The one that was last saved into is offered first. Empty is a new one."""
    names = [*cohort_store.names(), ""]
    last = take.last_save.cohort if take.last_save else st.session_state.get("last-saved-into", "")
    place = names.index(last if last in names else "")
    return st.selectbox("Cohort", names, place, lambda name: name or "A new cohort", key=f"save-cohort-{take.identity}")


def _interviewer_warning(take: Take, task: str) -> str | None:
    part = take.selection
    if part.turns or part.confirmed or part.is_one_voice:
        return None
    if take.two_voices:
        return _TWO_VOICES
    return _INTERVIEW if task == "interview" and not (part.channel or part.track) else None


def _ask_visit(take: Take, cohort: Cohort | None) -> tuple[str, str, datetime.date | None]:
    """The participant, the visit's name and the date. They start from the take's last save, which they may correct."""
    last, key = take.last_save.visit if take.last_save else None, take.identity
    participant = st.text_input(
        "Participant id", last.participant if last else "", key=f"save-id-{key}", help="A study code, never a name."
    )
    # Only the microphone's recordings have a date that is known here. A default of None keeps the box clearable.
    known_date = (last.date and datetime.date.fromisoformat(last.date)) if last else take.recorded_on
    st.session_state.setdefault(f"save-date-{key}", known_date or None)
    names = visit_names(cohort) if cohort else []
    with st.container(horizontal=True):
        # In a form, a date outside these bounds would silently stay as it was. Saving checks it.
        date = st.date_input(
            "Date",
            None,
            datetime.date.min,
            datetime.date.max,
            key=f"save-date-{key}",
            format="YYYY-MM-DD",
            help="Of the visit. It may stay empty if the visit is named.",
        )
        name = st.selectbox(
            "Visit",
            names,
            names.index(last.visit) if last and last.visit in names else None,
            key=f"save-visit-{key}",
            placeholder="Named by its date",
            accept_new_options=True,
        )
    return participant.strip(), (name or "").strip(), date


def _ask_task(take: Take, cohort: Cohort | None) -> str:
    tasks = list(dict.fromkeys(filter(None, [*(cohort.tasks if cohort else []), *TASKS])))
    last = take.last_save.task if take.last_save else ""
    known = take.selection.task or (last if last != VOWEL else "")
    task = st.selectbox(
        "Task",
        tasks,
        tasks.index(known) if known in tasks else None,
        key=f"save-task-{take.identity}-{take.selection.task}",
        placeholder="None",
        accept_new_options=True,
    )
    return task_name(task or "")


def _ask(take: Take, cohort: Cohort | None, scales: list[Scale]) -> tuple[Visit, str, bool] | None:
    """Once Save is pressed: the visit, the task, and whether the user has accepted that others speak in it."""
    with st.form(f"save-{take.identity}", enter_to_submit=False, border=False):
        participant, name, date = _ask_visit(take, cohort)
        task = _ask_task(take, cohort)
        with st.container(horizontal=True):
            totals = {
                scale.name: st.number_input(
                    f"{plain(scale.name)} total",
                    value=None,
                    step=1.0,
                    format="%g",
                    key=f"save-total-{take.identity}-{scale.name}",
                    placeholder="Optional",
                )
                for scale in scales
            }
        is_accepted = False
        with st.container():
            if warning := _interviewer_warning(take, task):
                show.warnings([warning])
                is_accepted = st.checkbox("Save it with every voice in it", key=f"save-voices-{take.number}")
        st.caption(plain(f"This stores the audio in {home()}. A visit that the cohort has already gets it added."))
        if not st.form_submit_button("Save", key=once.key("Save", take.identity)):
            return None
    if not participant:
        raise TccError("Nothing was saved: give the participant's id.")
    if not (name or date):
        raise TccError("Nothing was saved: give the date, or name the visit.")
    day = date.isoformat() if date else None
    scores = {scale: total for scale, total in totals.items() if total is not None}
    return Visit(participant=participant, visit=name or day or "", date=day, scores=scores), task, is_accepted


def _saved_sentence(name: str, before: Cohort | None, visit: Visit, task: str) -> str:
    """Says all that was stored, so that a slip shows at once."""
    stored_values = [f"the date {visit.date}" if visit.date else "no date", f"the task {task}" if task else "no task"]
    stored_values += [f"a {scale} of {total:g}" for scale, total in visit.scores.items()]
    sentence = f"Saved in {name} as {visit.name}, with {listed(stored_values)}."
    earlier = next((each for each in before.visits if each.id == visit.id), None) if before else None
    if earlier and len(earlier.files) == len(visit.files):
        sentence += " It replaces the earlier save of this recording."
    if excluded := len(visit.files) - len(visit.files_in_use):
        sentence += f" {excluded} of the visit's {len(visit.files)} recording(s) stay excluded."
    return sentence


def _show_saved(take: Take, sentence: str, name: str) -> None:
    st.success(plain(sentence), icon=":material/check:")
    st.caption(
        "To correct its turns, channel or task, save it again for the same visit. "
        "A wrong id, visit, date or total is corrected on the Cohorts page, under Visits."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if once.button("Save it again, or elsewhere", take.number):
            take.saved = None
            st.rerun()
        frame.link("Cohorts", "Open the cohort", cohort=name)


def save(shelf: Shelf, take: Take) -> None:
    with st.expander("Save into a cohort", icon=":material/save:"), frame.guarded():
        if take.saved and take.last_save:
            _show_saved(take, take.saved, take.last_save.cohort)
            return
        if last := take.last_save:
            st.caption(plain(f"Cohort {last.cohort} has it as it was last saved. Saving it again replaces that."))
        name = _choose_cohort(take)
        cohort = stored.cohort(name) if name else None
        name = name or st.text_input("Name of the new cohort").strip()
        scales = cohort.scales if cohort else _new_scales()
        if not (answer := _ask(take, cohort, scales)):
            return

        def store(progress: object) -> None:
            visit, task, is_accepted = answer
            if not take.duration_s:
                shelf.recording(take)  # opening it looks for a second voice
            if _interviewer_warning(take, task) and not is_accepted:
                raise TccError("Nothing was saved: remove the other voice, or tick “Save it with every voice in it”.")
            file = take.as_file().but(task=task)
            saved = save_recording(name, take.content(), visit, file, None if cohort else scales)
            take.last_save = Save(name, saved.with_files([]), task)
            take.saved = _saved_sentence(name, cohort, saved, task)

        st.session_state["last-saved-into"] = name
        background.Work(store).start().wait()
        st.rerun()
