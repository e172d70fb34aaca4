"""Choosing the language and the recogniser that speech is transcribed with."""

import streamlit as st

from tcc_core.features.words import languages
from tcc_core.features.words.model_files import RECOGNISER

_TITLES = {
    RECOGNISER.usual: "whisper-small: the usual one",
    "openai/whisper-base": "whisper-base: quicker, with more errors",
    "openai/whisper-large-v3-turbo": "whisper-large-v3-turbo: the slowest, and the largest",
}


def choose(key: str, model: str | None = None, language: str | None = None) -> tuple[str, str | None]:
    """Side by side in a horizontal container. They start from `model` and `language`, and None is “detect it”."""
    codes = ["", *languages.codes()]
    code = st.selectbox(
        "Language",
        codes,
        codes.index(language) if language in codes else 0,
        lambda code: languages.title(code) if code else "Detect it",
        key=f"language-{key}",
        persist_state="session",
        help="State it if you know it. An accent can mislead the detection.",
    )
    names = list(dict.fromkeys([*_TITLES, model or RECOGNISER.usual]))
    name = st.selectbox(
        "Recogniser",
        names,
        names.index(model or RECOGNISER.usual),
        lambda name: _TITLES.get(name, name),
        key=f"recogniser-{key}",
        persist_state="session",
        accept_new_options=True,
        help="Whisper runs on this machine. You may also type another Whisper model's name, or its folder.",
    )
    typed = name.strip().strip("\"'")
    return {each.removeprefix("openai/"): each for each in _TITLES}.get(typed.partition(":")[0], typed), code or None
