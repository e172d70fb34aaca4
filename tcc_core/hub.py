"""Fetching a file from the model hub, which the workbench does only when it is asked to."""

import os
from pathlib import Path
from typing import Any

from tcc_core.progress import Progress


def fetch(name: str, file: str, progress: Progress, revision: str | None = None, into: Path | None = None) -> Path:
    """Into the hub's cache, or into a folder. It raises whatever the hub's client does."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": False, "file": nowhere})

        def display(self, *args: Any, **options: Any) -> None:
            progress(min(self.n / (self.total or float("inf")), 1), f"Downloaded {self.n / 1e6:.0f} MB of {name}")

    with open(os.devnull, "w") as nowhere:
        return Path(hf_hub_download(name, file, revision=revision, local_dir=into, tqdm_class=Bar))
