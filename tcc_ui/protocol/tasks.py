"""The protocol's speech tasks, in their order."""

import streamlit as st

from tcc_core.records.protocols import Kind, Task
from tcc_core.records.recordings import VOWEL
from tcc_core.visiting import starter
from tcc_ui import frame, once
from tcc_ui.protocol.saving import Editor, show_outcome
from tcc_ui.text import plain

_KINDS: dict[Kind, str] = {
    "reading": "A reading",
    "free speech": "Free speech on a prompt",
    "vowel": "A held vowel",
    "own": "A task of your own",
}
_TEXTS = {"reading": "Passage", "free speech": "Prompt", "own": "Text below it (optional)"}


def _fields(key: str, task: Task) -> None:
    with st.container(horizontal=True):
        st.text_input("Name", task.name, key=f"{key}-name", disabled=task.kind == VOWEL, help="As the tables have it.")
        for field, title in (("least_s", "Least length (s)"), ("most_s", "Greatest length (s)")):
            st.number_input(title, value=float(getattr(task, field)), step=1.0, format="%g", key=f"{key}-{field}")
    st.text_area("Instruction", task.instruction, key=f"{key}-instruction", height="content")
    if task.kind in _TEXTS:
        st.text_area(_TEXTS[task.kind], task.text, key=f"{key}-text", height="content")


def _typed(key: str, task: Task) -> Task:
    fields = ("name", "least_s", "most_s", "instruction", "text")
    return task.but(**{field: st.session_state.get(f"{key}-{field}", getattr(task, field)) for field in fields})


def _one_task(editor: Editor, place: int) -> None:
    tasks = editor.protocol.tasks
    task, before, after = tasks[place], tasks[:place], tasks[place + 1 :]
    key = editor.key("task", task)
    # Each button's change, and where its outcome is shown.
    changes = {"Save the task": (lambda: {"tasks": [*before, _typed(key, task), *after]}, f"task-{place}")}
    if before:
        changes["Move it up"] = lambda: {"tasks": [*before[:-1], task, before[-1], *after]}, "tasks"
    changes["Remove it"] = lambda: {"tasks": before + after}, "tasks"
    with st.form(key, enter_to_submit=False):
        st.markdown(f"**{place + 1}. {plain(task.name)}**")
        _fields(key, task)
        with st.container(horizontal=True):
            for title, (change, outcome) in changes.items():
                st.form_submit_button(
                    title, key=once.key(title, key), on_click=frame.callback(editor.save, outcome, change)
                )
        show_outcome(f"task-{place}", "This task is saved.")


def _new_task(editor: Editor) -> None:
    tasks = editor.protocol.tasks
    kind = st.selectbox("Add a task", _KINDS, None, _KINDS.__getitem__, key=editor.key("new-task", len(tasks)))
    if kind:
        task, key = starter.TASKS[kind], editor.key("new-task", kind, len(tasks))
        with st.form(key, enter_to_submit=False):
            _fields(key, task)
            st.form_submit_button(
                "Add it",
                key=once.key("Add it", key),
                type="primary",
                on_click=frame.callback(editor.save, "new-task", lambda: {"tasks": [*tasks, _typed(key, task)]}),
            )
    show_outcome("new-task", "It is added.")


def show_tasks(editor: Editor) -> None:
    st.caption(
        "Every visit has these, in this order, and then the questionnaires. After a take that is shorter than the "
        "least length another is offered, and at the greatest length recording ends by itself."
    )
    show_outcome("tasks", "The list of tasks is changed.")
    for place in range(len(editor.protocol.tasks)):
        _one_task(editor, place)
    _new_task(editor)
