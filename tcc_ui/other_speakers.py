"""Choosing which tiers of a turns file are people who speak beside the participant."""

from collections.abc import Sequence

import streamlit as st

from tcc_core.turns.speakers import Cast, doubt
from tcc_ui import show


def choose(
    file_name: str, names: list[str], proposal: Cast, key: str, stated: Sequence[str] | None = None
) -> list[str]:
    """Among `names`. It starts from what the user has `stated`, or else from the proposal and says what is in doubt."""
    if proposal.open and stated is None:
        show.warnings([f"{doubt(file_name, proposal.open)}. Check who else speaks."])
    return st.multiselect(
        "Others who speak",
        names,
        [name for name in names if name in (proposal.others if stated is None else stated)],
        key=f"interviewers-{key}",
        placeholder="Nobody else",
        help="Time in which they overlap the participant is left out. The other tiers are not used.",
    )
