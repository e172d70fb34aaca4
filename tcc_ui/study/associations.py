"""What goes with severity?"""

import streamlit as st

from tcc_core.records.scales import Scale
from tcc_core.reporting import study_figures, study_tables, study_text
from tcc_core.study.associations import Associations, GroupDifferences, available_covariates, what_goes_with
from tcc_core.study.outcomes import Outcome, Study
from tcc_ui.study import parts

_READING = (
    "A correlation runs from −1 to +1, and 0 is none. Between people: do those who score higher sound different? "
    "Within a person: does the voice move when their own score does? Anything else that changes with time, such as "
    "practice, can make a correlation within people too. q is the p-value corrected for the number of measures."
)


def _data(study: "Study", found: "Associations | GroupDifferences", outcome: "Outcome") -> None:
    if isinstance(found, GroupDifferences):
        parts.chart(study_figures.by_class(study, outcome, found.labels), "by-class")
        return
    totals = study.totals(found.scale)
    for title, findings, draw in (
        ("Between people", found.between, study_figures.between),
        ("Within a person", found.within, study_figures.within),
    ):
        if finding := findings.of(outcome):
            st.markdown(f"**{title}:** r = {finding.effect}, from {finding.effect.people} people.")
            parts.chart(draw(study, totals, outcome), title)


def show_associations(study: "Study", scale: "Scale | None") -> None:
    available, adjust = available_covariates(study), []
    if available:
        adjust = st.pills(
            "Adjust for",
            available,
            selection_mode="multi",
            help=(
                "Men have lower voices, for one. These stay the same within a person, "
                "so only the comparison between people changes."
            ),
            **parts.key(study, "adjust"),
        )
    found = what_goes_with(study, scale, adjust)
    parts.answer(study_text.about_associations(found))
    if not (series := study_tables.series_of(found)):
        return
    clearest = min(next(iter(series.values())).found, key=lambda each: each.effect.p).outcome
    tested = {each.outcome for findings in series.values() for each in findings.found}
    left, right = st.columns([3, 2], gap="large")
    with left:
        parts.forest(study, "association", study_figures.forest(study, series))
    with right:
        outcomes = [outcome for outcome in study.measures if outcome in tested]
        _data(study, found, parts.choose_outcome(study, "association", outcomes, clearest))
    parts.numbers(study, "associations", study_tables.findings(series), _READING)
