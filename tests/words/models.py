"""The two small pretrained models that the tests of words use. `python -m tests.words.models` fetches them."""

import os

import pytest

from tcc_core.errors import TccError
from tcc_core.features.words.model_files import RECOGNISER, SENTENCE_ENCODER

TINY, MINI = "openai/whisper-tiny", "sentence-transformers/all-MiniLM-L6-v2"
KINDS = {TINY: RECOGNISER, MINI: SENTENCE_ENCODER}


def required(name):
    """Its folder. The tests themselves open no connection."""
    if (folder := KINDS[name].find(name)) is None:
        stop = pytest.fail if os.environ.get("TCC_REQUIRE_MODELS") else pytest.skip
        stop(f"This needs {name}: fetch it with `make models`.")
    return folder


if __name__ == "__main__":
    for name, kind in KINDS.items():
        try:
            kind.need(name, may_download=True)
        except TccError as error:
            raise SystemExit(str(error)) from None
