"""Tables as files. Users' text stays text in a spreadsheet and in LaTeX."""

from collections.abc import Iterable
from typing import Any

import pandas as pd


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def to_csv(table: pd.DataFrame) -> bytes:
    text = table.map(_inert).rename(columns=_inert).to_csv(index=False, lineterminator="\r\n")
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")  # Excel needs the mark to read UTF-8


def to_latex(table: pd.DataFrame) -> str:
    styled = table.style.hide().format(escape="latex", na_rep="", precision=3).format_index(escape="latex", axis=1)
    signs = {"<": "$<$", ">": "$>$", "≥": r"$\geq$", "−": "$-$", "|": r"\textbar{}"}
    return styled.to_latex(hrules=True).translate(str.maketrans(signs))


def score_rows(results: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """One row per segment, and one for each file that was refused."""
    rows = []
    for result in results:
        if "error" in result:
            rows.append(result)
        for number, segment in enumerate(result.get("segments", []), 1):
            rows.append(
                {name: result[name] for name in ("file", "checkpoint", "positive_label", "threshold", "notice")}
                | {
                    "segment": number,
                    **segment,
                    "overall_score": result["score"],
                    "warnings": " ".join(result["warnings"]),
                }
            )
    columns = "file checkpoint positive_label segment start_s end_s score overall_score threshold warnings notice error"
    return pd.DataFrame(rows, columns=columns.split()).astype({"segment": "Int64"})
