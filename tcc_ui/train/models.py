"""Choosing the model to train: one of the usual four, or any that the paper tries."""

from typing import NamedTuple

import streamlit as st

from tcc_core.models.catalog import MODELS, ModelSpec
from tcc_ui import glossary


class Chosen(NamedTuple):
    spec: ModelSpec
    is_pair: bool = False
    """TCC is trained twice, once with each attention."""


_PAIR = "TCC, with both attentions"
_USUAL = {
    _PAIR: ("tcc-kernel", "Trained twice on the same people, to compare softmax with kernel."),
    "A pretrained encoder": ("encoder-linear", "A large speech model, such as Whisper, with a simple model on top."),
    "The voice measures": ("measures-linear", "A simple model of rate, pauses, pitch and voice quality."),
    "The words": ("words-linear", "A simple model of what was said. It needs transcripts, and hears no sound."),
}


def _explain(chosen: Chosen) -> None:
    if chosen.is_pair:
        st.caption(glossary.BOTH_ATTENTIONS)
    elif kind := chosen.spec.options.get("attention"):
        st.caption(glossary.ATTENTION[str(kind)])


def usual() -> Chosen:
    title = st.radio("Model", _USUAL, captions=[caption for _, caption in _USUAL.values()], key="usual-model")
    chosen = Chosen(MODELS[_USUAL[title][0]], title == _PAIR)
    with st.container():
        _explain(chosen)
    return chosen


def any_model(estimates_a_total: bool) -> Chosen:
    first, second, *rest = (name for name, spec in MODELS.items() if spec.estimates_totals or not estimates_a_total)
    name = st.selectbox("Model", [first, second, _PAIR, *rest], key="model")
    chosen = Chosen(MODELS[first if name == _PAIR else name], name == _PAIR)
    description = chosen.spec.description
    with st.container():
        st.caption(_USUAL[_PAIR][1] if chosen.is_pair else f"{description[0].upper()}{description[1:]}.")
        _explain(chosen)
    return chosen
