"""What the measures were taken from, drawn so that it can be checked by ear."""

import numpy as np
import plotly.graph_objects as go

from tcc_core.features.voice.envelope import Span, covered
from tcc_core.features.voice.praat import STEP_S
from tcc_core.features.voice.tracks import Tracks
from tcc_core.reporting.style import BLUE, GREY, ORANGE, figure
from tcc_core.spans import intersect

_SHOWN_DB = 45


def voice_timeline(tracks: Tracks, part: Span) -> go.Figure:
    """Pitch above, and loudness with its syllables and pauses below, in seconds from the start of `part`."""
    frames = np.flatnonzero(covered([part], len(tracks.pitch_hz)))
    times = (frames * STEP_S - part[0]).astype("f4")
    level_db = np.maximum(tracks.level_db, tracks.level_db.max() - _SHOWN_DB)
    is_sounding = covered(tracks.timing.sounding, len(level_db))
    pitch = np.where(tracks.pitch_hz > 0, tracks.pitch_hz, np.nan)[frames].astype("f4")
    loudness = np.where(is_sounding, level_db, np.nan)[frames].astype("f4")
    title = f"Seconds from {part[0]:.0f} s on, as in the player" if part[0] else "Time in the recording (s)"
    fig = figure(title, "Loudness", 300)
    fig.add_scatter(
        x=times, y=pitch, name="pitch", line_color=BLUE, yaxis="y2", hovertemplate="%{y:.0f} Hz<extra></extra>"
    )
    fig.add_scatter(x=times, y=loudness, name="loudness", line={"color": GREY, "width": 1}, hoverinfo="skip")
    syllables = tracks.timing.syllables_s
    syllables = syllables[(part[0] <= syllables) & (syllables < part[1])]
    heights = level_db[np.rint(syllables / STEP_S).astype(int)]
    fig.add_scatter(
        x=syllables - part[0],
        y=heights,
        name="syllable",
        mode="markers",
        marker={"color": "#12a07a", "size": 5},
        hoverinfo="skip",
    )
    band = {
        "type": "rect",
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "fillcolor": ORANGE,
        "opacity": 0.2,
        "line": {"width": 0},
    }
    pauses = [
        band | {"x0": start - part[0], "x1": end - part[0], "name": "pause", "showlegend": number == 0}
        for number, (start, end) in enumerate(intersect(tracks.pauses, [part]))
    ]
    return fig.update_layout(
        shapes=pauses,
        xaxis_range=[0, part[1] - part[0]],
        yaxis={"domain": [0, 0.42], "showticklabels": False, "showgrid": False},
        yaxis2={"domain": [0.46, 1], "title": "Pitch (Hz)", "automargin": True},
    )
