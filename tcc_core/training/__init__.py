"""Splits, the fit loop, experiments and jobs."""
