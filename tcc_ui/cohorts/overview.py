"""What a stored cohort holds."""

import pandas as pd
import streamlit as st

from tcc_core.cohorts.summary import audit_table
from tcc_core.cohorts.withdrawals import erasable
from tcc_core.errors import NewerFormatError, TccError
from tcc_core.records.cohorts import Cohort, Exclusion
from tcc_core.records.models import NOTICES
from tcc_core.reporting import cohort_figures, tables
from tcc_core.reporting.exports import to_csv
from tcc_ui import address, example, frame, show, stored
from tcc_ui.cohorts import exporting, history, listening, packing, review, speakers, upkeep, visits, words
from tcc_ui.collect import alarms
from tcc_ui.files import download
from tcc_ui.protocol.page import show_protocol
from tcc_ui.text import plain


def counts(cohort: Cohort, shows_classes: bool = True) -> None:
    """A count of a class that falls with an exclusion would tell the reviewer that recording's class."""
    summary = cohort.summary()
    steps = {
        "Participants": summary["all_participants"],
        "Visits": summary["all_visits"],
        "With a recording and a label" if cohort.labels else "With a recording": summary["visits"],
    }
    if cohort.labels and shows_classes:
        steps[f"Of those, “{cohort.labels.positive}”"] = summary["positive_visits"]
    for column, (title, number) in zip(st.columns(4), steps.items(), strict=False):
        column.metric(plain(title), f"{number:,}")


def findings(rows: pd.DataFrame, file: str, about: dict[str, str] | None = None) -> None:
    if len(rows) <= 8:
        show.table(rows)
    else:
        show.grid(rows)
    download("CSV", lambda: to_csv(rows, about), file, small=True)


def exclusions(excluded: list[Exclusion]) -> None:
    if excluded:
        st.markdown(f"**Left out, or kept without a score or a recording: {len(excluded):,}**")
        findings(pd.DataFrame([(each.item, each.reason) for each in excluded], columns=["What", "Why"]), "left-out.csv")


def _about(cohort: Cohort) -> dict[str, str]:
    return {"cohort": cohort.name, "level": "visit"} | ({"notice": NOTICES["invented"]} if cohort.invented else {})


def _characteristics(cohort: Cohort) -> None:
    complete = [visit.speech().but(stratum=cohort.label_of(visit) or 0) for visit in cohort.complete_visits()]
    if not complete:
        return
    table = stored.about_cohort("visits", cohort.name, lambda: audit_table(cohort, complete))
    left, right = st.columns(2, gap="large")
    with left:
        title = "Characteristics by class" if cohort.labels else "Characteristics"
        show.heading(title, "Counts of visits, or the median and the middle half.")
        show.table(tables.characteristics(table, cohort.labels), "characteristics", _about(cohort))
    with right:
        show.heading("Speech per visit", "If one class talks much longer, a model may learn that instead of the voice.")
        show.chart(cohort_figures.speech_minutes(table, cohort.labels), "minutes")


def _contents(cohort: Cohort) -> None:
    _characteristics(cohort)
    found = stored.about_cohort(
        "quality", cohort.name, lambda: [(v.participant, v.visit, text) for v in cohort.visits for text in v.warnings()]
    )
    show.heading(
        "Recording quality",
        "These visits are still used." if found else "No visit is clipped, noisy or narrow in bandwidth.",
    )
    if found:
        findings(pd.DataFrame(found, columns=["Participant", "Visit", "Warning"]), "quality.csv", _about(cohort))
    show.heading("How it was read")
    st.markdown(show.bullets(cohort.notes[:200]))
    exclusions(cohort.excluded)


def _add_to(name: str) -> None:
    st.session_state.update({"cohorts-view": "Import a cohort", "import-mode": "add", "import-into": name})
    if source := stored.cohort(name).source:
        st.session_state["import-source"] = source


def _lead_on(cohort: Cohort, part: str | None) -> None:
    if not cohort.visits:
        frame.lead_on("Collect", "Next: collect its visits")
    elif part in ("Contents", "Visits") and any(visit.files for visit in cohort.visits):
        frame.lead_on("Cohorts", "Next: review the recordings", view="cohorts", cohort=cohort.name, part="Review")
    else:
        frame.lead_on("Study", "Next: analyse the study")


def show_cohorts(names: list[str]) -> None:
    upkeep.say_what_was_done()
    if not names:
        st.markdown("There is no cohort yet. Import one, or start a study and collect it here.")
        example.button()
        upkeep.stray_features()
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = stored.choose_cohort(names)
        st.button("Add to this cohort", icon=":material/add:", on_click=frame.callback(_add_to, name))
    asked, key = address.take("part"), f"part-{name}"
    if asked:
        st.session_state[key] = asked
    address.hold(part=address.Choice(key))
    try:
        cohort = stored.cohort(name)
    except TccError as error:
        st.error(plain(error.sentence), icon=":material/error:")
        if not isinstance(error, NewerFormatError):
            upkeep.removal(name, [])
        return
    example.mark(cohort)
    upkeep.relocation(cohort)
    with st.container():
        alarms.point_out(name)
        counts(cohort, shows_classes=st.session_state.get(key) != "Review")
    parts = (
        {
            "Contents": _contents,
            "Visits": visits.show_visits,
            "Review": review.show_review,
            "Listen": listening.listen,
            "Two voices": speakers.show_voices,
            "Words": words.show_words,
            "Measures and export": exporting.show_exports,
            "Pack or back up": packing.show_pack,
            "History": history.show_history,
        }
        if cohort.visits
        else {}
    )
    parts["Protocol"] = show_protocol
    if cohort.protocol:
        parts.setdefault("History", history.show_history)
    parts["Remove"] = lambda cohort: upkeep.removal(name, erasable(cohort))
    if (asked := st.session_state.get(key)) not in parts:
        asked = next(iter(parts))
    st.session_state[key] = asked
    part = st.segmented_control("Show", parts, required=True, label_visibility="collapsed", key=key)
    _lead_on(cohort, part)
    with frame.guarded():
        parts[part or asked](cohort)
