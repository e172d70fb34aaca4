"""Which single columns are totals, and of which version."""

import contextlib
from collections import defaultdict

from tcc_core.cohorts.known_scales import KNOWN
from tcc_core.errors import Choice, Question, TccError
from tcc_core.importers.spreadsheet.found import Found
from tcc_core.importers.spreadsheet.survey import Block, survey
from tcc_core.importers.spreadsheet.totals import ScaleColumns
from tcc_core.names import vocabulary
from tcc_core.records.instruments import Instrument
from tcc_core.tables import cells
from tcc_core.tables.table import Table


def _rows_that_add_up(table: Table, total: str, run: Block, version: Instrument) -> int:
    if not version.items:
        sums = (sum(cells.number(row[column]) or 0 for column in run.columns) for row in table.sound_rows)
        return sum(cells.number(row[total]) == own for row, own in zip(table.sound_rows, sums, strict=True))
    source, count = ScaleColumns(table, version.scale, version, None, run.numbering(version)[0]), 0
    for row in table.sound_rows:
        with contextlib.suppress(TccError):
            count += cells.number(row[total]) in (source.sum_of_codes(row), sum(filter(None, source.values(row))))
    return count


def _some_phq(found: Found, column: str, says_phq: bool) -> ScaleColumns:
    """A total that names no version goes with the items, or else has the range that both versions fit."""
    if not says_phq and any(27 < (cells.number(text) or 0) < 77 for text in found.table.texts(column)):
        return found.asked_for(column)
    for name in ("PHQ-9", "PHQ-8"):
        if name in found.sources and not found.sources[name].total:
            return found.sources[name]
    found.remarks.assume(
        f"“{column}” does not say which questionnaire it is, and is taken for a PHQ-9 or PHQ-8",
        f'--scale "NAME={column}"',
        [
            Choice("A PHQ-9 or PHQ-8", {}),
            *(Choice(f"The {name}", {"scales": {name: column}}) for name in KNOWN if not says_phq or "PHQ" in name),
        ],
    )
    return found.of_scale(KNOWN["PHQ-9"].scale.but(name=column))


def _source_of(found: Found, total: Block, blocks: list[Block]) -> ScaleColumns:
    """A name without a version goes with the items beside it, or else means the usual one."""
    column = total.columns[0]
    if total.named:
        return found.of(total.named)
    for run in blocks:
        if run.family == total.family and run.items and (fitting := run.fitting()):
            fitting += [each for each in run.versions if not each.items and str(len(run.items)) in each.marks]
            return found.of(max(fitting, key=lambda version: _rows_that_add_up(found.table, column, run, version)))
    if total.family == "phq":
        return _some_phq(found, column, says_phq=True)
    for version in total.versions:
        if version.name in found.sources and found.sources[version.name].items:
            return found.of(version)
    usual = total.versions[0]
    if usual.marks and not found.of(usual).total:
        found.remarks.assume(
            f"“{column}” does not say which version it is, and is taken for the {usual.name}",
            f'--scale "NAME={column}"',
            [Choice(f"The {each.name}", {"scales": {each.name: column}}) for each in total.versions],
        )
    return found.of(usual)


def take_score(found: Found, column: str, blocks: list[Block]) -> str:
    """The column that the user has chosen to give the label. Returns the name of its scale."""
    if taken := [name for name, source in found.sources.items() if source.total == column]:
        return taken[0]
    plain = [block for block in survey(found.table, found.catalogue, [column]) if not block.qualifier]
    if plain and (found.known(column) or not found.options.highest):
        source = _source_of(found, plain[0], blocks)
    elif vocabulary(column) == "score" and not found.options.highest:
        source = _some_phq(found, column, says_phq=False)
    else:
        source = found.asked_for(column)
    source.total = column
    return source.scale.name


def _is_total(table: Table, block: Block, plain: list[Block]) -> bool:
    """A bare name may be a diagnosis, a severity may be in words, and phq_9 beside phq_total is an item."""
    rivals = [each for each in plain if each is not block and each.family == block.family]
    rivals = [each for each in rivals if each.named in (None, block.named)]
    if not block.values and not all(map(cells.is_no_answer, table.texts(block.columns[0]))):
        return bool(block.named or block.says_total) and not rivals
    if block.says_total or block.holds_totals:
        return True
    is_a_flag = len(block.values) > (4 if block.named else 2) and set(block.values) == {0, 1}
    return not is_a_flag and not any(each.says_total and each.holds_totals for each in rivals)


def take_totals(found: Found, blocks: list[Block]) -> None:
    table = found.table
    singles = [block for block in blocks if not block.items and block.family not in found.without_totals]
    found.left += [block for block in singles if block.qualifier]
    plain = [block for block in singles if not block.qualifier]
    candidates = defaultdict(list)
    for block in plain:
        if not _is_total(table, block, plain):
            found.remarks.note(f"“{block.columns[0]}” was not read as a total, since its values are not like one.")
        elif not (source := _source_of(found, block, blocks)).total:
            candidates[source.scale.name].append(table.need(block.columns[0]))
    for name, columns in candidates.items():
        filled = [column for column in columns if table.texts(column)] or columns
        if len({tuple(row[column] for row in table.sound_rows) for column in filled}) > 1:
            raise Question(
                f"{table.name} has several columns for the {name} ({', '.join(filled)}): choose one",
                "--scale NAME=COLUMN",
                [Choice(f"“{column}”", {"scales": {name: column}}) for column in filled],
            )
        found.sources[name].total = filled[0]


def take_bare_score(found: Found, is_needed: bool) -> None:
    if not found.sources and (column := found.table.find("score")):
        if found.options.highest:
            found.asked_for(column).total = column
        elif is_needed:
            _some_phq(found, column, says_phq=False).total = column
