"""Following a cohort's moved folder, and erasing a cohort or a participant."""

from typing import NoReturn

import streamlit as st

from tcc_core.audio import sources
from tcc_core.cohorts import erase, leftovers
from tcc_core.cohorts.relocating import relocate
from tcc_core.features.overwritten import overwritten_files
from tcc_core.records.cohorts import Cohort
from tcc_ui import background, browsing, frame, once, show, stored
from tcc_ui.text import plain


def done(message: str, place: str = "cohort") -> NoReturn:
    st.session_state[f"{place}-message"] = message
    st.rerun()


def say_what_was_done(place: str = "cohort") -> None:
    with st.container():
        if message := st.session_state.pop(f"{place}-message", None):
            st.success(plain(message), icon=":material/check:")


def relocation(cohort: Cohort) -> None:
    show.warnings(sources.edited_turns(cohort))
    if changed := sorted(overwritten_files(cohort)):
        advice = "“Add to this cohort” takes the new sound in"
        show.warnings([f"{len(changed)} recording(s), such as {changed[0]}, were overwritten on disk. {advice}."])
    if not (absent := sources.missing(cohort)):
        return
    show.warnings(
        [f"{len(absent)} file(s) cannot be found, such as {absent[0].path}. If their folder moved, give its new place."]
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        folder = browsing.path_field("The folder's new place", "new-place")
        asked = st.button("Look there", disabled=folder is None)
    if asked and folder:
        with frame.guarded():
            _, still = background.Work(lambda _: relocate(cohort.name, folder)).start().wait()
            done(
                f"Cohort {cohort.name} now reads its files from {folder}. {len(absent) - len(still)} were found again."
            )


def removal(name: str, participants: list[str]) -> None:
    choice = st.selectbox(
        "What to erase",
        ["", *participants],
        None,
        lambda who: f"Participant {who}" if who else "The whole cohort",
        placeholder="A participant, or the whole cohort",
        key=f"erase-{name}",
        accept_new_options=True,
        help="You can also type the id of someone who is named only in the notes or in what was left out.",
    )
    if choice is None:
        return
    with st.spinner("Looking for what used it"):
        plan = erase.plan(name, choice or None)
    st.markdown(
        f"This erases {plain(plan.subject)} from the workspace, with cached features, and stops any import or "
        "training of this cohort. Source files are not touched."
    )
    show.warnings(filter(None, [plan.warning()]))
    if plan.copies:
        st.markdown(
            "Runs keep ids and scores, and checkpoints keep what they learned. These stay unless you tick them:"
        )
    also = [copy for copy in plan.copies if st.checkbox(plain(copy.action()), key=f"also-{name}-{choice}-{copy}")]
    sure = st.checkbox("I understand that this cannot be undone", key=f"sure-{name}-{choice}")
    title = f"Erase {plain(plan.subject)}"
    if once.button(title, (name, choice), disabled=not sure, type="primary", icon=":material/delete:"):
        staying = background.Work(lambda _: erase.erase(name, plan.participant, also)).start().wait()
        background.forget(
            "listen", "segment-list", "preview", "cohort-voices", "marked", "review", "review-sound", "egemaps"
        )
        stored.forget_all()
        del st.session_state[f"erase-{name}"]
        rest = f" Their data stays in {', '.join(map(str, staying))}." if staying else ""
        done(f"Erased {plan.subject}.{rest}")


def stray_features() -> None:
    """Shown where there is no cohort, since erasing from any cohort removes them too."""
    if leftovers.stray_features():
        st.markdown("An import that never finished has left features of its recordings in the workspace.")
        once.button(
            "Erase them", "stray", icon=":material/delete:", on_click=frame.callback(leftovers.erase_stray_features)
        )
