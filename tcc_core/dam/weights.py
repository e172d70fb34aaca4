"""Installing DAM, and loading it. No code is downloaded, and its file is read once, as plain tensors."""

import functools
import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import torch

from tcc_core import hardware, hub, workspace
from tcc_core.dam import facts
from tcc_core.dam.facts import DamCard
from tcc_core.dam.network import CHUNK, DamNetwork, log_mel, merged_weights
from tcc_core.errors import TccError
from tcc_core.progress import Progress, silent
from tcc_core.storage import tensorfile

BFLOAT16_TOLERANCE = 0.01
"""Half of what a value may move, since one sample stands for all recordings."""


@dataclass(frozen=True, eq=False)
class Dam:
    card: DamCard
    network: DamNetwork
    device: torch.device
    name: str = facts.NAME

    @torch.inference_mode()
    def embed(self, chunks: Iterable[np.ndarray], bfloat16: bool) -> np.ndarray:
        """A row for each chunk of 30 s. They are taken one at a time."""
        rows = []
        for chunk in chunks:
            mel = log_mel(torch.from_numpy(chunk))[None]
            with hardware.exclusive(self.device), torch.autocast(self.device.type, torch.bfloat16, enabled=bfloat16):
                rows.append(self.network.embed(mel.to(self.device))[0].cpu().numpy())
        return np.stack(rows)

    @torch.inference_mode()
    def outputs(self, embeddings: np.ndarray) -> np.ndarray:
        """(rows, outputs), in the order of `facts.OUTPUTS`."""
        with hardware.exclusive(self.device):
            return self.network(torch.tensor(embeddings, dtype=torch.float32, device=self.device)).cpu().numpy()

    def bfloat16_shift(self) -> float:
        """How far bfloat16 moves a value of these very weights, on a bundled sample."""
        chunk = soundfile.read(workspace.ASSETS / "samples" / "synthetic-man.flac", CHUNK, dtype="float32")[0]
        exact, rounded = (self.outputs(self.embed([chunk], bfloat16)) for bfloat16 in (False, True))
        return float(np.abs(exact - rounded).max())

    @functools.cached_property
    def uses_bfloat16(self) -> bool:
        return hardware.has_bfloat16(self.device) and self.bfloat16_shift() < BFLOAT16_TOLERANCE


def install(source: Path, progress: Progress = silent) -> DamCard:
    """From the makers' file. An earlier copy is replaced only by a whole one."""
    if not source.is_file():
        raise TccError(f"There is no file {source}.")
    progress(0, "Checking the weights")
    try:
        weights = merged_weights(torch.load(source, "cpu", weights_only=True))
        DamNetwork(weights)
    except Exception as error:  # torch's reader fails in many ways on a file of another kind
        raise TccError(
            f"{source.name} is not DAM's {facts.FILE_NAME}, or is incomplete, so nothing was installed."
        ) from error
    if not all(value.isfinite().all() for value in weights.values()):
        raise TccError(f"{source.name} holds weights that are not numbers, so nothing was installed.")
    progress(0.5, "Storing the weights")
    with source.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    card = DamCard(source_bytes=source.stat().st_size, source_sha256=digest)
    workspace.write(facts.path(), tensorfile.encode(card, {name: value.numpy() for name, value in weights.items()}))
    return card


def download(progress: Progress = silent) -> DamCard:
    """The pinned revision. What a killed download left behind goes at the next try."""
    with workspace.lock("dam"):
        scratch = workspace.folder("models", "downloading")
        try:
            try:
                fetched = hub.fetch(facts.HUB_NAME, facts.FILE_NAME, progress, facts.REVISION, scratch)
            except Exception as error:  # the hub's client has no common base for network and disk faults
                raise TccError(
                    "DAM could not be downloaded from huggingface.co, so nothing was installed: connect and try "
                    f"again, or fetch {facts.FILE_NAME} of {facts.HUB_NAME} on another machine and give that file",
                    option="--from FILE",
                ) from error
            return install(fetched, progress)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@functools.lru_cache(1)
def _read(path: Path, stamp: tuple[int, int], device: torch.device) -> Dam:
    card, arrays = tensorfile.read(path, DamCard, "The installed copy of DAM")
    network = DamNetwork({name: torch.from_numpy(value) for name, value in arrays.items()})
    with hardware.exclusive(device):
        return Dam(card, network.to(device).eval(), device)


def load(device: str = "auto") -> Dam:
    if not facts.path().exists():
        raise TccError("DAM is not on this machine yet", "`tcc download dam` fetches it")
    status = facts.path().stat()
    return _read(facts.path(), (status.st_size, status.st_mtime_ns), hardware.pick_device(device))
