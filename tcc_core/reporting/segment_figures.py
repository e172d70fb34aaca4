"""Figures about the inside of one segment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go
from scipy.signal import find_peaks

from tcc_core.audio.segments import SEGMENT_S
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.features.voice.praat import STEP_S
from tcc_core.features.words.in_segment import SegmentWords
from tcc_core.inference.moments import COVER_S
from tcc_core.records.scales import Labels
from tcc_core.reporting.style import BLUE, COLOURS, GREY, ORANGE, figure, literal

_SEGMENT_TIME = "Time in the segment (s), as in the player"
_WINDOW, _HOP, _TOP_HZ, _RANGE_DB = 320, 160, 5000, 60
_SHADES = ["#100b2d", "#51127c", "#b73779", "#fc8961", "#fcfdbf"]
"""Not Plotly's Magma, whose black Streamlit takes for one of its placeholders for the theme's colours."""
_TITLE_PX, _SOUND_PX, _ROW_PX = 30, 130, 75
_WORD_LEVELS, _NARROWEST_WORD_S = 3, 0.1
_HIGHEST_ATTENTION, _NAMED_SPIKES = 4.0, 4
"""In times the average. A higher spike is cut off and labelled, or it would flatten all else on the shared scale."""
_LEAST_REACH = 0.05
"""Of the axis of what moved the score, so that small changes look small."""
_LETTER_S = 0.056
"""How much of the time axis a letter takes on a laptop."""


@dataclass(frozen=True)
class Moments:
    """What one model made of each moment. It may lack either part."""

    model: str
    labels: Labels
    attention: np.ndarray | None
    pushes: np.ndarray | None
    """On the score's own scale, for each half second."""


@dataclass(frozen=True)
class _Row:
    title: str
    trace: go.Heatmap | go.Scatter | go.Bar
    axis: dict[str, object]
    height_px: int = _ROW_PX
    labels: go.Scatter | None = None


def _with_margins(fig: go.Figure, right_px: int) -> go.Figure:
    """Margins that Plotly works out itself make it draw the figure several times."""
    fig.update_layout(margin={"l": 64, "r": right_px, "t": 10, "b": 50, "autoexpand": False})
    return fig.update_xaxes(automargin=False).update_yaxes(automargin=False)


def _spectrogram(sound: np.ndarray) -> _Row:
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(sound, _WINDOW // 2), _WINDOW)[::_HOP]
    step_hz = RATE_HZ / _WINDOW
    power = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW)))[:, : int(_TOP_HZ / step_hz)] ** 2
    decibels = 10 * np.log10(power + 1e-12)
    shades = (decibels - decibels.max() + _RANGE_DB).clip(0).T.astype("u1")
    trace = go.Heatmap(
        z=shades, dx=_HOP / RATE_HZ, dy=step_hz / 1000, colorscale=_SHADES, showscale=False, hoverinfo="skip"
    )
    return _Row("The sound (spectrogram): brighter is louder", trace, {"title": "kHz"}, _SOUND_PX)


def _levels(texts: Sequence[str], middles_s: Sequence[float]) -> list[int]:
    """A word steps down only where its letters would run into those of the word before."""
    free_from_s, levels = [-np.inf] * _WORD_LEVELS, []
    for text, middle_s in zip(texts, middles_s, strict=True):
        half_s = _LETTER_S * (len(text) + 0.5) / 2
        with_room = [step for step, free_s in enumerate(free_from_s) if free_s <= middle_s - half_s]
        step = with_room[0] if with_room else int(np.argmin(free_from_s))
        free_from_s[step] = middle_s + half_s
        levels.append(_WORD_LEVELS - 1 - step)
    return levels


