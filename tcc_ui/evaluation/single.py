"""One run in depth: the evidence that a reviewer asks for."""

import streamlit as st

from tcc_core.evaluation.subgroups import RunColumns, Subgroups
from tcc_core.records.runs import RunInfo
from tcc_core.reporting import tables
from tcc_core.reporting.run_views.base import RunView
from tcc_core.storage import checkpoint_store, cohort_store, run_store
from tcc_ui import address, column_questions, frame, once, out_of_date, show, stored
from tcc_ui.evaluation import kinds, parts, words
from tcc_ui.files import download
from tcc_ui.text import plain


def open_run(run_id: str) -> None:
    st.session_state.update({"view": parts.VIEWS["run"], "run": run_id})


def _report(view: RunView, prevalence: float | None, subgroups: Subgroups | None) -> str:
    from tcc_core.reporting.report import render_report  # its methods load torch

    return render_report(view, prevalence, subgroups)


def _delete(run_id: str) -> None:
    run_store.delete(run_id)
    st.session_state["run-message"] = "The run was deleted."


def _offer_deletion(info: RunInfo) -> None:
    with st.popover("Delete", icon=":material/delete:", key=once.key("Delete", info.id)):
        st.markdown(
            "This deletes the run's predictions, and cannot be undone. A paper should report every run that was made."
        )
        if name := checkpoint_store.names_by_run().get(info.id):
            st.markdown(plain(f"The saved model {name} stays, but nothing will then show how well it works."))
        once.button("Delete this run", info.id, type="primary", on_click=frame.callback(_delete, info.id))


def _subgroups(view: RunView) -> Subgroups | None:
    """Returns those that the user has chosen."""
    show.heading(
        "Subgroups",
        "By sex, age and site where they vary, and by any column that you add. A subgroup with too few people has no "
        "interval. The more you look at, the likelier it is that one looks weak by luck.",
    )
    info = view.info
    stamp = stored.cohort_stamp(info.cohort.name) if info.cohort.name in cohort_store.names() else None
    columns = stored.about_runs(("columns", stamp), [info.id], lambda: RunColumns(view.run))
    offered = [name for name in columns.names() if name not in ("sex", "age", "site")]
    names = st.multiselect("Also split by", offered, key=f"subgroups-{info.id}", persist_state="session")
    read, chosen = column_questions.readings(info.cohort.name, names), None
    with st.container(), frame.guarded():
        chosen = columns.subgroups(names, read)
        column_questions.ask(info.cohort.name, chosen.doubts)
    what = "subgroups", stamp, names, repr(read)
    if not (table := stored.about_runs(what, [info.id], lambda: view.subgroups_table(chosen))).empty:
        show.table(table, f"{info.id}-subgroups", out_of_date.about(info))
    for remark in chosen.remarks if chosen else ():
        st.caption(plain(remark))
    return chosen


def _audits(view: RunView) -> Subgroups | None:
    """Returns the subgroups that the user has chosen."""
    about = out_of_date.about(view.info)
    show.heading(
        "Does the voice add anything?",
        "Simple models that never hear the voice, on the same folds. "
        "If one does well, the voice model may have learned the same shortcut.",
    )
    show.table(view.rivals_table(), "rivals", about)
    with st.container(), frame.guarded():
        words.show_words(view)
    subgroups = _subgroups(view)
    show.heading("Fold by fold", "Each fold has its own model. The figures above pool their predictions.")
    show.table(view.folds_table(), "folds", about)
    return subgroups


def show_run(infos: parts.Infos) -> None:
    top = st.container(horizontal=True, vertical_alignment="bottom")
    address.hold(run=parts.run_choice("run", infos))
    parts.hold_level("run-level")
    with top:
        own = (name for name, info in infos.items() if not stored.is_bundled(info))
        run = parts.choose_run("Run", infos, "run", next(own, "acted-tcc-kernel-taught-speaker-3-seeds"))
    info, kind = run.info, kinds.kind_of(run)
    address.hold(subgroup=address.Choice(f"subgroups-{info.id}", []), read=column_questions.choice(info.cohort.name))
    kind.hold_choices(stored.view(info.id))
    address.write()
    with st.container():
        show.notices([info.notice])
        out_of_date.show([info.id], "run", "This run")
        view = stored.worked_out(info.id).with_words(words.of_run(info))
    with st.container(border=True):
        for heading, text in view.finding().items():
            st.markdown(f"**{heading}.** {plain(text)}")
        if worries := view.worries():
            st.markdown(f"**What to worry about.**\n{show.bullets(worries)}")
    if not (coefficients := tables.coefficients(run)).empty:
        show.heading(
            "What the model goes by",
            "Measures that move together share their weight, so a weight is no measure of importance.",
        )
        show.table(coefficients, "coefficients", out_of_date.about(info))
    level = parts.choose_level("run-level")
    parts.how_well({info.scorer_title: run}, level, kind.GLOSSARY)
    kind.figures({info.scorer_title: run}, level, "run")
    prevalence = kind.own_checks(view)
    subgroups = _audits(view)
    with st.expander("Participant flow", icon=":material/list:"):
        show.table(tables.flow(run))
        st.caption(plain(f"Run {info.id}. Its report says how to repeat it."))
    with top:
        download("Report", lambda: _report(view, prevalence, subgroups), f"{info.id}.html")
        if not stored.is_bundled(info):
            _offer_deletion(info)
