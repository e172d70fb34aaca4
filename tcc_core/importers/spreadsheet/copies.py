"""A form that was copied for each event, as phq9_bl and phq9_fu, fills one copy in each row."""

from collections import defaultdict

from tcc_core.importers.remarks import listed
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.endings import split_visit
from tcc_core.names import vocabulary
from tcc_core.tables import cells
from tcc_core.tables.table import Row, Table


def with_copies_joined(table: Table, context: Context) -> Table:
    """Of a table that has a visit column. A column that the user has named stays as it is."""
    copies = defaultdict(list)
    stems: dict[str, str] = {}
    for column in filter(context.catalogue.mention, table.columns):
        stem = (split_visit(column, context.catalogue) or [column])[0]
        copies[stems.setdefault(vocabulary(stem), stem)].append(column)

    def are_copies(own: list[str]) -> bool:
        is_stated = not {*context.options.scales.values(), *context.options.columns.values()}.isdisjoint(own)
        filled = (sum(not cells.is_missing(row[column]) for column in own) for row in table.sound_rows)
        return len(own) > 1 and not is_stated and all(count < 2 for count in filled)

    stem_of = {column: stem for stem, own in copies.items() if are_copies(own) for column in own}
    if not stem_of:
        return table

    def joined(row: Row) -> Row:
        others = {column: text for column, text in row.cells.items() if column not in stem_of}
        filled = {stem: row[column] for column, stem in stem_of.items() if not cells.is_missing(row[column])}
        return row.with_cells(others | filled)

    context.remarks.note(f"No row fills two copies of a form, so these were read as one: {listed(list(stem_of), 4)}.")
    context.rename_columns(stem_of)
    columns = list(dict.fromkeys(stem_of.get(column, column) for column in table.columns))
    return table.with_rows(list(map(joined, table.rows)), columns)
