import copy

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.plain import PlainTCC
from tcc_core import TccError, hardware
from tcc_core.evaluation.class_target import ClassTarget
from tcc_core.models import attention, catalog, in_parts
from tcc_core.models.layers import ConvBlock, Dropout
from tcc_core.models.tcc import TCC


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def test_kernel_attention_equals_equation_10():
    q, k, v = torch.randn(3, 2, 4, 50, 10, dtype=torch.float64)
    similarity = torch.einsum("bhid,bhjd->bhij", nn.functional.elu(q) + 1, nn.functional.elu(k) + 1)
    weights = similarity / similarity.sum(-1, keepdim=True)
    torch.testing.assert_close(attention.kernel_attention(q, k, v), weights @ v)
    torch.testing.assert_close(attention.kernel_weights(q, k), weights)


def test_the_softmax_map_is_the_one_that_is_used():
    q, k, v = torch.randn(3, 2, 4, 50, 10)
    torch.testing.assert_close(attention.softmax_attention(q, k, v), attention.softmax_weights(q, k) @ v)


def test_kernel_attention_is_linear_in_length():
    def operations(steps):
        with FlopCounterMode(display=False) as counter:
            attention.kernel_attention(*torch.randn(3, 1, 4, steps, 10))
        return counter.get_total_flops()

    assert operations(800) == 8 * operations(100) > 0


@pytest.mark.parametrize("kind", ["softmax", "kernel"])
@pytest.mark.parametrize("heads", catalog.HEADS)
def test_attention_maps_come_per_layer_and_head(kind, heads):
    with torch.no_grad():
        maps = TCC(kind, heads).eval().attention({"mfcc": torch.randn(1, 900, 40)})
    assert maps.shape == (1, 4, heads, 225, 225)
    assert maps.min() >= 0
    torch.testing.assert_close(maps.sum(-1), torch.ones(1, 4, heads, 225))


def centred(count):
    x = torch.randn(count, 900, 40)
    return x - x.mean(1, keepdim=True)


def same_weights(kind):
    """The fast model, and the plain one with its weights."""
    fast, plain = TCC(kind), PlainTCC(kind)
    nn.init.normal_(fast.fusion.weight, std=0.02)
    plain.fusion.load_state_dict(fast.fusion.state_dict())
    for number, block in enumerate(fast.cnn):
        for values in (block.norm.weight, block.norm.bias, block.norm.running_mean, block.norm.running_var):
            nn.init.uniform_(values, 0.3, 1.2)
        for stream, cnn in enumerate(plain.cnns):
            for ours, theirs in ((block.conv, cnn[5 * number]), (block.norm, cnn[5 * number + 2])):
                theirs.load_state_dict({k: v.chunk(2)[stream] if v.ndim else v for k, v in ours.state_dict().items()})
    for ours, theirs in zip(fast.layers, plain.layers, strict=True):
        for a, b in (
            (ours.attention.project, theirs.qkv),
            (ours.expand, theirs.feed[0]),
            (ours.shrink, theirs.feed[3]),
        ):
            b.load_state_dict(a.state_dict())
    return fast, plain


@pytest.mark.parametrize("kind", ["softmax", "kernel"])
def test_the_fast_model_scores_as_the_plain_one(kind):
    fast, plain = same_weights(kind)
    x = centred(3)
    assert sum(p.numel() for p in fast.parameters()) == sum(p.numel() for p in plain.parameters()) == 239_538
    assert fast.eval().predict({"mfcc": x.numpy()}) == pytest.approx(
        plain.eval()(x).diff()[:, 0].detach().numpy(), abs=1e-4
    )


