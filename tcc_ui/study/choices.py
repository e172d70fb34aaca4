"""The choices of the Explore view that its address holds: every one that changes a figure or the report."""

from tcc_core.cohorts.visit_order import visit_names
from tcc_core.records.cohorts import Cohort
from tcc_core.study.trial import usual_arm_column
from tcc_ui import address, column_questions, stored
from tcc_ui.address import Choice, among
from tcc_ui.study import columns
from tcc_ui.study.desk import ATTRIBUTION_RUN, SEVERITY_RUN, chosen, key


def _people(cohort: Cohort) -> dict[str, str]:
    """By the number of their first visit. A browser keeps addresses, where erasing a person could not reach an id."""
    firsts: dict[str, int] = {}
    for visit in cohort.visits:
        firsts[visit.participant] = min(visit.number, firsts.get(visit.participant, visit.number))
    return {str(number): participant for participant, number in firsts.items()}


def hold(cohort: Cohort) -> None:
    """Also those of the tabs that are closed, since the report follows them all."""

    def own(name: str) -> str:
        return key(cohort, name)["key"]

    measures, covariates = columns.on_offer(cohort)
    visits, runs = visit_names(cohort), list(stored.held_out_runs(cohort.name))
    address.hold(
        scale=among(own("scale"), [scale.name for scale in cohort.scales]),
        run=among(own("runs"), runs, []),
        measure=among(own("measure"), measures, []),
        adjust=among(own("adjust"), covariates, []),
        egemaps=address.switch(own("uses-egemaps")),
        feature=Choice(own("egemaps"), []),
        read=column_questions.choice(cohort.name),
        association=Choice(own("association")),
        person=among(own("participant"), _people(cohort)),
        course=Choice(own("course")),
        repeat=among(own("repeats"), visits, []),
        arm=among(own("arm"), cohort.own_columns, None),
        baseline=among(own("baseline"), visits, None),
        visit=among(own("visit"), visits),
        outcome=Choice(own("outcome")),
        severity=among(own(SEVERITY_RUN), runs),
        attribution=among(own(ATTRIBUTION_RUN), runs),
        heard=Choice(own("heard")),
    )
    column = chosen(cohort, "arm") or usual_arm_column(cohort)
    arms = {visit.info[column] for visit in cohort.visits if column in visit.info}
    address.hold(control=among(own(f"control-{column}"), arms, None))
