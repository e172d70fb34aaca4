"""The product's own paths against the plain recipe. The parent process imports no torch."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import alternate, apart, seconds, speech, speech_file


def _segments() -> np.ndarray:
    return speech(32 * 9 / 60).reshape(32, -1) / np.float32(32768)


def plain_step() -> float:
    """Without augmentation, which ours pays for."""
    import torch

    from benchmarks.plain import PlainTCC

    model, x, y = PlainTCC(), torch.randn(32, 900, 40), torch.arange(32) % 2
    optimiser = torch.optim.Adam(model.parameters(), 0.0005)

    def step() -> None:
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(x), y).backward()
        optimiser.step()

    return seconds(step, 4)


def our_step(scratch: Path, bfloat16: bool) -> float:
    from safetensors.numpy import save_file

    from tcc_core import hardware
    from tcc_core.evaluation.class_target import ClassTarget
    from tcc_core.features.mfcc import mfcc
    from tcc_core.models.tcc import TCC
    from tcc_core.records.scales import Labels
    from tcc_core.records.settings import Settings
    from tcc_core.storage.tensorfile import MappedRows
    from tcc_core.training.dataset import Dataset
    from tcc_core.training.fit import Trainer

    save_file({"mfcc": mfcc(_segments())}, path := scratch / "visit.safetensors")
    every = np.arange(64)
    target, features = ClassTarget(Labels(negative="no", positive="yes")), {"mfcc": [MappedRows(path, "mfcc")] * 2}
    data = Dataset(target, {}, features, np.arange(2), np.zeros(2), every // 32, every % 32, np.full(64, 900))
    hardware.reuse_memory()
    trainer = Trainer(TCC("kernel"), data, every, Settings(), "cpu")
    trainer.bfloat16 &= bfloat16
    return seconds(trainer.step, 9, warm_ups=3)


def plain_forward() -> float:
    import torch

    from benchmarks.plain import PlainTCC

    with torch.inference_mode():
        return seconds(partial(PlainTCC().eval(), torch.randn(32, 900, 40)), 5)


def our_forward(name: str = "tcc-kernel") -> float:
    from tcc_core import hardware
    from tcc_core.features.mfcc import mfcc
    from tcc_core.models import checkpoint

    hardware.reuse_memory(largest_mb=32)
    return seconds(partial(checkpoint.load(name, "cpu").model.predict, {"mfcc": mfcc(_segments())}), 11)


def plain_mfcc() -> float:
    from benchmarks.plain import mfcc

    segments = _segments()
    return seconds(lambda: [mfcc(segment) for segment in segments], 11)


def our_mfcc() -> float:
    from tcc_core import hardware
    from tcc_core.features.mfcc import mfcc

    hardware.reuse_memory(largest_mb=32)
    return seconds(partial(mfcc, _segments()), 21)


def plain_file(short: Path, long: Path) -> float:
    from benchmarks.plain import PlainTCC, score_file

    model = PlainTCC().eval()
    score_file(short, model)  # imports and librosa's compilation
    return seconds(partial(score_file, long, model), 1, warm_ups=0)


def our_file(short: Path, long: Path) -> float:
    from tcc_core import hardware, score

    hardware.reuse_memory(largest_mb=32)  # as the command does
    score(short, device="cpu")
    return seconds(partial(score, long, device="cpu"), 1, warm_ups=0)


def arithmetic() -> dict[str, float]:
    """Operations in the model's matrix products and convolutions, and the rate of one large product."""
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    from benchmarks.plain import PlainTCC
    from tcc_core import hardware

    hardware.reuse_memory()
    with FlopCounterMode(display=False) as counter:
        out = PlainTCC()(torch.randn(2, 900, 40))
        found = {"forward": 16.0 * counter.get_total_flops()}
        out.sum().backward()
        found["step"] = 16.0 * counter.get_total_flops()
    for kind in ["float32"] + ["bfloat16"] * hardware.has_bfloat16(torch.device("cpu")):
        x = torch.randn(2048, 2048).to(getattr(torch, kind))
        found[kind] = 2 * 2048**3 / seconds(partial(torch.mm, x, x), 7)
    return found


def run(scratch: Path) -> None:
    counted = apart(arithmetic)
    kinds = [kind for kind in ("bfloat16", "float32") if kind in counted]
    print("Matrix multiplication:", ", ".join(f"{counted[kind] / 1e9:.0f} GFLOP/s in {kind}" for kind in kinds))

    def report(work: str, plain: float, ours: float, operations: float = 0, kind: str = "float32") -> None:
        share = f", {operations / ours / counted[kind]:.0%} of the matrix rate" if operations else ""
        print(f"{work}: plain {plain:.3f} s, ours {ours:.4f} s, {plain / ours:.1f}x{share}", flush=True)

    plain, *steps = alternate(plain_step, *(partial(our_step, scratch, kind == "bfloat16") for kind in kinds))
    for kind, ours in zip(kinds, steps, strict=True):
        report(f"Training step, {kind}", plain, ours, counted["step"], kind)
    plain, ours = alternate(plain_forward, our_forward)
    report("Forward pass of 32", plain, ours, counted["forward"])
    plain, ours = alternate(plain_mfcc, our_mfcc)
    # A real FFT of 512 points takes about 2.5 n log2 n operations. Then come the mel filters and the DCT.
    report("MFCCs of 32", plain, ours, 32 * 900 * (2.5 * 512 * 9 + 2 * 257 * 64 + 2 * 64 * 40))
    files = speech_file(scratch / "short.wav", 0.5), speech_file(scratch / "hour.wav", 60)
    plain, ours = alternate(partial(plain_file, *files), partial(our_file, *files))
    report("One hour, file to scores", plain, ours)
