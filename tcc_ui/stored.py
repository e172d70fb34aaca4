"""Stored cohorts and runs, read and worked out once for as long as their files stay the same."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

import streamlit as st

from tcc_core import workspace
from tcc_core.audio import sources
from tcc_core.errors import TccError
from tcc_core.evaluation import naming
from tcc_core.evaluation.metrics import Estimate
from tcc_core.evaluation.seeds import run_metrics
from tcc_core.features import overwritten
from tcc_core.features.words.cohorts import forget_measures
from tcc_core.records.cohorts import Cohort
from tcc_core.records.protocols import Protocol
from tcc_core.records.runs import Run, RunInfo
from tcc_core.reporting.run_views import view_of
from tcc_core.reporting.run_views.base import RunView
from tcc_core.storage import cohort_store, erasures, run_store
from tcc_core.training import staleness
from tcc_core.visiting.protocols import protocol_of
from tcc_ui import address, frame

T = TypeVar("T")


def stamp(path: Path) -> tuple[object, ...]:
    with workspace.reading(path.name):
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        return str(path), *((status.st_size, status.st_mtime_ns) for status in map(Path.stat, files))


@st.cache_resource(max_entries=200, show_spinner=False)
def _kept(key: tuple[object, ...], _compute: Callable[[], T]) -> T:
    return _compute()


def about_runs(what: object, ids: list[str], compute: Callable[[], T]) -> T:
    return _kept((what, *(stamp(run_store.locate(run_id)) for run_id in ids)), compute)


def run(run_id: str) -> Run:
    return about_runs("run", [run_id], lambda: run_store.load(run_id))


def metrics(run_id: str, level: str = "visit") -> dict[str, Estimate]:
    return about_runs(("metrics", level), [run_id], lambda: run_metrics(run(run_id), level))


def view(run_id: str) -> RunView:
    return about_runs("view", [run_id], lambda: view_of(run(run_id)))


def worked_out(run_id: str) -> RunView:
    """With all its evidence."""
    with st.spinner("Working out the evidence"):
        about_runs("evidence", [run_id], lambda: view(run_id).evidence)
    return view(run_id)


def _run_list() -> tuple[dict[str, RunInfo], list[str]]:
    infos, problems = run_store.listing()
    own = sorted((info for info in infos if not is_bundled(info)), key=lambda info: info.created, reverse=True)
    bundled = sorted(filter(is_bundled, infos), key=lambda info: (bool(info.reproduction), info.cohort.name))
    return {info.id: info for info in own + bundled}, problems


def run_list() -> tuple[dict[str, RunInfo], list[str]]:
    """The user's own runs, the newest first, and then the bundled ones. Callers must leave it as it is."""
    with contextlib.suppress(TccError):  # one went while they were being looked at
        return _kept(("runs", str(workspace.home()), *map(stamp, run_store.own_paths())), _run_list)
    return _run_list()


def run_titles(infos: Mapping[str, RunInfo]) -> dict[str, str]:
    titles, own = naming.run_titles(list(infos.values())), own_runs()
    return {name: title if name in own else f"{title}, bundled" for name, title in titles.items()}


def own_runs() -> set[str]:
    """The ids of those that are not bundled."""
    return {path.name for path in run_store.own_paths()}


def held_out_runs(cohort_name: str) -> dict[str, RunInfo]:
    """The workspace's runs of this cohort that were tested on people they were not trained on."""
    return {info.id: info for info in run_store.held_out(run_list()[0].values(), cohort_name)}


def is_bundled(info: RunInfo) -> bool:
    return run_store.is_bundled(info.id)


@st.cache_resource(max_entries=8, show_spinner=False)
def _cohort(name: str, key: tuple[object, ...]) -> Cohort:
    return cohort_store.load(name)


def cohort_stamp(name: str) -> tuple[object, ...]:
    return *stamp(cohort_store.path_of(name)), erasures.mark(name)


def cohort(name: str) -> Cohort:
    return _cohort(name, cohort_stamp(name))


def about_cohort(what: object, name: str, compute: Callable[[], T]) -> T:
    return _kept((what, stamp(cohort_store.path_of(name))), compute)


def _protocol(name: str) -> Protocol | None:
    with contextlib.suppress(TccError):  # the Cohorts page names a damaged one
        return about_cohort("protocol", name, lambda: protocol_of(cohort(name)))
    return None


def protocols() -> dict[str, Protocol]:
    """Of the cohorts that have one, by their names."""
    return {name: protocol for name in cohort_store.names() if (protocol := _protocol(name))}


def stale_runs(run_ids: Iterable[str]) -> dict[str, staleness.Staleness]:
    """By id, for those that are out of date. What is kept about a run says nothing of that, so ask every time."""
    found, changed_files = {}, {}
    for run_id in dict.fromkeys(run_ids):
        info = run(run_id).info
        if not staleness.can_be_stale(info):
            continue
        name = info.cohort.name
        try:
            state, own = cohort_stamp(name), cohort(name)
        except TccError:
            found[run_id] = staleness.without_cohort(info)
            continue
        if name not in changed_files:
            changed_files[name] = overwritten.overwritten_files(own)
        check = partial(staleness.against, run(run_id), own, changed_files[name])
        if stale := about_runs(("stale", state, sorted(changed_files[name])), [run_id], check):
            found[run_id] = stale
    return found


def forget_all() -> None:
    """After an erasure, so that nothing of the person stays in the server's memory either."""
    _kept.clear()
    _cohort.clear()
    sources.forget_hashes()
    forget_measures()


def work_on(cohort_name: str) -> None:
    """The next page opens on this cohort."""
    st.session_state["cohort-in-use"] = cohort_name


def choose_cohort(names: list[str]) -> str:
    """One choice for all pages, which their addresses hold. The making of a cohort sets it.

    Streamlit's `persist_state` would lose a choice that was made in code, if the page is left without being touched.
    """
    in_use = st.session_state.get("cohort-in-use")
    if in_use in names and (frame.is_arrival() or "cohort" not in st.session_state):
        st.session_state["cohort"] = in_use
    address.hold(cohort=address.among("cohort", names))
    if (made := st.session_state.pop("chosen-cohort", None)) in names:
        st.session_state["cohort"] = made
    work_on(name := st.selectbox("Cohort", names, key="cohort", persist_state="session"))
    return name
