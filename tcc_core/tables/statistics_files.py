"""SPSS and Stata files, through pyreadstat."""

import io

import pandas as pd

from tcc_core import limits
from tcc_core.errors import TccError
from tcc_core.tables.table import Row, Table

_SPSS = (b"$FL2", b"$FL3")


def is_statistics_file(name: str, data: bytes) -> bool:
    """Stata files before version 13 have no signature."""
    return data.startswith((*_SPSS, b"<stata_dta>")) or (name.lower().endswith(".dta") and b"\0" in data[:200])


def _text(value: object) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def read_statistics_file(name: str, data: bytes) -> Table:
    """Values that the file declares missing are empty."""
    import pyreadstat

    read = pyreadstat.read_sav if data.startswith(_SPSS) else pyreadstat.read_dta
    try:
        frame, meta = read(io.BytesIO(data), row_limit=limits.TABLE_ROWS + 1)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise TccError(f"{name} is not an SPSS or Stata file that can be read: save it again, or as CSV.") from error
    limits.check_table_rows(name, len(frame))
    records = frame.to_dict("records")
    rows = [
        Row(number, {column: _text(value) for column, value in cells.items()})
        for number, cells in enumerate(records, 1)
    ]
    return Table(
        name,
        list(frame.columns),
        [row for row in rows if any(row.cells.values())],
        wording={column: label for column, label in meta.column_names_to_labels.items() if label},
        code_words={
            column: {_text(code): label for code, label in labels.items()}
            for column, labels in meta.variable_value_labels.items()
        },
    )
