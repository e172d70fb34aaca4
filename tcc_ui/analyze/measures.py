"""A recording's voice measures, and the timeline that they were read from."""

import html
import math
from collections.abc import Container, Mapping

import streamlit as st

from tcc_core.audio.waveform import RATE_HZ
from tcc_core.features.measure import Measure
from tcc_core.features.voice.definitions import measures_of
from tcc_core.features.voice.tracks import QUALITY
from tcc_core.reporting import measure_figures
from tcc_ui import background, redrawing, show
from tcc_ui.analyze.shelf import MeasuredTake, Shelf, Take

_PART_S = 30


def _cell(measure: Measure, value: float | None, is_awaited: bool) -> str:
    unit = f"({measure.unit})" if " to " in measure.unit else measure.unit
    if value is None:
        unit = "being measured" if is_awaited else "not measured"
    return f"""<div title="{html.escape(measure.meaning)}" style="display:flex;justify-content:space-between;gap:.6em">
      <span>{measure.title}</span>
      <span style="white-space:nowrap"><b>{measure.text(value)}</b> <small style="opacity:.75">{unit}</small></span>
    </div>"""


def show_cells(values: Mapping[Measure, float | None], awaited: Container[str] = ()) -> None:
    cells = "".join(_cell(measure, value, measure.name in awaited) for measure, value in values.items())
    st.html(f'<div style="columns:17em;column-gap:1.6em;font-size:.875rem;line-height:1.9">{cells}</div>')


def show_values(found: MeasuredTake, task: str) -> None:
    values = found.document["measures"]
    st.markdown(
        "**Voice measures**", help="Measured with Praat. Point at a name for its meaning. None has a normal range."
    )
    show_cells({measure: values[measure.name] for measure in measures_of(task)}, QUALITY if found.lacks_quality else ())


@redrawing.part
def show_timeline(shelf: Shelf, take: Take, found: MeasuredTake) -> None:
    if found.tracks is None:
        return
    heard = "the pauses and syllables are where you hear them" if take.is_speech else "it is the vowel that you hear"
    show.heading("What was measured", f"Play it, and check that {heard}.")
    duration_s = take.duration_s
    count = max(math.ceil(duration_s / _PART_S - 0.25), 1)  # a short rest joins the last part
    parts = [(n * _PART_S, duration_s if n == count - 1 else (n + 1) * _PART_S) for n in range(count)]
    start_s, end_s = parts[0]
    if count > 1:
        start_s, end_s = st.selectbox(
            "Part", parts, format_func=lambda part: f"{part[0]:.0f} to {part[1]:.0f} s", key=f"part-{take.number}"
        )
    show.chart(measure_figures.voice_timeline(found.tracks, (start_s, end_s)), "voice-timeline")
    stretch = round(start_s * RATE_HZ), round(end_s * RATE_HZ)
    show.sound(background.latest("voice-part", (take.number, stretch), lambda _: shelf.recording(take).read(*stretch)))
