"""Choosing which of one's own columns are handed on."""

import streamlit as st

from tcc_core.cohorts.identifiers import IDS, in_export
from tcc_core.handing.disclosure import NOT_ANONYMOUS, Disclosure, usually_kept
from tcc_core.records.cohorts import Cohort
from tcc_ui import show, stored
from tcc_ui.text import plain


def suspects_of(cohort: Cohort) -> dict[str, str]:
    return stored.about_cohort("identifiers", cohort.name, lambda: in_export(cohort))


def _deidentified(cohort: Cohort, suspects: dict[str, str], key: str) -> Disclosure:
    own = cohort.own_columns
    kept = []
    if own:
        title, usual = "Your own columns to keep", usually_kept(cohort, suspects)
        kept = st.multiselect(title, own, usual, key=f"keep-{key}", placeholder="None", persist_state="session")
    if left_out := [name for name in own if name not in kept]:
        st.caption(plain(f"Left out: {', '.join(left_out)}."))
    show.warnings(f"“{name}” may identify people. {suspects[name]}" for name in kept if name in suspects)
    show.notices([NOT_ANONYMOUS])
    return Disclosure(deidentify=True, keep=tuple(kept), leave_out=tuple(left_out))


def _with_ticks(columns: dict[str, str], key: str) -> Disclosure:
    notice = st.empty()
    left_out = tuple(
        name
        for name, reason in columns.items()
        if st.checkbox(plain(f"Leave out “{name}”. {reason}"), key=f"leave-out-{key}-{name}", persist_state="session")
    )
    if staying := [name for name in columns if name not in left_out]:
        notice.warning(plain(f"These columns may identify people: {', '.join(staying)}."), icon=":material/warning:")
    elif columns:
        notice.success("The columns that may identify people are left out.", icon=":material/check:")
    return Disclosure(leave_out=left_out)


def choose(cohort: Cohort, key: str, can_leave_out: bool) -> Disclosure:
    """Without `can_leave_out`, only de-identifying keeps a column back."""
    key = f"{key}-{cohort.name}"
    suspects = suspects_of(cohort)
    if st.toggle(
        "De-identify: codes for ids, days for dates, and only the columns that you choose",
        key=f"codes-{key}",
        persist_state="session",
    ):
        return _deidentified(cohort, suspects, key)
    columns = {name: reason for name, reason in suspects.items() if name != IDS or name in cohort.own_columns}
    with st.container():
        if IDS in suspects and IDS not in columns:
            show.warnings([f"{suspects[IDS]} De-identifying replaces them."])
        if can_leave_out:
            return _with_ticks(columns, key)
        if columns:
            show.warnings([f"These columns may identify people: {', '.join(columns)}. De-identifying leaves them out."])
    return Disclosure()
