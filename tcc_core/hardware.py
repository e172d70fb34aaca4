"""Choosing a device, and getting the most from a processor."""

import ctypes
import platform

import torch

from tcc_core.errors import TccError


def pick_device(name: str = "auto") -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, found in present.items() if found)
    if not present.get(name):
        usable = ", ".join(kind for kind, found in present.items() if found)
        raise TccError(f"There is no “{name}” device here: choose auto, {usable}.")
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """True only where the hardware computes in it. Emulation is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def reuse_memory(largest_mb: int | None = None) -> None:
    """Have glibc keep freed blocks, for the rest of this process.

    By default it returns each large tensor to the system, and faulting the pages back in costs a third
    of a training step. Scoring needs only small blocks kept, which leaves a server's memory bounded.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    trim_threshold, mmap_threshold, mmap_max = -1, -3, -4  # from <malloc.h>
    mallopt = ctypes.CDLL(None).mallopt
    if largest_mb is None:
        mallopt(mmap_max, 0)
        mallopt(trim_threshold, 2**31 - 1)
    else:
        mallopt(mmap_threshold, largest_mb * 2**20)
        mallopt(trim_threshold, 8 * largest_mb * 2**20)
