"""Arithmetic on lists of (start, stop) times."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

N = TypeVar("N", int, float)


def merge(spans: Iterable[tuple[N, N]]) -> list[tuple[N, N]]:
    """In order, with overlapping spans joined. Spans that only touch stay two turns."""
    merged: list[tuple[N, N]] = []
    for start, stop in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(stop, merged[-1][1]))
        elif stop > start:
            merged.append((start, stop))
    return merged


def intersect(first: Iterable[tuple[N, N]], second: Iterable[tuple[N, N]]) -> list[tuple[N, N]]:
    a, b, both = merge(first), merge(second), []
    i = j = 0
    while i < len(a) and j < len(b):
        start, stop = max(a[i][0], b[j][0]), min(a[i][1], b[j][1])
        if start < stop:
            both.append((start, stop))
        i, j = (i + 1, j) if a[i][1] < b[j][1] else (i, j + 1)
    return both


def subtract(kept: Iterable[tuple[float, float]], removed: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    edges = [-float("inf"), *(time for span in merge(removed) for time in span), float("inf")]
    return intersect(kept, zip(edges[::2], edges[1::2], strict=True))


def length(spans: Iterable[tuple[float, float]]) -> float:
    """Of spans that do not overlap."""
    return sum(stop - start for start, stop in spans)


def elapsed(spans: Sequence[tuple[float, float]], times: Sequence[float]) -> list[float]:
    """For each time, how much of the spans lies before it. They are merged, and there is at least one."""
    import numpy as np  # the records use this module, and load without NumPy

    edges = np.array(spans)
    at_stops = np.cumsum(edges[:, 1] - edges[:, 0])
    at_edges = np.c_[np.r_[0, at_stops[:-1]], at_stops].ravel()
    return np.interp(times, edges.ravel(), at_edges).tolist()
