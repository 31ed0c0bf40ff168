"""Rounds a network layer by layer, beside the exact one, so that each layer can make up for those before it."""

from collections import defaultdict
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from torch import Tensor
from torch.nn import functional

from umlatlas.classifier.runtime import CPU
from umlatlas.classifier.training.quantizing.convolution import OVER_A_CHANNEL, Convolution
from umlatlas.classifier.training.quantizing.graph import Graph, Value
from umlatlas.classifier.training.saving import store_in_half_precision

_POOLS = ("ReduceMean", "GlobalAveragePool")
_ACTIVATIONS = {"Relu": functional.relu, "HardSwish": functional.hardswish, "HardSigmoid": functional.hardsigmoid}
_EXACT_CONVOLUTIONS = 3
"""The first have too few channels to gain, and would lose most."""
_LEAST_GAIN, _HEADROOM = 0.05, 1.15
_LEAST_RANGE = 10
"""Before a hard swish. A third of it must reach -3."""


@torch.no_grad()
def quantized(exact: onnx.ModelProto, views: NDArray[np.float32]) -> onnx.ModelProto:
    """Whatever comes after the last pooling stays in floating point."""
    model = _folded(exact)
    weights = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
    pooled = {node.output[0] for node in model.graph.node if node.op_type in _POOLS}
    for node in reversed(model.graph.node):
        pooled.update(node.input if node.output[0] in pooled else ())
    trunk = _Trunk([node for node in model.graph.node if node.output[0] in pooled], weights, torch.tensor(views))
    head, graph = [node for node in model.graph.node if node.output[0] not in pooled], trunk.graph
    shapes = {
        each.name: each.type.tensor_type.shape for each in onnx.shape_inference.infer_shapes(model).graph.value_info
    }
    for node in head:
        for at, name in enumerate(node.input):
            if name in weights:
                node.input[at] = graph.constant(weights[name], weights[name].dtype.type)
            elif name in pooled:
                node.input[at] = trunk.restored(name, channels=shapes[name].dim[1].dim_value)
    whole = helper.make_graph([*graph.nodes, *head], "8-bit", model.graph.input, model.graph.output, graph.constants)
    store_in_half_precision(whole)
    standard = [each for each in model.opset_import if not each.domain]
    result = helper.make_model(whole, opset_imports=standard, ir_version=model.ir_version)
    result.metadata_props.extend(model.metadata_props)
    return result


