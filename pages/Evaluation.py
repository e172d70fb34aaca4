import streamlit as st

from tcc_ui import frame, show, stored
from tcc_ui.evaluation import browse, cost, pair, paper, protocols, single

VIEWS = {
    "Softmax against kernel": pair.show_pair,
    "One run": single.show_run,
    "All runs": browse.show_runs,
    "New people or not": protocols.show_protocols,
    "The paper's experiments": paper.show_paper,
    "Cost of attention": cost.show_cost,
}

with frame.page("Evaluation"):
    infos, problems = stored.run_list()
    with st.container(), frame.guarded():
        show.warnings(problems)
        if asked := st.query_params.pop("run", None):
            single.open_run(stored.run(asked).info.id)
    if (asked := st.query_params.pop("reproduction", None)) in infos:
        st.session_state.update({"view": "The paper's experiments", "reproduction": infos[asked].reproduction})
    for tab, view in zip(st.tabs(list(VIEWS), key="view", on_change="rerun"), VIEWS.values(), strict=True):
        if tab.open:
            with tab:
                view(infos)
