"""From a workbook's sheets, in whatever shape they hold a study, to a table with a column for each thing."""

from collections.abc import Callable, Sequence

from tcc_core.importers.spreadsheet import columns, copies, exports, people, sheets, stacked, visit_column, wide
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.tables.table import Table


def long_table(opened: dict[str, Table], context: Context, files: Callable[[], Sequence[str]] = list) -> Table:
    """No row holds two visits. The context's options then name the columns as this table has them."""
    table = exports.without_unreal_rows(sheets.one_table(opened, context))
    table = people.with_people(table, context, files)
    if not columns.has_visit_column(table, context.options.columns):
        table = visit_column.with_visit_column(table, context)
    table = stacked.unstacked(table, context)
    if columns.has_visit_column(table, context.options.columns):
        return copies.with_copies_joined(table, context)
    return wide.lengthened(table, context)
