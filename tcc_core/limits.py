"""The largest inputs that the workbench accepts. The docs list the same figures."""

RECORDING_S = 4 * 3600
FILE_BYTES = 2 * 1024**3
"""For an upload, or a member of an archive. A plain file on disk is limited by its duration alone."""
LIVE_S = 3600
TABLE_ROWS = 100_000
TABLE_BYTES = 200 * 1024**2
"""Of text, or of a workbook once unpacked."""
