"""Runs that tell two classes apart."""

from collections.abc import Mapping

import streamlit as st

from tcc_core.evaluation.clinical import predictive_values
from tcc_core.records.runs import Run
from tcc_core.reporting import run_figures
from tcc_core.reporting.numbers import p_text
from tcc_core.reporting.run_views.base import RunView
from tcc_core.reporting.run_views.classes import ClassView
from tcc_ui import address, show
from tcc_ui.evaluation import cells, parts
from tcc_ui.text import plain

SECOND_METRIC = "Balanced accuracy is the mean of sensitivity and specificity. In how well they rank the visits (AUC)"
GLOSSARY = """
- **Sensitivity (recall):** the share of positive cases that it found.
- **Specificity:** the share of negative cases that it cleared.
- **Balanced accuracy** (UA): the mean of those two. A coin gets 0.5, however rare the positives are.
- **Ranking** (AUC): the chance that a positive case scores above a negative one. A coin gets 0.5.
- **Precision:** the share of its positive calls that were right.
- **F1** blends precision and recall. **Macro** is the mean over both classes.
"""


def figures(runs: Mapping[str, Run], level: str, key: str) -> None:
    """Confusion matrices, ROC curves and convergence, for one run or two."""
    show.heading(
        "Right and wrong", f"Counts per {level}, and their share of the true class. Click a cell to list its segments."
    )
    if any(run.later_seeds for run in runs.values()):
        st.caption("Counts and curves are the first seed's. The table gives the mean over the seeds.")
    columns, listed = st.columns(2, gap="large"), []
    for column, (name, run) in zip(columns, runs.items(), strict=False):
        with column:
            st.markdown(f"**{plain(name)}**")
            figure = run_figures.confusion(run.at(level), run.info.cohort.labels)
            event = show.chart(
                figure, f"{key}-confusion-{name}-{run.info.id}", on_select="rerun", selection_mode="points"
            )
            listed += [(name, run, point["point_index"]) for point in event.selection.points[:1]]
    below = st.container()
    with st.columns(2, gap="large")[0] if len(runs) > 1 else columns[1]:
        if len(runs) > 1:
            show.heading("Cases found against false alarms", term="ROC curves")
        show.chart(run_figures.roc({name: run.at(level) for name, run in runs.items()}), f"{key}-roc")
        st.caption("Each point is one possible threshold. The nearer the top left corner, the better.")
    parts.training_curves(runs, key)
    with below:
        for name, run, cell in listed:
            cells.show_cell(name, run, level, cell // 2, cell % 2)


def _calibration(view: ClassView) -> None:
    run, share = view.run, view.share_positive
    show.heading("Can its probabilities be trusted?", "When it says 70%, are 70% positive?", "Calibration")
    if not run.info.has_probabilities:
        st.markdown("This model's values are not probabilities, so there is nothing to check.")
        return
    with st.container(horizontal=True):
        st.metric(
            "Slope",
            f"{view.evidence.checks.calibration_slope:.2f}",
            help="The calibration slope. 1 is right. Below 1 they are too extreme, and above 1 too cautious.",
        )
        brier = "The Brier score: the mean squared error of the probabilities. 0 is perfect."
        st.metric("Their error", f"{view.visit['brier'].value:.2f}", help=brier)
        st.metric("A guess's error", f"{share * (1 - share):.2f}", help="Of always giving the share of positives.")
    show.chart(run_figures.calibration(run.by_visit), "calibration")


def _in_use(view: ClassView) -> float:
    """The prevalence that the user enters."""
    run = view.run
    show.heading(
        "In your population",
        "The rarer the positives, the more of the positive calls are false alarms.",
        "Predictive values, and the decision curve",
    )
    with st.container(horizontal=True):
        per_cent = st.number_input(
            "Prevalence (%)",
            0.1,
            99.9,
            step=1.0,
            format="%.1f",
            key=f"prevalence-{run.info.id}",
            help="The share of your population that is truly positive.",
            persist_state="session",
        )
        values = predictive_values(view.evidence.draws, per_cent / 100)
        for term, side, found in zip(("PPV", "NPV"), ("positive", "negative"), values, strict=True):
            shown = f"{found.value:.0%}".replace("nan%", "–")
            st.metric(f"Right {side} calls", shown, help=f"The {side} predictive value ({term}).")
    st.caption(f"PPV {values[0]}, NPV {values[1]}, from {view.sample.people} people.")
    if run.info.has_probabilities:
        show.chart(run_figures.decision(view.decision_curve(per_cent / 100), per_cent / 100), "decision")
        st.caption("The model helps where its line lies above both others.")
    return per_cent / 100


def hold_choices(view: RunView) -> None:
    assert isinstance(view, ClassView)
    key, own = f"prevalence-{view.info.id}", min(max(round(100 * float(view.share_positive), 1), 0.1), 99.9)
    st.session_state.setdefault(key, own)
    address.hold(prevalence=address.number(key, own, 0.1, 99.9))


def own_checks(view: RunView) -> float | None:
    """Returns the prevalence that the user enters."""
    assert isinstance(view, ClassView)
    left, right = st.columns(2, gap="large")
    with left:
        _calibration(view)
    with right:
        prevalence = _in_use(view)
    if not view.sample.too_few:
        show.heading("Could it be luck?", term="Permutation test")
        st.markdown(
            f"With labels shuffled between the {view.sample.people} participants, an AUC this high comes "
            f"by luck with p {plain(p_text(view.permutation_p))}."
        )
    return prevalence
