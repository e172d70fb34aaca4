"""Did this person change?"""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tcc_core.cohorts.visit_order import visit_names
from tcc_core.errors import Unanswerable
from tcc_core.records.scales import Scale
from tcc_core.reporting import study_figures, study_tables, study_text
from tcc_core.study.outcomes import Outcome, Study
from tcc_core.study.reliability import Reliabilities, reliabilities
from tcc_ui import frame
from tcc_ui.cohorts import listening
from tcc_ui.study import parts
from tcc_ui.text import plain

_READING = (
    "ICC is the share of a measure's variation that lies between people: 1 repeats perfectly. SEM is the typical error "
    "of one value. A change must be larger than the detectable change to be told from that error."
)


def _hear(study: "Study", participant: str, outcome: "Outcome", key: str) -> None:
    visits = {visit.visit: visit for visit in study.cohort.visits if visit.participant == participant}
    name = st.segmented_control("Hear a visit, or click its marker", visits, format_func=plain, key=key)
    if name not in visits:
        return
    visit = (
        visits[name].speech(outcome.task) if outcome.kind == "prediction" else visits[name].of_task(outcome.task or "")
    )
    if not visit.files:
        st.caption("This visit has no such recording.")
        return
    names = [file.name for file in visit.files]
    place = st.selectbox("File", range(len(names)), format_func=names.__getitem__) if len(names) > 1 else 0
    listening.play(study.cohort, visit.files[place])


def _course(study: "Study", scale: "Scale | None", found: "Reliabilities", answer: DeltaGenerator) -> None:
    left, right = st.columns(2, gap="large")
    with right:
        participant = st.selectbox("Participant", study.cohort.participants, **parts.key(study, "participant"))
    with left:
        outcome = parts.choose_outcome(study, "course", study.measures)
    with answer:
        parts.answer(study_text.about_person(study, participant, outcome, found))
    own = study.visits.participant == participant
    if outcome.values[own].count() < 2:
        return
    heard, name = f"hear-{study.cohort.name}-{participant}", f"course-{participant}-{outcome.title}"

    def follow_click() -> None:
        for point in st.session_state[name].selection.points:
            st.session_state[heard] = study.visits.visit[own].iloc[point["point_index"]]

    with left:
        figure = study_figures.person(study, participant, outcome, found.found.get(outcome))
        parts.chart(figure, name, on_select=frame.callback(follow_click), selection_mode="points")
    if scale:
        with right:
            parts.chart(study_figures.person(study, participant, study.totals(scale)), "course-scale")
    with st.container(), frame.guarded():
        _hear(study, participant, outcome, heard)


def show_person(study: "Study", scale: "Scale | None") -> None:
    if not study.measures:
        raise Unanswerable("There are no voice measures.")
    answer, course = st.container(), st.container()
    st.subheader(study_text.REPEATABLE, anchor=False)
    repeats = st.multiselect(
        "Visits that are repeats",
        visit_names(study.cohort),
        placeholder="None: use visits between which the scale barely moved",
        help="Two or more visits between which nobody is expected to change, such as screening and baseline.",
        **parts.key(study, "repeats"),
    )
    if len(repeats) == 1:
        st.caption("Choose one more.")
    found = reliabilities(study, scale, repeats if len(repeats) > 1 else ())
    parts.answer(study_text.about_reliability(found))
    if found.found:
        parts.numbers(study, "reliability", study_tables.reliability(found), _READING)
    with course:
        _course(study, scale, found, answer)
