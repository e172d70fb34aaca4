"""Who is making a change."""

import getpass
from contextvars import ContextVar

from_proxy: ContextVar[str | None] = ContextVar("from_proxy", default=None)
"""The name that a proxy's login passed on, for changes that are made from a page."""


def current() -> str:
    try:
        return from_proxy.get() or getpass.getuser()
    except (KeyError, OSError):  # a container may run under a number that has no account
        return "unknown"
