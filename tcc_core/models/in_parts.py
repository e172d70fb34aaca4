"""Training the convolution blocks on a processor, with the batch in parts of a few segments.

Over a whole batch, each stock layer waits for an image of 150 MB to pass through memory. Here a part goes through
several layers while it is in the cache. A batch norm of positive scale keeps values in order, so it may follow the
pooling, and only its statistics need the full images. They are still those of the whole batch.
"""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from tcc_core.models.layers import ConvBlock

_SEGMENTS_IN_PART = 8
_aten = torch.ops.aten


def _batch_statistics(moments: Sequence[tuple[Tensor, Tensor]], sizes: Sequence[int]) -> tuple[Tensor, Tensor]:
    """Each channel's mean and variance over the batch, from those of its parts."""
    means, variances = (torch.stack(each) for each in zip(*moments, strict=True))
    shares = means.new_tensor(sizes) / sum(sizes)
    mean = shares @ means
    return mean, shares @ (variances + (means - mean) ** 2)


class _Block(torch.autograd.Function):
    """One stream of a `ConvBlock`, but for its dropout. `own` is that stream's channels."""

    @staticmethod
    def forward(
        ctx: Any, block: Any, own: slice, weight: Tensor, bias: Tensor, scale: Tensor, shift: Tensor, *parts: Tensor
    ) -> tuple[Tensor, ...]:
        norm, ctx.pool, ctx.parts, ctx.weight = block.norm, block.pool, parts, weight
        ctx.images, ctx.pooled, ctx.places, moments = [], [], [], []
        for part in parts:
            image = F.conv2d(part, weight, bias, padding=1).relu_()
            moments.append(torch.batch_norm_update_stats(image, None, None, 0.0))
            pooled, places = F.max_pool2d(image, block.pool, return_indices=True)
            ctx.images.append(image)
            ctx.pooled.append(pooled)
            ctx.places.append(places)
        sizes = [image[:, 0].numel() for image in ctx.images]
        mean, variance = _batch_statistics(moments, sizes)
        ctx.count, ctx.mean, ctx.inverse_deviation = sum(sizes), mean, (variance + norm.eps).rsqrt()
        ctx.gain = scale * ctx.inverse_deviation
        norm.running_mean[own].lerp_(mean, norm.momentum)
        norm.running_var[own].lerp_(variance * ctx.count / (ctx.count - 1), norm.momentum)
        return tuple(F.batch_norm(pooled, mean, variance, scale, shift, eps=norm.eps) for pooled in ctx.pooled)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        of_shift = torch.stack([gradient.sum((0, 2, 3)) for gradient in gradients]).sum(0)
        products = [(gradient * pooled).sum((0, 2, 3)) for gradient, pooled in zip(gradients, ctx.pooled, strict=True)]
        of_scale = (torch.stack(products).sum(0) - of_shift * ctx.mean) * ctx.inverse_deviation
        # Through the mean and the variance, every value of an image also gets `offset + slope * value`.
        slope = -of_scale * ctx.gain * ctx.inverse_deviation / ctx.count
        offset = -of_shift * ctx.gain / ctx.count - slope * ctx.mean
        of_parts, of_weight, of_bias = [], torch.zeros_like(ctx.weight), torch.zeros_like(ctx.mean)
        window = [ctx.pool] * 2
        wanted = [ctx.needs_input_grad[-1], True, False]  # the convolution's own sum for its bias is slow
        for gradient, part, image, places in zip(gradients, ctx.parts, ctx.images, ctx.places, strict=True):
            of_pooled = gradient * ctx.gain[:, None, None]
            of_image = _aten.max_pool2d_with_indices_backward(of_pooled, image, window, window, 0, 1, False, places)
            of_image.addcmul_(image, slope[:, None, None]).add_(offset[:, None, None])
            _aten.threshold_backward(of_image, image, 0, grad_input=of_image)
            of_part, own_weight, _ = _aten.convolution_backward(
                of_image, part, ctx.weight, None, [1, 1], [1, 1], [1, 1], False, [0, 0], 1, wanted
            )
            of_parts.append(of_part)
            of_weight += own_weight
            of_bias += of_image.sum((0, 2, 3))
        return None, None, of_weight, of_bias, of_scale, of_shift, *of_parts


def suits(blocks: Sequence[ConvBlock], image: Tensor) -> bool:
    """Whether this is a training step on a processor, without bfloat16."""
    if image.device.type != "cpu" or torch.is_autocast_enabled("cpu") or not torch.is_grad_enabled():
        return False
    return all(block.norm.training and (block.norm.weight > 0).all() for block in blocks)


def _stream(blocks: Sequence[ConvBlock], image: Tensor, stream: int, streams: int) -> Tensor:
    """The streams go one by one, since a grouped convolution is slow to find its weights' gradient."""
    parts = list(image.split(_SEGMENTS_IN_PART))
    for block in blocks:
        assert block.conv.bias is not None
        channels = block.conv.out_channels // streams
        own = slice(stream * channels, (stream + 1) * channels)
        parameters = [each[own] for each in (block.conv.weight, block.conv.bias, block.norm.weight, block.norm.bias)]
        parts = [block.dropout(part) for part in _Block.apply(block, own, *parameters, *parts)]
    return torch.cat(parts)


def convolve(blocks: Sequence[ConvBlock], image: Tensor) -> Tensor:
    """What the blocks give in turn, with the same gradients and running statistics."""
    for block in blocks:
        block.norm.get_buffer("num_batches_tracked").add_(1)
    streams = blocks[-1].conv.groups
    return torch.cat([_stream(blocks, image, stream, streams) for stream in range(streams)], dim=1)
