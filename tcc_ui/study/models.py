"""The two questions about a model: how severe, and what is it listening to?"""

import streamlit as st

from tcc_core.records.runs import Run
from tcc_core.reporting.study import models, sections
from tcc_ui import frame, out_of_date, stored
from tcc_ui.evaluation import parts as evaluation
from tcc_ui.study import parts
from tcc_ui.study.desk import ATTRIBUTION_RUN, SEVERITY_RUN, Desk, key


def choose_run(desk: Desk, control: str, title: str = "Run") -> Run | None:
    if (shown := desk.shown_run(control)) is None:
        return None
    own_key = key(desk.cohort, control)["key"]
    run = evaluation.choose_run(title, desk.runs_for(control), own_key, shown)
    with st.container():
        out_of_date.show([run.info.id], own_key, "This run")
    return run


def show_severity(desk: Desk) -> None:
    run = choose_run(desk, SEVERITY_RUN)
    section = sections.of_severity(desk.answers(), stored.worked_out(run.info.id) if run else None)
    parts.answer(section)
    if run is None:
        if desk.cohort.scales:
            frame.link("Train", "Train a model, with a total under “What it learns”", cohort=desk.cohort.name)
        return
    for picture in section.pictures():
        with st.columns([3, 2])[0]:
            parts.chart(picture.figure, "predicted")
    parts.numbers(desk, section)
    st.caption("One person's estimated totals are under “Did this person change?”.")
    frame.link("Evaluation", "Confounds, subgroups and this run's report", run=run.info.id)


def show_attribution(desk: Desk) -> None:
    run = choose_run(desk, ATTRIBUTION_RUN)
    answers = desk.answers()
    with st.spinner("Working it out"):
        section = sections.of_attribution(answers, run)
    parts.answer(section)
    if run is None:
        frame.link("Train", "Train a model", cohort=desk.cohort.name)
        return
    found = answers.attribution(run)
    if isinstance(found, str) or not found.correlations.found:
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        parts.forest(desk, "heard", models.forest(answers.study, found))
    with right:
        clearest = found.correlations.clearest.outcome
        outcome = parts.choose_outcome(desk, "heard", [each.outcome for each in found.correlations.found], clearest)
        parts.chart(models.against_score(answers.study, found, outcome), "heard")
    parts.numbers(desk, section)
