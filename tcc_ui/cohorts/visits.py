"""A cohort's visits, and correcting one of them."""

import datetime

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from tcc_core.cohorts.editing import correct, reorder_visits
from tcc_core.cohorts.summary import visit_table
from tcc_core.cohorts.tasks import task_name
from tcc_core.cohorts.visit_order import visit_names
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import REMOVED, TASKS, AudioFile, Turns
from tcc_core.records.visits import Visit
from tcc_core.turns import formats
from tcc_core.turns.file import TurnsFile
from tcc_ui import background, frame, once, other_speakers, show, stored
from tcc_ui.cohorts.upkeep import done, say_what_was_done
from tcc_ui.text import plain


def _carry_out(cohort: Cohort, visit: Visit, correction: Correction, message: str) -> None:
    corrected = background.Work(lambda _: correct(cohort.name, [correction])).start().wait()
    now = corrected.by_number().get(visit.number)
    if corrected.history[-1].action == "refile":
        message += f" Only what was collected has moved. What your tables say of {visit.name} stays there."
    st.session_state["corrected-visit"] = now.id if now else ("", "")
    done(message, "visit" if corrected.visits else "cohort")


def _changed(typed: str, was: str) -> str | None:
    if not typed.strip():
        raise TccError("The participant's id and the visit's name cannot be empty.")
    return None if typed.strip() == was else typed.strip()


def _correct_visit(cohort: Cohort, visit: Visit, key: str) -> None:
    with st.form(f"visit-{key}", border=False, enter_to_submit=False):
        with st.container(horizontal=True):
            participant = st.text_input("Participant id", visit.participant)
            name = st.text_input("Visit's name", visit.visit)
            typed_date = st.text_input("Date", visit.date or "", placeholder="2024-12-31").strip()
        with st.container(horizontal=True):
            totals = {
                scale.name: st.number_input(
                    f"{plain(scale.name)} total",
                    value=None,
                    step=1.0,
                    format="%g",
                    key=_filled(f"{key}-{scale.name}", visit.scores.get(scale.name)),
                )
                for scale in cohort.scales
            }
            label = visit.label
            if cohort.labels and cohort.labels.scale is None:
                label = st.selectbox("Class", (0, 1), visit.label, cohort.labels.__getitem__)
        if not st.form_submit_button("Save the correction", type="primary", key=once.key("Correct", key)):
            return
    try:
        date = datetime.date.fromisoformat(typed_date).isoformat() if typed_date else None
    except ValueError:
        raise TccError(f"“{typed_date}” is not a date: write it as 2024-12-31.") from None
    correction = Correction(
        participant=visit.participant,
        visit=visit.visit,
        new_participant=_changed(participant, visit.participant),
        new_visit=_changed(name, visit.visit),
        date=None if date == visit.date else date or "",
        label=None if label == visit.label else label,
        scores={scale: total for scale, total in totals.items() if total != visit.scores.get(scale)},
    )
    if correction == Correction(participant=visit.participant, visit=visit.visit):
        raise TccError("Nothing was changed.")
    respelled = " The visit has that spelling for everyone." if correction.only_respells else ""
    _carry_out(cohort, visit, correction, f"Corrected {visit.name}.{respelled}")


def _filled(key: str, value: float | None) -> str:
    """A number box can be emptied only if its own default is empty, so its value goes in through its key."""
    st.session_state.setdefault(key, value)
    return key


def _uploaded_turns(file: TurnsFile, recording: str, speaker: str, key: str) -> Turns:
    interviewers = None
    if names := file.others(recording, speaker):
        proposal = file.cast(recording, speaker)
        interviewers = other_speakers.choose(file.name, names, proposal, f"{key}-{file.sha256}-{speaker}")
    turns, warnings = file.read(recording, speaker, interviewers)
    show.warnings(warnings)
    return turns


def _new_turns(file: AudioFile, key: str) -> Turns | None:
    """From another file, or the same turns with another speaker as the participant."""
    upload = st.file_uploader(f"Other turns: {formats.FORMAT_NAMES}", key=f"turns-{key}", max_upload_size=200)
    if isinstance(upload, UploadedFile):
        turns = background.latest("turns", upload.file_id, lambda _: TurnsFile((upload.name, upload.getvalue())))
        speaker = st.selectbox("The participant is", turns.speakers(), None, key=f"speaker-{key}")
        return _uploaded_turns(turns, file.name, speaker, key) if speaker is not None else None
    own = file.turns_in_use
    if own and len(speakers := sorted({own.participant, *(turn.speaker for turn in own.turns)} - {REMOVED})) > 1:
        speaker = st.selectbox("The participant is", speakers, speakers.index(own.participant), key=f"own-{key}")
        return own.but(participant=speaker) if speaker != own.participant else None
    return None


