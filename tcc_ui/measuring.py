"""Having a cohort measured, as a job that goes on if the page is left."""

import streamlit as st

from tcc_core.audio.sources import unconfirmed_turns
from tcc_core.features.overwritten import overwritten_files
from tcc_core.features.voice import cohorts
from tcc_core.features.voice.cohorts import MeasuredCohort, stored_measures
from tcc_core.records.cohorts import Cohort
from tcc_ui import background, cohort_jobs, frame, once, show, stored


def _overwritten_warning(names: list[str]) -> list[str]:
    if not names:
        return []
    shown = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
    return [
        f"{len(names)} recording(s) were overwritten on disk after they were imported, so their measures are left "
        f"empty: {shown}. To take the new sound in, use “Add to this cohort” on the Cohorts page."
    ]


def measured(cohort: Cohort) -> "MeasuredCohort | None":
    """The cohort's measures, or else the way to get them."""

    job = cohort_jobs.latest("measure", cohort.name)
    if job and job.is_active:
        cohort_jobs.watch("measure", cohort.name)
        return None
    with st.spinner("Reading the measures"):
        state = job and (job.status.asked_at, job.status.state)
        changed_files = sorted(overwritten_files(cohort))
        found = stored.about_cohort(("measured", state, changed_files), cohort.name, lambda: stored_measures(cohort))
    show.warnings([*unconfirmed_turns(cohort), *_overwritten_warning(changed_files)])
    if not found.waiting:
        return found
    has_tried = job is not None and job.status.state == "done" and bool(job.status.warnings)
    cohort_jobs.show_problems(job)
    st.markdown(
        f"{found.waiting:,} recording(s) have yet to be measured with Praat. That takes a few seconds for each, is "
        "done once, and goes on if you leave this page."
    )
    once.button(
        "Measure the voices",
        cohort.name,
        type="primary",
        icon=":material/straighten:",
        on_click=frame.callback(cohort_jobs.start, "measure", cohort.name),
    )
    return found if has_tried and found.measurements else None


def with_egemaps(measured: MeasuredCohort) -> MeasuredCohort:
    inputs = stored.cohort_stamp(measured.cohort.name), measured.unmeasured
    return background.latest("egemaps", inputs, lambda progress: cohorts.with_egemaps(measured, progress))
