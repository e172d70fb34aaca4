"""The two questions about a model: how severe, and what is it listening to?"""

import streamlit as st

from tcc_core.records.runs import Run, RunInfo
from tcc_core.records.scales import Scale
from tcc_core.reporting import run_figures, study_figures, study_tables, study_text
from tcc_core.study.attribution import attribute
from tcc_core.study.outcomes import Study
from tcc_ui import frame, out_of_date, stored
from tcc_ui.evaluation import parts as evaluation
from tcc_ui.study import parts


def _choose_run(study: "Study", name: str, infos: dict[str, RunInfo], advice: str) -> Run | None:
    if not infos:
        parts.answer(study_text.Reply([advice], []))
        frame.link("Train", "Train a model", cohort=study.cohort.name)
        return None
    run = evaluation.choose_run("Run", infos, parts.key(study, name)["key"])
    with st.container():
        out_of_date.show([run.info.id], parts.key(study, name)["key"], "This run")
    return run


def show_severity(study: "Study", scale: "Scale | None") -> None:
    infos = {name: info for name, info in stored.held_out_runs(study.cohort.name).items() if info.cohort.scale}
    advice = (
        "No model has yet learned to estimate a total here. On the Train page, choose a total under “What it learns”."
    )
    if not (
        run := _choose_run(study, "severity-run", infos, advice if scale else "The cohort has no scale to estimate.")
    ):
        return
    view, estimated = stored.worked_out(run.info.id), run.info.cohort.scale
    parts.answer(study_text.Reply(list(view.finding().values()), view.worries()))
    if estimated and not view.sample.too_few:
        figure = run_figures.predicted_against_true({"a visit": run.by_visit}, estimated)
        with st.columns([3, 2])[0]:
            parts.chart(study_figures.mark(figure, study), "predicted")
    frame.link("Evaluation", "Confounds, subgroups and this run's report", run=run.info.id)


def show_attribution(study: "Study", scale: "Scale | None") -> None:
    advice = "No model has yet been tested on this cohort, on people whom it never heard."
    if not (run := _choose_run(study, "attribution-run", stored.held_out_runs(study.cohort.name), advice)):
        return
    with st.spinner("Working it out"):
        found = attribute(study, run)
    parts.answer(study_text.about_attribution(found))
    if not found.correlations.found:
        return
    series = {"With the score": found.correlations}
    left, right = st.columns([3, 2], gap="large")
    with left:
        parts.forest(study, "heard", study_figures.forest(study, series))
    with right:
        clearest = min(found.correlations.found, key=lambda each: each.effect.p).outcome
        outcome = parts.choose_outcome(study, "heard", [each.outcome for each in found.correlations.found], clearest)
        parts.chart(study_figures.between(study, outcome, found.score), "heard")
    parts.numbers(study, "listening", study_tables.findings(series), "Correlations of people's means.", run)
