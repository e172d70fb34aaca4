import pytest

from tests.handing import made


@pytest.fixture
def trial(tmp_path):
    return made.trial(tmp_path / "source")


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Call it to move to another machine's empty workspace."""

    def move(name="elsewhere"):
        monkeypatch.setenv("TCC_HOME", str(tmp_path / name))
        return tmp_path / name

    return move
