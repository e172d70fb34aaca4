"""What the views of the Study page share."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from tcc_core.reporting import style
from tcc_core.reporting.study.section import Picture, Section
from tcc_core.study.outcomes import Outcome
from tcc_ui import frame, show, stored
from tcc_ui.study.desk import Desk, chosen, key
from tcc_ui.text import plain


def answer(section: Section) -> None:
    with st.container(border=True):
        st.markdown("\n\n".join(map(plain, section.sentences)))
        for remark in section.remarks:
            st.caption(plain(remark))


def chart(figure: go.Figure, name: str, **selection: Any) -> Any:
    """With its camera always in sight."""
    config = style.config(figure, st.session_state.get("image-format", "SVG").lower()) | {"displayModeBar": True}
    return st.plotly_chart(figure, config=config, key=name, **selection)


def choose_outcome(desk: Desk, name: str, outcomes: Sequence[Outcome], first: Outcome | None = None) -> Outcome:
    by_title = {outcome.title: outcome for outcome in outcomes}
    if chosen(desk.cohort, name) not in by_title:
        st.session_state[key(desk.cohort, name)["key"]] = (first or outcomes[0]).title
    return by_title[st.selectbox("Look at", by_title, **key(desk.cohort, name))]


def forest(desk: Desk, name: str, picture: Picture) -> None:
    """A click on a marker sets the `choose_outcome` of the same name."""

    def follow_click() -> None:
        for point in st.session_state[f"forest-{name}"].selection.points:
            title = picture.figure.data[point["curve_number"]].customdata[point["point_index"]]
            st.session_state[key(desk.cohort, name)["key"]] = title

    st.caption(f"{picture.caption} Click a marker to see its data.")
    chart(picture.figure, f"forest-{name}", on_select=frame.callback(follow_click), selection_mode="points")


def numbers(desk: Desk, section: Section) -> None:
    if section.table is None or section.subject is None:
        return
    ids = [section.subject.run] if section.subject.run else [run.info.id for run in desk.beside]
    stale = " ".join(each.sentence for each in stored.stale_runs(ids).values())
    with st.expander("All the numbers", icon=":material/table:"):
        st.caption(section.reading)
        about = section.subject.about() | ({"out_of_date": stale} if stale else {})
        show.table(section.table, section.subject.file_name(), about, f"study-{section.subject.topic}")
