"""The commands of `tcc`. Each imports what it needs only when it runs, so that `tcc --help` is quick."""
