"""What the views of the Study page share."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from tcc_core.records.runs import Run
from tcc_core.reporting import study_tables, study_text, style
from tcc_core.study.outcomes import Outcome, Study
from tcc_ui import frame, out_of_date, show
from tcc_ui.text import plain


def key(study: "Study", name: str) -> dict[str, Any]:
    """A choice belongs to its cohort, and stays while the user is on other views."""
    return {"key": f"study-{name}-{study.cohort.name}", "persist_state": "session"}


def chosen(study: "Study", name: str) -> Any:
    return st.session_state.get(key(study, name)["key"])


def answer(reply: "study_text.Reply") -> None:
    with st.container(border=True):
        st.markdown("\n\n".join(map(plain, reply.sentences)))
        for remark in reply.remarks:
            st.caption(plain(remark))


def chart(figure: go.Figure, name: str, **selection: Any) -> Any:
    image_format = st.session_state.get("image-format", "SVG").lower()
    return st.plotly_chart(figure, config=style.config(image_format), key=name, **selection)


def choose_outcome(
    study: "Study", name: str, outcomes: Sequence["Outcome"], first: "Outcome | None" = None
) -> "Outcome":
    by_title = {outcome.title: outcome for outcome in outcomes}
    if chosen(study, name) not in by_title:
        st.session_state[key(study, name)["key"]] = (first or outcomes[0]).title
    return by_title[st.selectbox("Look at", by_title, **key(study, name))]


def forest(study: "Study", name: str, figure: go.Figure) -> None:
    """A click on a marker sets the `choose_outcome` of the same name."""

    def follow_click() -> None:
        for point in st.session_state[f"forest-{name}"].selection.points:
            title = figure.data[point["curve_number"]].customdata[point["point_index"]]
            st.session_state[key(study, name)["key"]] = title

    st.caption(
        "A filled marker stands out even allowing for how many measures were tried (q below 0.05). "
        "Click a marker to see its data."
    )
    chart(figure, f"forest-{name}", on_select=frame.callback(follow_click), selection_mode="points")


def numbers(study: "Study", name: str, table: pd.DataFrame, explanation: str, run: Run | None = None) -> None:
    """`run` is the one that they are of, if any."""
    about = study_tables.about(study) | (out_of_date.mark(run.info) if run else {})
    with st.expander("All the numbers", icon=":material/table:"):
        st.caption(explanation)
        show.table(table, f"{study.cohort.name}-{name}", about)
