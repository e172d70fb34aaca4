"""The rows of a plan's form that name its outcomes."""

import uuid

import streamlit as st

from tcc_core.cohorts.visit_words import is_unscheduled
from tcc_core.records.cohorts import Cohort
from tcc_core.records.plans import MOST_SECONDARY
from tcc_core.records.recordings import TASKS
from tcc_core.study.planned.layout import plan_visits
from tcc_core.study.planned.named_outcomes import DEFINED, NO_TASK, Named, possible_outcomes
from tcc_ui import frame, once, stored
from tcc_ui.study import columns
from tcc_ui.study.plan_draft import Draft, Values
from tcc_ui.text import plain

_ARMS = "arms"
_WIDTHS = [3.2, 1.6, 3, 1.6, 0.5]


def outcome_titles(cohort: Cohort, outcomes: dict[str, Named]) -> dict[str, str]:
    runs, titles = stored.run_titles(stored.held_out_runs(cohort.name)), {}
    for spelling, named in outcomes.items():
        if named.kind in DEFINED:
            measure = DEFINED[named.kind][named.name]
            is_plain = measure.term.casefold() in measure.title.casefold()
            titles[spelling] = measure.title if is_plain else f"{measure.title} ({measure.term})"
            titles[spelling] += "" if named.tasks else ", once there are recordings"
        elif named.kind == "run":
            titles[spelling] = f"Held-out score of {runs.get(named.name, named.name)}"
        elif named.kind == "model":
            titles[spelling] = f"Score of the saved model {named.name}"
        else:
            titles[spelling] = f"{named.name} (your column)" if named.kind == "own" else named.name
    return titles


def _questions(cohort: Cohort, design: Values) -> dict[str, str]:
    questions = {_ARMS: "Do the arms differ?"} if design["arm"] else {}
    if scale := design["scale"]:
        questions["between"] = f"Does it go with {scale} between people?"
        questions["within"] = f"Does it change with {scale} in a person?"
    return questions | ({"classes": "Does it differ between the classes?"} if cohort.labels else {})


def _visit(cohort: Cohort, row: Draft, design: Values, question: str | None, usual: str | None) -> str | None:
    visits = [name for name in plan_visits(cohort, has_arms=bool(design["arm"])) if not is_unscheduled(name)]
    if question == _ARMS:
        later = visits[visits.index(design["baseline"]) + 1 :] if design["baseline"] in visits else visits
        usual = usual if usual and usual not in set(visits) - set(later) else next(reversed(later), None)
        return row.choose("At the visit", "visit", later, usual, takes_new=True, under=(question, design["baseline"]))
    if question == "within" or (len(visits) < 2 and not row.values.get("visit")):
        return None
    return row.choose("At the visit", "visit", visits, None, none="Mean of all", takes_new=True, under=question)


def _endpoint(
    cohort: Cohort,
    row: Draft,
    design: Values,
    outcomes: dict[str, Named],
    titles: dict[str, str],
    primary: Values | None,
) -> Values:
    """`primary` is None for that outcome itself. The last of the row's columns is left to the caller."""
    places, title = st.columns(_WIDTHS[:-1]), "Secondary outcome" if primary else "Primary outcome"
    with places[0]:
        outcome = row.choose(title, "outcome", list(outcomes), None, titles)
    named, task = outcomes.get(outcome or ""), row.values.get("task") if outcome == row.values.get("outcome") else None
    tasks = [name or NO_TASK for name in named.tasks] if named else []
    with places[1]:
        if named and named.kind == "model" and tasks != [NO_TASK]:
            task = row.choose("Task", "task", tasks, None, none="As it learned", under=outcome)
        elif tasks not in ([], [NO_TASK]):
            usual = next(name for name in [design["task"], *tasks] if name in tasks)
            task = row.choose("Task", "task", tasks, usual, under=outcome)
        elif outcome and not cohort.tasks and (named is None or named.kind in DEFINED):
            task = row.choose("Task", "task", TASKS, design["task"], none="The only one", takes_new=True, under=outcome)
    questions = _questions(cohort, design)
    usual = next(iter(questions), None)
    if primary and not (design["arm"] and row.values.get("visit")):  # as in a plan's file
        usual = primary["association"] or usual
    with places[2]:
        question = row.choose("Question", "association", list(questions), usual, questions, under=list(questions))
    with places[3]:
        visit = _visit(cohort, row, design, question, (primary or {}).get("visit"))
    if (adjust := row.values.get("adjust")) is not None:
        st.caption(plain(f"As the plan's file says, this one is adjusted for {', '.join(adjust) or 'nothing'}."))
    association = None if question == _ARMS else question
    return {"outcome": outcome, "task": task, "visit": visit, "association": association, "adjust": adjust}


def choose(cohort: Cohort, draft: Draft, design: Values) -> Values:
    outcomes = possible_outcomes(cohort, columns.on_offer(cohort)[0])
    design = design | {"task": draft.values.get("task")}
    if not cohort.tasks:  # the recordings may be still to come
        outcomes |= {name: Named(kind, name) for kind in DEFINED for name in DEFINED[kind] if name not in outcomes}
    titles, widths = outcome_titles(cohort, outcomes), [sum(_WIDTHS[:-1]), _WIDTHS[-1]]
    with st.columns(widths)[0]:
        primary = _endpoint(cohort, draft.part("primary"), design, outcomes, titles, None)
    secondary = []
    for name, values in list(draft.secondary.items()):
        fields, end = st.columns(widths, vertical_alignment="bottom")
        with fields:
            secondary.append(_endpoint(cohort, draft.part(name, values), design, outcomes, titles, primary))
        with end:
            once.button(
                ":material/delete:",
                (draft.token, name),
                help="Remove this outcome",
                on_click=frame.callback(draft.secondary.pop, name, None),
            )
    once.button(
        "Add a secondary outcome",
        (draft.token, list(draft.secondary)),
        type="tertiary",
        icon=":material/add:",
        disabled=len(draft.secondary) >= MOST_SECONDARY,
        on_click=frame.callback(draft.secondary.setdefault, uuid.uuid4().hex, {}),
    )
    found: Values = {"primary": primary, "secondary": [each for each in secondary if each["outcome"]]}
    if any(outcomes[each["outcome"]].kind == "model" for each in [primary, *secondary] if each["outcome"] in outcomes):
        found["ids_differ"] = st.checkbox(
            "An id that the model learned from is another person's here",
            bool(draft.values.get("ids_differ")),
            help="People whom a model learned from get no score. They are known by their recordings, and by their ids.",
            **draft.key("ids-differ"),
        )
    return found