def _words(said: SegmentWords) -> _Row:
    texts, starts_s, ends_s = zip(*said.words, strict=True)
    middles_s = [(start + end) / 2 for start, end in zip(starts_s, ends_s, strict=True)]
    levels = _levels(texts, middles_s)
    bars = go.Bar(
        name="words",
        x=middles_s,
        y=[0.92] * len(texts),
        base=levels,
        width=[max(end - start, _NARROWEST_WORD_S) for start, end in zip(starts_s, ends_s, strict=True)],
        customdata=[[start, max(end, start + _NARROWEST_WORD_S)] for start, end in zip(starts_s, ends_s, strict=True)],
        marker_color="rgba(128, 128, 128, 0.25)",
        marker_line={"color": GREY, "width": 0.5},
        hoverinfo="skip",
    )
    labels = go.Scatter(
        x=middles_s,
        y=[level + 0.46 for level in levels],
        text=list(map(literal, texts)),
        mode="text",
        textfont_size=13,
        cliponaxis=False,
        hoverinfo="skip",
    )
    title = "What was said: click a word to hear it" if said.are_timed else "What was said, placed roughly"
    return _Row(title, bars, {"range": [0, _WORD_LEVELS], "visible": False}, 66, labels)


def _pitch(hertz: np.ndarray) -> _Row:
    voiced = np.where(hertz > 0, hertz, np.nan).astype("f4")
    trace = go.Scatter(
        y=voiced, dx=STEP_S, mode="lines", line_color=COLOURS[2], hovertemplate="%{y:.0f} Hz<extra></extra>"
    )
    return _Row("Pitch", trace, {"title": "Hz", "nticks": 4})


def _spikes(received: np.ndarray, step_s: float, top: float) -> go.Scatter | None:
    """The heights of the tallest peaks that leave the row, at least a second apart."""
    peaks, _ = find_peaks(np.pad(received, 1), height=top, distance=max(1 / step_s, 1))
    if not (tallest := sorted(peaks - 1, key=lambda step: -received[step])[:_NAMED_SPIKES]):
        return None
    return go.Scatter(
        x=[(step + 0.5) * step_s for step in tallest],
        y=[0.85 * top] * len(tallest),
        text=[f"\u2003{received[step]:.0f} times\u2003" for step in tallest],
        textposition=["middle right" if step < 0.85 * len(received) else "middle left" for step in tallest],
        mode="text",
        hoverinfo="skip",
    )


def _attention(model: str, received: np.ndarray, own_s: float, top: float) -> _Row:
    step_s = own_s / len(received)
    trace = go.Scatter(
        y=received.astype("f4"),
        x0=step_s / 2,
        dx=step_s,
        mode="lines",
        fill="tozeroy",
        line={"color": COLOURS[3], "width": 1},
        hovertemplate="%{y:.1f} times the average<extra></extra>",
    )
    marks = sorted({1, max(int(top), 2)})
    axis = {"range": [0, top], "tickvals": marks, "ticktext": ["average", f"{marks[-1]} times"]}
    return _Row(f"Attention of {literal(model)} to each moment", trace, axis, labels=_spikes(received, step_s, top))


def _pushes(own: Moments, pushes: np.ndarray, largest: float) -> _Row:
    trace = go.Bar(
        y=pushes,
        x0=COVER_S / 2,
        dx=COVER_S,
        marker_color=[ORANGE if push > 0 else BLUE for push in pushes],
        hovertemplate="It moved the score by %{y:+.3f}<extra></extra>",
    )
    mark = float(f"{largest:.1g}")
    axis = {
        "range": [-1.25 * max(largest, mark), 1.25 * max(largest, mark)],
        "tickvals": [-mark, 0, mark],
        "ticktext": [f"{-mark:g}", "0", f"{mark:+g}"],
        "zeroline": True,
        "zerolinecolor": GREY,
    }
    title = f"What moved {literal(own.model)}: up is “{literal(own.labels.positive)}”"
    return _Row(title, trace, axis)