def _correct_recording(cohort: Cohort, visit: Visit, key: str) -> None:
    files = {file.name: file for file in visit.files}
    file = files[st.selectbox("Recording", files, key=f"file-{key}")]
    key, about = f"{key}-{file.name}", Correction(participant=visit.participant, visit=visit.visit, file=file.name)
    with st.container(horizontal=True):
        tasks = list(dict.fromkeys(["", *cohort.tasks, *TASKS]))
        task = st.selectbox(
            "Task",
            tasks,
            tasks.index(file.task),
            lambda task: task or "None",
            key=f"task-{key}",
            accept_new_options=True,
        )
        participant = st.text_input("It is of participant", visit.participant, key=f"whose-{key}")
        name = st.text_input("At visit", visit.visit, key=f"when-{key}")
    turns = _new_turns(file, key)
    drops_turns = bool(file.turns_in_use) and st.checkbox("Use the whole recording, without turns", key=f"whole-{key}")
    reason = st.text_input(
        "Exclude it, because",
        file.exclusion or "",
        placeholder="It is in use",
        key=f"exclusion-{key}",
        help="It then stays in the cohort, and reaches no model and no measure. Empty this to take it back in.",
    ).strip()
    if once.button("Save the recording's correction", key):
        changes = {
            "exclusion": None if reason == (file.exclusion or "") else reason,
            "task": None if task_name(task) == file.task else task_name(task),
            "new_participant": _changed(participant, visit.participant),
            "new_visit": _changed(name, visit.visit),
            "turns": None if drops_turns else turns,
            "remove_turns": drops_turns,
        }
        if (correction := about.but(**changes)) == about:
            raise TccError("Nothing was changed.")
        _carry_out(cohort, visit, correction, f"Corrected {file.name}.")


def _remove(cohort: Cohort, visit: Visit, key: str) -> None:
    names = ["", *(file.name for file in visit.files)]
    name = st.selectbox("What to remove", names, None, lambda name: name or "The whole visit", key=f"remove-{key}")
    if name is None:
        return
    deletes_audio = any(file.stored for file in visit.files if name in ("", file.name))
    if deletes_audio:
        show.warnings(["This deletes audio that was saved into the workspace, and may exist nowhere else."])
    is_sure = not deletes_audio or st.checkbox("I understand that this cannot be undone", key=f"sure-{key}-{name}")
    if once.button("Remove it", (key, name), icon=":material/delete:", disabled=not is_sure):
        correction = Correction(participant=visit.participant, visit=visit.visit, file=name or None, remove=True)
        way_back = "" if deletes_audio else " Later imports will leave it out too, unless you undo this under History."
        _carry_out(cohort, visit, correction, f"Removed {name or visit.name}.{way_back}")


def _order(cohort: Cohort) -> None:
    names = visit_names(cohort)
    if 1 < len(names) <= 50:
        with st.expander("Order of the visits"):
            chosen = st.multiselect("From the first to the last", names, names, key=f"order-{cohort.name}-{names}")
            if st.button("Use this order", disabled=chosen == names):
                reorder_visits(cohort.name, chosen)
                done("The visits have their new order.", "visit")


def show_visits(cohort: Cohort) -> None:
    table = stored.about_cohort("table", cohort.name, lambda: visit_table(cohort))
    show.grid(table.dropna(axis=1, how="all"))
    visits = {visit.id: visit for visit in cohort.visits}
    chooser = f"correcting-{cohort.name}"
    if place := st.session_state.pop("corrected-visit", None):
        st.session_state[chooser] = place if place in visits else None
    place = st.selectbox(
        "Visit to correct", visits, None, lambda place: visits[place].name, key=chooser, placeholder="Choose a visit"
    )
    if place:
        visit, key = visits[place], f"{cohort.name}-{place}-{hash(visits[place].model_dump_json())}"
        parts = {"The visit": _correct_visit, "Its recordings": _correct_recording, "Remove": _remove}
        if not visit.files:
            del parts["Its recordings"]
        for tab, part in zip(st.tabs(list(parts)), parts.values(), strict=True):
            with tab, frame.guarded():
                part(cohort, visit, key)
    say_what_was_done("visit")
    _order(cohort)
