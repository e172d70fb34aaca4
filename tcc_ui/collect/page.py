"""Choosing the cohort whose desk is shown."""

from importlib.resources import files

import streamlit as st

from tcc_core.screens import staff
from tcc_ui import frame, server, stored
from tcc_ui.collect import alarms

_DESK = (files("tcc_ui.collect") / "desk.js").read_text(encoding="utf-8")


def _staff_pass(name: str) -> str:
    """Whoever can open this app sees every cohort anyway, so the PIN is asked for only of a screen that comes back."""
    passes = st.session_state.setdefault("staff-passes", {})
    if not staff.has_pass(name, passes.get(name, "")):
        passes[name] = staff.new_pass(name)
    return passes[name]


def show_collect() -> None:
    if not (names := list(stored.protocols())):
        st.markdown(
            "Guide a participant through a visit at the clinic: consent, a microphone check, the speech tasks and the "
            "questionnaires. That needs a cohort with a protocol, and there is none yet."
        )
        frame.link("Cohorts", "Start a study", view="start")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = stored.choose_cohort(names)
        frame.link("Cohorts", "Its protocol", cohort=name, part="Protocol")
    with st.container():
        for other in names:
            if other != name:
                alarms.point_out(other)
    data = {"cohort": name, "address": server.screens_address(name), "staff": _staff_pass(name)}
    st.components.v2.component("desk", js=_DESK)(key="desk", data=data)
