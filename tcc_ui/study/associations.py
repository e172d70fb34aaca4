"""What goes with severity?"""

import streamlit as st

from tcc_core.evaluation.correlations import Correlation
from tcc_core.reporting.study import associations, sections
from tcc_core.study.associations import Associations, GroupDifferences
from tcc_core.study.outcomes import Outcome, Study
from tcc_ui.study import parts
from tcc_ui.study.desk import Desk


def _data(study: Study, found: Associations | GroupDifferences, outcome: Outcome) -> None:
    if isinstance(found, GroupDifferences):
        parts.chart(associations.by_class(study, found, outcome), "by-class")
        return
    for title, findings, draw in (
        (associations.BETWEEN, found.between, associations.between),
        (associations.WITHIN, found.within, associations.within),
    ):
        if not (finding := findings.of(outcome)):
            continue
        effect = finding.effect
        st.markdown(f"**{title}:** r = {effect}, from {effect.people} people.")
        if isinstance(effect, Correlation):
            widened = " The interval is widened, since one or a few people weigh heavily." if effect.is_widened else ""
            st.caption(
                f"By ranks it is {effect.rank.value:+z.2f}, and with one person left out as weak as "
                f"{effect.without_one:+z.2f}.{widened}"
            )
        parts.chart(draw(study, found, outcome), title)


def show_associations(desk: Desk) -> None:
    answers = desk.answers()
    with st.spinner("Working it out"):
        section = sections.of_associations(answers)
    parts.answer(section)
    study, found = answers.study, answers.associations
    if isinstance(found, str) or not (series := associations.series_of(found)):
        return
    clearest = next(iter(series.values())).clearest.outcome
    tested = {each.outcome for findings in series.values() for each in findings.found}
    left, right = st.columns([3, 2], gap="large")
    with left:
        parts.forest(desk, "association", associations.forest(study, found))
    with right:
        outcomes = [outcome for outcome in study.measures if outcome in tested]
        _data(study, found, parts.choose_outcome(desk, "association", outcomes, clearest))
    parts.numbers(desk, section)
