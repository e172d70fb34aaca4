"""What the two kinds of attention cost, as `make bench` measured it."""

import json

import pandas as pd
import streamlit as st

from tcc_core.reporting import run_figures
from tcc_core.workspace import ASSETS
from tcc_ui import show
from tcc_ui.evaluation import parts
from tcc_ui.text import plain


def show_cost(infos: parts.Infos) -> None:
    measured = json.loads((ASSETS / "attention_cost.json").read_bytes())
    rows, whole = pd.DataFrame(measured["rows"]), measured["whole_model_ms"]
    ms = rows.pivot(index="steps", columns="attention", values="ms")
    gain = ms["softmax, fused"] / ms["kernel"]
    st.markdown(
        "Softmax attention compares every moment with every other, so its work grows with the square of the length. "
        f"Kernel attention's grows in proportion. The attention alone is **{gain.iloc[0]:.1f} times** as fast with the "
        f"kernel at the paper's {ms.index[0]} steps, and **{gain.iloc[-1]:.0f} times** at {ms.index[-1]:,}. "
        "But attention "
        f"is a small part of TCC: the whole model scores 32 segments in {whole['kernel']:.0f} ms with the kernel and "
        f"{whole['softmax']:.0f} ms with softmax."
    )
    for column, measure in zip(st.columns(2, gap="large"), ("ms", "megabytes"), strict=True):
        with column:
            show.chart(run_figures.attention_cost(rows, measure), f"cost-{measure}")
    st.caption(
        "Both axes are logarithmic. One layer (one round of attention) of 4 heads (attentions side by side), "
        f"on one sequence, on {plain(measured['hardware'])}. "
        "“Explicit” stores the whole map, as the paper's equation does. "
        "“Fused” is what this workbench uses for softmax."
    )
