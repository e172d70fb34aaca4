"""What the app serves beside its pages: a visit's screens, and the way in for a recorder's sound."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from urllib.parse import quote

import streamlit as st
from starlette.requests import Request
from starlette.routing import BaseRoute, Mount
from streamlit import cli_util
from streamlit.web.server import server_util

from tcc_core.screens import serving
from tcc_core.screens.messages import Reply, Sent
from tcc_ui import network


def _address(path: str) -> str:
    return "/" + "/".join(filter(None, [st.get_option("server.baseUrlPath").strip("/"), path]))


def screens_address(cohort_name: str) -> str:
    return _address(f"visits/{quote(cohort_name)}/")


def recorder_address() -> str:
    return _address("recorder/")


def _record(_: Request, sent: Sent) -> Reply:
    from tcc_ui.analyze import simple_recorder  # it loads what only Analyze needs

    return simple_recorder.reply(sent)


def routes() -> list[BaseRoute]:
    guards = serving.guards(st.get_option("server.allowedHosts") or ["*"])
    screens = serving.routes(lambda request: request.path_params["cohort"])
    recorder = [serving.json_route("/take", _record), *serving.sound_routes()]
    return [
        Mount(_address("visits/{cohort}"), routes=screens, middleware=guards),
        Mount(_address("recorder"), routes=recorder, middleware=guards),
    ]


def _open_browser() -> None:
    """Streamlit does this for a plain script, and not for an app that has routes of its own."""
    host = server_util.get_display_address(st.get_option("server.address") or "localhost")
    cli_util.open_browser(server_util.get_url(host))


@contextlib.asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    network.stop_address_lookups()
    if not st.get_option("server.headless"):
        asyncio.get_running_loop().call_later(0.2, _open_browser)
    async with serving.sweeping(app):
        yield
