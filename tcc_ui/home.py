"""The Home page."""

import streamlit as st

from tcc_core.workspace import DEFAULT_CHECKPOINT
from tcc_ui import example, frame, glossary, stored


def _step(title: str, text: str) -> None:
    st.markdown(f"**{title}**  \n{text}")


def _the_path() -> None:
    st.subheader("A study, step by step", anchor=False)
    gathering, reviewing, analysing, training, evaluating = st.columns(5, border=True)
    with gathering:
        _step("1. Collect or import", "Record visits here, or bring a spreadsheet and its recordings.")
        frame.link("Collect", "Collect")
        frame.link("Cohorts", "Import", view="import")
    with reviewing:
        _step("2. Review", "Find the wrong person, task or take, before you see any result.")
        frame.link("Cohorts", "Review", view="cohorts", part="Review")
    with analysing:
        _step("3. Analyse", "Measure the voices, and follow your plan to the tables of a paper.")
        frame.link("Analyze", "One recording")
        frame.link("Study", "The whole study")
    with training:
        _step("4. Train", "Train TCC, or a simpler model, on your cohort.")
        frame.link("Train")
    with evaluating:
        _step("5. Evaluate", "See how well it does on people it never heard, and what else could explain that.")
        frame.link("Evaluation", "Evaluate", open="newest")


def _what_is_known() -> None:
    st.subheader("What is known", anchor=False)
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
        "**The voice measures** (rate, pauses, pitch and voice quality) were checked on sounds whose values we know, "
        "and are left empty where a recording's faults spoil them. But none has a normal range or says "
        "anything of one person."
    )


def show_home() -> None:
    st.markdown(
        "Study depression in speech, from the first recording to the tables of a paper. "
        "Recordings stay on the machine that runs this app."
    )
    st.markdown(glossary.TCC)
    with st.container(horizontal=True, vertical_alignment="center"):
        frame.link("Analyze", "Record or upload speech")
        frame.link("Evaluation", "Compare softmax with kernel attention", view="pair")
        example.button(then_open="Study")
    _the_path()
    _what_is_known()
