"""Saying that a run's data have changed, and offering to run it again."""

from collections.abc import Iterable

import streamlit as st

from tcc_core.errors import TccError
from tcc_core.jobs import queue, repeating
from tcc_core.records.jobs import Order
from tcc_core.records.runs import RunInfo
from tcc_core.reporting import tables
from tcc_core.storage import checkpoint_store
from tcc_core.training.staleness import Staleness
from tcc_ui import frame, once, stored
from tcc_ui.text import plain

_FIRST = {
    "add": "Before it can be run again, take the new recordings in with **Add to this cohort** on the Cohorts page.",
    "import": "Before it can be run again, the cohort must be imported again.",
}


def _current_repeat(info: RunInfo) -> RunInfo | None:
    """A run with its settings that is up to date. If it saved a model, so must that one have."""
    saved = checkpoint_store.names_by_run()
    repeats = [other for other in stored.run_list()[0].values() if repeating.is_repeat(info, other)]
    repeats = [other for other in repeats if not stored.is_bundled(other)]
    stale = stored.stale_runs(other.id for other in repeats)
    current = (other for other in repeats if other.id not in stale and (other.id in saved or info.id not in saved))
    return next(current, None)


def _exchange(control: str, old_id: str, new_id: str) -> None:
    """In a control that chooses one run, or several."""
    chosen = st.session_state[control]
    if isinstance(chosen, list):
        st.session_state[control] = list(dict.fromkeys(new_id if each == old_id else each for each in chosen))
    else:
        st.session_state[control] = new_id


def _point_to(info: RunInfo, repeat: RunInfo, control: str | None) -> None:
    name = checkpoint_store.names_by_run().get(repeat.id)
    saved = f", and its model was saved as {name}" if name else ""
    st.markdown(plain(f"A run with the same settings was made from the present data{saved}."))
    if control:
        exchange = (control, info.id, repeat.id)
        once.button("Show the up-to-date run", exchange, on_click=frame.callback(_exchange, *exchange))
    else:
        frame.link("Evaluation", "Open the up-to-date run", run=repeat.id)


@st.fragment(run_every=1.5)
def _watch(order: Order) -> None:
    job = queue.latest(order)
    if job is None or not job.is_active:
        st.rerun()
    st.progress(job.status.fraction, f"It is being run again, also if you leave this page. {plain(job.status.text)}")


def _offer(stale: Staleness, place: str, control: str | None) -> None:
    info = stale.info
    if stale.first:
        st.markdown(_FIRST[stale.first])
        frame.link("Cohorts", "Open the Cohorts page", cohort=info.cohort.name)
        return
    if repeat := _current_repeat(info):
        _point_to(info, repeat, control)
        return
    try:
        order = repeating.order_for(info, stored.run_list()[0].values())
    except TccError as reason:
        st.markdown(plain(reason))
        frame.link("Train", "Open the Train page", cohort=info.cohort.name)
        return
    order = order.but(device="cpu" if st.session_state.get("cpu-only") else "auto")
    job = queue.latest(order)
    if job and job.is_active:
        _watch(order)
        return
    if job and job.status.state == "failed":
        st.error(plain(f"The last attempt to run it again failed. {job.status.text}"), icon=":material/error:")
    saves = " Its saved model stays too, and the new one's name gets a number." if order.trainings() else ""
    once.button(
        "Run it again",
        (info.id, place),
        icon=":material/refresh:",
        help=f"With the same settings, on the cohort as it is now. This run stays.{saves if order.checkpoint else ''}",
        on_click=frame.callback(queue.submit_once, order),
    )


def show(run_ids: Iterable[str], place: str, subject: str | None = None) -> None:
    """For each run that is out of date. `subject` names it, and without that its title does.

    `place` tells this notice from others on the page. If it is the key of the control that chose the run, an
    up-to-date repeat can be chosen there with one click.
    """
    for run_id, stale in stored.stale_runs(run_ids).items():
        named = subject or f"The run “{stored.run_titles(stored.run_list()[0])[run_id]}”"
        with st.container(border=True), frame.guarded():
            st.warning(
                f"**{plain(named)} is out of date.** {plain(stale.reason)} Its figures are those of the earlier data.",
                icon=":material/history:",
            )
            _offer(stale, place, place if place in st.session_state else None)


def mark(info: RunInfo) -> dict[str, str]:
    """For a downloaded table of a run that is out of date."""
    stale = stored.stale_runs([info.id]).get(info.id)
    return {"out_of_date": stale.sentence} if stale else {}


def about(info: RunInfo, level: str = "visit") -> dict[str, str]:
    """What a downloaded table says of where it is from."""
    return tables.about(info, level) | mark(info)
