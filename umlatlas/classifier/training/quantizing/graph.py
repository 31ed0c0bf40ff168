"""The new graph as it is written, with what each of its tensors holds for a batch of real pictures."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor

_SAMPLE = 2_000_000


@dataclass(frozen=True)
class Value:
    """The tensor `name` holds `rounded / gain`, in multiples of `step` unless that is None."""

    name: str
    exact: Tensor
    """What the original network has in its place."""
    rounded: Tensor
    gain: Tensor
    """One for each channel, so that each fills the range. The next convolution's weights undo it."""
    step: float | None = None


class Graph:
    """ONNX Runtime fuses an operator between DequantizeLinear and QuantizeLinear into one on integers."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def constant(self, values: Any, kind: type = np.float32) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(values).astype(kind), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [name := f"t{len(self.nodes)}"], **attributes))
        return name

    def integers(self, values: Tensor, kind: type, steps: Tensor | float) -> str:
        zeros = self.constant(np.zeros(np.shape(steps)), kind)
        return self.add("DequantizeLinear", self.constant(values, kind), self.constant(steps), zeros, axis=0)

    def in_bytes(self, value: Value, low: float | None = None, high: float | None = None) -> Value:
        """Between those bounds, or the ones that lose least."""
        held = value.rounded / value.gain
        step, zero = _grid(low, high) if low is not None and high is not None else _best_grid(held, low)
        grid = self.constant(step), self.constant(zero, np.uint8)
        name = self.add("DequantizeLinear", self.add("QuantizeLinear", value.name, *grid), *grid)
        return Value(name, value.exact, _on_grid(held, step, zero).mul_(value.gain), value.gain, step)


def some_of(rows: Tensor, most: int) -> Tensor:
    """Not every nth, which can miss the edges of every picture."""
    return rows if len(rows) <= most else rows[np.random.default_rng(0).integers(len(rows), size=most)]


def _grid(low: float, high: float) -> tuple[float, int]:
    return (step := (high - low) / 255), math.ceil(-low / step)


def _on_grid(values: Tensor, step: float, zero: int) -> Tensor:
    return (values / step).round_().clamp_(-zero, 255 - zero).mul_(step)


def _best_grid(values: Tensor, low: float | None) -> tuple[float, int]:
    """By the cubes of the errors: the rare large values are strokes, and count for more than their share."""
    sample = some_of(values.flatten(), _SAMPLE).clamp(min=-torch.inf if low is None else low)
    least, most = min(float(values.min()), 0), float(values.max())
    grids = [_grid(least * share if low is None else low, most * share) for share in np.geomspace(0.4, 1.1, 12)]
    return min(grids, key=lambda grid: float((_on_grid(sample, *grid) - sample).abs().pow(3).mean()))
