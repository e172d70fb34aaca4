"""As much of a table as can be understood without an answer from the user, for a page to offer its options."""

import contextlib
from typing import NamedTuple

from tcc_core.errors import TccError
from tcc_core.importers.spreadsheet import columns
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.scales import find_scales
from tcc_core.importers.spreadsheet.shapes import long_table
from tcc_core.importers.spreadsheet.sheets import one_table
from tcc_core.records.importing import ImportOptions
from tcc_core.tables.table import Table


class Outline(NamedTuple):
    table: Table
    roles: dict[str, str]
    scales_with_items: list[str]


def outline(sheets: dict[str, Table], options: ImportOptions) -> Outline:
    """The preview says what is wrong with the rest."""
    context = Context(options)
    found = Outline(one_table(sheets, context), {}, [])
    with contextlib.suppress(TccError):
        found = found._replace(table=long_table(sheets, context))
    with contextlib.suppress(TccError):
        found = found._replace(roles=columns.recognise(found.table, context.options.columns))
        sources, _ = find_scales(found.table, context, has_classes=True)
        found = found._replace(scales_with_items=[source.scale.name for source in sources if source.items])
    return found
