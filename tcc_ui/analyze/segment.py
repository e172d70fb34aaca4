"""A recording's segments, and one of them in words and on one time axis."""

import time
from collections.abc import Callable
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tcc_core.features.words.in_segment import SegmentWords, words_in
from tcc_core.features.words.transcripts import transcript_of
from tcc_core.inference import explaining
from tcc_core.inference.results import Result, SegmentScore
from tcc_core.models.catalog import MODELS
from tcc_core.progress import Progress
from tcc_core.reporting import audio_figures, segment_figures, segment_words
from tcc_ui import background, frame, glossary, redrawing, show
from tcc_ui.analyze import insides
from tcc_ui.analyze.looks import Inside, Looks
from tcc_ui.analyze.shelf import Shelf, Take
from tcc_ui.text import plain

_PLAY_WORD = f"<script>{Path(__file__).with_name('play_word.js').read_text('utf-8')}</script>"
_MARK = """<div></div><style>
.st-key-segments .barlayer .point:nth-child(NUMBER) path { fill-opacity: 0.25 !important; }
.st-key-segments .subplot.xy .scatterlayer .trace:first-child .point:nth-child(NUMBER) {
  stroke: #2b83c6 !important; stroke-opacity: 0.35 !important; stroke-width: 14px !important;
}
</style>"""
_ONE_DRAWING_S = 1.5
"""If the slow rows take longer, the figure is first drawn without them."""
_CUTTING = {
    "windows": "in segments of 9 s. Pauses of over half a second were cut out, so the model never heard how long they "
    "were, and a segment can span more than 9 s of the recording.",
    "turns": "of which each turn of 3 to 12 s is a segment. The pauses between turns were cut out.",
}


def _timeline(take: Take, results: list[Result], key: str) -> None:
    """The chosen segment is marked by a style, so that the figure stays as it is and need not be drawn again."""
    assert take.outline
    state, number = st.session_state, st.session_state.get(key, 0)
    clicked, drawings = f"{key}-clicked", f"{key}-drawings"
    if state.get(clicked, number) != number:  # the figure would ignore another click on the marker that it has selected
        state[drawings] = state.get(drawings, 0) + 1
        del state[clicked]
    chart = f"timeline-{take.number}-{state.get(drawings, 0)}"

    def follow_click() -> None:
        for point in state[chart].selection.points:
            if point["curve_number"] == 0 or len(results[-1].segments) == len(results[0].segments):
                state[key] = state[clicked] = point["point_index"]

    with st.container(key="segments", gap=None):
        figure = audio_figures.timeline(take.outline, results)
        show.chart(figure, chart, on_select=frame.callback(follow_click), selection_mode="points")
        st.html(_MARK.replace("NUMBER", str(number + 1)))


def _choose(take: Take, results: list[Result], sampling: str) -> int:
    segments, key = results[0].segments, f"segment-{take.number}"
    show.heading(
        "Segment by segment",
        f"{results[0].speech_s:.0f} s of speech, {_CUTTING[sampling]} Click a marker to look inside one.",
    )
    if st.session_state.get(key, 0) >= len(segments):  # another model cut the speech differently
        st.session_state[key] = 0
    _timeline(take, results, key)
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


def _what_moved(result: Result, found: Inside, said: SegmentWords | None) -> str:
    if result.checkpoint not in found.occlusions:
        return ""
    if occlusion := found.occlusions[result.checkpoint]:
        return segment_words.what_moved(occlusion, result, said)
    return "It scores the voice measures of the whole recording, so no moment has a part of its own."


def _of_attention(name: str, found: Inside) -> str:
    explanation = found.explanations[name]
    if (received := explanation.received_attention(found.own_s)) is None:
        return f"{name} has no attention to show."
    if not explanation.shares["Transformer"]:
        return f"The attention of {name} does not move its score, since testing gave TCC no weight in this model."
    return f"The attention of {name} {explaining.describe_attention(received)}"


def _kinds_of_attention(looks: Looks) -> list[str]:
    specs = [MODELS[model.card.settings.model] for model in looks.models.values()]
    specs += [MODELS[part] for spec in specs for part in spec.parts]
    kinds = {spec.options.get("attention") for spec in specs}
    return [sentence for kind, sentence in glossary.ATTENTION.items() if kind in kinds]


