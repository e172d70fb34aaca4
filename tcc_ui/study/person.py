"""Did this person change?"""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tcc_core.cohorts.visit_order import visit_names
from tcc_core.records.scales import Scale
from tcc_core.reporting.study import sections
from tcc_core.reporting.study.person import Person
from tcc_core.reporting.study.section import CHANGE, REPEATABLE, unanswered
from tcc_core.study.answers import NO_MEASURES
from tcc_core.study.outcomes import Outcome, Study
from tcc_core.study.questions import StudyAnswers
from tcc_core.study.sources.held_out import held_out_predictions
from tcc_ui import frame, show, stored
from tcc_ui.cohorts import listening
from tcc_ui.study import models, parts
from tcc_ui.study.desk import SEVERITY_RUN, Desk, key
from tcc_ui.text import plain


def _hear(study: Study, participant: str, outcome: Outcome, key: str) -> None:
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


def _course(answers: StudyAnswers, participant: str, outcome: Outcome, answer: DeltaGenerator) -> None:
    study = answers.study
    person = Person(study, participant)
    error = person.error(outcome, answers.repeats)
    with answer:
        parts.answer(sections.not_adjusted(person.section(outcome, error, answers.repeats), answers))
    if outcome.values[person.visits.index].count() < 2:
        return
    heard, name = f"hear-{study.cohort.name}-{participant}", f"course-{participant}-{outcome.title}"

    def follow_click() -> None:
        for point in st.session_state[name].selection.points:
            st.session_state[heard] = person.visits.iloc[point["point_index"]]

    parts.chart(person.course(outcome, error), name, on_select=frame.callback(follow_click), selection_mode="points")
    if outcome.kind in ("measure", "language", "prediction"):
        with st.container(), frame.guarded():
            _hear(study, participant, outcome, heard)


def _estimates(desk: Desk, scale: Scale) -> pd.DataFrame | None:
    """For each of the cohort's visits, by the run that “How severe?” shows."""
    cohort, run = desk.cohort, models.choose_run(desk, SEVERITY_RUN, "Totals estimated by")
    if run is None or run.info.cohort.scale is None:
        return None
    if run.info.cohort.scale.name != scale.name:
        st.caption(plain(f"That run estimates {run.info.cohort.scale.name}. Choose that scale above to see it here."))
        return None
    what = "estimates", stored.cohort_stamp(cohort.name)
    found = stored.about_runs(what, [run.info.id], lambda: held_out_predictions(cohort, run))
    return found.reindex([visit.id for visit in cohort.visits]).reset_index(drop=True)


def _totals(desk: Desk, person: Person, scale: Scale) -> None:
    chart, table, estimates = st.container(), st.container(), None
    with st.container(), frame.guarded():
        estimates = _estimates(desk, scale)
    if len(person.visits) > 1:
        with chart:
            parts.chart(person.totals(scale, estimates), "course-scale")
    if estimates is not None:
        with table:
            show.table(person.totals_table(scale, estimates))
            st.caption("Estimated by a model that never heard this person. For research, never diagnosis.")


def show_person(desk: Desk) -> None:
    answer, (left, right) = st.container(), st.columns(2, gap="large")
    st.subheader(REPEATABLE, anchor=False)
    repeats = st.multiselect(
        "Visits that are repeats",
        visit_names(desk.cohort),
        placeholder="None: use visits between which the scale barely moved",
        help="Two or more visits between which nobody is expected to change, such as screening and baseline.",
        **key(desk.cohort, "repeats"),
    )
    if len(repeats) == 1:
        st.caption("Choose one more.")
    answers = desk.answers()
    with right:
        participant = st.selectbox("Participant", desk.cohort.participants, **key(desk.cohort, "participant"))
        if answers.scale:
            _totals(desk, Person(answers.study, participant), answers.scale)
    if answers.study.measures:
        with left:
            _course(answers, participant, parts.choose_outcome(desk, "course", answers.study.measures), answer)
    else:
        with answer:
            parts.answer(unanswered(CHANGE, NO_MEASURES))
    section = sections.of_reliability(answers)
    parts.answer(section)
    parts.numbers(desk, section)
