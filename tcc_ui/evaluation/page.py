"""The Evaluation page's views, and the one that a link leads to."""

import streamlit as st

from tcc_ui import address, show, stored
from tcc_ui.evaluation import browse, cost, pair, paper, parts, protocols, single

_SHOW = {
    "pair": pair.show_pair,
    "run": single.show_run,
    "all": browse.show_runs,
    "protocols": protocols.show_protocols,
    "paper": paper.show_paper,
    "cost": cost.show_cost,
}
_VIEW_OF = {"first": "pair", "second": "pair", "run": "run", "reproduction": "paper"}
"""A link may name a run alone."""


def _open_newest(infos: parts.Infos) -> None:
    """The user's newest run, beside its twin if it is one of a pair of attentions."""
    if (newest := next(iter(infos), None)) not in stored.own_runs():
        return
    if newest in (latest := pair.latest_pair(infos)):
        st.session_state["view"] = parts.VIEWS["pair"]
        pair.open_pair(latest)
    else:
        single.open_run(newest)


def show_evaluation() -> None:
    infos, problems = stored.run_list()
    pair.follow_latest_pair(infos)
    if address.take("open") == "newest":
        _open_newest(infos)
    for name, view in _VIEW_OF.items():
        if address.asks_for(name):
            st.session_state["view"] = parts.VIEWS[view]
    address.hold(view=address.among("view", parts.VIEWS))
    with st.container():
        show.warnings(problems)
        if message := st.session_state.pop("run-message", None):
            st.success(message, icon=":material/check:")
    tabs = st.tabs([parts.VIEWS[view] for view in _SHOW], key="view", on_change="rerun")
    for tab, show_view in zip(tabs, _SHOW.values(), strict=True):
        if tab.open:
            with tab:
                show_view(infos)
