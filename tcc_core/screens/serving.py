"""The addresses of the screens. None of them gives out a stored file or any sound."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tcc_core import login
from tcc_core.errors import TccError, describe
from tcc_core.screens import uploads
from tcc_core.screens.messages import Reply, Sent, html
from tcc_core.storage import cohort_store

LOOPBACK = ("127.0.0.1", "localhost")
_SWEEP_S = 60
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_on(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, send_on)

    return wrapped


def guards(hosts: Sequence[str]) -> list[Middleware]:
    """A name that is not ours may belong to a foreign page that has pointed it at this machine."""
    return [Middleware(TrustedHostMiddleware, allowed_hosts=list(hosts), www_redirect=False), Middleware(_with_headers)]


def json_route(path: str, reply: Callable[[Request, Sent], Reply]) -> Route:
    """A foreign page cannot send JSON without the browser asking first, and it is never allowed to."""

    async def endpoint(request: Request) -> Response:
        if request.headers.get("content-type") != "application/json":
            return JSONResponse({"error": "Only JSON is taken."}, 415)
        login.note_request(request.headers)
        try:
            return JSONResponse(await run_in_threadpool(reply, request, Sent.model_validate_json(await request.body())))
        except ValidationError:
            return JSONResponse({"error": "The request cannot be read."}, 400)
        except (TccError, OSError) as error:
            return JSONResponse({"error": describe(error)}, 400)

    return Route(path, endpoint, methods=["POST"], max_body_size=uploads.LARGEST_BODY)


def sound_routes() -> list[BaseRoute]:
    """The scripts, and where they send sound."""
    return [
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        Route("/sound/{first:int}", uploads.receive, methods=["PUT"], max_body_size=uploads.LARGEST_BODY),
    ]


def routes(cohort_of: Callable[[Request], str]) -> list[BaseRoute]:
    """The screens' modules are imported at their first use, so that the app starts without them."""

    def desk(request: Request, sent: Sent) -> Reply:
        from tcc_core.screens import at_desk

        return at_desk.reply(cohort_of(request), sent)

    def visit(request: Request, sent: Sent) -> Reply:
        from tcc_core.screens import at_visit

        return at_visit.reply(cohort_of(request), sent)

    return [
        Route("/", lambda _: HTMLResponse(html("page"))),
        json_route("/desk", desk),
        json_route("/visit", visit),
        *sound_routes(),
    ]


@contextlib.asynccontextmanager
async def sweeping(_: object) -> AsyncIterator[None]:
    """While the server runs, sound that nobody has come back for leaves its memory."""

    async def sweep() -> None:
        while True:
            await asyncio.sleep(_SWEEP_S)
            uploads.drop_lapsed()

    sweeper = asyncio.create_task(sweep())
    yield
    sweeper.cancel()


def application(cohort_name: str, hosts: Sequence[str] = ()) -> Starlette:
    return Starlette(routes=routes(lambda _: cohort_name), middleware=guards([*LOOPBACK, *hosts]), lifespan=sweeping)


def serve(cohort_name: str, port: int, hosts: Sequence[str], say: Callable[[str], object]) -> None:
    """On loopback, until it is interrupted. `hosts` are the names under which a proxy offers it."""
    from tcc_core.visiting import protocols, takes

    protocols.usable_protocol(cohort_store.load(cohort_name))
    if wrong := [host for host in hosts if not host or set(host) & set("*/: ")]:
        raise TccError(f"“{wrong[0]}” is not a host's name: give one such as collect.example.org.")
    try:
        listener = socket.create_server((LOOPBACK[0], port))
    except (OSError, OverflowError) as error:
        raise TccError(f"Port {port} is taken or cannot be used: choose another", option="--port") from error
    with listener:
        takes.prepare()
        say(f"Collecting into {cohort_name} at http://{LOOPBACK[0]}:{listener.getsockname()[1]}. Ctrl+C stops it.")
        config = uvicorn.Config(application(cohort_name, hosts), log_level="warning", ws="none", server_header=False)
        # In a thread, since a notebook has an event loop running in its own.
        server = uvicorn.Server(config)
        with ThreadPoolExecutor(1) as pool, contextlib.suppress(KeyboardInterrupt):
            try:
                pool.submit(server.run, [listener]).result()
            finally:
                server.should_exit = True
