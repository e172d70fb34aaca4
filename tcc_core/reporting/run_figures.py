"""Figures about runs."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tcc_core.evaluation import clinical, metrics
from tcc_core.evaluation.metrics import Estimate
from tcc_core.records.runs import Point, Run
from tcc_core.records.scales import Labels, Scale
from tcc_core.reporting.style import COLOURS, GREY, MARKERS, figure, guide, literal, series


def confusion(table: pd.DataFrame, labels: Labels) -> go.Figure:
    """Counts, and each as a share of its true class. A cell's point number is 2 × true + predicted."""
    counts = metrics.confusion(table)
    rates = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    fig = figure("The model said", "Truly", 270)
    # A heatmap's cells cannot be selected, so each cell is a bar. Annotations never fade, and let clicks through.
    fig.add_bar(
        x=[0, 1, 0, 1],
        y=[0.97] * 4,
        base=np.array([0, 0, 1, 1]) - 0.485,
        width=0.985,
        marker={"color": rates.ravel(), "cmin": 0, "cmax": 1, "colorscale": "Blues"},
        unselected={"marker": {"opacity": 1}},
        hoverinfo="none",
    )
    for (truth, said), rate in np.ndenumerate(rates):
        text, colour = f"<b>{counts[truth, said]}</b><br>{rate:.0%}", "white" if rate > 0.55 else "black"
        fig.add_annotation(x=said, y=truth, text=text, showarrow=False, font={"size": 16, "color": colour})
    fig.update_layout(barmode="overlay", hovermode="closest", dragmode=False)
    axis = {"tickvals": [0, 1], "ticktext": [literal(labels[0]), literal(labels[1])], "showgrid": False}
    axis |= {"zeroline": False, "fixedrange": True}
    return fig.update_xaxes(axis, range=[-0.5, 1.5]).update_yaxes(axis, range=[1.5, -0.5]).update_layout(margin_t=10)


def roc(tables: Mapping[str, pd.DataFrame]) -> go.Figure:
    from sklearn.metrics import roc_curve

    fig = figure("False alarms (1 − specificity)", "Positives found (sensitivity)", 340)
    for number, (name, table) in enumerate(tables.items()):
        fig.add_trace(series(number, name, *roc_curve(table.label, table.score)[:2]))
    return fig.add_trace(guide("chance", [0, 1], [0, 1]))


def convergence(groups: Mapping[str, Sequence[list[Point]]], axis: str = "step") -> go.Figure:
    """Validation UA or MAE against step, seconds or cpu_seconds. Several folds are drawn faint, under their mean."""
    titles = {
        "step": "Training steps",
        "seconds": "Training time (s)",
        "cpu_seconds": "Training time (processor seconds)",
    }
    is_total = any(curve[0].mae is not None for curves in groups.values() for curve in curves if curve)
    metric = "mae" if is_total else "ua"
    fig = figure(titles[axis], "Mean error (MAE)" if is_total else "Balanced accuracy (UA)", 340)
    fig.update_yaxes({"rangemode": "tozero"} if is_total else {"range": [0, 1.03]})
    for number, (name, curves) in enumerate(groups.items()):
        points = [np.array([(getattr(p, axis), getattr(p, metric)) for p in curve]) for curve in curves if curve]
        for fold in points if len(points) > 1 else ():
            fig.add_trace(series(number, name, *fold.T, opacity=0.2, showlegend=False, hoverinfo="skip"))
        if points:
            shortest = min(map(len, points))  # folds stop at different steps
            x, y = np.mean([p[:shortest] for p in points], 0).T
            fig.add_trace(series(number, name, x, y, "lines+markers", showlegend=True))
    return fig.update_xaxes(rangemode="tozero")


def run_convergence(runs: Mapping[str, Run], by_time: bool) -> go.Figure:
    """Processor time, where all fits ran on one, does not depend on what else the machine was doing."""
    on_cpu = all(fold.learning.device == "cpu" for run in runs.values() for fold in run.info.folds)
    curves = {name: [fold.learning.curve for fold in run.info.folds] for name, run in runs.items()}
    return convergence(curves, ("cpu_seconds" if on_cpu else "seconds") if by_time else "step")


def intervals(groups: Mapping[str, Mapping[str, Estimate]], title: str) -> go.Figure:
    """Estimates with their intervals: one series per group, one row per inner name, and chance marked."""
    rows = list(dict.fromkeys(name for group in groups.values() for name in group))
    fig = figure(title, "", 110 + len(rows) * (18 + 16 * len(groups)))
    for number, (name, group) in enumerate(groups.items()):
        value, low, high = np.array([(each.value, each.low, each.high) for each in group.values()]).T
        fig.add_scatter(
            x=value,
            y=[rows.index(row) + 0.22 * (number - (len(groups) - 1) / 2) for row in group],
            name=literal(name),
            mode="markers",
            marker={"color": COLOURS[number], "symbol": MARKERS[number], "size": 10},
            error_x={"array": high - value, "arrayminus": value - low},
            text=list(map(str, group.values())),
            hoverinfo="text",
        )
    fig.add_vline(0.5, line={"color": GREY, "dash": "dot"}, annotation_text="chance", annotation_position="bottom left")
    fig.update_yaxes(tickvals=list(range(len(rows))), ticktext=list(map(literal, rows)), range=[len(rows) - 0.3, -0.6])
    return fig.update_yaxes(zeroline=False).update_xaxes(range=[0, 1.02])


def calibration(visits: pd.DataFrame) -> go.Figure:
    curve = clinical.calibration_curve(visits)
    bars = {"array": curve.high - curve.observed, "arrayminus": curve.observed - curve.low}
    fig = figure("Predicted probability", "Share that was truly positive", 340)
    fig.add_trace(series(0, "groups of visits", curve.predicted, curve.observed, "lines+markers", error_y=bars))
    return fig.add_trace(guide("perfect", [0, 1], [0, 1]))


def decision(curve: pd.DataFrame, prevalence: float) -> go.Figure:
    fig = figure("Probability above which you would act", "Net benefit", 340)
    fig.add_trace(series(0, "follow the model", curve.threshold, curve.model))
    fig.add_trace(series(1, "act on everyone", curve.threshold, curve.everyone))
    fig.add_trace(guide("act on nobody", [0, 0.9], [0, 0]))
    return fig.update_yaxes(range=[-0.25 * prevalence, 1.1 * prevalence])


def attention_cost(rows: pd.DataFrame, measure: str) -> go.Figure:
    """`rows` has attention, steps, ms and megabytes."""
    fig = figure(
        "Length in steps (225 is the paper's 9 s)", {"ms": "Time (ms)", "megabytes": "Peak memory (MB)"}[measure], 340
    )
    for number, (name, part) in enumerate(rows.groupby("attention", sort=False)):
        fig.add_trace(series(number, str(name), part.steps, part[measure], "lines+markers"))
    return fig.update_xaxes(type="log", tickvals=sorted(set(rows.steps))).update_yaxes(type="log", dtick=1)


def predicted_against_true(tables: Mapping[str, pd.DataFrame], scale: Scale) -> go.Figure:
    fig, ends = figure(f"True {literal(scale.name)}", "Held-out estimate", 380), [scale.lowest, scale.highest]
    for number, (name, table) in enumerate(tables.items()):
        points = table.sort_values(["truth", "score"])
        fig.add_trace(series(number, name, points.truth, points.score, "markers", opacity=0.7))
    guess = guide("training mean", ends, [next(iter(tables.values())).baseline.mean()] * 2).update(line_dash="dash")
    return fig.add_traces([guide("perfect", ends, ends), guess])
