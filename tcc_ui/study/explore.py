"""Exploring a cohort: its columns, and the question to ask of it."""

import streamlit as st

from tcc_core.cohorts import planning
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Run
from tcc_core.reporting import style
from tcc_core.reporting.study import section
from tcc_core.reporting.study.report import render_study_report
from tcc_core.reporting.study.sections import all_sections
from tcc_core.study.questions import StudyOptions
from tcc_core.study.sources.egemaps import split_measures
from tcc_ui import address, column_questions, frame, measuring, out_of_date, show, stored
from tcc_ui.files import download
from tcc_ui.study import arms, associations, choices, columns, models, person
from tcc_ui.study.desk import Desk, chosen, key

_VIEWS = {
    section.SEVERITY: associations.show_associations,
    section.CHANGE: person.show_person,
    section.ARMS: arms.show_arms,
    section.HOW_SEVERE: models.show_severity,
    section.ATTRIBUTION: models.show_attribution,
}
_QUESTIONS = ("severity", "change", "arms", "estimates", "attribution")
"""Their names in the address."""


def _choose_scale(cohort: Cohort) -> str | None:
    if len(cohort.scales) < 2 or cohort.main_scale is None:
        return None
    names = [scale.name for scale in cohort.scales]
    if chosen(cohort, "scale") not in names:
        st.session_state[key(cohort, "scale")["key"]] = cohort.main_scale.name
    return st.selectbox("Scale", names, **key(cohort, "scale"))


def _choose_runs(cohort: Cohort) -> list[Run]:
    if not (infos := stored.held_out_runs(cohort.name)):
        return []
    names = st.multiselect(
        "Models beside the voice measures",
        infos,
        format_func=stored.run_titles(infos).__getitem__,
        placeholder="None",
        help="Each person's scores come from a model that was not trained on them.",
        **key(cohort, "runs"),
    )
    return [stored.run(name) for name in names]


def _report(desk: Desk) -> None:
    answers = desk.answers()
    study = answers.study
    about = [answers.scale.name] if answers.scale else []
    about += ["adjusted for", *answers.covariates.names] if answers.covariates.names else []
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Report, with a methods paragraph",
            lambda: render_study_report(answers, all_sections(answers)),
            style.file_name(" ".join([study.cohort.name, "study", *about])) + ".html",
            key="study-report",
        )
        st.caption("The camera on a figure saves it as", width="content")
        st.segmented_control(
            "Format of figures",
            ("SVG", "PNG"),
            default="SVG",
            required=True,
            key="image-format",
            persist_state="session",
            label_visibility="collapsed",
        )
    st.caption(
        f"The data now have the fingerprint `{study.fingerprint}`. A saved report that shows another at its top was "
        "written from other data: download it again."
    )


def show_exploring(cohort: Cohort) -> None:
    choices.hold(cohort)
    address.hold(question=address.among("question", dict(zip(_QUESTIONS, _VIEWS, strict=True))))
    address.write()
    with st.container():
        if not (measured := measuring.measured(cohort)):
            return
    planning.note_exploring(cohort)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scale, runs = _choose_scale(cohort), _choose_runs(cohort)
    measures, adjust = columns.choose(cohort)
    with st.container():
        if split_measures(cohort, measures)[0]:
            measured = measuring.with_egemaps(measured)
            show.warnings(measured.warnings)
    read = column_questions.readings(cohort.name, cohort.own_columns)
    desk = Desk(measured, runs, StudyOptions(scale, adjust, measure=measures, read=read))
    ids = [run.info.id for run in runs]
    with st.container():
        columns.ask(cohort, desk.all_options())
    with st.container():
        out_of_date.show(ids, key(cohort, "runs")["key"])
    said = [*(stale.sentence for stale in stored.stale_runs(ids).values()), *measured.remarks]
    answers = None
    with st.container(), frame.guarded():
        answers = desk.answers()
        show.warnings(warning for warning in answers.study.warnings if warning not in said)
    for tab, view in zip(st.tabs(list(_VIEWS), key="question", on_change="rerun"), _VIEWS.values(), strict=True):
        if tab.open and answers:
            with tab, frame.guarded():
                view(desk)
    if answers:
        _report(desk)
