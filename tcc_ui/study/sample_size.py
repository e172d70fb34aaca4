"""How many people does a study need? This needs no cohort."""

from typing import Any

import streamlit as st

from tcc_core.cohorts.columns import parse_readings
from tcc_core.cohorts.visit_order import visit_names
from tcc_core.features.voice.cohorts import MeasuredCohort
from tcc_core.records.cohorts import Cohort
from tcc_core.reporting.sample_size import Request, answer
from tcc_core.study.pilot import Pilot, PilotOptions, read_pilot
from tcc_core.study.planned.layout import plan_visits
from tcc_core.study.planned.named_outcomes import DEFINED, NO_TASK, possible_outcomes
from tcc_core.study.questions import StudyOptions
from tcc_core.study.trial import usual_arm_column
from tcc_ui import address, column_questions, frame, measuring
from tcc_ui.study import columns
from tcc_ui.study.plan_outcomes import outcome_titles
from tcc_ui.text import plain

_AIMS = {"difference": "A difference between arms", "correlation": "A correlation", "auc": "A model's AUC"}


def _key(name: str) -> dict[str, Any]:
    return {"key": f"size-{name}", "persist_state": "session"}


def _number(title: str, name: str, example: str, step: float, about: str) -> float | None:
    address.hold(**{name: address.number(_key(name)["key"], None)})
    return st.number_input(title, value=None, step=step, format="%g", placeholder=example, help=about, **_key(name))


def _share(title: str, name: str, least: float, most: float, usual: float, about: str) -> float:
    st.session_state.setdefault(key := _key(name)["key"], usual)
    address.hold(**{name: address.number(key, usual, least, most)})
    return st.number_input(f"{title} (%)", least, most, step=5.0, format="%g", help=about, **_key(name)) / 100


def _figures(aim: str) -> dict[str, Any]:
    first, second, third, fourth = st.columns(4)
    found: dict[str, Any] = {}
    if aim == "difference":
        with first:
            about = "The smallest that would matter, in the outcome's unit."
            found["difference"] = _number("Difference to show", "difference", "Such as 3", 1.0, about)
        with second:
            about = "Its standard deviation within an arm, at the visit. Leave it empty to take a pilot's."
            found["sd"] = _number("The outcome's SD", "sd", "Such as 8", 1.0, about)
    elif aim == "correlation":
        with first:
            found["correlation"] = _number("Correlation to show", "r", "Such as 0.3", 0.05, "Between people.")
    else:
        with first:
            about = "How often a positive person scores above a negative one. A coin gets 0.5."
            found["auc"] = _number("AUC that you expect", "auc", "Such as 0.75", 0.05, about)
        with second:
            about = "How far its 95% interval may reach either way."
            found["margin"] = _number("To within ±", "margin", "Such as 0.05", 0.01, about)
    with third:
        if aim == "auc":
            found["prevalence"] = _share(
                "Positive people", "prevalence", 1.0, 99.0, 50.0, "Among those who are tested."
            )
        else:
            found["power"] = _share(
                "Power", "power", 50.0, 99.0, 80.0, "The chance of showing an effect that is there."
            )
    with fourth:
        found["dropout"] = _share("Dropout", "dropout", 0.0, 95.0, 0.0, "The people who will leave before the end.")
    return found


def _pilot(cohort: Cohort) -> Pilot | None:
    name = cohort.name
    every = possible_outcomes(cohort, columns.on_offer(cohort)[0])
    outcomes = {spelling: named for spelling, named in every.items() if named.kind not in ("model", "run")}
    first, second, third, fourth, fifth = st.columns([3, 2, 2, 2, 2])
    titles, visits = outcome_titles(cohort, outcomes), visit_names(cohort)
    address.hold(
        outcome=address.among(_key(f"of-{name}")["key"], list(outcomes), None),
        visit=address.among(_key(f"at-{name}")["key"], visits, None),
        repeat=address.among(_key(f"re-{name}")["key"], visits, []),
        arm=address.among(_key(f"arm-{name}")["key"], cohort.own_columns, None),
        read=column_questions.choice(name),
    )
    outcome = first.selectbox("Outcome", outcomes, None, titles.__getitem__, placeholder="Choose", **_key(f"of-{name}"))
    if outcome is None:
        return None
    named = outcomes[outcome]
    tasks = [task or NO_TASK for task in named.tasks]
    task_control = _key(f"task-{name}-{tasks}")
    address.hold(task=address.among(task_control["key"], tasks))
    task = second.selectbox("Task", tasks, **task_control) if len(tasks) > 1 else None
    visit = third.selectbox(
        "SD at the visit", plan_visits(cohort, has_arms=False), None, placeholder="A late one", **_key(f"at-{name}")
    )
    about = "Two or more between which nobody is expected to change, such as screening and baseline."
    repeats = fourth.multiselect(
        "Visits that are repeats", visits, placeholder="None", help=about, **_key(f"re-{name}")
    )
    usual = (cohort.plan or {}).get("arm") or usual_arm_column(cohort) or "No arms"
    arm = fifth.selectbox("Column of the arms", cohort.own_columns, None, placeholder=str(usual), **_key(f"arm-{name}"))
    measured = measuring.measured(cohort) if named.kind in DEFINED else MeasuredCohort.without_measures(cohort)
    if measured is None:
        return None
    read = column_questions.readings(name, cohort.own_columns)
    own = [named.name] if named.kind == "own" else []
    doubts = columns.ask(cohort, StudyOptions(measure=own, arm=arm, read=read))
    read = parse_readings([doubt.reading for doubt in doubts])
    return read_pilot(measured, PilotOptions(outcome, task, visit, repeats if len(repeats) > 1 else (), read, arm))


def show_sample_size(cohort: Cohort | None = None) -> None:
    """A `cohort` is offered as a pilot."""
    address.hold(
        aim=address.among(_key("aim")["key"], list(_AIMS), "difference"), pilot=address.switch(_key("pilot")["key"])
    )
    aim = st.radio("What is the study to show?", _AIMS, format_func=_AIMS.__getitem__, horizontal=True, **_key("aim"))
    figures, pilot = _figures(aim), None
    if cohort and st.checkbox(plain(f"Take the SD and repeatability from {cohort.name}, as a pilot"), **_key("pilot")):
        with st.container(), frame.guarded():
            pilot = _pilot(cohort)
    needed = {name: value for name, value in figures.items() if not (name == "sd" and pilot)}
    with st.container(border=True), frame.guarded():
        if None in needed.values():
            st.caption("Fill in the figures above, and the number of people appears here.")
            return
        first, *others = answer(Request(**figures), pilot)["sentences"]
        st.markdown("\n\n".join([f"**{plain(first)}**", *map(plain, others)]))
