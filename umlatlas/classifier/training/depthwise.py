"""Faster gradients for depthwise convolutions on a CPU.

oneDNN has no fast backward pass for a stride of 2 or a kernel wider than 3, and those layers then take two thirds of
a MobileNet's training time. Both gradients can be had from the cases that it does fast.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, pad
from torch.nn.grad import conv2d_weight

_WIDEST_FAST_KERNEL = 3


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, stride: int) -> Tensor:
        ctx.save_for_backward(inputs, weight)
        ctx.stride = stride
        return conv2d(inputs, weight, None, stride, weight.shape[-1] // 2, 1, len(weight))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        (inputs, weight), stride = ctx.saved_tensors, ctx.stride
        channels, size = len(weight), weight.shape[-1]
        gradient = spread = gradients[0].contiguous(memory_format=torch.channels_last)
        if stride > 1:
            spread = torch.zeros_like(inputs)
            spread[:, :, ::stride, ::stride] = gradient
        of_inputs = conv2d(spread, weight.flip(2, 3), None, 1, size // 2, 1, channels)

        padded, strips = pad(inputs, [size // 2] * 4), []
        last_row, last_column = ((side - 1) * stride for side in gradient.shape[2:])
        for left in range(0, size, _WIDEST_FAST_KERNEL):
            width = min(_WIDEST_FAST_KERNEL, size - left)
            seen = padded[:, :, : last_row + size, left : left + last_column + width]
            seen = seen.contiguous(memory_format=torch.channels_last)
            strips.append(conv2d_weight(seen, (channels, 1, size, width), gradient, stride, 0, 1, channels))  # type: ignore[no-untyped-call]
        return of_inputs, torch.cat(strips, 3), None


class _Depthwise(nn.Conv2d):
    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.training and inputs.is_cpu):
            return super().forward(inputs)
        return _Convolution.apply(inputs, self.weight.to(inputs.dtype), self.stride[0])  # type: ignore[no-any-return]


def speed_up_depthwise(network: nn.Module) -> None:
    for layer in network.modules():
        if type(layer) is not nn.Conv2d or not layer.groups == layer.in_channels == layer.out_channels > 1:
            continue
        size, stride = layer.kernel_size[0], layer.stride[0]
        geometry = (layer.kernel_size, layer.stride, layer.padding, layer.dilation, layer.bias)
        is_plain = size % 2 and geometry == ((size, size), (stride, stride), (size // 2, size // 2), (1, 1), None)
        if is_plain and (stride > 1 or size > _WIDEST_FAST_KERNEL):
            layer.__class__ = _Depthwise