def test_the_fast_model_learns_as_the_plain_one():
    """In float64: in float32, PyTorch sums a channels-last batch's variance with an error of up to 1%."""
    fast, plain = (model.double() for model in same_weights("kernel"))
    for layer in (*fast.modules(), *plain.modules()):
        if isinstance(layer, Dropout | nn.Dropout):
            layer.eval()
    x, label = centred(4).double(), torch.tensor([0, 1, 1, 0])
    fast.loss({"mfcc": x}, label.float(), label, ClassTarget(None)).backward()
    nn.functional.cross_entropy(plain(x), label).backward()
    torch.testing.assert_close(fast.cnn[0].conv.weight.grad[16:], plain.cnns[1][0].weight.grad, atol=1e-6, rtol=1e-4)
    torch.testing.assert_close(
        fast.layers[0].expand.weight.grad, plain.layers[0].feed[0].weight.grad, atol=1e-6, rtol=1e-4
    )


@pytest.mark.parametrize(("streams", "segments", "seed"), [(2, 11, 0), (1, 3, 1), (2, 1, 2), (2, 16, 3)])
def test_training_in_parts_has_the_stock_layers_gradients_and_statistics(streams, segments, seed):
    torch.manual_seed(seed)
    fast = TCC(None, cnns=streams).cnn.double()
    for block in fast:
        block.dropout.eval()
        nn.init.uniform_(block.norm.weight, 0.3, 1.2)
        nn.init.normal_(block.norm.bias)
    stock = copy.deepcopy(fast)
    image = torch.randn(segments, 70, 40).double().unsqueeze(-1).permute(0, 3, 1, 2)
    assert in_parts.suits(list(fast), image)
    outputs = in_parts.convolve(list(fast), image), stock(image)
    aim = torch.randn_like(outputs[1])
    for output in outputs:
        (output * aim).sum().backward()
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(fast.state_dict(), stock.state_dict())
    torch.testing.assert_close(*([each.grad for each in model.parameters()] for model in (fast, stock)))
    fast[1].norm.weight.data[0] = -1
    assert not in_parts.suits(list(fast), image)


def test_pooling_early_is_skipped_where_a_scale_is_negative():
    block, x = ConvBlock(1, 4, pool=4, groups=1).eval(), torch.randn(2, 1, 30, 10)
    block.norm.weight.data[1] = -1
    with torch.no_grad():
        torch.testing.assert_close(block(x), nn.functional.max_pool2d(block.norm(block.conv(x).relu()), 4))


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropout, x = Dropout(0.3), torch.ones(20, 8, 50, 50).contiguous(memory_format=torch.channels_last)
    first, second = dropout(x), dropout(x)
    assert float((first == 0).float().mean()) == pytest.approx(0.3, abs=0.005)
    assert float(first.mean()) == pytest.approx(1, abs=0.01)
    assert not np.array_equal(first, second)


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_auto_takes_the_best_device_present(cuda, mps, expected, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(hardware, "agrees_with_cpu", lambda kind: True)
    assert hardware.pick_device("auto").type == expected
    with pytest.raises(TccError, match="no “tpu” device"):
        hardware.pick_device("tpu")


@pytest.mark.parametrize(("fault", "expected"), [("none", "mps"), ("wrong", "cpu"), ("raises", "cpu")])
def test_auto_takes_a_device_only_if_it_computes_as_the_processor_does(fault, expected, monkeypatch):
    on_cpu = hardware._probe

    def probe(device):
        values = on_cpu(torch.device("cpu"))
        if device.type != "cpu" and fault == "raises":
            raise RuntimeError("no kernel image is available")
        if device.type != "cpu" and fault == "wrong":
            values[-8:] *= 3  # the gradient of batch norm's scale
        return values

    monkeypatch.setattr(hardware, "accelerators", lambda: ["mps"])
    monkeypatch.setattr(hardware, "_probe", probe)
    monkeypatch.setattr(hardware, "agrees_with_cpu", hardware.agrees_with_cpu.__wrapped__)
    with torch.inference_mode():
        assert hardware.pick_device("auto").type == expected
    if fault != "none":
        with pytest.raises(TccError, match="failed a test calculation"):
            hardware.pick_device("mps")
