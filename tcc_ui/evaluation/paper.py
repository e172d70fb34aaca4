"""A reproduction laid out as the paper's tables and figures, and the published tables."""

import streamlit as st

from tcc_core.evaluation.naming import TESTED
from tcc_core.reporting import paper, run_figures
from tcc_core.reporting.paper import Reproduction
from tcc_ui import address, frame, glossary, out_of_date, show, stored
from tcc_ui.evaluation import parts
from tcc_ui.text import plain

_PROTOCOLS = ("speaker", "paper")


def _ours(ids: list[str], level: str) -> None:
    with st.spinner("Working out the figures"):
        found = stored.about_runs(("paper", level), ids, lambda: Reproduction(map(stored.run, ids), level))
        tests = stored.about_runs(("tests", level), ids, found.tests)
    run = found.runs.get(("tcc-kernel", 4)) or next(iter(found.runs.values()))
    with st.container():
        show.notices([run.info.notice])
        out_of_date.show([run.info.id], "reproduction", "This reproduction")  # all its runs rest on the same data
    about = out_of_date.about(run.info, level)
    st.markdown(
        f"Our results on cohort {plain(run.info.cohort.name)}, in per cent, with 95% intervals. Each network had "
        f"{run.info.settings.max_steps} steps. **{run.by_visit.participant.nunique()} people were tested, and "
        f"{run.info.shared_participants} of them were also trained on.** The camera on a figure saves it as SVG."
    )
    left, right = st.columns([3, 2], gap="large")
    with left:
        show.heading("Figure 3. The streams alone and together")
        show.chart(run_figures.run_convergence(found.named(paper.FIGURE_3), False), "figure-3")
        st.caption("Curves are measured on validation data. The table gives the test set.")
        show.table(found.streams(), "figure-3", about)
    with right:
        show.heading(paper.TITLES["table_1"])
        show.table(found.table("table_1"), "table-1", about)
    show.heading("Figures 4 and 5. The transformer alone, softmax against kernel")
    parts.convergence(found.named(paper.FIGURES_4_5), "figures-4-5")
    show.heading("Figure 6. Confusion matrices")
    both = found.named({"tcc-softmax": "TCC-softmax", "tcc-kernel": "TCC-kernel"})
    for column, (title, each) in zip(st.columns(2, gap="large"), both.items(), strict=False):
        with column:
            st.markdown(f"**{title}**")
            show.chart(run_figures.confusion(each.at(level), each.info.cohort.labels), f"figure-6-{title}")
    for name in ("table_2", "table_3"):
        show.heading(paper.TITLES[name])
        show.table(found.table(name), name.replace("_", "-"), about)
    show.heading(
        "Is TCC better?",
        "The paper's z-test treats segments as independent, which they are not. The interval resamples people: "
        "trust that one.",
    )
    show.table(tests, "tests", about)


def _published() -> None:
    st.info(f"**Published figures, not ours.** {plain(paper.PUBLISHED['source'])}", icon=":material/menu_book:")
    for name, title in paper.TITLES.items():
        show.heading(f"{title} (published)")
        show.table(
            paper.published(name),
            f"published-{name}",
            {"protocol": "paper", "level": "segment", "source": paper.PUBLISHED["source"]},
        )


def _choose_reproduction(infos: parts.Infos) -> str | None:
    """Each is named in the address by one of its runs. None stands for the published tables alone."""
    firsts = {info.reproduction: info for info in infos.values() if info.reproduction}
    first_of = {info.id: firsts[info.reproduction].id for info in infos.values() if info.reproduction}
    first_of["published"] = "published"
    address.hold(reproduction=address.Choice("reproduction", read=first_of.__getitem__))
    st.session_state["reproduction"] = first_of.get(st.session_state.get("reproduction") or "")
    titles = {}
    for info in firsts.values():
        made = "bundled" if stored.is_bundled(info) else info.created[:16].replace("T", " ")
        titles[info.id] = f"Ours, on {info.cohort.name}, with seed {info.settings.seed} ({made})"
    titles["published"] = "The paper's own tables (published)"
    if st.session_state.get("reproduction") not in titles:
        st.session_state["reproduction"] = next(iter(titles))
    chosen = st.selectbox(
        "Results", titles, format_func=titles.__getitem__, key="reproduction", persist_state="session"
    )
    return infos[chosen].reproduction if chosen in infos else None


def show_paper(infos: parts.Infos) -> None:
    st.session_state.setdefault("paper-protocol", "speaker")
    address.hold(protocol=address.among("paper-protocol", _PROTOCOLS, "speaker"))
    parts.hold_level("paper-level", "segment")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if tag := _choose_reproduction(infos):
            protocol = st.segmented_control(
                "Tested on", _PROTOCOLS, required=True, format_func=TESTED.__getitem__, key="paper-protocol"
            )
            level = parts.choose_level("paper-level")
    address.write()
    st.caption(f"{glossary.BOTH_ATTENTIONS} {glossary.HEAD}")
    if tag:
        with frame.guarded():
            _ours([info.id for info in infos.values() if (info.reproduction, info.protocol) == (tag, protocol)], level)
        st.divider()
    _published()
