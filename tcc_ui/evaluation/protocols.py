"""The paper's protocol beside a test on new people, and the control that shows why they differ."""

import math
from collections import Counter

import pandas as pd
import streamlit as st

from tcc_core.evaluation.metrics import Estimate
from tcc_core.evaluation.naming import TESTED
from tcc_core.records.runs import RunInfo
from tcc_core.reporting import run_figures
from tcc_ui import address, frame, out_of_date, show, stored
from tcc_ui.evaluation import parts
from tcc_ui.text import plain


def _side_by_side(infos: list[RunInfo], level: str, key: str) -> None:
    """The latest run of each model under each protocol, for the models that have more than one protocol."""
    plain_runs = [info for info in infos if not (info.reproduction or info.checkpoint or info.settings.adapts)]
    # Of the bundled runs, that with the most folds is the one to show.
    plain_runs.sort(key=lambda info: -info.settings.folds if stored.is_bundled(info) else -math.inf)
    latest = {(info.model_title, info.protocol): info for info in reversed(plain_runs)}
    models = [model for model, _ in latest]
    shown = [
        latest[model, protocol]
        for protocol in TESTED
        for model in sorted(set(models))
        if (model, protocol) in latest and models.count(model) > 1
    ]
    if not shown:
        st.markdown("No model has been run under two protocols on this cohort. Run a second one on the Train page.")
        return
    with st.container():
        out_of_date.show([info.id for info in shown], f"side-{key}")
    groups: dict[str, dict[str, Estimate]] = {}
    for info in shown:
        groups.setdefault(TESTED[info.protocol], {})[info.model_title] = stored.metrics(info.id, level)["ua"]
    show.chart(run_figures.intervals(groups, f"Balanced accuracy per {level}, with its 95% interval"), key)
    cells = {
        tested: {model: f"{ua}, {ua.sample.people} people" for model, ua in group.items()}
        for tested, group in groups.items()
    }
    show.table(pd.DataFrame(cells).fillna("not run").reset_index(names="Model"))
    if shared := max(info.shared_participants for info in shown):
        st.caption(f"Under the paper's protocol, {shared} people were both trained on and tested.")


def _data(info: RunInfo) -> tuple[str, str]:
    """The bundled runs share their recordings, though releases name those differently."""
    return info.cohort.name, "bundled" if stored.is_bundled(info) else info.cohort.fingerprint


def _data_titles(infos: list[RunInfo]) -> dict[tuple[str, str], str]:
    """A cohort can change under its name, and only runs of the very same data belong side by side."""
    latest = {_data(info): info for info in reversed(infos)}
    versions = Counter(name for name, _ in latest)
    titles = {}
    for data in dict.fromkeys(map(_data, infos)):
        info, title = latest[data], data[0]
        if versions[title] > 1:
            made = "bundled" if stored.is_bundled(info) else f"last run {info.created[:16].replace('T', ' ')}"
            title += f" ({info.cohort.visits} visits, {info.cohort.segments} segments, {made})"
        titles[data] = title
    return titles


def show_protocols(infos: parts.Infos) -> None:
    st.markdown(
        "The paper cuts recordings into segments and tests on a random quarter of them, so **its test speakers are "
        "also its training speakers**. A model can pass that test by recognising voices. The default here tests on "
        "people that the model never heard."
    )
    control = [info for info in infos.values() if info.demonstration == "control"]
    others = [info for info in infos.values() if info not in control and not info.cohort.scale]
    titles = _data_titles(others)
    address.hold(data=address.among("protocol-data", {":".join(data): data for data in titles}))
    parts.hold_level("protocol-level", "segment")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        data = st.selectbox("Cohort", titles, format_func=titles.__getitem__, key="protocol-data")
        level = parts.choose_level("protocol-level")
    address.write()
    own = [info for info in others if _data(info) == data]
    left, right = st.columns(2, gap="large")
    with left, frame.guarded():
        show.heading("Real labels", plain(own[0].notice or f"Cohort {titles[data]}.") if own else None)
        _side_by_side(own, level, "protocols")
    with right, frame.guarded():
        show.heading(
            "Coin-toss labels",
            "The control: each reader's label is a coin toss, so an honest test can only give chance.",
        )
        _side_by_side(control, level, "control")
        st.markdown(
            "There is nothing to learn in these labels. What the paper's protocol scores above chance comes from "
            "recognising the voices."
        )
