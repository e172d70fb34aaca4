"""Setting up a cohort's protocol, on the Cohorts page."""
