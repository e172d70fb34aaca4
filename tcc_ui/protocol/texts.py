"""The consent text, and the language and fixed phrases of the participant's screens."""

import streamlit as st

from tcc_core.visiting.phrases import PHRASES, direction_of, phrases_of
from tcc_ui import frame, show
from tcc_ui.protocol.saving import Editor, show_outcome


def _typed(keys: dict[str, str]) -> dict[str, object]:
    return {field: st.session_state[key] for field, key in keys.items()}


def _about_phone_numbers(editor: Editor) -> None:
    if direction_of(editor.protocol.language) == "rtl":
        st.caption("Type a phone number in its usual order. This box may reverse its groups, and the screens do not.")


def show_consent(editor: Editor) -> None:
    protocol = editor.protocol
    st.caption(
        "It is the first screen of every visit. Each answer is stored with this version and its time. That is a "
        "record of a pressed button, and no signature: ask your ethics board whether it is enough."
    )
    keys = {field: editor.key(field, getattr(protocol, field)) for field in ("consent", "consent_version")}
    with st.form(editor.key("consent-form"), border=False, enter_to_submit=False):
        st.text_area(
            "Consent text, as your ethics board approved it", protocol.consent, key=keys["consent"], height=300
        )
        _about_phone_numbers(editor)
        st.text_input(
            "Its version", protocol.consent_version, key=keys["consent_version"], placeholder="1.0", width=260
        )
        st.form_submit_button(
            "Save the consent", type="primary", on_click=frame.callback(editor.save, "consent", lambda: _typed(keys))
        )
    show_outcome("consent")


def show_support(editor: Editor) -> None:
    show.heading(
        "After an answer about self-harm",
        "Any answer to such an item but the mildest shows this message to the participant at once, and is put before "
        "the nurse when the screen comes back. The workbench watches nobody and alerts no one else.",
    )
    keys = {"support": editor.key("support", editor.protocol.support)}
    with st.form(editor.key("support-form"), border=False, enter_to_submit=False):
        st.text_area(
            "Your study's message",
            editor.protocol.support,
            key=keys["support"],
            placeholder="What they can do now, and whom they can reach.",
        )
        _about_phone_numbers(editor)
        st.form_submit_button(
            "Save the message", type="primary", on_click=frame.callback(editor.save, "support", lambda: _typed(keys))
        )
    show_outcome("support")


def wording_doubts(editor: Editor) -> list[str]:
    left = len(PHRASES) - len(editor.protocol.phrases)
    is_english = editor.protocol.language.casefold().partition("-")[0] == "en"
    return [f"{left} phrase(s) on the screens are still in English: see Wording."] if left and not is_english else []


def show_wording(editor: Editor) -> None:
    protocol, said = editor.protocol, phrases_of(editor.protocol)
    st.caption("These are all the other words that a participant can see. One that is left empty is in English again.")
    language_key = editor.key("language", protocol.language)
    keys = {name: editor.key("phrase", name, text) for name, text in said.items()}

    def typed() -> dict[str, object]:
        return {"language": st.session_state[language_key].strip().replace("_", "-"), "phrases": _typed(keys)}

    with st.form(editor.key("wording"), border=False, enter_to_submit=False):
        st.text_input(
            "Language code",
            protocol.language,
            key=language_key,
            width=260,
            help="Such as de, ar or pt-BR. It sets the direction of writing, and a screen reader's voice.",
        )
        st.caption(
            f"The screens run from {'right to left' if direction_of(protocol.language) == 'rtl' else 'left to right'}."
        )
        with st.container(height=480):
            for name, phrase in PHRASES.items():
                st.text_input(phrase.where, said[name], key=keys[name], placeholder=phrase.english)
        st.form_submit_button(
            "Save the wording", type="primary", on_click=frame.callback(editor.save, "wording", typed)
        )
    show_outcome("wording")
