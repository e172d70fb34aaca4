"""Following a cohort's moved folder, and erasing a cohort or a participant."""

import streamlit as st

from tcc_core.cohorts import sources
from tcc_core.cohorts.manifest import Cohort
from tcc_core.training.usage import users_of
from tcc_ui import background, frame, show
from tcc_ui.show import plain


def _done(message: str) -> None:
    st.session_state["cohort-message"] = message
    st.rerun()


def relocation(cohort: Cohort) -> None:
    if not (absent := sources.missing(cohort)):
        return
    show.warnings([f"{len(absent)} file(s) cannot be found. {sources.moved_message(cohort, absent[0])}"])
    with st.form("relocate", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        folder = show.path_input("The folder's new place", "new-place")
        asked = st.form_submit_button("Use this folder")
    if asked and folder:
        from tcc_core.cohorts.upkeep import relocate

        with frame.guarded():
            background.Work(lambda _: relocate(cohort.name, folder)).start().wait()
            _done(f"Cohort {cohort.name} now reads its files from {folder}.")


def removal(name: str, participants: list[str]) -> None:
    choice = st.selectbox(
        "What to erase",
        ["", *participants],
        None,
        lambda who: f"Participant {who}" if who else "The whole cohort",
        placeholder="A participant, or the whole cohort",
    )
    if choice is None:
        return
    who, what = choice or None, f"participant {choice}" if choice else f"cohort {name}"
    with st.spinner("Looking for what used it"):
        run_ids, checkpoints = users_of(name, who)
    st.markdown(
        f"This erases {plain(what)} from the workspace, with saved recordings and cached features. "
        "Source files are not "
        "touched. Runs keep ids and scores, and checkpoints keep what they learned:\n"
        + show.bullets(
            [
                f"Runs that used it: {', '.join(run_ids) or 'none'}",
                f"Checkpoints that used it: {', '.join(checkpoints) or 'none'}",
            ]
        )
    )
    sure = st.checkbox("I understand that this cannot be undone", key=f"sure-{name}-{choice}")
    if st.button(f"Erase {plain(what)}", disabled=not sure, type="primary", icon=":material/delete:"):
        from tcc_core.cohorts.upkeep import remove

        background.Work(lambda _: remove(name, who)).start().wait()
        background.forget("listen", "segment-list")
        _done(f"Erased {what}.")
