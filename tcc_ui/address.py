"""The page's address holds its choices, so that a reload, a bookmark or a link shows the same figures.

A page says with `hold` which of its controls belong there, before it draws them. `frame.page` does the rest.
"""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from tcc_core.errors import TccError

Query = dict[str, list[str]]
SCRIPT = """<script>(() => {
  if (window.tccPushState) return;
  window.tccPushState = history.pushState.bind(history);
  history.pushState = (state, title, url) => new URL(url, location).pathname === location.pathname
    ? history.replaceState(state, title, url) : window.tccPushState(state, title, url);
})()</script>"""
"""Streamlit makes each new address a step of the browser's history, so that Back would not leave the page."""
_ALWAYS = object()
_IN_FLIGHT_S = 2
"""A click may still bring an address that was replaced so recently. Reading that would undo the click before it."""


@dataclass(frozen=True)
class Choice:
    key: str
    """Of its control."""
    usual: Any = _ALWAYS
    """The value that is left out of the address. If it is a list, the choice is of several things."""
    read: Callable[[str], Any] = str
    """It raises KeyError, ValueError or TccError for a word that means nothing here."""
    spell: Callable[[Any], str] = str

    def words(self) -> list[str]:
        value = st.session_state.get(self.key)
        if value is None or value == self.usual:
            return []
        return [word for each in (value if isinstance(value, list) else [value]) if (word := self.spell(each))]


def among(key: str, values: Mapping[str, Any] | Iterable[str], usual: Any = _ALWAYS) -> Choice:
    """`values` are by their words in the address, or are those words."""
    by_word = dict(values) if isinstance(values, Mapping) else {word: word for word in values}
    by_value = {value: word for word, value in by_word.items()}
    return Choice(key, usual, by_word.__getitem__, lambda value: by_value.get(value, ""))


def switch(key: str) -> Choice:
    return among(key, {"yes": True}, usual=False)


def number(key: str, usual: float | None, least: float = -math.inf, most: float = math.inf) -> Choice:
    def read(word: str) -> float:
        if not (math.isfinite(value := float(word)) and least <= value <= most):
            raise ValueError(word)
        return value

    return Choice(key, usual, read, lambda value: f"{value:.15g}")


@dataclass
class _Address:
    known: Query | None = None
    """As it was last read or written."""
    replaced: list[tuple[Query, float]] = field(default_factory=list)
    unread: Query = field(default_factory=dict)
    is_whole: bool = False
    """A page wrote it, and so what it leaves out has its usual value. A link may name just one thing."""
    applied: dict[str, list[str]] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)
    held: dict[str, Choice] = field(default_factory=dict)


def _own() -> _Address:
    return st.session_state.setdefault("address", _Address())


def _query() -> Query:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def begin(is_arrival: bool) -> None:
    own, query = _own(), _query()
    own.held = {}
    own.replaced = [(old, at) for old, at in own.replaced if time.monotonic() - at < _IN_FLIGHT_S]
    if is_arrival or (query != own.known and all(query != old for old, _ in own.replaced)):
        st.session_state["address"] = _Address(known=query, unread=dict(query), is_whole="view" in query)


def asks_for(name: str) -> bool:
    return name in _own().unread


def take(name: str) -> str | None:
    """A word of a link that is acted on once, and is no control's."""
    return _own().unread.pop(name, [None])[-1]


def _refusal(name: str, word: str) -> str:
    return f"The address asks for “{word}” as its {name}, which is not on offer here. So the page shows another choice."


def _apply(own: _Address, name: str, choice: Choice) -> None:
    values, taken = [], []
    for word in own.unread.pop(name, []):
        try:
            values.append(choice.read(word))
            taken.append(choice.spell(values[-1]))
        except (KeyError, ValueError, TccError):
            own.refused.append(_refusal(name, word))
    own.applied[name] = taken
    if values:
        st.session_state[choice.key] = values if isinstance(choice.usual, list) else values[-1]
    elif own.is_whole and choice.usual is not _ALWAYS and choice.words():
        st.session_state[choice.key] = choice.usual


def hold(**choices: Choice) -> None:
    """By their names in the address."""
    own = _own()
    for name, choice in choices.items():
        own.held[name] = choice
        if name not in own.applied and (own.is_whole or name in own.unread):
            _apply(own, name, choice)


def write() -> None:
    """The frame does this last. A view with slow parts also does it before those, once it holds all its choices."""
    own = _own()
    query = {name: words for name, choice in own.held.items() if (words := choice.words())} | own.unread
    if own.known is not None and query != own.known:
        own.replaced.append((own.known, time.monotonic()))
    own.known = query
    if query != _query():
        st.query_params.from_dict(query)


def end() -> list[str]:
    """Returns a warning for each thing that the address asked for, and the page could not show."""
    own = _own()
    for name, words in own.applied.items():
        if choice := own.held.get(name):
            shown = choice.words() or ([] if choice.usual in (_ALWAYS, None, []) else [choice.spell(choice.usual)])
            own.refused += [_refusal(name, word) for word in words if word not in shown]
    refused, own.refused, own.applied, own.unread, own.is_whole = own.refused, [], {}, {}, False
    write()
    return refused