def _folded(exact: onnx.ModelProto) -> onnx.ModelProto:
    """With batch norm in the weights, and with hard swish, which ONNX Runtime spells out, in one piece again."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with TemporaryDirectory() as folder:
        options.optimized_model_filepath = f"{folder}/folded.onnx"
        onnxruntime.InferenceSession(exact.SerializeToString(), options, [CPU])
        model = onnx.load(options.optimized_model_filepath)
    gates = {node.output[0]: node for node in model.graph.node if node.op_type == "HardSigmoid"}
    for node in list(model.graph.node):
        if node.op_type == "Mul" and (gate := gates.get(node.input[1])) and gate.input[0] == node.input[0]:
            node.CopyFrom(helper.make_node("HardSwish", gate.input, node.output))
            model.graph.node.remove(gate)
    return model


class _Trunk:
    def __init__(self, nodes: list[onnx.NodeProto], weights: dict[str, NDArray[Any]], views: Tensor) -> None:
        self.graph, self._weights, self._convolutions = Graph(), weights, 0
        self._values = {"view": Value("view", views, views, torch.ones(1, 1, 1, 1))}
        self._users: dict[str, list[onnx.NodeProto]] = defaultdict(list)
        for node in nodes:
            for name in node.input:
                self._users[name].append(node)
        for node in (each for each in nodes if each.op_type not in _ACTIVATIONS):
            last = next((each for each in self._users[node.output[0]] if each.op_type in _ACTIVATIONS), node)
            self._values[last.output[0]] = self._layer(node, last)
            for name in self._values.keys() & node.input:
                if self._users[name][-1] is node and self._values[name].exact.shape[2] > 1:
                    del self._values[name]  # each is up to gigabytes

    def restored(self, name: str, channels: int) -> str:
        value, graph = self._values[name], self.graph
        lacking = graph.constant((value.exact - value.rounded).mean(0, keepdim=True))
        widened = graph.add("Add", graph.add("Mul", value.name, graph.constant(value.gain)), lacking)
        return graph.add("Slice", widened, *(graph.constant([each], np.int64) for each in (0, channels, 1)))

    def _layer(self, node: onnx.NodeProto, last: onnx.NodeProto) -> Value:
        self._convolutions += node.op_type == "Conv"
        is_exact = self._convolutions <= _EXACT_CONVOLUTIONS
        first, *others = (
            self._values[name] if is_exact else self._in_bytes(name) for name in node.input if name in self._values
        )
        if node.op_type == "Conv":
            return self._convolution(node, None if last is node else last, first)
        if node.op_type in _POOLS:
            exact, rounded = (each.mean((2, 3), keepdim=True) for each in (first.exact, first.rounded))
            name = self.graph.add("GlobalAveragePool", first.name)
        else:
            second, combine = others[0], getattr(torch, node.op_type.lower())
            exact, rounded = combine(first.exact, second.exact), combine(first.rounded, second.rounded)
            name = self.graph.add(node.op_type, first.name, second.name)
        value = Value(name, exact, rounded, first.gain)
        return value if is_exact else self.graph.in_bytes(value)

    def _in_bytes(self, name: str) -> Value:
        if (value := self._values[name]).step is None:
            gain = _gain_of(value.exact.abs())
            scaled = self.graph.add("Mul", value.name, self.graph.constant(1 / gain))
            self._values[name] = self.graph.in_bytes(replace(value, name=scaled, gain=gain))
        return self._values[name]

    def _convolution(self, node: onnx.NodeProto, activation: onnx.NodeProto | None, given: Value) -> Value:
        layer = Convolution(node, self._weights, given.exact.shape[1], is_widened=activation is not None)
        kind, before = activation and activation.op_type, layer.of(given.exact, layer.weight) + layer.bias
        exact, gain = _ACTIVATIONS[kind](before) if kind else before, torch.ones_like(layer.bias)
        if given.step is None:
            name = layer.write(self.graph, given.name, *map(self.graph.constant, (layer.weight, layer.bias.flatten())))
            return Value(self.graph.add(kind, name) if kind else name, exact, exact, gain)
        if kind == "HardSwish":
            return self._hard_swish(layer, given, before, exact)
        if kind == "HardSigmoid":
            layer.weight, before = layer.weight / 6, before / 6 + 0.5
        elif activation:  # a depthwise convolution can undo any gain, and another pays for it in its weights' range
            users = [each for each in self._users[activation.output[0]] if each.op_type == "Conv"]
            gain = _gain_of(exact) ** (
                1 if any(helper.get_node_attr_value(each, "group") > 1 for each in users) else 0.5
            )
        value = replace(layer.rounded(self.graph, given, before, gain), exact=exact)
        return self.graph.in_bytes(value, 0 if kind else None, 1 if kind == "HardSigmoid" else None)

    def _hard_swish(self, layer: Convolution, given: Value, before: Tensor, exact: Tensor) -> Value:
        """x times a gate. A depthwise convolution is the fastest way to the gate."""
        graph, highest = self.graph, (before.amax(OVER_A_CHANNEL, keepdim=True) * _HEADROOM).clamp(min=_LEAST_RANGE)
        top = float(highest.max())
        x = graph.in_bytes(layer.rounded(graph, given, before, gain := highest / top), -top / 3, top)
        assert x.step
        steps = gain.flatten() / (6 * 127)
        weight = graph.integers(torch.full((len(steps), 1, 1, 1), 127), np.int8, steps)
        bias = graph.integers((0.5 / (steps * x.step)).round(), np.int32, steps * x.step)
        linear = graph.add("Conv", x.name, weight, bias, group=len(steps))
        gate = graph.in_bytes(Value(linear, exact, x.rounded / 6 + 0.5, torch.ones(1)), 0, 1)
        return graph.in_bytes(
            Value(graph.add("Mul", x.name, gate.name), exact, x.rounded * gate.rounded, gain), -top / 24, top
        )


def _gain_of(values: Tensor) -> Tensor:
    highest = values.amax(OVER_A_CHANNEL, keepdim=True)
    return (highest / highest.max()).clamp(min=_LEAST_GAIN)
