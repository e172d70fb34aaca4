"""Having a cohort measured, as a job that goes on if the page is left."""

import streamlit as st

from tcc_core.audio.sources import unconfirmed_turns
from tcc_core.features.voice.cohorts import MeasuredCohort, stored_measures
from tcc_core.records.cohorts import Cohort
from tcc_ui import cohort_jobs, frame, show, stored


def measured(cohort: Cohort) -> "MeasuredCohort | None":
    """The cohort's measures, or else the way to get them."""

    job = cohort_jobs.latest("measure", cohort.name)
    if job and job.is_active:
        cohort_jobs.watch("measure", cohort.name)
        return None
    with st.spinner("Reading the measures"):
        state = job and (job.status.asked_at, job.status.state)
        found = stored.about_cohort(("measured", state), cohort.name, lambda: stored_measures(cohort))
    show.warnings(unconfirmed_turns(cohort))
    if not found.unmeasured:
        return found
    has_tried = job is not None and job.status.state == "done" and bool(job.status.warnings)
    cohort_jobs.show_problems(job)
    st.markdown(
        f"{found.unmeasured:,} recording(s) have yet to be measured with Praat. That takes a few seconds for each, is "
        "done once, and goes on if you leave this page."
    )
    st.button(
        "Measure the voices",
        type="primary",
        icon=":material/straighten:",
        on_click=frame.callback(cohort_jobs.start, "measure", cohort.name),
    )
    return found if has_tried and found.measurements else None
