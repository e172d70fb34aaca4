"""Inside one segment: its sound, its features, and why each model scored it as it did."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from tcc_core.audio import segments
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.features.voice.pitch import pitch_of
from tcc_core.features.words.in_segment import words_in
from tcc_core.features.words.transcripts import transcript_of
from tcc_core.inference import explaining, scoring
from tcc_core.inference.explaining import Explanation
from tcc_core.inference.results import Result
from tcc_core.models.checkpoint import load
from tcc_core.progress import Progress
from tcc_core.records.scales import Labels
from tcc_core.reporting import segment_figures
from tcc_ui import background, show
from tcc_ui.analyze.shelf import Shelf, Take
from tcc_ui.text import plain

_PLAY_WORD = f"<script>{Path(__file__).with_name('play_word.js').read_text('utf-8')}</script>"


@dataclass(frozen=True)
class _Inside:
    pieces: segments.Segment
    sound: np.ndarray
    explanations: dict[str, Explanation]

    @property
    def own_s(self) -> float:
        return len(self.sound) / RATE_HZ


def _labels(result: Result) -> Labels:
    return Labels(negative=result.negative_label, positive=result.positive_label)


def _in_words(result: Result, number: int, found: _Inside) -> str:
    explanation = found.explanations[result.checkpoint]
    words = f"{plain(result.checkpoint)} gives this segment **{result.segments[number].score:.2f}**."
    if (received := explanation.received_attention(found.own_s)) is None:
        return f"{words} It has no attention to show."
    if not explanation.shares["Transformer"]:
        return f"{words} Its attention does not move its score, since testing gave TCC no weight in this model."
    return f"{words} Its attention {plain(explaining.describe_attention(received))}"


def _full_maps(found: _Inside) -> None:
    maps = {name: each.attention for name, each in found.explanations.items() if each.attention is not None}
    if not maps:
        return
    section = st.expander("The full attention maps, by layer and head", key="full-maps", on_change="rerun")
    if not section.open:
        return
    with section:
        st.caption("Each row is a moment. Bright columns are the moments that it draws on most.")
        for place, (column, (name, weights)) in enumerate(zip(st.columns(2, gap="large"), maps.items(), strict=False)):
            with column:
                st.markdown(f"**{plain(name)}**")
                with st.container(horizontal=True):
                    layer = st.selectbox("Layer", range(len(weights)), 0, lambda n: str(n + 1), f"layer-{place}")
                    heads = range(-1, weights.shape[1])
                    head = st.selectbox("Head", heads, 0, lambda n: str(n + 1 or "mean of all"), f"head-{place}")
                shown = weights[layer].mean(0) if head < 0 else weights[layer, head]
                show.chart(segment_figures.attention(shown, found.own_s), f"attention-{place}")


def _for_specialists(results: list[Result], found: _Inside) -> None:
    section = st.expander("For specialists: the model's input, and each stream's share", key="parts", on_change="rerun")
    if not section.open:
        return
    with section:
        st.markdown("**MFCCs:** 40 numbers, 100 times a second. Red is above a number's own average, and blue below.")
        show.chart(segment_figures.mfcc(found.explanations[results[0].checkpoint].mfcc), "mfcc")
        for place, (column, result) in enumerate(zip(st.columns(2, gap="large"), results, strict=False)):
            explanation = found.explanations[result.checkpoint]
            unit = explanation.unit
            with column:
                st.markdown(f"**The streams of {plain(result.checkpoint)}**")
                show.chart(segment_figures.shares(explanation.shares, _labels(result), unit), f"shares-{place}")
                total = explanation.typical + sum(explanation.shares.values())
                st.caption(
                    f"A typical training visit stands at {explanation.typical:+.2f}. With these shares that makes "
                    f"{total:+.2f} in {unit}, which is this segment's score"
                    f"{', kept within the scale' if result.scale else ''}."
                )


def _pushes(shelf: Shelf, name: str, sound: np.ndarray, progress: Progress) -> np.ndarray | None:
    """None for a model that scores the measures of the whole recording."""
    checkpoint = load(name, shelf.device)
    return None if checkpoint.card.scores_whole_recordings else explaining.occlusion(sound, checkpoint, progress)


def _figure(shelf: Shelf, take: Take, results: list[Result], number: int, found: _Inside) -> None:
    """It is drawn at once, and again when the pitch and the pushes, which take longer, are there."""
    pitch = background.started(
        "pitch",
        (take.number, number, results[0].checkpoint),
        lambda _: pitch_of(found.sound, shelf.recording(take)),
    )
    pushes = {
        name: background.started(
            f"pushes-{place}", (take.number, number, name), partial(_pushes, shelf, name, found.sound)
        )
        for place, name in enumerate(found.explanations)
    }
    works: list[background.Work[Any]] = [pitch, *pushes.values()]
    transcript = transcript_of(take.as_file())
    words = words_in(transcript, found.pieces) if transcript else None
    place = st.empty()

    def draw(key: str) -> None:
        models = [
            segment_figures.Moments(name, _labels(result), each.received_attention(found.own_s), pushes[name].value)
            for result, (name, each) in zip(results, found.explanations.items(), strict=True)
        ]
        with place:
            show.chart(segment_figures.moments(found.sound, pitch.value, models, words), key)

    if not all(work.done.wait(0.5) for work in works):
        draw("first-moments")
    background.wait_for(works)
    draw("moments")
    show.warnings(work.error for work in works if work.error)
    st.caption(
        "To see what moved the score, each half second was replaced in turn by other speech from this segment. "
        "Attention shows where one part of the model looks, which need not be what moves its score."
    )
    if words and not words.are_timed:
        st.caption("The transcript times only its turns, so each turn's words are spread evenly over it.")
    st.html(_PLAY_WORD, unsafe_allow_javascript=True)


def inside(shelf: Shelf, take: Take, results: list[Result], number: int) -> None:
    times = [[(each.start_s, each.end_s) for each in result.segments] for result in results]
    if times[-1] != times[0]:
        st.caption(plain(f"The two models cut the speech differently, so only {results[0].checkpoint} is shown here."))
        results = results[:1]
    names = tuple(result.checkpoint for result in results)

    def explain(progress: Progress) -> _Inside:
        progress(0, "Looking inside the segment")
        recording, models = shelf.recording(take), [load(name, shelf.device) for name in names]
        pieces = scoring.cut(recording, models[0].card.settings.sampling)[number]
        explanations = {
            name: explaining.explain(recording, pieces, model) for name, model in zip(names, models, strict=True)
        }
        return _Inside(pieces, segments.sound(pieces, [recording]), explanations)

    found = background.latest("segment", (take.number, number, names), explain)
    st.markdown("  \n".join(_in_words(result, number, found) for result in results))
    with st.container(key="segment-sound"):
        show.sound(found.sound)
    with st.container(key="segment-figure"):
        _figure(shelf, take, results, number, found)
    _full_maps(found)
    _for_specialists(results, found)
