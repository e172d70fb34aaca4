"""A model's insides for one segment, folded away for those who want them."""

import streamlit as st

from tcc_core.inference.results import Result
from tcc_core.reporting import segment_figures
from tcc_ui import glossary, redrawing, show
from tcc_ui.analyze.looks import Inside
from tcc_ui.text import plain


@redrawing.part
def full_maps(found: Inside) -> None:
    maps = {name: each.attention for name, each in found.explanations.items() if each.attention is not None}
    if not maps:
        return
    section = st.expander("The full attention maps, by layer and head", key="full-maps", on_change="rerun")
    if not section.open:
        return
    with section:
        reading = "Each row of a map is a moment, and bright columns are the moments that it draws on most."
        st.caption(f"{reading} {glossary.LAYER} {glossary.HEAD}")
        for place, (column, (name, weights)) in enumerate(zip(st.columns(2, gap="large"), maps.items(), strict=False)):
            with column:
                st.markdown(f"**{plain(name)}**")
                with st.container(horizontal=True):
                    layer = st.selectbox("Layer", range(len(weights)), 0, lambda n: str(n + 1), f"layer-{place}")
                    heads = range(-1, weights.shape[1])
                    head = st.selectbox("Head", heads, 0, lambda n: str(n + 1 or "mean of all"), f"head-{place}")
                shown = weights[layer].mean(0) if head < 0 else weights[layer, head]
                show.chart(segment_figures.attention(shown, found.own_s), f"attention-{place}")


@redrawing.part
def for_specialists(results: list[Result], found: Inside) -> None:
    section = st.expander("For specialists: the model's input, and each stream's share", key="parts", on_change="rerun")
    if not section.open:
        return
    with section:
        st.markdown("**MFCCs:** 40 numbers, 100 times a second. Red is above a number's own average, and blue below.")
        show.chart(segment_figures.mfcc(found.explanations[results[0].checkpoint].mfcc), "mfcc")
        for place, (column, result) in enumerate(zip(st.columns(2, gap="large"), results, strict=False)):
            explanation = found.explanations[result.checkpoint]
            unit = explanation.unit
            with column:
                st.markdown(f"**The streams of {plain(result.checkpoint)}**")
                show.chart(segment_figures.shares(explanation.shares, result.labels, unit), f"shares-{place}")
                total = explanation.typical + sum(explanation.shares.values())
                st.caption(
                    f"A typical training visit stands at {explanation.typical:+.2f}. With these shares that makes "
                    f"{total:+.2f} in {unit}, which is this segment's score"
                    f"{', kept within the scale' if result.scale else ''}."
                )
