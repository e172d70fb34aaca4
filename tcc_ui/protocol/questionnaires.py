"""Putting a questionnaire's wording in, and checking what each answer will score."""

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from tcc_core.cohorts.known_scales import Catalogue
from tcc_core.errors import Question
from tcc_core.importers.own_instruments import read_instruments
from tcc_core.records.instruments import Instrument
from tcc_core.records.protocols import Questionnaire
from tcc_core.visiting import forms
from tcc_core.visiting.dictionaries import Form, read_dictionary
from tcc_ui import frame, once, show
from tcc_ui.protocol import texts
from tcc_ui.protocol.saving import Editor, show_outcome
from tcc_ui.text import plain

_REVERSING = {"Not yet: reverse them": True, "Yes: each code is the score": False}
_EXAMPLE = "The first question\nThe second question\n0 = The first answer\n1 = The second answer"


def _scoring(form: Questionnaire) -> pd.DataFrame:
    rows = []
    for number, item in enumerate(form.items, 1):
        worth = [f"{each.text} ({'no answer' if each.score is None else f'{each.score:g}'})" for each in item.options]
        answers = "; ".join(worth if form.is_scored(number) else (each.text for each in item.options))
        remarks = [] if form.is_scored(number) else ["Not scored."]
        if telling := [each.text for each in item.options if form.tells_of_self_harm(number, each)]:
            remarks.append(f"The message about self-harm follows: {'; '.join(telling)}")
        rows.append((number, item.text, answers, " ".join(remarks)))
    return pd.DataFrame(rows, columns=["Item", "Question", "Answers, and what they score", "Note"])


def _instruments(editor: Editor) -> dict[str, Instrument]:
    """The known ones, the cohort's own, and those of a table that is given now."""
    own = [*(editor.cohort.options.instruments if editor.cohort.options else [])]
    own += [form.instrument for form in editor.protocol.questionnaires]
    with st.expander("An instrument that is not in the list"), frame.guarded():
        table = st.file_uploader("Table of your own instruments", key=editor.key("own-instruments"))
        st.caption("For five items from 0 to 3, of which the last is about self-harm:")
        st.code("instrument,items,highest,cutoff,self_harm\nMood-5,1 to 5,3,8,5", language=None)
        if isinstance(table, UploadedFile):
            own += read_instruments((table.name, table.getvalue()))
    return {each.name: each for each in Catalogue(own).instruments if each.items}


def _from_redcap(key: str) -> Form | None:
    with st.expander("Read the wording from a REDCap data dictionary"), frame.guarded():
        file = st.file_uploader("Data dictionary", key=f"{key}-dictionary")
        if not isinstance(file, UploadedFile):
            return None
        found = read_dictionary((file.name, file.getvalue()))
        if name := st.selectbox("Its form", found, None, key=f"{key}-form-{file.file_id}"):
            show.warnings(filter(None, [found[name].fault, *found[name].remarks]))
            return None if found[name].fault else found[name]
    return None


def _read(key: str, instrument: Instrument, text: str, introduction: str, marked: list[int]) -> Questionnaire | None:
    try:
        return forms.read_form(instrument, text, introduction, marked)
    except Question as question:
        answer = st.radio(plain(question.sentence), _REVERSING, None, key=f"{key}-reverse-{hash(text)}")
        return forms.read_form(instrument, text, introduction, marked, _REVERSING[answer]) if answer else None


def _typed_form(key: str, instrument: Instrument, start: tuple[str, str], marked: list[int]) -> Questionnaire | None:
    introduction = st.text_area("Introduction, shown above each item", start[0], key=f"{key}-intro", height="content")
    text = st.text_area("Questions and answers", start[1], key=f"{key}-text", height=320, placeholder=_EXAMPLE)
    st.caption(plain(f"{forms.LAYOUT} Answers hold for all the questions above them that have none yet."))
    known = f", besides item {', '.join(map(str, instrument.self_harm))}" if instrument.self_harm else ""
    count = len(instrument.items) + len(instrument.unscored)
    further = [number for number in range(1, count + 1) if number not in instrument.self_harm]
    chosen = [number for number in marked if number in further]
    marked = st.multiselect(f"Items about self-harm{known}", further, chosen, key=f"{key}-self-harm")
    return _read(key, instrument, text, introduction, marked) if text.strip() else None


def _editing(editor: Editor, instrument: Instrument) -> None:
    every = editor.protocol.questionnaires
    stored = next((form for form in every if form.name == instrument.name), None)
    key, form = editor.key("questionnaire", instrument.name, stored), None
    start = (stored.introduction, forms.text_of(stored)) if stored else ("", "")
    if dictionary := _from_redcap(key):
        start = dictionary.introduction, dictionary.text
    key = editor.key(key, start)
    with st.form(key, border=False, enter_to_submit=False):
        with st.container(), frame.guarded():
            form = _typed_form(key, instrument, start, stored.self_harm if stored else [])
        st.form_submit_button("Show how it is scored")
        if form is None:
            return
        show.table(_scoring(form))
        if form == stored:
            st.caption("This is what is saved.")
        else:
            again = " Answers that were given are then scored again." if stored else ""
            show.warnings([f"Not saved yet. Compare this table with your form, and then press Save.{again}"])
        # If the text was changed again, the button has another key. The click then only shows the new table.
        if st.form_submit_button(f"Save the {plain(form.name)}", key=once.key("Save", repr(form)), type="primary"):
            new = [form if each is stored else each for each in every] if stored else [*every, form]
            editor.save("questionnaire", lambda: {"questionnaires": new})
            st.rerun()


def _listed(editor: Editor) -> None:
    every = editor.protocol.questionnaires
    for form in every:
        others = [each for each in every if each is not form]
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(form.name)}**, with {len(form.items)} questions", width="content")
            once.button(
                "Remove it",
                editor.key(form.name),
                size="small",
                on_click=frame.callback(editor.save, "listed", lambda others=others: {"questionnaires": others}),
            )
    show_outcome("listed", "It is removed. The answers that were given stay.")


def show_questionnaires(editor: Editor) -> None:
    st.caption("The workbench holds no instrument's wording, only its scoring. Use the version that was approved.")
    _listed(editor)
    choice = st.container()
    instruments = _instruments(editor)
    name = choice.selectbox("Add or change a questionnaire", instruments, None, key=editor.key("instrument"))
    with st.container(), frame.guarded():
        if name:
            _editing(editor, instruments[name])
    show_outcome("questionnaire")
    texts.show_support(editor)
