"""Every change to a cohort, by person, and taking a correction back."""

import pandas as pd
import streamlit as st

from tcc_core.cohorts import history, undoing
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.reporting.exports import to_csv
from tcc_ui import background, frame, once, show
from tcc_ui.cohorts.upkeep import done, say_what_was_done
from tcc_ui.files import download

_MOST_OFFERED = 200


def _title(entries: list[Entry]) -> str:
    change, when, by, _, participant, visit, what = history.row(entries[0])
    whose = f"participant {participant}, visit {visit}, " if participant else ""
    more = f", and {len(entries) - 1} more" if len(entries) > 1 else ""
    return f"{change}. {whose}{what}{more} ({by}, {when})"


def _undo(cohort: Cohort, shown: list[Entry], person: str | None) -> None:
    changes = {entry.change for entry in shown}
    offered = [(change, entries) for change, entries in undoing.undoable(cohort).items() if change in changes]
    if not (corrections := dict(reversed(offered[-_MOST_OFFERED:]))):
        return
    change = st.selectbox(
        "Undo a correction",
        corrections,
        None,
        lambda change: _title(corrections[change]),
        placeholder="Choose one. The newest is first.",
        key=f"undo-{cohort.name}-{person}-{cohort.history[-1].change}",
    )
    if change is None:
        return
    st.markdown("This takes back:")
    show.grid(_table(corrections[change])[["Participant", "Visit", "What"]])
    if once.button("Undo it", (cohort.name, change), icon=":material/undo:"):
        background.Work(lambda _: undoing.undo(cohort.name, change)).start().wait()
        done(f"Correction {change} was undone. The history keeps both.", "undo")


def _table(entries: list[Entry]) -> pd.DataFrame:
    return pd.DataFrame(map(history.row, entries), columns=history.HEADINGS)


def show_history(cohort: Cohort) -> None:
    show.heading("History", history.CAVEAT)
    person = st.selectbox(
        "Participant", history.people(cohort), None, placeholder="Everyone", key=f"history-of-{cohort.name}"
    )
    entries = history.of_person(cohort, person)
    if entries:
        table = _table(sorted(entries, key=lambda entry: -entry.change))
        show.grid(table, column_config={"What": st.column_config.TextColumn(width=520)})
        download("CSV", lambda: to_csv(table), f"{cohort.name}-history.csv", small=True)
    else:
        st.markdown("Nothing has been entered yet. The history of an older cohort starts at its next change.")
    with frame.guarded():
        _undo(cohort, entries, person)
    say_what_was_done("undo")
    if earlier := [each for each in cohort.corrections if person in (None, each.participant, each.new_participant)]:
        with st.expander(f"Corrections from before the history began ({len(earlier)})"):
            st.markdown(show.bullets(each.describe() for each in earlier))
