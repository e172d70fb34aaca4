"""The entry: `streamlit run app.py`. Streamlit imports this file for the server, and then runs it as the Home page."""

import streamlit as st

from tcc_ui import frame, server

if __name__ == "__main__":
    from tcc_ui import home

    with frame.page("TCC Workbench"):
        home.show_home()
else:
    app = st.App(__file__, routes=server.routes(), lifespan=server.lifespan)
