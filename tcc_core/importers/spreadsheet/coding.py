"""Settling how a scale's items are coded: where the codes start, which are reversed, and which forms are unfinished."""

import contextlib
import re

import numpy as np

from tcc_core.cohorts.known_scales import KNOWN, KnownScale
from tcc_core.cohorts.lookup import find_scale_name
from tcc_core.errors import TccError
from tcc_core.importers.spreadsheet.totals import ScaleColumns
from tcc_core.names import vocabulary
from tcc_core.records.importing import ImportOptions
from tcc_core.tables import cells

_ENOUGH_TO_CORRELATE = 10


def _numeric_codes(source: ScaleColumns) -> list[float]:
    codes = []
    for row in source.table.rows:
        for item in source.items:
            with contextlib.suppress(TccError):  # reading the row says what is wrong with it
                if not source.is_in_words(row, item) and (code := source.code(row, item)) is not None:
                    codes.append(code)
    return codes


def _check_starts_at_zero(source: ScaleColumns) -> None:
    """A total beside the items settles it, since each row's must then agree."""
    codes, highest = _numeric_codes(source), source.item_range[1]
    has_totals = any(not cells.is_missing(row[source.total]) for row in source.table.rows)
    if codes.count(highest + 1) > codes.count(0) or (codes and 0 not in codes and not has_totals):
        raise TccError(
            f"The {source.scale.name} items in {source.table.name} may be coded 1 to {highest + 1:g} and not 0 to "
            f"{highest:g}, which would make every total too high: say what the lowest answer's code is",
            option="--items-from 0 or 1",
        )


def _look_unreversed(source: ScaleColumns, known: KnownScale) -> bool:
    """Whether the items that need reversing go down as the others go up."""
    sums = []
    for row in source.table.rows:
        with contextlib.suppress(TccError):
            if len(answers := source.answers(row)) == len(source.items):
                reversed_sum = sum(answers[number] for number in known.reversed_items)
                sums.append((reversed_sum, sum(answers.values()) - reversed_sum))
    return len(sums) >= _ENOUGH_TO_CORRELATE and np.cov(np.array(sums).T)[0, 1] < 0


def _settle_reversal(source: ScaleColumns, known: KnownScale, notes: list[str]) -> None:
    numbers = ",".join(map(str, known.reversed_items))
    if known.reversed_on_form and not _look_unreversed(source, known):
        notes.append(
            f"Items {numbers} of the {known.scale.name} are taken to be reversed already, as its form scores them."
        )
    elif source.total:
        source.items = []
        notes.append(f"The {known.scale.name} items were not used, since some may need reversing. Its total is.")
    else:
        raise TccError(
            f"Items {numbers} of the {known.scale.name} count in reverse: say whether {source.table.name} has them "
            "as answered, or already reversed",
            option=f'--reverse "{known.scale.name}={numbers}" or "{known.scale.name}=none"',
        )


def _status_column(source: ScaleColumns) -> str | None:
    """REDCap ends each form with a status of 0, 1 or 2. Qualtrics has one for the whole response."""
    table = source.table
    if table.wording and table.find("ResponseId"):
        return table.find("Finished")
    family = re.match(r"[a-z]*", vocabulary(source.scale.name)).group()  # type: ignore[union-attr]
    statuses = [column for column in table.columns if re.search(r"complete\d*$", vocabulary(column))]
    for column in statuses:
        if family and vocabulary(column).startswith((family, "patienthealthq" if family == "phq" else family)):
            return column
    last = max(map(table.columns.index, source.columns))
    following = next((column for column in statuses if table.columns.index(column) > last), None)
    values = {vocabulary(row[following]) for row in table.rows}
    return following if values & {"2", "complete", "incomplete", "unverified"} else None


def settle(source: ScaleColumns, options: ImportOptions, notes: list[str]) -> None:
    scale, known = source.scale, KNOWN.get(source.scale.name)
    source.may_miss = options.missing_items
    source.status = None if options.keep_unfinished else _status_column(source)
    if source.total and all(cells.is_missing(row[item]) for row in source.table.rows for item in source.items):
        source.items = []
    if not source.items:
        return
    count = len(source.items)
    if known and count != known.items:
        fault = f"has {known.items} items, and {count} were named" if known.items else "is not a plain sum of its items"
        raise TccError(f"The {scale.name} {fault}: name the column of its total", option="--scale NAME=COLUMN")
    source.item_range = (0, known.item_highest) if known else (scale.lowest / count, scale.highest / count)
    if source.item_range[0] == 0:
        source.code_offset = options.items_from or 0
        if options.items_from is None:
            _check_starts_at_zero(source)
    asked = (numbers for name, numbers in options.reverse.items() if find_scale_name(name, [scale.name]))
    reverse = next(asked, None)
    if reverse is not None:
        if not set(reverse) <= set(range(1, count + 1)):
            raise TccError(f"The items to reverse in the {scale.name} must be numbers from 1 to {count}.")
        source.reverse = reverse
    elif known and known.reversed_items:
        _settle_reversal(source, known, notes)
