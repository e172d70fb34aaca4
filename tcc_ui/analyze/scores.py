"""One model's overall result for one recording, and how far it can be trusted."""

import html
import math

import streamlit as st

from tcc_core.inference.results import BandedResult, Result
from tcc_core.inference.scorer import Scorer
from tcc_core.records.models import INTERVAL_LEVEL
from tcc_core.reporting.style import BLUE, ORANGE
from tcc_ui import choices, frame, stored
from tcc_ui.text import plain


def _scale(result: Result) -> str:
    mark = "position:absolute;transform:translateX(-50%);left:{:.1%};"
    return f"""<div style="font-size:.85rem;padding:0 8px">
      <div style="position:relative;height:8px;margin:22px 0 8px;border-radius:4px;
                  background:linear-gradient(90deg,{BLUE},#bbb,{ORANGE})">
        <div style="{mark.format(result.threshold)}bottom:-4px;text-align:center;line-height:15px">threshold<br>│</div>
        <div style="{mark.format(result.score)}top:-5px;padding:9px;border-radius:9px;background:currentColor"></div>
      </div>
      <div style="display:flex;justify-content:space-between">
        <span>{html.escape(result.negative_label)} (0)</span><span>{html.escape(result.positive_label)} (1)</span>
      </div></div>"""


def _estimate(result: Result, scorer: Scorer) -> None:
    low, high = result.interval or []
    st.metric(
        f"{plain(result.scale)} as estimated by {plain(result.checkpoint)}",
        f"{result.score:.0f}",
        help="The mean of the segments' estimates. It is no substitute for the scale itself.",
    )
    st.markdown(
        f"Probably between **{math.floor(low)} and {math.ceil(high)}**: "
        "such intervals are meant to hold the true total for "
        f"{INTERVAL_LEVEL:.0%} of people like those it learned from."
    )


def _class_score(result: Result, scorer: Scorer) -> None:
    assert result.threshold is not None
    like, unlike = result.negative_label, result.positive_label
    if result.score >= result.threshold:
        like, unlike = unlike, like
    acted = "acted " if scorer.card and scorer.card.demonstration == "acted" else ""
    st.metric(
        f"Overall score by {plain(result.checkpoint)}",
        f"{result.score:.2f}",
        help=f"The mean of the segments' scores. It is not a probability or a severity. The threshold, "
        f"{result.threshold:.2f}, was fixed when the model was trained.",
    )
    st.markdown(f"More like {acted}**“{plain(like)}”** than {acted}“{plain(unlike)}”.")
    st.html(_scale(result))


def _banded(result: Result, scorer: Scorer) -> None:
    assert isinstance(result, BandedResult)
    st.markdown(f"**The values of {plain(result.checkpoint)}**")
    for column, (name, value) in zip(st.columns(2), result.outputs.items(), strict=True):
        column.metric(name.capitalize(), f"{value:.2f}", help="On a scale of its own, where higher is worse.")
        column.markdown(f"Its makers' band: **{plain(result.bands[name])}**")
    st.caption(f"They are neither probabilities nor totals of a questionnaire. {plain(scorer.about)}")


_VIEWS = {"classes": _class_score, "totals": _estimate, "bands": _banded}


def show_score(result: Result, scorer: Scorer) -> None:
    _VIEWS[result.view](result, scorer)
    if card := scorer.card:
        disclaimer = "**It does not measure depression.** " if card.demonstration else ""
        st.caption(f"{disclaimer}{choices.track_record(card)} {choices.record_elsewhere(result.checkpoint, card)}")
        if card.run in stored.run_list()[0]:
            frame.link("Evaluation", "The evidence, and what to worry about", run=card.run)
        choices.warn_of_stale_record(result.checkpoint, card)
