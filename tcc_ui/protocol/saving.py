"""Each part of a protocol has a button that stores it at once, and what comes of that stands beside the button."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from tcc_core import workspace
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.protocols import Protocol
from tcc_core.visiting import protocols
from tcc_ui.text import plain


@dataclass(frozen=True)
class Editor:
    cohort: Cohort
    protocol: Protocol

    def key(self, *subject: object) -> str:
        """Of a control. With the stored value in its `subject`, it starts afresh when that changes."""
        return f"protocol-{workspace.digest(self.cohort.name, repr(subject))}"

    def save(self, place: str, parts: Callable[[], dict[str, object]]) -> None:
        """For a callback, which runs even if another control is touched. `parts` reads the controls."""
        try:
            protocols.change(self.cohort.name, self.protocol, **parts())
            st.session_state["protocol-outcome"] = place, None
        except TccError as error:
            st.session_state["protocol-outcome"] = place, error.sentence


def show_outcome(place: str, saved: str = "Saved.") -> None:
    with st.container():
        if st.session_state.get("protocol-outcome", [None])[0] != place:
            return
        if fault := st.session_state.pop("protocol-outcome")[1]:
            st.error(plain(fault), icon=":material/error:")
        else:
            st.success(saved, icon=":material/check:")
