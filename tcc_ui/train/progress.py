"""Jobs as they wait, run and end."""

import streamlit as st

from tcc_core.evaluation.naming import TESTED, folds_in_words, seeds_in_words
from tcc_core.jobs import queue
from tcc_core.records.settings import Settings
from tcc_core.reporting import run_figures
from tcc_core.reporting.prose import listed
from tcc_core.storage import checkpoint_store, job_store
from tcc_core.storage.job_store import Job
from tcc_ui import frame, once, show, stored
from tcc_ui.text import plain

_SHOWN = 10
_COLOURS = {"done": "green", "failed": "red", "running": "blue"}
_OF_RECORDINGS = {
    "measure": "Measuring the voices of",
    "speakers": "Looking for second voices in",
    "check": "Checking the recordings of",
    "transcribe": "Transcribing",
    "embed": "Reading the words of",
}


def _saved_models(job: Job) -> list[str]:
    """Its own that are still there. Another job may have saved the same run under another name."""
    names = job.status.saved or [name for _, name in job.order.trainings() if name]
    runs = checkpoint_store.own_names()
    return [name for name in names if runs.get(name) in job.status.runs]


def _design(settings: Settings) -> list[str]:
    """What is not as usual, so that two cards can be told apart."""
    parts = []
    if settings.classes_from:
        parts.append(f"cut-off {settings.cutoff or 0:g} on {settings.classes_from}")
    if settings.task:
        parts.append(f"task {settings.task}")
    if settings.seed or settings.seeds > 1:
        parts.append(seeds_in_words(settings))
    if settings.protocol == "speaker" and settings.folds != Settings().folds:
        parts.append(folds_in_words(settings))
    return parts


def _title(job: Job) -> str:
    order = job.order
    if order.kind in _OF_RECORDINGS:
        return f"{_OF_RECORDINGS[order.kind]} {order.cohort}"
    if order.kind == "reproduce":
        return f"The paper's experiments on {order.cohort}"
    design = f" ({', '.join(parts)})" if (parts := _design(order.settings)) else ""
    if order.kind == "validate":
        return f"{order.checkpoint} validated on {order.cohort}{design}"
    model = "Softmax against kernel" if order.kind == "pair" else order.settings.model_in_words
    total = f" for the {order.settings.target} total" if order.settings.target else ""
    if job.status.state == "done":
        saved = f", saved as {listed(names)}" if (names := _saved_models(job)) else ""
    else:
        saved = f", to be saved as {order.checkpoint}" if order.checkpoint else ""
    return f"{model}{total} on {order.cohort}, tested on {TESTED[order.settings.protocol]}{design}{saved}"


def _runs(job: Job) -> None:
    made = job.status.runs
    kept = [run for run in made if run in stored.run_list()[0]]
    if not kept:
        st.caption("Its run has been deleted." if len(made) == 1 else "Its runs have been deleted.", width="content")
        return
    if job.order.kind == "pair" and len(kept) == 2:
        frame.link("Evaluation", "Open the results", first=kept[0], second=kept[1])
    else:
        frame.link(
            "Evaluation", "Open the results", **{"reproduction" if job.order.kind == "reproduce" else "run": kept[0]}
        )
    if deleted := len(made) - len(kept):
        st.caption(
            f"{deleted} of its {len(made)} runs {'has' if deleted == 1 else 'have'} been deleted.", width="content"
        )


def _results(job: Job) -> None:
    order = job.order
    if order.kind == "measure":
        frame.link("Study", "Study the cohort", cohort=order.cohort)
    elif order.kind in ("speakers", "check", "transcribe"):
        frame.link("Cohorts", "Open the cohort", cohort=order.cohort)
    else:
        _runs(job)
    if names := _saved_models(job):
        models = dict(zip(("checkpoint", "beside"), reversed(names), strict=False))
        frame.link("Analyze", f"Score a recording with {'both' if len(names) > 1 else 'it'}", **models)


def _actions(job: Job) -> None:
    name = job.folder.name
    if job.is_active:
        title = "Cancelling" if job.is_cancelled else "Cancel"
        once.button(title, name, on_click=frame.callback(queue.cancel, job.folder), disabled=job.is_cancelled)
        return
    if job.status.state == "done":
        _results(job)
    elif once.button("Resume", name):
        queue.resume(job.folder)
        st.rerun()
    if once.button("Dismiss", name, help="Takes it off this list. Its results stay."):
        queue.dismiss(job.folder)
        st.rerun()


def _job(job: Job) -> None:
    status = job.status
    st.markdown(f"**{plain(_title(job))}** :{_COLOURS.get(status.state, 'gray')}-badge[{status.state}]")
    if job.is_active:
        st.progress(status.fraction, plain(status.text))
    elif status.state == "failed":
        st.error(plain(status.text), icon=":material/error:")
    elif status.state != "done":
        st.markdown(plain(status.text))
    show.warnings(status.warnings)
    if status.curves and status.state == "running":
        curves = {title: [curve] for title, curve in list(status.curves.items())[-5:]}
        show.chart(run_figures.convergence(curves), f"curves-{job.folder.name}")
        shown = (
            "By how many points it misses"
            if job.order.settings.target
            else "How often it is right, where 0.5 is chance,"
        )
        st.caption(f"{shown} on data set aside from its training. The test comes last.")
    with st.container(horizontal=True, vertical_alignment="center"):
        _actions(job)


def _listing(active: int) -> None:
    found, problems = job_store.listing()
    if sum(job.is_active for job in found) != active:
        st.rerun()
    show.warnings(problems)
    if found:
        show.heading("Jobs", "They run one at a time, in the order that they were started.")
    older = [job for job in found[_SHOWN:] if not job.is_active]
    for job in found:
        if job not in older or st.session_state.get("older-jobs"):
            with st.container(border=True), frame.guarded():
                _job(job)
    if older:
        st.toggle(f"Show the {len(older)} older job(s)", key="older-jobs")


def show_jobs() -> None:
    active = sum(job.is_active for job in job_store.listing()[0])
    st.fragment(_listing, run_every=1.5 if active else None)(active)
