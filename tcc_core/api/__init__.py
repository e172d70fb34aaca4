"""The calls for notebooks and scripts, and what they return.

They take the commands' options, and raise TccError with the same sentences. Each imports what only it needs, so that
opening a cohort does not wait for torch, Praat or Plotly.
"""
