"""Choosing which part of a recording is the participant."""

import dataclasses

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from tcc_core.errors import TccError
from tcc_core.inference.results import Result
from tcc_core.records.recordings import VOWEL
from tcc_core.turns import formats
from tcc_core.turns.file import TurnsFile
from tcc_ui import background, frame, once, other_speakers
from tcc_ui.analyze.shelf import Selection, Shelf, Take
from tcc_ui.text import plain

CHANNELS = ("as it is", "1 (left)", "2 (right)")


def scored_part(result: Result) -> str:
    speaker = f"the turns of {result.speaker}" if result.speaker else "everyone who speaks"
    if result.turns == "confirmed":
        speaker += " (proposed here, and confirmed)"
    channel = f"channel {result.channel}" if result.channel else "all channels"
    return f"{speaker}, {channel}, sound track {result.track}"


def _interviewers(take: Take, turns: TurnsFile, speaker: str | None) -> tuple[str, ...] | None:
    """None while the file settles it, and the user agrees."""
    try:
        names, proposal = turns.others(take.name, speaker), turns.cast(take.name, speaker)
    except TccError:  # the participant has yet to be chosen, or scoring will say what is wrong
        return None
    if not names:
        return None
    now = take.selection
    stated = now.interviewers if now.turns is turns and now.speaker == speaker else None
    chosen = other_speakers.choose(turns.name, names, proposal, f"{take.number}-{turns.sha256}-{speaker}", stated)
    return tuple(chosen) if proposal.open or set(chosen) != set(proposal.others) else None


def _selection(take: Take) -> Selection:
    """What the controls say. They start from the take's own selection, and belong to that take alone."""
    now, key = take.selection, f"{take.number}"
    file = st.file_uploader(
        f"Who speaks when: {formats.FORMAT_NAMES}",
        key=f"turns-{key}",
        max_upload_size=200,
    )
    turns, speaker = now.turns, None
    if isinstance(file, UploadedFile):
        turns = background.latest("turns", file.file_id, lambda _: TurnsFile((file.name, file.getvalue())))
    elif turns:
        st.caption(plain(f"The turns come from {turns.name}."))
    if turns and (names := turns.speakers()) != [""]:
        chosen = names.index(now.speaker) if now.speaker in names else None
        speaker = st.selectbox("The participant is", names, chosen, key=f"speaker-{key}")
    interviewers = _interviewers(take, turns, speaker) if turns else None
    channel = st.selectbox(
        "Channel",
        range(len(CHANNELS)),
        now.channel or 0,
        CHANNELS.__getitem__,
        key=f"channel-{key}",
        help="If each person has a channel of their own.",
    )
    track = None
    if (tracks := take.tracks) > 1:
        track = st.selectbox(
            "Sound track", range(tracks + 1), now.track or 0, lambda n: str(n or "the default"), key=f"track-{key}"
        )
    confirmed = None if turns else now.confirmed
    return Selection(turns, speaker, channel or None, track or None, now.task, confirmed, interviewers=interviewers)


def interviewer(shelf: Shelf, take: Take) -> None:
    with st.expander("Remove the interviewer", icon=":material/person_remove:"), frame.guarded():
        selection = _selection(take)
        held = [other for other in shelf.takes if other.audio is not None]
        with st.container(horizontal=True):
            targets = [take] if once.button("Apply", take.number) else []
            if len(held) > 1 and once.button(f"Apply to all {len(held)}", take.number):
                targets = held
            whole = Selection(task=take.selection.task)
            if take.selection != whole and once.button("Use the whole recording", take.number):
                targets, selection = [take], whole
            has_turns = take.selection.turns or take.selection.confirmed
            if not has_turns and once.button("Tell two voices apart", take.number):
                take.asks_for_voices = True
                st.rerun()
        if targets:
            if selection.turns:
                selection.turns.check_covers(len(targets))
            for target in targets:
                own = selection.confirmed if target is take else target.selection.confirmed
                confirmed = None if selection.turns else own
                shelf.restrict(target, dataclasses.replace(selection, task=target.selection.task, confirmed=confirmed))
            st.rerun()


def vowel_switch(shelf: Shelf, take: Take) -> None:
    is_vowel = take.selection.task == VOWEL
    why = "A held “ah”. It gets jitter, shimmer and phonation time, and no score, since the models know only speech."
    if st.toggle("Sustained vowel", is_vowel, f"vowel-{take.number}", why) != is_vowel:
        take.task_is_settled = True
        shelf.restrict(take, dataclasses.replace(take.selection, task="" if is_vowel else VOWEL))
        st.rerun()
