import streamlit as st

from tcc_core.storage import cohort_store
from tcc_ui import address, frame
from tcc_ui.cohorts import importer, overview, packing
from tcc_ui.protocol import page as protocol_page

VIEWS = {"cohorts": "Your cohorts", "import": "Import a cohort", "start": "Start a study", "unpack": "Unpack a study"}

with frame.page("Cohorts"):
    names = cohort_store.names()
    with st.container():
        imported = importer.just_imported()
    if imported:
        st.session_state["chosen-cohort"] = imported
    if address.asks_for("cohort") or address.asks_for("part"):
        st.session_state["cohorts-view"] = VIEWS["cohorts"]
    address.hold(view=address.among("cohorts-view", VIEWS))
    if "chosen-cohort" in st.session_state:
        st.session_state["cohorts-view"] = VIEWS["cohorts"]
    st.session_state.setdefault("cohorts-view", VIEWS["cohorts" if names else "import"])
    own, new, started, packed = st.tabs(list(VIEWS.values()), key="cohorts-view", on_change="rerun")
    if started.open:
        frame.lead_on("Collect", "Next: collect its visits")
    elif names and not own.open:
        frame.lead_on("Cohorts", "Next: review the recordings", view="cohorts", part="Review")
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
