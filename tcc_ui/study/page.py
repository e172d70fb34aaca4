"""Choosing a cohort, and the question to ask of it."""

import streamlit as st

from tcc_core.errors import Unanswerable
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Run
from tcc_core.records.scales import Scale
from tcc_core.reporting import study_text
from tcc_core.reporting.study_report import render_study_report
from tcc_core.storage import cohort_store
from tcc_core.study.outcomes import Study
from tcc_core.study.questions import StudyOptions, answer_all, study_of
from tcc_ui import example, frame, measuring, out_of_date, show, stored
from tcc_ui.files import download
from tcc_ui.study import arms, associations, models, parts, person

_VIEWS = {
    study_text.SEVERITY: associations.show_associations,
    study_text.CHANGE: person.show_person,
    study_text.ARMS: arms.show_arms,
    study_text.HOW_SEVERE: models.show_severity,
    study_text.ATTRIBUTION: models.show_attribution,
}


def _choose_scale(cohort: Cohort) -> Scale | None:
    if len(cohort.scales) < 2 or cohort.main_scale is None:
        return cohort.main_scale
    names = [scale.name for scale in cohort.scales]
    key = f"study-scale-{cohort.name}"
    return cohort.scale(
        st.selectbox("Scale", names, names.index(cohort.main_scale.name), key=key, persist_state="session")
    )


def _choose_runs(cohort: Cohort) -> list[Run]:
    if not (infos := stored.held_out_runs(cohort.name)):
        return []
    names = st.multiselect(
        "Models beside the voice measures",
        infos,
        format_func=stored.run_titles(infos).__getitem__,
        placeholder="None",
        help="Each person's scores come from a model that was not trained on them.",
        key=f"study-runs-{cohort.name}",
        persist_state="session",
    )
    return [stored.run(name) for name in names]


def _report(study: "Study", scale: Scale | None, runs: list[Run]) -> None:
    repeats = parts.chosen(study, "repeats") or ()
    options = StudyOptions(
        scale=scale.name if scale else None,
        adjust=tuple(parts.chosen(study, "adjust") or ()),
        repeats=tuple(repeats) if len(repeats) > 1 else (),
        **arms.chosen_options(study),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Report, with a methods paragraph",
            lambda: render_study_report(answer_all(study, options, runs)),
            f"{study.cohort.name}-study.html",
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


def show_study() -> None:
    if not (names := cohort_store.names()):
        st.markdown(
            "This page answers a study's questions: severity, change over visits, and arm against arm. "
            "It needs a cohort."
        )
        frame.link("Cohorts", "Import a cohort")
        example.button()
        return
    top = st.container(horizontal=True, vertical_alignment="bottom")
    with top:
        cohort = stored.cohort(stored.choose_cohort(names))
    with st.container():
        example.mark(cohort)
        if not (measured := measuring.measured(cohort)):
            return
    with top:
        scale, runs = _choose_scale(cohort), _choose_runs(cohort)
    ids = [run.info.id for run in runs]
    with st.container():
        out_of_date.show(ids, f"study-runs-{cohort.name}")
    of_runs = [stale.sentence for stale in stored.stale_runs(ids).values()]
    made_of = "study", measured.unmeasured, measured.overwritten, ids, of_runs
    study = stored.about_cohort(made_of, cohort.name, lambda: study_of(measured, runs))
    with st.container():
        show.warnings(warning for warning in study.warnings if warning not in [*of_runs, *measured.remarks])
    for tab, view in zip(st.tabs(list(_VIEWS), key="question", on_change="rerun"), _VIEWS.values(), strict=True):
        if tab.open:
            with tab, frame.guarded():
                try:
                    view(study, scale)
                except Unanswerable as reason:
                    parts.answer(study_text.unanswered(str(reason)))
    _report(study, scale, runs)