def _captions(looks: Looks, found: Inside, said: SegmentWords | None) -> None:
    if any(found.occlusions.values()):
        st.caption(
            "To test what moved the score, each half second was replaced in turn by other speech from this segment. "
            "The sizes are rough. The model is given the sound alone: words only say where a moment lies."
        )
    sentences = [plain(_of_attention(name, found)) for name in found.explanations]
    if kinds := _kinds_of_attention(looks):
        sentences += ["Attention shows where one part of the model looks, which need not be what moves its score."]
    st.caption(" ".join(sentences + kinds))
    if said and not said.are_timed:
        st.caption("The transcript times only its turns, so each turn's words are spread evenly over it.")


def _sum_up_and_draw(
    looks: Looks, results: list[Result], number: int, found: Inside, said: SegmentWords | None, summary: DeltaGenerator
) -> None:
    inputs = looks.subject, number, id(found)
    works = [
        background.started("pitch", inputs, lambda _: looks.add_pitch(found)),
        background.started("pushes", inputs, lambda progress: looks.add_occlusions(found, progress)),
    ]
    figure = st.empty()

    def draw(key: str) -> None:
        lines, models = [], []
        for result in results:
            name, occlusion = result.checkpoint, found.occlusions.get(result.checkpoint)
            score = f"{plain(name)} gives this segment **{result.segments[number].score:.2f}**."
            lines.append(f"{score} {plain(_what_moved(result, found, said))}")
            attention = found.explanations[name].received_attention(found.own_s)
            pushes = occlusion.pushes if occlusion else None
            models.append(segment_figures.Moments(name, result.labels, attention, pushes))
        summary.markdown("\n\n".join(lines))
        with figure:
            show.chart(segment_figures.moments(found.sound, found.pitch_hz, models, said), key)

    deadline = time.monotonic() + _ONE_DRAWING_S
    if not all(work.done.wait(max(deadline - time.monotonic(), 0)) for work in works):
        draw("first-moments")
    background.wait_for(works)
    draw("moments")
    show.warnings(work.error for work in works if work.error)


def _against_the_rest(shelf: Shelf, take: Take, scored: SegmentScore, sampling: str) -> str:
    work = shelf.measure(take)
    if not work.has_value.is_set():
        return "Its pace, pauses and pitch are being measured."
    tracks, measures = (work.value.tracks, work.value.document["measures"]) if work.value else (None, {})
    return segment_words.against_the_rest(tracks, (scored.start_s, scored.end_s), measures, sampling == "turns")


def _player(found: Inside, scored: SegmentScore) -> None:
    with st.container(key="segment-sound"):
        show.sound(found.sound)
    cut_s, remarks = scored.end_s - scored.start_s - found.own_s, []
    if cut_s >= 0.1:
        remarks.append(f"{cut_s:.1f} s of pauses, or of anyone else's turns, were cut from it.")
    if found.own_s < 8.95:
        remarks.append(f"It holds {found.own_s:.1f} s, which were repeated to fill 9 s.")
    st.caption(
        " ".join(["This is what the model heard. The summary and the figure give times in this player.", *remarks])
    )


@redrawing.part
def show_segments(shelf: Shelf, take: Take, results: list[Result]) -> Callable[[], None]:
    """Returns what is left to do once the voice has been measured."""
    times = [[(each.start_s, each.end_s) for each in result.segments] for result in results]
    alike = results if times[-1] == times[0] else results[:1]
    looks = shelf.looks_into(take, [result.checkpoint for result in alike])
    sampling = looks.models[results[0].checkpoint].card.settings.sampling
    number = _choose(take, results, sampling)
    scored = results[0].segments[number]
    if len(alike) < len(results):
        st.caption(plain(f"The two models cut the speech differently, so only {results[0].checkpoint} is shown here."))

    def look_inside(progress: Progress) -> Inside:
        progress(0, "Looking inside the segment")
        return looks.inside(number)

    found = background.latest("segment", (looks.subject, number), look_inside)
    transcript = transcript_of(take.as_file())
    said = words_in(transcript, found.pieces) if transcript else None
    with st.container(border=True, key="segment-summary"):
        summary, comparison = st.empty(), st.empty()

    def finish() -> None:
        comparison.markdown(plain(_against_the_rest(shelf, take, scored, sampling)))
        if shelf.is_idle:
            looks.look_around(number, len(results[0].segments))

    _player(found, scored)
    with st.container(key="segment-figure"):
        _sum_up_and_draw(looks, alike, number, found, said, summary)
        finish()
        _captions(looks, found, said)
        st.html(_PLAY_WORD, unsafe_allow_javascript=True)
    insides.full_maps(found)
    insides.for_specialists(alike, found)
    return finish
