"""What can be done with one recording: removing its interviewer, and saving it into a cohort."""

import streamlit as st

from tcc_core import workspace
from tcc_core.cohorts import collecting, turns
from tcc_core.cohorts.labelling import PHQ_CUTOFF
from tcc_core.cohorts.manifest import Labels
from tcc_core.errors import TccError
from tcc_ui import background, frame, stored
from tcc_ui.analyze.shelf import Shelf, Take
from tcc_ui.show import plain

CHANNELS = {None: "as it is", 1: "1 (left)", 2: "2 (right)"}
_QUESTIONNAIRES = {"PHQ-9": 27, "PHQ-8": 24}


def interviewer(shelf: Shelf, take: Take) -> None:
    with st.expander("Remove the interviewer", icon=":material/person_remove:"), frame.guarded():
        file = st.file_uploader(
            "Who speaks when: RTTM, Audacity labels, or a table with start, end and speaker",
            key=f"turns-{take.name}",
            max_upload_size=200,
        )
        source = (file.name, file.getvalue()) if file else None
        speaker = None
        if source and (names := turns.speakers(turns.parse_turns(source))) != [""]:
            speaker = st.selectbox("The participant is", names, None)
        channel = st.selectbox(
            "Channel", CHANNELS, format_func=CHANNELS.__getitem__, help="If each person has a channel of their own."
        )
        held = [other for other in shelf.takes if other.audio is not None]
        with st.container(horizontal=True):
            targets = [take] if st.button("Apply") else []
            if len(held) > 1 and st.button(f"Apply to all {len(held)}"):
                targets = held
            if (take.turns or take.channel) and st.button("Use the whole recording"):
                shelf.restrict(take, None, None, None)
                st.rerun()
        if targets:
            if source:
                turns.check_covers(source, len(targets))
            for target in targets:
                who = speaker if source else target.speaker
                shelf.restrict(target, source or target.turns, who, channel or target.channel)
            st.rerun()
    kept = [f"the turns of {take.speaker or 'the participant'} in {take.turns[0]}"] if take.turns else []
    if kept := kept + [f"channel {take.channel}"] * bool(take.channel):
        st.caption(plain(f"Scored: only {', and '.join(kept)}."))


def _destination() -> tuple[str, Labels, bool]:
    """The cohort's name and labels, and whether it is new."""
    names = stored.cohort_names()
    name = st.selectbox("Cohort", [*names, ""], format_func=lambda name: name or "A new cohort", key="save-cohort")
    if name:
        return name, stored.cohort(name).labels, False
    name = st.text_input("Name of the new cohort").strip()
    with st.container(horizontal=True):
        kind = st.selectbox("Questionnaire", _QUESTIONNAIRES)
        cutoff = st.number_input("Positive from", 1, _QUESTIONNAIRES[kind], PHQ_CUTOFF)
    return name, Labels.from_cutoff(kind, cutoff, _QUESTIONNAIRES[kind]), True


def save(take: Take) -> None:
    with st.expander("Save into a cohort", icon=":material/save:"), frame.guarded():
        if saved := st.session_state.get(f"saved-{take.number}"):
            st.success(saved, icon=":material/check:")
            return
        name, labels, new = _destination()
        with st.form(f"save-{take.number}", border=False):
            participant = st.text_input("Participant id", help="A study code, never a name.")
            with st.container(horizontal=True):
                date = st.date_input("Date", format="YYYY-MM-DD")
                score = st.number_input(
                    "Questionnaire total", value=None, step=1, help=plain(f"Positive is {labels.positive}.")
                )
            st.caption(plain(f"This stores the audio in {workspace.home()}."))
            asked = st.form_submit_button("Save")
        if asked:
            if score is None or date is None:
                raise TccError("Give the date and the questionnaire's total.")
            kept = turns.read_turns(take.turns, take.speaker, take.name) if take.turns else None
            visit = (
                background.Work(
                    lambda _: collecting.save_recording(
                        name, take.content(), participant, date, score, labels if new else None, kept, take.channel
                    )
                )
                .start()
                .wait()
            )
            st.session_state[f"saved-{take.number}"] = plain(
                f"Saved in {name} as {visit.name} ({labels[visit.label]})."
            )
            st.rerun()
