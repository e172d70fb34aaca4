"""Asking how a column is to be read. The answers belong to the cohort, and hold on every page."""

from collections.abc import Collection, Sequence

import streamlit as st

from tcc_core.cohorts.doubts import Doubt, checked_word, subject_of, title_of
from tcc_ui import address, frame
from tcc_ui.text import plain


def _key(cohort_name: str) -> str:
    return f"read-{cohort_name}"


def _stated(cohort_name: str) -> list[tuple[str, str]]:
    """Each column with a word that settles a doubt about it."""
    return st.session_state.get(_key(cohort_name), [])


def choice(cohort_name: str) -> address.Choice:
    """The answers, as COLUMN=HOW in a page's address."""

    def read(text: str) -> tuple[str, str]:
        column, word = text.rsplit("=", 1)
        return column, checked_word(word)

    return address.Choice(_key(cohort_name), [], read, "=".join)


def readings(cohort_name: str, columns: Sequence[str]) -> dict[str, list[str]]:
    """For those of the columns that have any."""
    found: dict[str, list[str]] = {}
    for column, word in _stated(cohort_name):
        if column in columns:
            found.setdefault(column, []).append(word)
    return found


def forget(cohort_name: str, columns: Collection[str]) -> None:
    """The answers about these columns, which a plan states for itself."""
    st.session_state[_key(cohort_name)] = [
        (column, word) for column, word in _stated(cohort_name) if column not in columns
    ]


def _state(cohort_name: str, doubt: Doubt, control: str) -> None:
    answer = st.session_state[control]
    others = [
        (column, word)
        for column, word in _stated(cohort_name)
        if (column, subject_of(word)) != (doubt.column, subject_of(answer))
    ]
    st.session_state[_key(cohort_name)] = [*others, (doubt.column, answer)]


def ask(cohort_name: str, doubts: Sequence[Doubt]) -> None:
    """Each with the likeliest reading filled in."""
    if not doubts:
        return
    with st.container(border=True, height=260 if len(doubts) > 4 else "content"):
        for doubt in {(each.column, each.about): each for each in doubts}.values():
            control = f"doubt-{doubt.about}-{doubt.column}-{cohort_name}"
            st.session_state[control] = doubt.taken
            st.radio(
                plain(doubt.question),
                doubt.words,
                format_func=title_of,
                horizontal=True,
                key=control,
                on_change=frame.callback(_state, cohort_name, doubt, control),
            )
