"""The scores of the recordings on a user's shelf."""

import json

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tcc_core.audio.speakers import MAYBE_TWO_VOICES, TWO_VOICES
from tcc_core.inference.results import Result
from tcc_core.inference.scorer import Scorer
from tcc_core.reporting import audio_figures
from tcc_core.reporting.exports import measure_rows, score_rows, to_csv
from tcc_ui import background, frame, show
from tcc_ui.analyze import discarding, forms, measures, saving, scores, segment, speakers, words
from tcc_ui.analyze.shelf import Shelf, Take
from tcc_ui.files import download
from tcc_ui.text import plain


def _overview(shelf: Shelf, chosen: dict[str, Scorer]) -> None:
    rows = []
    for take in shelf.takes:
        row: dict[str, object] = {"Recording": take.name}
        remarks = []
        for name, scorer in chosen.items() if take.is_speech else ():
            work = shelf.score(take, name)
            row[f"{name} ({scorer.meaning})"] = f"{work.value.score:.2f}" if work.value else None
            remarks += work.value.warnings if work.value else [work.error or "Waiting"]
            if work.value:
                row["Scored"] = forms.scored_part(work.value)
        rows.append(row | {"Remarks": " ".join(dict.fromkeys(remarks))})
    with st.container(height=320 if len(rows) > 5 else "content", border=False):
        show.table(pd.DataFrame(rows))


def _parts(take: Take, result: Result) -> None:
    """Of a model that cannot be looked into."""
    assert take.outline
    show.heading("Part by part", plain(f"{result.checkpoint} has no attention map, and gives no probability."))
    show.chart(audio_figures.timeline(take.outline, [result], None), "parts-timeline")
    rows = [
        {"From (s)": part["start_s"], "To (s)": part["end_s"]}
        | {f"{name.capitalize()} value": value for name, value in part["outputs"].items()}
        for part in result.to_dict()["segments"]
    ]
    show.grid(pd.DataFrame(rows).round(2))


def _timeline(take: Take, results: list[Result]) -> int:
    """The chosen segment."""
    assert take.outline
    segments, key = results[0].segments, f"segment-{take.number}"

    def follow_click() -> None:
        for point in st.session_state[f"timeline-{take.number}"].selection.points:
            if point["curve_number"] == 0 or len(results[-1].segments) == len(segments):
                st.session_state[key] = point["point_index"]

    show.heading(
        "Segment by segment",
        f"{results[0].speech_s:.0f} s of speech, in segments of 9 s. Click a marker to look inside one.",
    )
    figure = audio_figures.timeline(take.outline, results, st.session_state.get(key, 0))
    show.chart(figure, f"timeline-{take.number}", on_select=frame.callback(follow_click), selection_mode="points")
    show.heading("Inside one segment")
    return st.selectbox(
        "Segment",
        range(len(segments)),
        key=key,
        label_visibility="collapsed",
        format_func=lambda n: (
            f"Segment {n + 1} of {len(segments)}: {segments[n].start_s:.1f} s to {segments[n].end_s:.1f} s"
        ),
    )


def _show_measures(shelf: Shelf, take: Take, values: DeltaGenerator, timeline: DeltaGenerator, said: list[str]) -> None:
    """This comes last, since it takes the longest. What is in `said` is on the page already."""
    with values:
        work = shelf.measure(take)
        background.wait_for([work])
        if work.value:
            measures.show_values(work.value, take.selection.task)
        elif work.error not in said:
            st.error(plain(work.error), icon=":material/error:")
    if work.value:
        with timeline, frame.guarded():
            show.warnings(each for each in work.value.document["warnings"] if each not in said)
            measures.show_timeline(shelf, take, work.value)


def _details(shelf: Shelf, take: Take, results: list[Result], chosen: dict[str, Scorer]) -> None:
    own = [result for result in results if chosen[result.checkpoint].card]
    for result in results:
        if result not in own:
            _parts(take, result)
    if alike := [result for result in own if result.scale == own[0].scale]:
        if len(alike) < len(own):
            st.caption(plain(f"The two models score on different scales, so only {alike[0].checkpoint} is below."))
        segment.inside(shelf, take, alike, _timeline(take, alike))


def _one(shelf: Shelf, take: Take, chosen: dict[str, Scorer]) -> None:
    works = [shelf.score(take, name) for name in chosen] if take.is_speech else []
    background.wait_for(works)
    results = [work.value for work in works if work.value]
    errors = list(dict.fromkeys(work.error for work in works if work.error))
    is_open = bool(results or not errors or take.duration_s)  # one that a model refuses can still be measured
    with st.container():
        speakers.show_voices(shelf, take)
    warnings = [*filter(None, [take.note]), *(warning for result in results for warning in result.warnings)]
    with st.container():
        show.warnings(warning for warning in warnings if warning not in (TWO_VOICES, MAYBE_TWO_VOICES))
    with st.container():
        for error in errors:
            st.error(plain(error), icon=":material/error:")
        if is_open:
            shelf.measure(take)
            side_by_side = st.columns([2, 3] if len(results) == 1 else max(len(results), 1), border=True)
            for column, result in zip(side_by_side, results, strict=False):
                with column, frame.guarded():
                    scores.show_score(result, chosen[result.checkpoint])
            values = side_by_side[-1] if len(results) < 2 else st.container(border=True)
    left, right = st.columns(2)
    with left:
        forms.interviewer(shelf, take)
        if results:
            st.caption(plain(f"Scored: {forms.scored_part(results[0])}."))
    if not is_open:
        return
    with right:
        saving.save(shelf, take)
    said = words.Words(shelf, take) if take.is_speech else None
    with st.container(), frame.guarded():
        if said:
            said.offer()
    with st.container(), frame.guarded():
        _details(shelf, take, results, chosen)
    with st.container(), frame.guarded():
        if said:
            said.show()
    _show_measures(shelf, take, values, st.container(), errors + warnings)


def show_all(shelf: Shelf, chosen: dict[str, Scorer]) -> None:
    if shelf.newest:
        st.session_state.take, shelf.newest = shelf.newest.name, None
    takes = {take.name: take for take in shelf.takes}
    if not takes:
        return
    works = [shelf.score(take, name) for take in takes.values() if take.is_speech for name in chosen]
    pending = [work for work in works if not work.done.is_set()] if len(takes) > 1 else []
    st.header("Results", anchor=False)
    with st.container():
        if len(takes) > 1:
            _overview(shelf, chosen)
        progress = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        take = takes[st.selectbox("Recording", takes, key="take", persist_state="session")]
        download("Scores as CSV", lambda: to_csv(score_rows(shelf.score_all(list(chosen)))), "scores.csv")
        download("JSON", lambda: json.dumps(shelf.score_all(list(chosen)), indent=2), "scores.json")
        download("Measures", lambda: to_csv(measure_rows(shelf.measure_all())), "measures.csv")
        if take.from_microphone:
            download("Audio", take.content, f"{take.name}.wav")
        discarding.offer(shelf, take)
        with frame.guarded():
            forms.vowel_switch(shelf, take)
    _one(shelf, take, chosen)
    if pending:
        with progress:
            background.wait_for(pending)
        st.rerun()
