import streamlit as st

from tcc_core.storage import cohort_store
from tcc_ui import example, frame
from tcc_ui.train import orders, progress

with frame.page("Train"):
    if names := cohort_store.names():
        with st.container(border=True), frame.guarded():
            orders.new_order(names)
    else:
        st.markdown("Training needs a cohort: recordings with a participant id and a label. There is none yet.")
        frame.link("Cohorts", "Import a cohort", view="import")
        example.button()
    progress.show_jobs()
