"""Streamlit pieces that the pages share."""

import os

# After each product of NumPy's, OpenBLAS's idle threads would spin for 2^26 cycles, on cores that pages are waiting
# for. It reads this when NumPy is first imported.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "8")
