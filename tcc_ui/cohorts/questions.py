"""What an import asks or has assumed, as controls with the proposal filled in. Each answer can be taken back."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from tcc_core import workspace
from tcc_core.cohorts.identifiers import IDS
from tcc_core.cohorts.visit_order import MOST_COMPARED, baseline_of, has_order_to_check, visit_names
from tcc_core.errors import Choice, Question
from tcc_core.importers.draft import UnknownWord
from tcc_core.importers.ordering import OrderQuestion
from tcc_core.importers.spreadsheet.answers import AnswersQuestion
from tcc_core.importers.spreadsheet.file_words import IGNORE, LEAVE_OUT
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import ImportOptions
from tcc_core.records.recordings import TASKS
from tcc_ui import frame, show
from tcc_ui.text import plain

_MOST_WORDS = 12
_MOST_ANSWERS = 40


Answers = dict[str, Choice]
"""By what was asked, in the order of answering."""


def as_options(answers: Answers) -> ImportOptions:
    options = ImportOptions()
    for answer in answers.values():
        options = options.overruled_by(ImportOptions(**answer.options))
    return options


def _key(*about: object) -> str:
    """Controls start afresh after an answer is taken back."""
    return f"asked-{workspace.digest(st.session_state.get('answers-undone', 0), *about)[:16]}"


def _keep(answers: Answers, asked: str, choice: Choice) -> None:
    answers.pop(asked, None)
    answers[asked] = choice


def _take_back(answers: Answers, asked: str) -> None:
    answers.pop(asked, None)
    st.session_state["answers-undone"] = st.session_state.get("answers-undone", 0) + 1


def _pick_order(names: list[str], key: str) -> Choice | None:
    order = st.multiselect("Pick every visit, from the first to the last", names, key=key)
    return Choice(" → ".join(order), {"visit_order": order}) if len(order) == len(names) else None


def _value_of_each(question: AnswersQuestion) -> Choice | None:
    """Codes such as A1 to A4 are proposed in their order. Words have none."""
    texts = dict(list(question.texts.items())[:_MOST_ANSWERS])
    is_in_order = len(texts) == len(question.values) and all(text[-1].isdigit() for text in texts.values())
    places, values = st.columns(4), {}
    for place, (key, text) in enumerate(texts.items()):
        values[key] = places[place % 4].selectbox(
            plain(text),
            [*question.values, "No answer"],
            place if is_in_order else None,
            placeholder="Its value",
            key=_key(question.sentence, key),
        )
    if None in values.values():
        return None
    title = ", ".join(f"{texts[key]} = {value}" for key, value in values.items())
    return Choice(title, {"answers": {key: None if value == "No answer" else value for key, value in values.items()}})


def _choose(question: Question) -> Choice | None:
    if isinstance(question, AnswersQuestion):
        return _value_of_each(question)
    choices = {choice.title: choice for choice in question.choices}
    other = ["Another order"] if isinstance(question, OrderQuestion) else []
    title = st.selectbox("Your answer", [*choices, *other], key=_key(question.sentence))
    if title in choices:
        return choices[title]
    return _pick_order(question.choices[0].options["visit_order"], _key(question.sentence, "order"))


def ask(question: Question, answers: Answers) -> None:
    with st.container(border=True):
        show.heading("One question first", "The cohort remembers your answer, so adding to it will not ask again.")
        st.markdown(plain(question.sentence))
        choice = _choose(question)
        st.button(
            "Use this answer",
            type="primary",
            disabled=choice is None,
            key=_key(question.sentence, "use"),
            on_click=frame.callback(_keep, answers, question.sentence, choice),
        )


def _select(
    answers: Answers, asked: str, choices: Sequence[Choice], typed: Callable[[str], Choice] | None = None, **more: Any
) -> None:
    """A choice counts at once. `typed` makes one of what the user types."""
    by_title, key = {choice.title: choice for choice in choices}, _key(asked, [choice.title for choice in choices])

    def keep() -> None:
        title = st.session_state.get(key)
        if title in by_title:
            _keep(answers, asked, by_title[title])
        elif title and typed:
            _keep(answers, asked, typed(title))

    st.selectbox(plain(asked), by_title, key=key, on_change=frame.callback(keep), **more)


def show_assumed(assumed: list[Question], answers: Answers) -> None:
    if assumed:
        with st.container(border=True):
            st.markdown("**Please check what was assumed**")
            for each in assumed:
                if len(each.choices) > 1:
                    _select(answers, each.sentence, each.choices)
                else:
                    st.markdown(plain(each.sentence))


def show_visits(cohort: Cohort, answers: Answers) -> None:
    names, baseline = visit_names(cohort), baseline_of(cohort)
    if not has_order_to_check(cohort, names):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**Visits in order:** {plain(' → '.join(names))}. **Baseline:** {plain(baseline)}.", width="content"
        )
        with st.popover("Change these"):
            in_front = dict.fromkeys([baseline or "", *names])
            _select(answers, "The baseline", [Choice(name, {"baseline": name}) for name in in_front])
            choice = _pick_order(names, _key("order", names))
            asked = "The order of the visits"
            st.button("Use this order", disabled=choice is None, on_click=frame.callback(_keep, answers, asked, choice))


def _as_task(word: UnknownWord, task: str) -> Choice:
    return Choice(f"The task {task}", {"words": {word.word: f"task:{task}"}})


def _meanings(word: UnknownWord, cohort: Cohort) -> list[Choice]:
    def meaning(title: str, text: str) -> Choice:
        return Choice(title, {"words": {word.word: text}})

    nothing = (
        "Nothing: the number after it is the participant's id" if word.is_before_a_number else "Nothing: ignore it"
    )
    return [
        meaning(nothing, IGNORE),
        *(_as_task(word, task) for task in dict.fromkeys([*TASKS, *filter(None, cohort.tasks)])),
        *(meaning(f"The visit {name}", f"visit:{name}") for name in visit_names(cohort)[:MOST_COMPARED]),
        meaning("Leave these files out", LEAVE_OUT),
    ]


def show_words(unknown: list[UnknownWord], cohort: Cohort, answers: Answers) -> None:
    if not unknown:
        return
    with st.container(border=True):
        st.markdown(
            "**What do these words in the files' names mean?** One answer settles every file that has the word."
        )
        places = st.columns(3)
        for place, word in enumerate(unknown[:_MOST_WORDS]):
            with places[place % 3]:
                _select(
                    answers,
                    f"“{word.word}”, in {len(word.files)} file(s)",
                    _meanings(word, cohort),
                    functools.partial(_as_task, word),
                    index=None,
                    accept_new_options=True,
                    placeholder="Choose, or type a task",
                    help=f"Such as {plain(word.files[0])}",
                )
        if len(unknown) > _MOST_WORDS:
            st.caption(f"{len(unknown) - _MOST_WORDS} rarer word(s) follow once these are settled.")


def show_identifiers(suspects: dict[str, str], answers: Answers) -> None:
    if not suspects:
        return
    with st.container(border=True):
        st.markdown("**These may identify people.** A column that you leave out is never stored or exported.")
        for name, reason in suspects.items():
            if name == IDS:
                st.markdown(plain(f"{reason} An export can replace them with codes."))
                continue
            choice = Choice("Leave it out", {"leave_out": [name]})
            st.checkbox(
                plain(f"Leave out “{name}”. {reason}"),
                key=_key("leave out", name),
                on_change=frame.callback(_keep, answers, f"The column “{name}”", choice),
            )


def show_answers(answers: Answers) -> None:
    if answers:
        with st.expander(f"Your answers ({len(answers)})", expanded=True):
            for asked, answer in answers.items():
                left, right = st.columns([6, 1], vertical_alignment="center")
                left.markdown(f"{plain(asked)}  \n**{plain(answer.title)}**")
                right.button("Take back", key=_key(asked, "back"), on_click=frame.callback(_take_back, answers, asked))
