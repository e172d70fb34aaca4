"""A true study is generated, written out as users write theirs, and must import as it was or raise a question."""
