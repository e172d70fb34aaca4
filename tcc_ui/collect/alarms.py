"""Pointing to an answer about self-harm that nobody has acknowledged, from outside its cohort's list."""

import streamlit as st

from tcc_core.visiting.desk import has_open_alarm
from tcc_ui import frame, stored
from tcc_ui.text import plain


def point_out(name: str) -> None:
    if stored.about_cohort("alarm", name, lambda: has_open_alarm(stored.cohort(name))):
        st.error(
            plain(f"An answer about self-harm in cohort {name} has not been acknowledged."), icon=":material/error:"
        )
        frame.link("Collect", "See it", cohort=name)
