"""Who may see a cohort's list of people. A pass lives in one browser tab, until that tab is handed over."""

import secrets
import threading
import time
from collections import defaultdict

from tcc_core.storage import staff_pins

_PASS_S = 12 * 3600
_TRIES, _TRIES_WITHIN_S = 5, 30
_passes: dict[str, tuple[str, float]] = {}
_failures: dict[str, list[float]] = defaultdict(list)
_lock = threading.Lock()


def new_pass(cohort_name: str) -> str:
    token, now = secrets.token_urlsafe(24), time.monotonic()
    with _lock:
        for lapsed in [each for each, (_, until) in _passes.items() if until < now]:
            del _passes[lapsed]
        _passes[token] = cohort_name, now + _PASS_S
    return token


def has_pass(cohort_name: str, token: str) -> bool:
    name, until = _passes.get(token, ("", 0))
    return name == cohort_name and time.monotonic() < until


def give_up(token: str) -> None:
    with _lock:
        _passes.pop(token, None)


def is_right_pin(cohort_name: str, pin: str) -> bool:
    """After a few wrong ones, even the right one fails for a while."""
    with _lock:
        now = time.monotonic()
        recent = _failures[cohort_name] = [at for at in _failures[cohort_name] if now - at < _TRIES_WITHIN_S]
        if len(recent) >= _TRIES:
            return False
        if not (is_right := staff_pins.is_set(cohort_name) and staff_pins.is_right(cohort_name, pin)):
            recent.append(now)
        return is_right
