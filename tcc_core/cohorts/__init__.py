"""The cohort manifest, the table reader and one importer per corpus."""
