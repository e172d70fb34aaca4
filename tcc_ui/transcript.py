"""Reading, hearing, correcting and downloading one recording's transcript. Its words stay text."""

import html
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import streamlit as st

from tcc_core import workspace
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.features.words import languages
from tcc_core.features.words.measuring import language_of
from tcc_core.features.words.transcripts import Line, Transcript
from tcc_core.features.words.writing import WRITERS
from tcc_ui import frame, once, show, voices
from tcc_ui.files import download
from tcc_ui.text import plain

_MARGIN_S, _LONGEST_S = 0.15, 300
_NO_WORDS = "(no words)"


@dataclass(frozen=True)
class Desk:
    """What differs between a recording on the Analyze page and one in a cohort."""

    key: str
    stem: str
    """Of its files' names."""
    duration_s: float
    sound: Callable[[int, int], np.ndarray]
    correct: Callable[[Mapping[str, str | None]], object]
    hand_on: Callable[[bytes], bytes] = bytes


def _clock(time_s: float) -> str:
    return f"{int(time_s // 60)}:{int(time_s % 60):02}"


def _speaker(transcript: Transcript, line: Line) -> str:
    """Empty where only one speaks."""
    if len(transcript.own) == len(transcript.lines):
        return ""
    name = voices.title(line.speaker) if transcript.turns and transcript.turns.origin == "confirmed" else line.speaker
    is_plain = line.speaker != transcript.participant or name.casefold() == "participant"
    return name if is_plain else f"{name} (participant)"


def _row(transcript: Transcript, line: Line) -> str:
    faint = 'style="opacity:.65;white-space:nowrap;padding-right:1em;vertical-align:top"'
    speaker = html.escape(_speaker(transcript, line))
    text = html.escape(line.text) if line.text else f"<i>{_NO_WORDS}</i>"
    style = "" if line.speaker == transcript.participant else 'style="opacity:.65"'
    mark = ' <small style="opacity:.65">(corrected)</small>' if line.is_corrected else ""
    front = f"<td {faint}>{_clock(line.start_s)}</td><td {faint}>{speaker}</td>"
    return f'<tr>{front}<td dir="auto" {style}>{text}{mark}</td></tr>'


def _about(transcript: Transcript) -> str:
    if not (made := transcript.recognised):
        return f"These words came with the turns, and are in {languages.title(language_of([transcript]))}."
    return (
        f"Transcribed on this machine by {made.model}, as {languages.title(made.language)}. A recogniser mishears "
        "words, and leaves out most fillers and repeats."
    )


def _save(desk: Desk, line: Line, box: str) -> None:
    typed = " ".join(st.session_state[box].split())
    if typed != line.text:
        desk.correct({line.key: None if typed == line.original else typed})


def _correction(transcript: Transcript, desk: Desk) -> None:
    def title(number: int) -> str:
        line = transcript.lines[number]
        where = filter(None, [f"Line {number + 1}", _speaker(transcript, line), _clock(line.start_s)])
        return f"{', '.join(where)}: {line.text or _NO_WORDS}"

    lines, chosen = transcript.lines, f"line-{desk.key}"
    # Streamlit knows a choice by its title, which a correction changes. So a new box then takes the choice over.
    chooser, last = f"{chosen}-{workspace.digest([line.text for line in lines])}", st.session_state.get(chosen)
    st.session_state.setdefault(chooser, last if last in range(len(lines)) else None)
    number = st.session_state[chosen] = st.selectbox(
        "Hear or correct a line",
        range(len(lines)),
        None,
        title,
        key=chooser,
        placeholder="Choose a line, or type some of its words",
    )
    if number is None:
        return
    line = lines[number]
    with st.container(), frame.guarded():  # words can be corrected when the sound has gone
        start_s = max(line.start_s - _MARGIN_S, 0)
        show.sound(
            desk.sound(round(start_s * RATE_HZ), round(min(line.end_s + _MARGIN_S, start_s + _LONGEST_S) * RATE_HZ))
        )
    subject = desk.key, line.key, line.text
    box = f"said-{workspace.digest(subject)}"
    with st.form(f"correction-{desk.key}", border=False):
        st.text_area("What was said", line.text, key=box, height="content")
        with st.container(horizontal=True):
            st.form_submit_button("Save the correction", on_click=frame.callback(_save, desk, line, box))
            if line.is_corrected:
                st.form_submit_button(
                    "Put back the original",
                    key=once.key("Put back", subject),
                    on_click=frame.callback(desk.correct, {line.key: None}),
                )


def _discarding(transcript: Transcript, desk: Desk) -> None:
    keys = [line.key for line in transcript.lines if line.is_corrected]
    if not (keys or transcript.lapsed):
        return
    with st.popover("Your corrections", key=once.key("Corrections", (desk.key, keys, list(transcript.lapsed)))):
        if transcript.lapsed:
            st.markdown(f"These are of lines that have changed since:\n{show.bullets(transcript.lapsed.values())}")
            once.button(
                "Discard these", desk.key, on_click=frame.callback(desk.correct, dict.fromkeys(transcript.lapsed))
            )
        if keys:
            once.button(
                f"Discard the {len(keys)} in use", desk.key, on_click=frame.callback(desk.correct, dict.fromkeys(keys))
            )


def show_transcript(transcript: Transcript, desk: Desk) -> None:
    st.caption(plain(_about(transcript)))
    with st.container():
        show.warnings(transcript.warnings)
    with st.container(
        height=260 if len(transcript.lines) > 8 else "content", border=True, key=f"transcript-{desk.key}"
    ):
        st.html(f"<table>{''.join(_row(transcript, line) for line in transcript.lines)}</table>")
    with st.container():
        _correction(transcript, desk)
    with st.container(horizontal=True, vertical_alignment="center"):
        for ending, title in (("TextGrid", "Words as TextGrid"), ("vtt", "Words as VTT")):

            def make(ending: str = ending) -> bytes:
                return desk.hand_on(WRITERS[ending](transcript, desk.duration_s))

            download(
                title, make, f"{desk.stem}.{ending}", small=True, counts_once=True, key=f"words-{desk.key}-{ending}"
            )
        _discarding(transcript, desk)
        st.caption("Words identify people: keep these files as you keep the recordings.")
