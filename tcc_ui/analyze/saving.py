"""Saving a recording into a cohort."""

import datetime

import streamlit as st

from tcc_core.cohorts import known_scales
from tcc_core.cohorts.collecting import save_recording
from tcc_core.cohorts.tasks import task_name
from tcc_core.cohorts.visit_order import visit_names
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import TASKS, VOWEL, AudioFile
from tcc_core.records.scales import Scale
from tcc_core.records.visits import Visit
from tcc_core.storage import cohort_store
from tcc_core.workspace import home
from tcc_ui import background, frame, stored
from tcc_ui.analyze.shelf import Take
from tcc_ui.text import plain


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
    names, last = [*cohort_store.names(), ""], st.session_state.get("last-saved-into", "")
    place = names.index(last if last in names else "")
    return st.selectbox("Cohort", names, place, lambda name: name or "A new cohort", key=f"save-cohort-{take.number}")


def _ask_visit(take: Take, cohort: Cohort | None, scales: list[Scale]) -> tuple[Visit, str] | None:
    """The visit and the task, once Save is pressed."""
    with st.form(f"save-{take.number}", border=False):
        participant = st.text_input("Participant id", help="A study code, never a name.").strip()
        with st.container(horizontal=True):
            # In a form, a date outside these bounds would silently stay today's. Saving checks it.
            date = st.date_input("Date", "today", datetime.date.min, datetime.date.max, format="YYYY-MM-DD")
            names = visit_names(cohort) if cohort else []
            name = st.selectbox("Visit", names, None, placeholder="Named by its date", accept_new_options=True)
        tasks = dict.fromkeys(filter(None, [*(cohort.tasks if cohort else []), *TASKS]))
        task = st.selectbox(
            "Task",
            tasks,
            list(tasks).index(VOWEL) if take.selection.task else None,
            placeholder="None",
            accept_new_options=True,
        )
        with st.container(horizontal=True):
            totals = {
                scale.name: st.number_input(
                    f"{plain(scale.name)} total", value=None, step=1.0, format="%g", placeholder="Optional"
                )
                for scale in scales
            }
        st.caption(plain(f"This stores the audio in {home()}. A visit that the cohort has already gets it added."))
        if not st.form_submit_button("Save"):
            return None
    visit = Visit(
        participant=participant,
        visit=(name or "").strip() or date.isoformat(),
        date=date.isoformat(),
        scores={scale: total for scale, total in totals.items() if total is not None},
    )
    return visit, task_name(task or "")


def save(take: Take) -> None:
    with st.expander("Save into a cohort", icon=":material/save:"), frame.guarded():
        if take.saved:
            st.success(plain(take.saved), icon=":material/check:")
            if st.button("Save it elsewhere too"):
                take.saved = None
                st.rerun()
            return
        name = _choose_cohort(take)
        cohort = stored.cohort(name) if name else None
        name = name or st.text_input("Name of the new cohort").strip()
        scales = cohort.scales if cohort else _new_scales()
        if not (answer := _ask_visit(take, cohort, scales)):
            return

        def store(progress: object) -> None:
            (visit, task), part = answer, take.selection
            turns = part.turns_for(take.name)
            file = AudioFile(path="", task=task, turns=turns, channel=part.channel, track=part.track)
            saved = save_recording(name, take.content(), visit, file, None if cohort else scales)
            take.saved = f"Saved in {name} as {saved.name}."

        st.session_state["last-saved-into"] = name
        background.Work(store).start().wait()
        st.rerun()
