"""Making a run from a table of predictions that were made elsewhere."""

import streamlit as st

from tcc_core.importers.formats import TABLE_SUFFIXES
from tcc_core.records.cohorts import Cohort
from tcc_ui import background, browsing, frame, show
from tcc_ui.text import plain
from tcc_ui.train import settings as controls


def show_form(cohort: Cohort) -> None:
    from tcc_core.inference.outside_predictions import judge_predictions, prediction_columns

    st.markdown(
        "Another model's predictions get the same intervals, comparisons, checks and report. The table needs a row "
        "for each visit, with **participant**, **visit** and the prediction."
    )
    settings = controls.what_to_learn(cohort, offers_totals=True, title="What it predicted")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not (table := browsing.path_field("Table of predictions", "predictions", TABLE_SUFFIXES)):
            return
    columns, usual = prediction_columns(table)
    left, middle, right = st.columns(3)
    name = left.text_input("Name of the model", "outside-model").strip()
    column = middle.selectbox("Column of predictions", columns, columns.index(usual) if usual else None)
    threshold = None
    if not settings.target:
        threshold = right.number_input("Positive above", value=None, format="%g", placeholder="0.5, for probabilities")
    asked = cohort.name, str(table), name, settings, column, threshold
    if st.button("Judge them", type="primary", disabled=column is None):
        work = background.Work(lambda _: judge_predictions(cohort, table, name, settings, column, threshold))
        st.session_state["judging"] = asked, work.start()
    begun_for, work = st.session_state.get("judging", (None, None))
    if begun_for == asked:
        info = work.wait().info
        st.success(plain(f"The predictions for {info.cohort.visits} visits are now a run."), icon=":material/check:")
        show.warnings(info.warnings)
        frame.link("Evaluation", "Open the results", run=info.id)
