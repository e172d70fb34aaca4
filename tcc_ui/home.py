"""The Home page."""

import streamlit as st

from tcc_core.workspace import DEFAULT_CHECKPOINT
from tcc_ui import example, frame, stored


def show_home() -> None:
    st.markdown(
        "Study depression in speech, from a clinic's own files to the tables of a paper. "
        "Recordings stay on the machine that runs this app."
    )
    trying, invented, own = st.columns(3, border=True)
    with trying:
        st.subheader("Try a recording", anchor=False)
        st.markdown("Record, upload or pick a sample. See its voice measures, its score, and why.")
        frame.link("Analyze", "Score a recording")
    with invented:
        st.subheader("See a whole study", anchor=False)
        st.markdown("An invented trial of 24 synthetic voices, from its plan to the tables of its paper.")
        example.button(then_open="Study")
    with own:
        st.subheader("Bring your own", anchor=False)
        st.markdown("Your clinic's spreadsheet and recordings, or a corpus such as DAIC-WOZ or MODMA.")
        frame.link("Cohorts", "Import a cohort")
        frame.link("Collect", "Collect at the clinic")

    st.subheader("What is known", anchor=False)
    st.markdown(
        "**The voice measures** (rate, pauses, pitch and voice quality) were checked on sounds whose values we know, "
        "and are left empty where a recording's faults spoil them. But none has a normal range or says "
        "anything of one person."
    )
    with frame.guarded():
        people, site = (
            stored.metrics(f"acted-{DEFAULT_CHECKPOINT}-{test}-3-seeds")["ua"] for test in ("speaker", "site")
        )
        st.markdown(
            "**The bundled models** learned acted sadness. **They do not measure depression.** TCC was right "
            f"{people.value:.0%} of the time about {people.sample.people} actors whom it had never heard, and "
            f"{site.value:.0%} on recordings from a new site, where a coin gets 50%.",
            help=f"Balanced accuracy (UA) per visit of {DEFAULT_CHECKPOINT}. The Evaluation page has its intervals.",
        )
    st.markdown(
        "**DAM**, Kintsugi Health's open model for English, was trained on real PHQ-9 scores. Its makers report a "
        "sensitivity and specificity of 71%, and we have never run its published weights."
    )
