import streamlit as st

from tcc_core.storage import cohort_store
from tcc_ui import frame
from tcc_ui.cohorts import importer, overview, packing
from tcc_ui.protocol import page as protocol_page

with frame.page("Cohorts"):
    names = cohort_store.names()
    with st.container():
        imported = importer.just_imported()
    if imported:
        st.session_state["chosen-cohort"] = imported
    if st.query_params.pop("view", None) == "start":
        st.session_state["cohorts-view"] = "Start a study"
    if "chosen-cohort" in st.session_state or "part" in st.query_params:
        st.session_state["cohorts-view"] = "Your cohorts"
    st.session_state.setdefault("cohorts-view", "Your cohorts" if names else "Import a cohort")
    own, new, started, packed = st.tabs(
        ["Your cohorts", "Import a cohort", "Start a study", "Unpack a study"], key="cohorts-view", on_change="rerun"
    )
    if own.open:
        with own:
            overview.show_cohorts(cohort_store.names())
    elif started.open:
        with started:
            protocol_page.show_start()
    elif packed.open:
        with packed:
            packing.show_unpack()
    else:
        with new:
            importer.show_import()
