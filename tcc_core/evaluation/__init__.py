"""Metrics, intervals, comparisons, audits and stored runs."""
