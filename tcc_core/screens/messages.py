"""What a browser sends, and what it is sent."""

import datetime
import re

import jinja2
from markupsafe import Markup
from pydantic import BaseModel

from tcc_core.records.sittings import Microphone

Reply = dict[str, object]
_PHONE_NUMBER = re.compile(r"(\+?(?:\(\d+\) ?)?\d(?:[ \u00a0()./–-]{0,2}\d){4,})")


def _with_phone_numbers(text: str) -> Markup:
    """In text that runs from right to left, a number's groups of digits would be shown in reverse order."""
    parts = _PHONE_NUMBER.split(text)
    return Markup().join(
        Markup('<bdi dir="ltr">{}</bdi>').format(part) if place % 2 else part for place, part in enumerate(parts)
    )


def _local_time(at: str) -> str:
    return f"{datetime.datetime.fromisoformat(at).astimezone():%Y-%m-%d at %H:%M}"


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("tcc_core.screens"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"local_time": _local_time, "with_phone_numbers": _with_phone_numbers}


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
