"""What a browser sends, and what it is sent."""

import datetime

import jinja2
from pydantic import BaseModel

from tcc_core.records.sittings import Microphone

Reply = dict[str, object]
_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("tcc_core.screens"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)

_templates.filters["local_time"] = lambda at: f"{datetime.datetime.fromisoformat(at).astimezone():%Y-%m-%d at %H:%M}"


class Sent(BaseModel):
    """A button's action, with the fields of its form."""

    action: str = "show"
    token: str = ""
    """A staff pass at the desk, and the visit's token on a participant's screen."""
    mark: str = ""
    participant: str = ""
    visit: str = ""
    is_new: bool = False
    pin: str = ""
    again: str = ""
    option: int | None = None
    self_harm: str = ""
    """The option's words, if it tells of that."""
    microphone: Microphone | None = None
    rate_hz: int = 0
    upload: str = ""
    samples: int = 0


def html(template: str, **values: object) -> str:
    """Everything is escaped."""
    return _templates.get_template(f"{template}.html").render(**values)
