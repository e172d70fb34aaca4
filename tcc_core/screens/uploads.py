"""Sound on its way from a browser. It comes while the person speaks, so that little is left to send when they stop.

It is held in memory alone. The browser keeps its copy, and sends it again if the server has lost its own.
"""

import io
import secrets
import threading
import time

import numpy as np
import soundfile
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from tcc_core.errors import TccError
from tcc_core.visiting.space import SAMPLE_BYTES

_RATES_HZ = range(8000, 192_001)
_SPARE_S = 2
LARGEST_BODY = 2**21
_KEPT_S = 600


class Upload:
    """Mono samples as little-endian float32."""

    def __init__(self, rate_hz: int, most_s: float) -> None:
        if rate_hz not in _RATES_HZ:
            raise TccError(f"The browser records at {rate_hz} Hz, which cannot be used.")
        self.name, self.rate_hz = secrets.token_urlsafe(24), rate_hz
        self._most_bytes = round((most_s + _SPARE_S) * rate_hz) * SAMPLE_BYTES
        self._data, self._lock = bytearray(), threading.Lock()
        self.heard_at = time.monotonic()

    @property
    def samples(self) -> int:
        return len(self._data) // SAMPLE_BYTES

    def add(self, first: int, piece: bytes) -> None:
        """A piece that does not follow on, as when one is sent twice, is passed over."""
        with self._lock:
            if len(piece) % SAMPLE_BYTES or first * SAMPLE_BYTES + len(piece) > self._most_bytes:
                raise TccError("The sound is longer than it may be, or is not made of whole samples.")
            if first == self.samples:
                self._data += piece
                self.heard_at = time.monotonic()

    def wav(self) -> bytes:
        """With every sample as the browser gave it."""
        file = io.BytesIO()
        with self._lock:
            soundfile.write(file, np.frombuffer(self._data, "<f4"), self.rate_hz, "FLOAT", format="WAV")
        return file.getvalue()


_open: dict[str, Upload] = {}
"""One for each owner, which is a token that only its screen knows."""


def begin(owner: str, rate_hz: int, most_s: float) -> Upload:
    _open[owner] = upload = Upload(rate_hz, most_s)
    return upload


def is_whole(owner: str, name: str, samples: int) -> bool:
    """Whether all that the browser has recorded is here."""
    upload = _open.get(owner)
    return upload is not None and (upload.name, upload.samples) == (name, samples)


def wav_of(owner: str) -> bytes:
    return _open[owner].wav()


def drop(owner: str) -> Upload | None:
    return _open.pop(owner, None)


def drop_lapsed() -> None:
    for owner, upload in list(_open.items()):
        if time.monotonic() - upload.heard_at > _KEPT_S:
            drop(owner)


async def receive(request: Request) -> Response:
    """Takes one piece, and says how many samples are there."""
    name = request.headers.get("x-upload")
    if (upload := next((each for each in list(_open.values()) if each.name == name), None)) is None:
        return JSONResponse({"samples": None})
    try:
        upload.add(request.path_params["first"], await request.body())
    except TccError as error:
        return JSONResponse({"error": error.sentence}, 400)
    return JSONResponse({"samples": upload.samples})
