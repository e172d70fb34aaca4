"""A user's own instruments, from a table like the one that holds the known ones."""

from tcc_core.errors import TccError
from tcc_core.names import vocabulary
from tcc_core.records.instruments import COLUMNS, Instrument, from_rows
from tcc_core.tables.reading import TableSource, read_table


def read_instruments(source: TableSource) -> list[Instrument]:
    known = set(map(vocabulary, COLUMNS))
    table = read_table(source, lambda column: vocabulary(column) in known)
    for name in ("instrument", "items", "highest"):
        table.need(name)
    if unknown := [column for column in table.columns if vocabulary(column) not in {*known, "source", "notes"}]:
        raise TccError(f"{table.name} has a column “{unknown[0]}”, which is none of {', '.join(COLUMNS)}.")
    if faulty := [row for row in table.rows if row.fault]:
        raise TccError(f"{table.name}, {faulty[0].place}: {faulty[0].fault}")
    columns = {name: table.find(name) for name in COLUMNS}
    return from_rows(({name: row[column] for name, column in columns.items()} for row in table.rows), table.name)
