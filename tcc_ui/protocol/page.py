"""Starting a study, and the parts of its protocol."""

import streamlit as st

from tcc_core.handing.releasing import release
from tcc_core.records.cohorts import Cohort
from tcc_core.records.protocols import Protocol
from tcc_core.reporting.exports import to_csv
from tcc_core.storage import staff_pins
from tcc_core.visiting import protocols, starter
from tcc_core.visiting.log import visit_log
from tcc_ui import frame, once, show, stored
from tcc_ui.files import download
from tcc_ui.protocol import questionnaires, tasks, texts, visits
from tcc_ui.protocol.saving import Editor
from tcc_ui.text import plain

_EITHER_DIRECTION = "<style>[class*=st-key-protocol-] :is(textarea, input) { unicode-bidi: plaintext; }</style>"
_ABOUT = (
    "A protocol has a study's visits, its consent text, its speech tasks and its questionnaires. With one, the "
    "Collect page guides each participant through a visit, and stores everything under the right person."
)


def _starting_point(key: str, usual: Protocol) -> Protocol:
    if not (others := stored.protocols()):
        return usual
    name = st.selectbox(
        "Start from",
        ["", *others],
        format_func=lambda name: f"The protocol of {name}" if name else "The starter protocol",
        key=key,
    )
    return others[name] if name else usual


def show_start() -> None:
    st.markdown(f"{_ABOUT} The starter has three visits, a passage to read, a prompt and a vowel, all yours to change.")
    protocol = _starting_point("start-from", starter.STARTER)

    def start() -> None:
        name = protocols.start_study(st.session_state["study-name"].strip(), protocol).name
        st.session_state.update({"chosen-cohort": name, f"part-{name}": "Protocol"})

    with st.form("start-study", border=False):
        st.text_input("Name of the new cohort", key="study-name")
        st.form_submit_button(
            "Start the study", key=once.key("Start the study", ""), type="primary", on_click=frame.callback(start)
        )


def _offer_set_up(cohort: Cohort) -> None:
    st.markdown(_ABOUT)
    protocol = _starting_point(f"start-from-{cohort.name}", starter.for_cohort(cohort))
    once.button(
        "Set up a protocol",
        cohort.name,
        type="primary",
        on_click=frame.callback(protocols.set_up, cohort.name, protocol),
    )


def _show_staff(editor: Editor) -> None:
    cohort = editor.cohort
    show.heading("Staff PIN", "It takes the screen back from a participant. It is not in a pack.")
    with st.form(editor.key("pin"), clear_on_submit=True, border=False), frame.guarded():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            pin, again = (st.text_input(title, autocomplete="off") for title in ("New PIN", "The same again"))
            is_asked_for = st.form_submit_button("Set the PIN", key=once.key("Set the PIN", cohort.name))
        if is_asked_for:
            staff_pins.save(cohort.name, pin, again)
            st.success("The PIN is set.", icon=":material/check:")
    show.heading("Log of the visits", "Each consent with its version and time, what was skipped, and the microphone.")
    if (log := stored.about_cohort("visit-log", cohort.name, lambda: visit_log(cohort))).empty:
        st.markdown("Nobody has been asked yet.")
        return

    def make() -> bytes:
        release(cohort, "log of the visits", f"{len(log):,} rows")
        return to_csv(log)

    show.grid(log)
    download("CSV", make, f"{cohort.name}-visits.csv", small=True, counts_once=True)


_PARTS = {
    "Visits and windows": visits.show_visits,
    "Consent": texts.show_consent,
    "Tasks": tasks.show_tasks,
    "Questionnaires": questionnaires.show_questionnaires,
    "Wording": texts.show_wording,
    "PIN and log": _show_staff,
}


def show_protocol(cohort: Cohort) -> None:
    if (protocol := protocols.protocol_of(cohort)) is None:
        _offer_set_up(cohort)
        return
    editor = Editor(cohort, protocol)
    with st.container():
        st.html(_EITHER_DIRECTION)
        if problems := protocol.problems():
            st.warning(plain(f"The protocol cannot be used yet. {' '.join(problems)}"), icon=":material/warning:")
        else:
            frame.link("Collect", "The protocol is ready: collect a visit", cohort=cohort.name)
        show.warnings(texts.wording_doubts(editor))
    # Every tab is drawn, so that what is typed in one outlasts a look at another.
    for tab, show_part in zip(st.tabs(list(_PARTS), key="protocol-part"), _PARTS.values(), strict=True):
        with tab, frame.guarded():
            show_part(editor)
