"""Softmax against kernel attention by length. The result is stored for the Evaluation page."""

import itertools
import json
from functools import partial
from pathlib import Path

from benchmarks.harness import ROOT, alternate, apart, hardware, seconds
from benchmarks.speed import our_forward

STEPS = (225, 450, 900, 1800, 3600, 7200, 14400)
KINDS = ("softmax, explicit", "softmax, fused", "kernel")


def _measure(kind: str) -> list[dict[str, object]]:
    """One layer's attention on one sequence. At 14,400 steps the explicit form takes 7 GB."""
    import torch
    from torch.profiler import ProfilerActivity, profile

    from tcc_core.hardware import reuse_memory
    from tcc_core.models import attention

    def explicit(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
        return attention.softmax_weights(query, key) @ value

    reuse_memory(largest_mb=32)
    function = (explicit, attention.softmax_attention, attention.kernel_attention)[KINDS.index(kind)]
    rows: list[dict[str, object]] = []
    for steps in STEPS:
        work = partial(function, *torch.randn(3, 1, 4, steps, 10))
        with profile(activities=[ProfilerActivity.CPU], profile_memory=True) as profiled:
            work()
        assert profiled.profiler
        events = sorted(profiled.profiler.kineto_results.events(), key=lambda event: event.start_ns())
        peak = max(itertools.accumulate(event.nbytes() for event in events if event.name() == "[memory]"))
        ms = 1000 * seconds(work, 3 if steps > 2000 and kind != "kernel" else 51, warm_ups=0)
        rows.append({"attention": kind, "steps": steps, "ms": round(ms, 3), "megabytes": round(peak / 1e6, 3)})
    return rows


def run(scratch: Path) -> None:
    rows = [row for kind in KINDS for row in apart(partial(_measure, kind))]
    kernel, softmax = alternate(partial(our_forward, "tcc-kernel"), partial(our_forward, "tcc-softmax"))
    whole = {"kernel": round(1000 * kernel, 1), "softmax": round(1000 * softmax, 1)}
    document = {"hardware": hardware(), "whole_model_ms": whole, "rows": rows}
    (ROOT / "assets" / "attention_cost.json").write_text(json.dumps(document, indent=1) + "\n")
    for row in rows:
        print("Attention: {attention}, {steps} steps: {ms} ms, {megabytes} MB".format_map(row))
    print(f"Whole model on 32 segments, in ms: {whole}")
