"""Putting text, tables, figures and sound on a page. Users' text stays text."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import soundfile
import streamlit as st

from tcc_core.audio.waveform import RATE_HZ
from tcc_core.reporting import style
from tcc_core.reporting.exports import to_csv, to_latex
from tcc_ui.files import download
from tcc_ui.text import plain


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {plain(line)}" for line in lines)


def warnings(lines: Iterable[str]) -> None:
    if found := list(dict.fromkeys(lines)):
        with st.container(height=300 if len(found) > 10 else "content", border=False):
            st.warning(plain(found[0]) if len(found) == 1 else bullets(found), icon=":material/warning:")


def notices(texts: Iterable[str | None]) -> None:
    for text in dict.fromkeys(filter(None, texts)):
        st.info(plain(text), icon=":material/info:")


def heading(text: str, explanation: str | None = None, term: str | None = None) -> None:
    """`term` is what a statistician would call it."""
    st.subheader(text, anchor=False, help=term)
    if explanation:
        st.caption(explanation)


def table(
    rows: pd.DataFrame, download_as: str | None = None, about: Mapping[str, str] | None = None, key: str | None = None
) -> None:
    """A short table in full. Its downloads say what `about` says of where it is from. `key` is as for `download`."""
    st.table(rows.astype(object).fillna("").map(plain).rename(columns=plain), border="horizontal", hide_index=True)
    if download_as:
        with st.container(horizontal=True):
            download("CSV", lambda: to_csv(rows, about), f"{download_as}.csv", small=True, key=key and f"{key}.csv")
            download("LaTeX", lambda: to_latex(rows, about), f"{download_as}.tex", small=True, key=key and f"{key}.tex")


def grid(rows: pd.DataFrame, **selection: Any) -> Any:
    """A long table that scrolls. Its cells stay text."""
    return st.dataframe(rows, hide_index=True, placeholder="", height=min(38 + 35 * len(rows), 283), **selection)


def chart(figure: go.Figure, key: str, **selection: Any) -> Any:
    return st.plotly_chart(figure, config=style.config(figure), key=key, **selection)


def sound(samples: np.ndarray) -> None:
    file = io.BytesIO()
    soundfile.write(file, samples * (0.9 / max(float(np.abs(samples).max()), 1e-9)), RATE_HZ, format="WAV")
    st.audio(file.getvalue())


def path_input(title: str, key: str, **more: Any) -> Path | None:
    """File managers put quotes around a path that they copy."""
    typed = (st.text_input(title, key=key, **more) or "").strip().strip("\"'")
    return Path(typed).expanduser() if typed else None
