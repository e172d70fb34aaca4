"""How slow work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the fraction done and a few words on the present step."""


def silent(fraction: float, text: str) -> None:
    """Progress that nobody watches."""


def one_of(progress: Progress, done: int, count: int, title: str = "") -> Progress:
    """The progress of one of `count` equal parts, after `done` others. `title` goes before its own words."""
    return lambda fraction, text: progress((done + fraction) / count, f"{title}: {text}" if title else text)


def spoken_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"
