"""The smallest and largest inputs that the workbench accepts. The docs list the same figures."""

from tcc_core.errors import TccError

SHORTEST_S = 3
"""Of the speech that can be scored or measured."""
RECORDING_S = 4 * 3600
FILE_BYTES = 2 * 1024**3
"""For an upload, or a member of an archive. A plain file on disk is limited by its duration alone."""
LIVE_S = 3600
TAKE_S = 600
"""Of a protocol's task."""
PROTOCOL_CHARACTERS = 200_000
TABLE_ROWS = 100_000
TABLE_BYTES = 200 * 1024**2
"""Of text, or of a workbook once unpacked."""
TURNS_ENTRIES = 500_000
"""In a turns file, with its words, phones and gaps. Of these, `TABLE_ROWS` may be turns."""
TIERS = 1000
PLAN_BYTES = 100_000
XLSX_CELL_CHARACTERS = 32_767
PACKED_DOCUMENT_BYTES = 1024**3
"""Of a pack's member that is read into memory. Its audio is streamed, and has no limit."""


def check_table_size(name: str, size: int) -> None:
    if size > TABLE_BYTES:
        raise TccError(f"{name} is larger than the limit of {TABLE_BYTES // 2**20} MB for a table.")


def check_table_rows(name: str, rows: int) -> None:
    if rows > TABLE_ROWS:
        raise TccError(f"{name} has more than the limit of {TABLE_ROWS:,} rows.")


def check_turns_entries(name: str, entries: int) -> None:
    if entries > TURNS_ENTRIES:
        raise TccError(
            f"{name} has more than the limit of {TABLE_ROWS:,} rows of turns, or {TURNS_ENTRIES:,} with their words."
        )


def check_tiers(name: str, tiers: int) -> None:
    if tiers > TIERS:
        raise TccError(f"{name} has more than the limit of {TIERS:,} tiers.")
