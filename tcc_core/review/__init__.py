"""Reviewing a cohort's recordings for the wrong one. It never sees an arm or a score. See docs/review.md."""
