"""What every figure shares. Colour is never the only cue: series differ in dash or marker too."""

import html
import re
from collections.abc import Sequence

import plotly.graph_objects as go

BLUE, ORANGE, GREY = "#2b83c6", "#d9701a", "#8a8f98"
COLOURS = (BLUE, ORANGE, "#12a07a", "#c26ba0", GREY, "#a68a00")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
MARKERS = ("circle", "diamond", "square", "triangle-up", "x", "star")
_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtons": [["toImage", "zoom2d", "resetScale2d"]],
}


def file_name(text: str) -> str:
    """Safe on any system, and short enough for one."""
    return re.sub(r"\W+", "-", text).strip("-").encode()[:180].decode(errors="ignore")


def named(figure: go.Figure, name: str) -> go.Figure:
    """With the name that it is saved under."""
    return figure.update_layout(meta=file_name(name))


def name_of(figure: go.Figure) -> str:
    """The one that it was given, or else what its axes say."""
    titles = (axis.title.text for axis in [*figure.select_yaxes(), *figure.select_xaxes()])
    said = html.unescape(" by ".join(dict.fromkeys(filter(None, titles))))
    return figure.layout.meta or file_name(said) or "chart"


def config(figure: go.Figure, image_format: str = "svg") -> dict[str, object]:
    """A PNG is drawn large enough for print."""
    image = {"format": image_format, "filename": name_of(figure), "scale": 3 if image_format == "png" else 1}
    return _CONFIG | {"toImageButtonOptions": image}


def with_footnote(figure: go.Figure, lines: Sequence[str]) -> go.Figure:
    title = {"text": "<br>".join(map(literal, lines)), "font": {"size": 11, "color": GREY, "weight": "normal"}}
    place = {"x": 0.99, "xanchor": "right", "yref": "container", "y": 0.001, "yanchor": "bottom", "pad": {"b": 6}}
    return figure.update_layout(
        title=title | place | {"automargin": True}, height=figure.layout.height + 14 * len(lines)
    )


def literal(text: str) -> str:
    """Plotly reads a subset of HTML, links included, in every label."""
    return html.escape(text, quote=False)


def figure(x_title: str, y_title: str, height: int = 320) -> go.Figure:
    return go.Figure(
        layout={
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 34, "b": 10},
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "xaxis": {"title": x_title, "automargin": True},
            "yaxis": {"title": y_title, "automargin": True},
        }
    )


def series(number: int, name: str, x: object, y: object, mode: str = "lines", **more: object) -> go.Scatter:
    look = number % len(COLOURS)
    return go.Scatter(
        x=x,
        y=y,
        name=literal(name),
        mode=mode,
        line={"color": COLOURS[look], "dash": DASHES[look]},
        marker={"symbol": MARKERS[look], "size": 7},
        **more,
    )


def is_crowded(visits: Sequence[str]) -> bool:
    """Whether their names cannot stand side by side under a narrow figure."""
    return len(visits) * max(len(line) for visit in visits for line in visit.split("\n")) > 44


def with_visit_ticks(fig: go.Figure, visits: Sequence[str]) -> go.Figure:
    """The visits lie at 0, 1 and so on. Crowded names stand upright, each under its own point."""
    texts, crowded = [literal(visit).replace("\n", "<br>") for visit in visits], is_crowded(visits)
    fig.update_xaxes(tickvals=list(range(len(visits))), ticktext=texts, tickangle=-90 if crowded else 0)
    fig.update_layout(height=fig.layout.height + 80 * crowded)
    return fig.update_xaxes(range=[-0.5, len(visits) - 0.5], zeroline=False)


def guide(name: str, x: object, y: object) -> go.Scatter:
    """A thin line to read the others against."""
    return go.Scatter(
        x=x, y=y, name=name, mode="lines", line={"color": GREY, "dash": "dot", "width": 1}, hoverinfo="skip"
    )
