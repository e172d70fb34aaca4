"""Which scales a table holds, and in which columns. Each is stated, follows from its columns, or is asked about."""

from tcc_core.importers.spreadsheet import item_columns, leftovers, total_columns
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.found import Found
from tcc_core.importers.spreadsheet.survey import survey
from tcc_core.importers.spreadsheet.totals import ScaleColumns
from tcc_core.tables.table import Table


def _in_order(found: Found, score: str | None) -> list[ScaleColumns]:
    """The one that was chosen, then those with a cut-off: as the user named them, and then as they are listed."""
    order = [*found.named, *(each.name for each in found.catalogue.instruments)]

    def priority(source: ScaleColumns) -> tuple[bool, bool, int]:
        name = source.scale.name
        return name != score, source.scale.cutoff is None, order.index(name) if name in order else len(found.named)

    return sorted((source for source in found.sources.values() if source.columns), key=priority)


def find_scales(table: Table, context: Context, has_classes: bool) -> tuple[list[ScaleColumns], bool]:
    """The scales, of which the first is the main one, and whether the user has chosen that."""
    found, roles = Found(table, context), context.options.columns
    taken = found.used | {table.need(column) for column in roles.values() if column}
    blocks = survey(table, context.catalogue, [column for column in table.columns if column not in taken])
    item_columns.take_runs(found, blocks)
    item_columns.take_worded(found, blocks)
    used = found.used
    blocks = [block for block in blocks if block.items or block.columns[0] not in used]
    score = total_columns.take_score(found, table.need(roles["score"]), blocks) if roles.get("score") else None
    if roles.get("score") != "":
        total_columns.take_totals(found, blocks)
        total_columns.take_bare_score(found, is_needed=not has_classes or context.options.cutoff is not None)
    sources = _in_order(found, score)
    leftovers.account_for(found.left, sources, table, context, is_needed=not sources and not has_classes)
    return sources, bool(score or (sources and sources[0].scale.name in found.named))
