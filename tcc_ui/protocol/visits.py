"""The protocol's visits and their windows."""

import streamlit as st

from tcc_core.records.protocols import PlannedVisit
from tcc_ui import frame, once
from tcc_ui.protocol.saving import Editor, show_outcome

_NUMBERS = {"day": "Day", "days_early": "Days early", "days_late": "Days late"}


def _row(key: str, visit: PlannedVisit, title: str) -> None:
    with st.container(horizontal=True):
        st.text_input(title, visit.name, key=f"{key}-name", placeholder="Its name")
        for field, label in _NUMBERS.items():
            st.number_input(label, value=getattr(visit, field), step=1, key=f"{key}-{field}", width=130)


def _typed(keys: list[str]) -> dict[str, object]:
    rows = [{field: st.session_state[f"{key}-{field}"] for field in ("name", *_NUMBERS)} for key in keys]
    return {"visits": [PlannedVisit(**row) for row in rows if row["name"].strip()]}


def show_visits(editor: Editor) -> None:
    st.caption(
        "Days count from each person's visit of day 0. A visit is due from so many days early to so many days late. "
        "Use the names that the clinic's sheet has. To remove a visit, empty its name."
    )
    visits = editor.protocol.visits
    keys = [editor.key("visit", number, visits) for number in range(len(visits) + 1)]
    with st.form(editor.key("visits"), border=False, enter_to_submit=False):
        for number, (key, visit) in enumerate(zip(keys, visits, strict=False), 1):
            _row(key, visit, f"Visit {number}")
        _row(keys[-1], PlannedVisit(name="", day=visits[-1].day + 28), "Another visit")
        st.form_submit_button(
            "Save the visits",
            key=once.key("Save the visits", keys[0]),
            type="primary",
            on_click=frame.callback(editor.save, "visits", lambda: _typed(keys)),
        )
    show_outcome("visits")
