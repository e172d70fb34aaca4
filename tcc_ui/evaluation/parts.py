"""What several views of the Evaluation page share."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from tcc_core.evaluation.targets import target_of
from tcc_core.records.runs import Run, RunInfo
from tcc_core.reporting import run_figures, tables
from tcc_ui import address, out_of_date, show, stored
from tcc_ui.text import plain

Infos = Mapping[str, RunInfo]
VIEWS = {
    "pair": "Softmax against kernel",
    "run": "One run",
    "all": "All runs",
    "protocols": "New people or not",
    "paper": "The paper's experiments",
    "cost": "Cost of attention",
}
"""By their names in the address."""
_LEVELS = ("visit", "segment")
_INTERVAL = (
    "- **95% interval:** where the figure could well lie with"
    " other people like these, from resampling the participants."
)


def run_choice(key: str, infos: Infos) -> address.Choice:
    return address.among(key, list(infos))


def choose_run(title: str, infos: Infos, key: str, default: str | None = None) -> Run:
    if st.session_state.get(key) not in infos:
        st.session_state[key] = default if default in infos else next(iter(infos), None)
    titles = stored.run_titles(infos)
    run = stored.run(
        st.selectbox(title, titles, format_func=titles.__getitem__, key=key, persist_state="session") or ""
    )
    if not stored.is_bundled(run.info):
        stored.work_on(run.info.cohort.name)
    return run


def hold_level(key: str, default: str = "visit") -> None:
    st.session_state.setdefault(key, default)
    address.hold(count=address.among(key, _LEVELS, default))


def choose_level(key: str) -> str:
    """After `hold_level`."""
    return (
        st.segmented_control(
            "Count",
            _LEVELS,
            required=True,
            format_func=lambda level: f"per {level}",
            key=key,
            persist_state="session",
            help="A visit is judged by the mean of its 9 s segments. The paper counts segments.",
        )
        or "visit"
    )


def about(runs: Mapping[str, Run], level: str) -> dict[str, str]:
    """Where two runs differ, both are given, in the order of their columns."""
    each = [out_of_date.about(run.info, level) for run in runs.values()]
    names = dict.fromkeys(name for own in each for name in own)
    return {name: "; ".join(dict.fromkeys(own[name] for own in each if name in own)) for name in names}


def how_well(runs: Mapping[str, Run], level: str, glossary: str) -> None:
    """The metrics, then each seed's, and an official dev set's beside the test set's."""
    show.heading("How well it works")
    figures = {name: stored.metrics(run.info.id, level) for name, run in runs.items()}
    target = target_of(next(iter(runs.values())).info.cohort)
    left, right = st.columns(2, gap="large")
    with left:
        show.table(tables.metrics_table(figures, target), f"measures-per-{level}", about(runs, level))
        with st.expander("What these figures mean", icon=":material/help:"):
            st.markdown(glossary + _INTERVAL)
    for name, run in runs.items():
        table = stored.about_runs("repeats", [run.info.id], partial(tables.repeats, run))
        if not table.empty:
            with right:
                st.markdown(f"**{plain(name)}**, per visit")
                show.table(table, f"repeats-{name}", out_of_date.about(run.info))


def training_curves(runs: Mapping[str, Run], key: str) -> None:
    if any(run.info.folds[0].learning.curve for run in runs.values()):
        show.heading(
            "How training went",
            "Measured on data set aside from training, and never on the test set. Faint lines are single folds.",
            "Convergence, on validation segments",
        )
        convergence(runs, key)


def convergence(runs: Mapping[str, Run], key: str) -> None:
    for column, by_time in zip(st.columns(2, gap="large"), (False, True), strict=True):
        with column:
            show.chart(run_figures.run_convergence(runs, by_time), f"{key}-convergence-{by_time}")
