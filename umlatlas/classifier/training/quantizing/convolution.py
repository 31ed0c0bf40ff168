"""One convolution, and its weights in bytes."""

from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper
from torch import Tensor
from torch.nn import functional

from umlatlas.classifier.training.quantizing.graph import Graph, Value, some_of

OVER_A_CHANNEL = (0, 2, 3)
_LANES, _MOST_SAMPLES = 16, 20_000
_MOST_LEVEL = 64
"""On processors without VNNI, two products of a byte and a weight must add up within 16 bits."""


class Convolution:
    def __init__(self, node: onnx.NodeProto, weights: dict[str, NDArray[Any]], inputs: int, is_widened: bool) -> None:
        """Channels are added, all zero, to match `inputs` and to fill the lanes."""
        self._attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        weight, bias = (torch.tensor(weights[name]) for name in node.input[1:])
        self._is_depthwise = self._attributes["group"] > 1
        self._attributes["group"] = inputs if self._is_depthwise else 1
        more = -len(weight) % _LANES * is_widened
        self.weight = functional.pad(
            weight, (0, 0, 0, 0, 0, 0 if self._is_depthwise else inputs - weight.shape[1], 0, more)
        )
        self.bias = functional.pad(bias, (0, more)).view(1, -1, 1, 1)

    def of(self, values: Tensor, weight: Tensor) -> Tensor:
        strides, pads, groups = (self._attributes[name] for name in ("strides", "pads", "group"))
        return functional.conv2d(values, weight, None, strides, pads[:2], 1, groups)

    def write(self, graph: Graph, *inputs: str) -> str:
        return graph.add("Conv", *inputs, **self._attributes)

    def rounded(self, graph: Graph, given: Value, exact: Tensor, gain: Tensor) -> Value:
        """Each channel is fitted to the exact one in scale and mean, since errors that lean one way compound."""
        assert given.step
        held = given.rounded / given.gain
        weight = self.weight * (given.gain.transpose(0, 1) if self._is_depthwise else given.gain) / gain.transpose(0, 1)
        steps = (weight.abs().amax((1, 2, 3), keepdim=True) / (127 if self._is_depthwise else _MOST_LEVEL)).clamp(
            min=1e-6
        )
        is_mixing = not self._is_depthwise and held.shape[2] > 1
        levels = _compensated(weight / steps, held) if is_mixing else (weight / steps).round()
        sums, wanted = self.of(held, levels * steps), exact / gain
        varying = wanted - wanted.mean(OVER_A_CHANNEL, keepdim=True)
        slope = (varying * sums).mean(OVER_A_CHANNEL, keepdim=True) / varying.square().mean(
            OVER_A_CHANNEL, keepdim=True
        )
        slope = slope.nan_to_num(1).clamp(0.9, 1.1)
        sums, steps = sums / slope, steps.flatten() / slope.flatten()
        lacking, bias_steps = (wanted - sums).mean(OVER_A_CHANNEL), steps * given.step
        bias = (lacking / bias_steps).round().clamp(-(2**30), 2**30)
        integers = graph.integers(levels, np.int8, steps), graph.integers(bias, np.int32, bias_steps)
        sums += (bias * bias_steps).view(1, -1, 1, 1)
        return Value(self.write(graph, given.name, *integers), exact, sums.mul_(gain), gain)


def _compensated(weight: Tensor, inputs: Tensor) -> Tensor:
    """Rounds the columns of a 1 x 1 convolution in turn, and moves the rest to cancel the error (GPTQ)."""
    covariance = some_of(inputs.movedim(1, -1).flatten(0, 2), _MOST_SAMPLES).T.cov().double()
    covariance += torch.eye(len(covariance)) * covariance.diag().mean() / 100
    spread, columns = torch.linalg.cholesky(covariance.inverse(), upper=True), weight.flatten(1).T.double()
    for at, column in enumerate(columns):
        levels = column.round().clamp(-_MOST_LEVEL, _MOST_LEVEL)
        columns[at + 1 :] -= spread[at, at + 1 :, None] * (column - levels) / spread[at, at]
        columns[at] = levels
    return columns.T.float()[:, :, None, None]
