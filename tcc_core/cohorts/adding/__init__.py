"""An import as a three-way merge: of what the source said last time, what it says now, and the cohort."""
