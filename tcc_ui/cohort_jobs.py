"""A job that works through a cohort's recordings, and goes on if the page is left."""

from collections.abc import Mapping

import streamlit as st

from tcc_core.jobs import queue
from tcc_core.records.jobs import Order
from tcc_core.storage import job_store
from tcc_core.storage.job_store import Job
from tcc_ui import frame, show
from tcc_ui.text import plain


def latest(kind: str, name: str) -> Job | None:
    return next((job for job in job_store.listing()[0] if job.order.kind == kind and job.order.cohort == name), None)


def start(kind: str, name: str, options: Mapping[str, object] | None = None) -> None:
    """`options` are further fields of its order."""
    job = latest(kind, name)
    if job and not job.is_active:
        queue.dismiss(job.folder)
    if not (job and job.is_active):
        queue.submit(Order(kind=kind, cohort=name).but(**options or {}))


@st.fragment(run_every=1.5)
def watch(kind: str, name: str) -> None:
    job = latest(kind, name)
    if job is None or not job.is_active:
        st.rerun()
    st.progress(job.status.fraction, plain(job.status.text))
    st.button("Stop", disabled=job.is_cancelled, on_click=frame.callback(queue.cancel, job.folder))


def show_problems(job: Job | None) -> None:
    if job:
        show.warnings([job.status.text] if job.status.state == "failed" else job.status.warnings)
