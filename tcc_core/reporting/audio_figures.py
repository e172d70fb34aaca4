"""Figures about one recording."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from tcc_core import spans
from tcc_core.audio.recording import Recording
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.inference.results import Result
from tcc_core.records.recordings import REMOVED, Turn
from tcc_core.reporting.style import BLUE, COLOURS, DASHES, GREY, MARKERS, ORANGE, figure, literal

_RECORDING_TIME = "Time in the recording (s)"
Spans = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Outline:
    wave: go.Scatter
    speech_s: Spans


def outline(recording: Recording) -> Outline:
    """The waveform in about 1,200 points however long it is, and where speech was kept."""
    size = max(len(recording.wave) // 1200, 1)
    peaks = np.concatenate([np.abs(frames).max(1) for frames in recording.wave.frames(size)])
    times, peaks = (np.arange(len(peaks)) + 0.5) * size / RATE_HZ, peaks / peaks.max()
    wave = go.Scatter(
        x=np.r_[times, times[::-1]].astype("f4"),
        y=np.r_[peaks, -peaks[::-1]],
        fill="toself",
        fillcolor=GREY,
        mode="none",
        name="sound",
        hoverinfo="skip",
    )
    return Outline(wave, recording.speech_spans_s)


def _bar(name: str, stretches: Spans, colour: str, y: object = -1.2, width: int = 7) -> go.Scatter:
    edges = np.array([(start, end, np.nan) for start, end in stretches], "f4").ravel()
    line = {"color": colour, "width": width}
    return go.Scatter(x=edges, y=[y] * len(edges), mode="lines", line=line, name=name, hoverinfo="skip")


def kept_speech(recording: Recording) -> go.Figure:
    sound = outline(recording)
    traces = [sound.wave, _bar("kept speech", sound.speech_s, COLOURS[2])]
    return figure(_RECORDING_TIME, "", 190).add_traces(traces).update_yaxes(visible=False)


def who_speaks(turns: Sequence[Turn], titles: dict[str, str], duration_s: float) -> go.Figure:
    """A row for each of the speakers in `titles`."""
    fig = figure(_RECORDING_TIME, "", 80 + 28 * len(titles)).update_layout(showlegend=False, margin_t=10)
    for row, speaker in enumerate(titles):
        colour = GREY if speaker == REMOVED else COLOURS[row % len(COLOURS)]
        fig.add_trace(_bar(speaker, [turn[:2] for turn in turns if turn.speaker == speaker], colour, row, 14))
    rows = {"tickvals": list(range(len(titles))), "ticktext": list(titles.values()), "range": [len(titles) - 0.5, -0.5]}
    return fig.update_xaxes(range=[0, duration_s]).update_yaxes(rows, zeroline=False, fixedrange=True)


def scores(results: Sequence[Result]) -> go.Figure:
    """A score's point number is its segment's."""
    fig = figure(_RECORDING_TIME, "Score", 240)
    for number, result in enumerate(results):
        start, end, score = np.array([(s.start_s, s.end_s, s.score) for s in result.segments]).T
        fig.add_scatter(
            x=(start + end) / 2,
            y=score,
            mode="markers",
            name=literal(result.checkpoint),
            marker={"color": COLOURS[number], "symbol": MARKERS[number], "size": 12 if len(score) < 60 else 6},
            error_x={"array": (end - start) / 2, "width": 0, "thickness": 3},
            unselected={"marker": {"opacity": 1}},
            customdata=np.arange(len(score)) + 1,
            hovertemplate="Segment %{customdata}: %{y:.2f}<extra></extra>",
        )
        if result.threshold is None:
            continue
        line = {"color": COLOURS[number], "dash": DASHES[number + 1], "width": 1}
        fig.add_scatter(
            x=[0, end[-1]], y=[result.threshold] * 2, mode="lines", line=line, name="its threshold", hoverinfo="skip"
        )
    if title := results[0].axis_title():
        return fig.update_yaxes(title=literal(title), rangemode="tozero", fixedrange=True)
    ends = ["0", "0.5", "1"]
    if len({(r.negative_label, r.positive_label) for r in results}) == 1:
        ends = [f"{literal(results[0].negative_label)} (0)", "0.5", f"{literal(results[0].positive_label)} (1)"]
    return fig.update_yaxes(range=[-0.06, 1.06], tickvals=[0, 0.5, 1], ticktext=ends, fixedrange=True)


def timeline(sound: Outline, results: Sequence[Result]) -> go.Figure:
    """The scores under the sound. Each segment has a clear bar behind its sound, for a page to shade."""
    fig = scores(results)
    scored = [(each.start_s, each.end_s) for each in results[0].segments]
    traces = [sound.wave, _bar("scored speech", spans.intersect(sound.speech_s, scored), COLOURS[2])]
    if rest := [(start, end) for start, end in spans.subtract(sound.speech_s, scored) if end - start > 0.01]:
        traces.append(_bar("speech that was kept but not scored", rest, ORANGE, width=3))
    fig.add_traces([go.Scatter(trace, yaxis="y2") for trace in traces])
    starts_s, ends_s = np.array(scored).T
    clear = {"color": "rgba({}, {}, {}, 0)".format(*hex_to_rgb(BLUE)), "line_width": 0}
    fig.add_bar(
        x=starts_s,
        width=ends_s - starts_s,
        offset=0,
        base=-1.3,
        y=[2.3] * len(scored),
        yaxis="y2",
        marker=clear,
        showlegend=False,
        hoverinfo="skip",
        unselected={"marker": {"opacity": 1}},
    )
    return fig.update_layout(
        height=360, yaxis_domain=[0, 0.63], yaxis2={"domain": [0.66, 1], "visible": False, "fixedrange": True}
    )
