"""What surrounds every page: its title, the way to the others, and sentences in place of tracebacks."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import streamlit as st
from streamlit.errors import StreamlitAPIException
from streamlit.runtime.scriptrunner import get_script_run_ctx

from tcc_core import login
from tcc_ui import address, decimal_comma, once, tabs
from tcc_ui.text import plain
from tcc_ui.wording import explain

PAGES = {
    "Home": ("app.py", "home"),
    "Collect": ("pages/Collect.py", "assignment"),
    "Cohorts": ("pages/Cohorts.py", "group"),
    "Analyze": ("pages/Analyze.py", "mic"),
    "Study": ("pages/Study.py", "query_stats"),
    "Train": ("pages/Train.py", "model_training"),
    "Evaluation": ("pages/Evaluation.py", "fact_check"),
}
"""In the order of a study."""
_NEXT = {
    "Collect": ("Cohorts", "Next: review the recordings", {"view": "cohorts", "part": "Review"}),
    "Analyze": ("Study", "Next: analyse a whole study", {}),
    "Study": ("Train", "Next: train a model", {}),
    "Train": ("Evaluation", "Next: see how well it works", {"open": "newest"}),
    "Evaluation": ("Study", "Last: download the paper's tables", {"view": "plan"}),
}
"""What follows Cohorts depends on the cohort, so that page says it with `lead_on`."""
_STYLE = """<style>
[data-testid=stMainBlockContainer] { max-width: 1200px; padding: 0.7rem clamp(1rem, 3vw, 2.5rem) 4rem; }
[data-testid=stHeader] { background: none; pointer-events: none; }
[data-testid=stToolbar] { pointer-events: none; }
[data-testid=stMainMenu], [data-testid=stStatusWidget] { pointer-events: auto; }
[data-testid=stCaptionContainer] { opacity: 0.8; }
[class*=st-key-handed-] { display: none; }
.st-key-navigation { padding-right: 1.5rem; }
/* An error stays in sight for as long as the part of the page that it belongs to does. */
[data-testid=stElementContainer]:has([data-testid=stAlertContentError]) {
  position: sticky; top: 0.5rem; bottom: 0.5rem; z-index: 5; backdrop-filter: blur(40px); border-radius: 0.5rem;
}
h1 { padding: 0 0 0.6rem !important; }
</style>"""
# A tab that was handed to a participant goes back to their visit, as after the browser's Back button.
_BACK_TO_VISIT = """<script>(() => {
  const leave = () => {
    const held = JSON.parse(sessionStorage.getItem("tcc-visit"));
    if (!held) return;
    document.body.hidden = true;
    location.replace(held.base);
  };
  leave();
  if (!window.tccBackToVisit) window.addEventListener("pageshow", window.tccBackToVisit = leave);
})()</script>"""


def link(page: str, title: str | None = None, **query: str) -> None:
    path, icon = PAGES[page]
    with contextlib.suppress(StreamlitAPIException):  # a page that is run by itself has no others
        st.page_link(path, label=title or page, icon=f":material/{icon}:", query_params=query or None)


def go_to(page: str) -> None:
    st.switch_page(PAGES[page][0])


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Once the next click has come, Streamlit ends a callback at its next use of the session state, and never repeats
    it. A recording that had just been sent would be lost. There is no public switch for that.
    """
    context = get_script_run_ctx()
    fields = vars(context.session_state) if context else {}
    check_for_clicks = fields.get("_yield_callback")
    fields["_yield_callback"] = lambda: None
    try:
        yield
    finally:
        fields["_yield_callback"] = check_for_clicks


def _show_fault(text: str) -> None:
    st.error(plain(text), icon=":material/error:")


def callback(function: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """Give every widget its callback through this. One that raised would stop the whole page from being drawn.

    Its fault is shown here, and so beside its widget, when the page is next drawn.
    """
    control = function.__qualname__, [each for each in arguments if isinstance(each, str | int | Path)]
    if st.session_state.get("callback-fault", [None])[0] == control:
        _show_fault(st.session_state.pop("callback-fault")[1])

    def call() -> None:
        login.note_request(st.context.headers)
        with _uninterrupted():
            try:
                function(*arguments)
            except Exception as error:
                st.session_state["callback-fault"] = control, explain(error)

    return call


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """A fault inside costs only this part of the page."""
    try:
        yield
    except Exception as error:
        _show_fault(explain(error))


def is_arrival() -> bool:
    """Whether the page has just been opened, and is not being drawn again."""
    return bool(st.session_state.get("is-arrival"))


def lead_on(page: str, title: str, **query: str) -> None:
    """Say beside the page's title what comes next."""
    with st.session_state["next-step"]:
        link(page, title, **query)


def _heading(title: str) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        st.title(title, anchor=False, width="content")
        st.session_state["next-step"] = st.container(width="content")
    if title in _NEXT:
        following, words, query = _NEXT[title]
        lead_on(following, words, **query)


@contextlib.contextmanager
def page(title: str) -> Iterator[None]:
    # The tab's icon is an emoji, since a Material one would be fetched from Google.
    st.set_page_config(f"{title} · TCC Workbench" if title in PAGES else title, "🎙️", "wide")
    tabs.register()
    login.note_request(st.context.headers)
    st.html(_STYLE)
    with st.container(horizontal=True, vertical_alignment="center", key="navigation"):
        for name in PAGES:
            link(name)
        st.badge("For research, never diagnosis", color="gray")
        scripts = _BACK_TO_VISIT + address.SCRIPT + tabs.cookie_script() + once.SCRIPT + decimal_comma.SCRIPT
        st.html(scripts, unsafe_allow_javascript=True, width="content")
    _heading(title)
    st.session_state["is-arrival"], st.session_state["page"] = st.session_state.get("page") != title, title
    address.begin(is_arrival())
    top = st.container()
    with guarded():
        yield
    with top:
        for refusal in address.end():
            st.warning(plain(refusal), icon=":material/link_off:")
        if fault := st.session_state.pop("callback-fault", None):  # its control has gone
            _show_fault(fault[1])
            st.toast(plain(fault[1]), icon=":material/error:", duration="long")
