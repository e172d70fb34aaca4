"""Runs that estimate a scale's total."""

from collections.abc import Mapping

import streamlit as st

from tcc_core.records.runs import Run
from tcc_core.reporting import run_figures
from tcc_core.reporting.run_views.base import RunView
from tcc_ui import show
from tcc_ui.evaluation import parts

SECOND_METRIC = "The error is in points. In agreement with the true totals (CCC)"
GLOSSARY = """
- **MAE:** by how many points an estimate misses, on average. **RMSE** counts large misses more.
- **Guessing the training mean** uses no voice at all. A model is useful only as far as it beats that.
- **CCC:** 1 if every estimate is right, and 0 if estimates have nothing to do with the truth.
"""


def figures(runs: Mapping[str, Run], level: str, key: str) -> None:
    """For one run or two, of the same scale."""
    scale = next(iter(runs.values())).info.cohort.scale
    assert scale
    with st.columns(2, gap="large")[0]:
        show.heading("Estimated against true", f"Each marker is a {level}. Perfect estimates lie on the diagonal.")
        tables = {name: run.at(level) for name, run in runs.items()}
        show.chart(run_figures.predicted_against_true(tables, scale), f"{key}-predicted")
    parts.training_curves(runs, key)


def hold_choices(view: RunView) -> None:
    """A total has none of its own."""


def own_checks(view: RunView) -> float | None:
    """A total has no probabilities to check, and no prevalence."""
    return None
