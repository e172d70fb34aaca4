"""Who is making a change."""

import getpass
import os
from collections.abc import Mapping
from contextvars import ContextVar

from_proxy: ContextVar[str | None] = ContextVar("from_proxy", default=None)
"""The name that a proxy's login passed on, for changes that are made from a page."""


def note_request(headers: Mapping[str, str]) -> None:
    """Behind a proxy with a login, a cohort's history names the user, and not the account that runs the app."""
    if header := os.environ.get("TCC_LOGIN_HEADER"):
        from_proxy.set(headers.get(header))


def current() -> str:
    try:
        return from_proxy.get() or getpass.getuser()
    except (KeyError, OSError):  # a container may run under a number that has no account
        return "unknown"
