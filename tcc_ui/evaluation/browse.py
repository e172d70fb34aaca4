"""Every stored run, a page at a time."""

import pandas as pd
import streamlit as st

from tcc_core.errors import TccError
from tcc_core.evaluation.metrics import Estimate
from tcc_core.evaluation.naming import run_titles
from tcc_core.evaluation.targets import target_of
from tcc_core.records.runs import RunInfo
from tcc_ui import address, frame, show, stored
from tcc_ui.evaluation import parts, single

_PAGE = 20


def _row(info: RunInfo, title: str, found: dict[str, Estimate]) -> dict[str, object]:
    shown = target_of(info.cohort).metrics.brief
    return {
        "Run": title,
        **{heading: str(found[metric]) for metric, heading in shown.items()},
        "People": next(iter(found.values())).sample.people,
        "Made": info.created[:10],
    }


def show_runs(infos: parts.Infos) -> None:
    names = list(dict.fromkeys(info.cohort.name for info in infos.values()))
    address.hold(
        of=address.among("runs-of", names),
        reproductions=address.switch("with-reproductions"),
        start=address.Choice("runs-from", 0, int),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cohort = st.selectbox("Cohort", names, key="runs-of")
        every = st.toggle("Include the runs of reproductions", key="with-reproductions")
        own = [info for info in infos.values() if info.cohort.name == cohort]
        own = [info for info in own if every or not info.reproduction] or own
        start = (
            st.selectbox(
                "Runs",
                range(0, len(own), _PAGE),
                format_func=lambda n: f"{n + 1} to {min(n + _PAGE, len(own))} of {len(own)}",
                key="runs-from",
            )
            or 0
        )
    rows, problems, ids, titles = [], [], [], run_titles(own)
    with st.spinner("Working out the figures"):
        for info in own[start : start + _PAGE]:
            try:
                found = stored.metrics(info.id)
            except TccError as error:
                problems.append(error.sentence)
                continue
            ids.append(info.id)
            rows.append(_row(info, titles[info.id], found))
    show.notices(info.notice for info in own[start : start + _PAGE])
    if stale := stored.stale_runs(ids):
        problems.append(
            f"{len(stale)} of these runs are out of date: their cohort's data have changed since they were made. "
            "Open one to see how, and to run it again."
        )
        marks = ["out of date" if run_id in stale else "" for run_id in ids]
        rows = [{"Data": mark} | row for mark, row in zip(marks, rows, strict=True)]
    show.warnings(problems)

    def open_chosen() -> None:
        for row in st.session_state["run-table"].selection.rows:
            single.open_run(ids[row])

    st.caption(
        "Per visit, with 95% intervals. A coin's accuracy and AUC are 0.5. Tick a row to open or delete its run."
    )
    table = pd.DataFrame(rows)
    table = table[sorted(table, key=lambda name: name in ("People", "Made"))]
    st.dataframe(
        table,
        hide_index=True,
        placeholder="",
        height="content",
        key="run-table",
        on_select=frame.callback(open_chosen),
        selection_mode="single-row",
    )
