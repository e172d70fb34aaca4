import pytest

from tests.importers.tables import preview_of
from tests.speech import CASES, write


@pytest.fixture
def preview(tmp_path):
    """Previews open no audio, so the recordings are empty."""

    def preview(content, files=("audio/007.wav", "audio/010.wav", "audio/011.wav"), suffix=".csv", **options):
        for name in files:
            write(tmp_path / name, b"")
        return preview_of(write(tmp_path / f"table{suffix}", content), **options).cohort

    return preview


@pytest.fixture
def read(preview):
    """A table that has no recordings yet. A name without a line break is one of the cases."""

    def read(content, **options):
        return preview(content if "\n" in content else (CASES / f"{content}.csv").read_bytes(), (), **options)

    return read
