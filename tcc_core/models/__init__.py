"""Attention, TCC, the baselines and checkpoint files."""
