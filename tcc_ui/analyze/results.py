"""The scores of the recordings on a user's shelf."""

import json
from collections.abc import Callable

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
from tcc_ui.analyze.shelf import NO_SCORE_FOR_VOWEL, Shelf, Take
from tcc_ui.files import download
from tcc_ui.text import plain

_A_VOWEL = (
    "This is taken for a sustained vowel. It gets a vowel's measures, and no score, since the models know only speech. "
    "If it is speech, turn “Sustained vowel” off."
)


def _overview(shelf: Shelf, chosen: dict[str, Scorer]) -> None:
    rows = []
    for take in shelf.takes:
        row: dict[str, object] = {"Recording": take.name}
        row |= {f"{name} ({scorer.meaning})": None for name, scorer in chosen.items()}
        remarks = [] if take.is_speech else [NO_SCORE_FOR_VOWEL]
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
    show.chart(audio_figures.timeline(take.outline, [result]), "parts-timeline")
    rows = [
        {"From (s)": part["start_s"], "To (s)": part["end_s"]}
        | {f"{name.capitalize()} value": value for name, value in part["outputs"].items()}
        for part in result.to_dict()["segments"]
    ]
    show.grid(pd.DataFrame(rows).round(2))


def _show_measures(shelf: Shelf, take: Take, place: DeltaGenerator, said: list[str]) -> None:
    """As far as they have come. What is in `said` is on the page already."""
    work = shelf.measure(take)
    with place.container():
        if found := work.value:
            measures.show_values(found, take.selection.task)
            show.warnings(each for each in found.document["warnings"] if each not in said)
        elif work.error not in said:
            st.error(plain(work.error), icon=":material/error:")


def _measure(shelf: Shelf, take: Take, place: DeltaGenerator, said: list[str], finish: Callable[[], None]) -> None:
    """Rate, pauses and pitch are shown while voice quality is still being measured. `finish` is told of each stage."""
    work, cells = shelf.measure(take), place.empty()
    with place:
        background.wait_for([work], first_part=True)
    is_whole = work.done.is_set()
    _show_measures(shelf, take, cells, said)
    finish()
    if measured := work.value:
        measures.show_timeline(shelf, take, measured)
    if not is_whole:
        background.wait_for([work], with_bar=False)
        _show_measures(shelf, take, cells, said)
        finish()


def _details(shelf: Shelf, take: Take, results: list[Result], chosen: dict[str, Scorer]) -> Callable[[], None] | None:
    """Returns what is left to do once the voice has been measured."""
    own = [result for result in results if chosen[result.checkpoint].card]
    for result in results:
        if result not in own:
            _parts(take, result)
    if not (alike := [result for result in own if result.scale == own[0].scale]):
        return None
    if len(alike) < len(own):
        st.caption(plain(f"The two models score on different scales, so only {alike[0].checkpoint} is below."))
    return segment.show_segments(shelf, take, alike)


def _scores(results: list[Result], chosen: dict[str, Scorer]) -> DeltaGenerator:
    """Returns the place for the voice measures."""
    side_by_side = st.columns([2, 3] if len(results) == 1 else max(len(results), 1), border=True)
    for column, result in zip(side_by_side, results, strict=False):
        with column, frame.guarded():
            scores.show_score(result, chosen[result.checkpoint])
    return side_by_side[-1] if len(results) < 2 else st.container(border=True)


def _one(shelf: Shelf, take: Take, chosen: dict[str, Scorer]) -> None:
    """The scores are drawn first, and the voice measures, which take the longest, last."""
    works = [shelf.score(take, name) for name in chosen] if take.is_speech else []
    background.wait_for(works)
    if shelf.recognise_vowels():
        st.rerun()
    results = [work.value for work in works if work.value]
    errors = list(dict.fromkeys(work.error for work in works if work.error))
    is_open = bool(results or not errors or take.duration_s)  # one that a model refuses can still be measured
    voices = st.container()
    warnings = [*filter(None, [take.note]), *(warning for result in results for warning in result.warnings)]
    with st.container():
        show.notices([None if take.is_speech else _A_VOWEL])
        show.warnings(warning for warning in warnings if warning not in (TWO_VOICES, MAYBE_TWO_VOICES))
    with st.container():
        for error in errors:
            st.error(plain(error), icon=":material/error:")
        if is_open:
            values = _scores(results, chosen)
            shelf.measure(take)
    with voices:
        speakers.show_voices(shelf, take)
    left, right = st.columns(2)
    with left:
        forms.interviewer(shelf, take)
        if results:
            st.caption(plain(f"Scored: {forms.scored_part(results[0])}."))
    if not is_open:
        return
    with right:
        saving.save(shelf, take)
    said, finish = words.Words(shelf, take) if take.is_speech else None, None
    with st.container(), frame.guarded():
        if said:
            said.offer()
    with st.container(), frame.guarded():
        finish = _details(shelf, take, results, chosen)
    with st.container(), frame.guarded():
        if said:
            said.show()
    _measure(shelf, take, values, errors + warnings, finish or (lambda: None))


def show_all(shelf: Shelf, chosen: dict[str, Scorer]) -> None:
    shelf.recognise_vowels()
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
