"""The segments in one cell of a confusion matrix, and their sound."""

import numpy as np
import streamlit as st

from tcc_core.cohorts.segment_lists import segment_sound
from tcc_core.progress import Progress
from tcc_core.records.runs import Run
from tcc_core.storage import cohort_store
from tcc_ui import background, frame, show, stored
from tcc_ui.text import plain


def _play(run: Run, slot: str, sound_key: str, number: int) -> None:
    name = run.info.cohort.name
    if name not in cohort_store.names():
        st.caption(plain(f"Cohort {name} is not in this workspace, so there is no sound to play."))
        return
    cohort = stored.cohort(name)

    def cut(progress: Progress) -> np.ndarray:
        progress(0, "Fetching the sound")
        return segment_sound(cohort, run.info.settings, sound_key, number)

    show.sound(background.latest(slot, (run.info.id, cohort.root, sound_key, number), cut))


def show_cell(name: str, run: Run, level: str, truth: int, said: int) -> None:
    table, labels = run.at(level), run.info.cohort.labels
    cell = table[(table.label == truth) & (table.predicted == said)]
    rows = cell if level == "segment" else run.by_segment[run.by_segment.row.isin(cell.row)]
    with st.container(border=True), frame.guarded():
        st.markdown(
            plain(f"{name}: {len(cell)} {level}(s) that were truly “{labels[truth]}” and were called “{labels[said]}”.")
        )
        if rows.empty:
            return
        shown = (
            rows[["participant", "visit", "segment", "score"]]
            .assign(segment=rows.segment + 1)
            .round(2)
            .rename(columns=str.capitalize)
        )
        event = show.grid(
            shown,
            key=f"cell-{name}-{run.info.id}-{level}-{truth}-{said}",
            on_select="rerun",
            selection_mode="single-row",
            selection_default={"selection": {"rows": [0]}},
        )
        chosen = rows.iloc[(event.selection.rows or [0])[0]]
        st.caption(
            plain(
                f"Participant {chosen.participant}, visit {chosen.visit}, segment {chosen.segment + 1}. "
                "Tick another row to hear it."
            )
        )
        _play(run, f"cell-{name}", chosen.key, int(chosen.segment))
