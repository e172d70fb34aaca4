"""Where the source and the cohort disagree, as a question each."""

import streamlit as st

from tcc_core.cohorts.adding.conflicts import SIDES, Conflict, Side
from tcc_ui import frame, once, show
from tcc_ui.text import plain

Sides = dict[str, Side]
_MOST_SHOWN = 30


def _widget_key(conflict: Conflict) -> str:
    """It starts afresh when its answer was given by another control."""
    return f"side-{conflict.key}-{conflict.answer}"


def _keep(sides: Sides, conflict: Conflict) -> None:
    sides[conflict.key] = st.session_state[_widget_key(conflict)]


def _ask(conflict: Conflict, sides: Sides) -> None:
    titles = dict(zip(SIDES, map(plain, conflict.outcomes), strict=True))
    st.radio(
        plain(conflict.sentence),
        SIDES,
        SIDES.index(conflict.answer) if conflict.answer else None,
        titles.__getitem__,
        horizontal=True,
        key=_widget_key(conflict),
        on_change=frame.callback(_keep, sides, conflict),
    )


def _ask_all(conflicts: list[Conflict], sides: Sides) -> None:
    waiting = [conflict for conflict in conflicts if not conflict.answer]
    last_shown = waiting[:_MOST_SHOWN][-1] if len(waiting) > _MOST_SHOWN else conflicts[-1]
    for conflict in conflicts[: conflicts.index(last_shown) + 1][-2 * _MOST_SHOWN :]:
        _ask(conflict, sides)
    if len(waiting) > _MOST_SHOWN:
        st.caption(f"{len(waiting) - _MOST_SHOWN} more follow once these are answered.")
    if len(waiting) > 2:
        with st.container(horizontal=True):
            for side in SIDES:
                every = dict.fromkeys((conflict.key for conflict in waiting), side)
                once.button(
                    f"The {side} is right in all {len(waiting)}", every, on_click=frame.callback(sides.update, every)
                )


def show_conflicts(conflicts: list[Conflict], sides: Sides) -> None:
    """The answers go into `sides`."""
    parts = [
        (False, "The source and the cohort disagree", "Say which is right. You are asked once."),
        (True, "Please check", "Unless you say otherwise, the cohort keeps what it has."),
    ]
    for can_wait, title, explanation in parts:
        if own := [conflict for conflict in conflicts if conflict.can_wait == can_wait]:
            with st.container(border=True):
                show.heading(title, explanation)
                _ask_all(own, sides)