def moments(
    sound: np.ndarray, hertz: np.ndarray | None, models: Sequence[Moments], said: SegmentWords | None = None
) -> go.Figure:
    """Everything on one time axis. Two models' rows lie one above the other, on one scale."""
    own_s, rows = len(sound) / RATE_HZ, [_spectrogram(sound)]
    if said and said.words:
        rows.append(_words(said))
    if hertz is not None:
        rows.append(_pitch(hertz))
    attention = {each.model: each.attention for each in models if each.attention is not None}
    highest = max([2.0, *(float(received.max()) for received in attention.values())])
    top = 1.1 * min(highest, _HIGHEST_ATTENTION)
    rows += [_attention(model, received, own_s, top) for model, received in attention.items()]
    largest = max([_LEAST_REACH, *(float(np.abs(each.pushes).max()) for each in models if each.pushes is not None)])
    rows += [_pushes(each, each.pushes, largest) for each in models if each.pushes is not None]

    total_px = left_px = sum(_TITLE_PX + row.height_px for row in rows)
    traces, axes, titles = [], {}, []
    corner = {"x": 0, "xshift": -60, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    for number, row in enumerate(rows, 1):
        upper, left_px = left_px - _TITLE_PX, left_px - _TITLE_PX - row.height_px
        place = {"domain": [left_px / total_px, upper / total_px], "fixedrange": True}
        traces += [trace.update(yaxis=f"y{number}") for trace in (row.trace, row.labels) if trace is not None]
        axes[f"yaxis{number}"] = row.axis | place
        titles.append(corner | {"y": upper / total_px, "text": row.title, "showarrow": False, "font": {"size": 13}})
    time_axis = {"range": [0, own_s], "anchor": f"y{len(rows)}", "showgrid": True, "dtick": 1}
    fig = figure(_SEGMENT_TIME, "", total_px + 60).add_traces(traces)
    fig.update_layout(axes, xaxis=time_axis, annotations=titles, showlegend=False, hovermode="x")
    return _with_margins(fig, right_px=10)


def mfcc(values: np.ndarray) -> go.Figure:
    """Each coefficient against its own mean and spread, or the first few would hide the rest."""
    scaled = ((values - values.mean(0)) / (values.std(0) + 1e-6)).T.astype("f4")
    fig = figure("Time in the segment (s)", "Coefficient", 240).update_layout(margin_t=10)
    return fig.add_heatmap(
        z=scaled,
        dx=SEGMENT_S / len(values),
        zmin=-3,
        zmax=3,
        colorscale="RdBu_r",
        colorbar={"title": "SD", "thickness": 12},
    )


def attention(weights: np.ndarray, own_s: float) -> go.Figure:
    """Weights as multiples of an even spread. After `own_s`, a short segment repeats itself."""
    step_s, relative = SEGMENT_S / len(weights), (weights * len(weights)).astype("f4")
    fig = figure("Moment attended to (s)", "Moment that attends (s)", 360)
    fig.add_heatmap(
        z=relative,
        x0=step_s / 2,
        dx=step_s,
        y0=step_s / 2,
        dy=step_s,
        colorscale="Viridis",
        zmin=0,
        zmax=max(float(np.quantile(relative, 0.97)), 1.5),  # a spike must not darken all else
        colorbar={"title": "Times the<br>average", "thickness": 12},
        hovertemplate="%{y:.1f} s attends to %{x:.1f} s: %{z:.2f}<extra></extra>",
    )
    if own_s < SEGMENT_S - step_s:
        fig.add_vline(
            own_s, line={"color": "white", "dash": "dash"}, annotation={"text": "repeats", "font_color": "white"}
        )
    return _with_margins(fig, right_px=80)


def _push_title(labels: Labels) -> str:
    return f"− {literal(labels.negative)}  |  + {literal(labels.positive)}"


def shares(values: dict[str, float], labels: Labels, unit: str = "log-odds") -> go.Figure:
    fig = figure(f"{unit.capitalize()} ({_push_title(labels)})", "", 100 + 34 * len(values)).update_layout(margin_t=10)
    reach = 1.35 * max(0.1, *map(abs, values.values()))
    return (
        fig.add_bar(
            x=list(values.values()),
            y=list(values),
            orientation="h",
            text=[f"{v:+z.2f}" for v in values.values()],
            textposition="outside",
            marker_color=[ORANGE if v > 0 else BLUE for v in values.values()],
            hoverinfo="skip",
        )
        .update_yaxes(autorange="reversed")
        .update_xaxes(range=[-reach, reach], zeroline=True, zerolinecolor=GREY)
    )
