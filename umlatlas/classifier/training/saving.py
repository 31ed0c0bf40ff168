"""Model files. The ONNX file holds each weight under its PyTorch name, so one file both runs and trains on."""

import copy
import logging
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import safetensors.torch
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from umlatlas.atomic import write_whole
from umlatlas.classifier.decision import METADATA_KEY, Decision
from umlatlas.classifier.model import MODEL_FILE
from umlatlas.errors import UsageError
from umlatlas.labels import LABELS

_ARCHITECTURE_KEY = "architecture"
_SMALLEST_HALVED = 4096


@dataclass(frozen=True)
class Weights:
    state: dict[str, Tensor]
    architecture: str
    labels: tuple[str, ...]
    decision: Decision | None


def load_weights(file: Path) -> Weights:
    """From a model that `train` wrote, or from ARCHITECTURE.anything.safetensors with the 23 labels."""
    file = file / MODEL_FILE if file.is_dir() else file
    if not file.is_file():
        raise UsageError(f"There is no file {file}. Give a model that `umlatlas train` wrote, or its folder.")
    try:
        if file.suffix == ".safetensors":
            return Weights(safetensors.torch.load_file(file), file.name.partition(".")[0], LABELS, None)
        model = onnx.load_model_from_string(file.read_bytes())
        about = {entry.key: entry.value for entry in model.metadata_props}
        decision = Decision.from_json(about[METADATA_KEY])
        arrays = {each.name.removesuffix(".half"): numpy_helper.to_array(each) for each in model.graph.initializer}
        state = {name: torch.tensor(array) for name, array in arrays.items()}
        return Weights(state, about[_ARCHITECTURE_KEY], decision.labels, decision)
    except Exception as error:  # the errors of protobuf and safetensors share no narrower base
        raise UsageError(f"{file} is neither a model written by `umlatlas train` nor a safetensors file.") from error


def export(model: nn.Module, architecture: str, decision: Decision, file: Path) -> None:
    side = decision.looks[0].side
    is_ink = decision.view == "ink"
    probe = torch.zeros(1, 1, *((side // 32 * 32, side // 32 * 32 + 32) if is_ink else (side, side)))
    about = {METADATA_KEY: decision.to_json(), _ARCHITECTURE_KEY: architecture}
    write_onnx(model, probe, about, file, is_any_size=is_ink)


def write_onnx(model: nn.Module, probe: Tensor, about: dict[str, str], file: Path, *, is_any_size: bool) -> None:
    any_size = {axis: 32 * torch.export.Dim(name, min=2, max=64) for axis, name in ((2, "rows"), (3, "columns"))}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            copy.deepcopy(model).to("cpu", memory_format=torch.contiguous_format).eval(),  # type: ignore[call-overload]
            (probe,),
            input_names=["view"],
            dynamic_shapes=(any_size,) if is_any_size else None,
            optimize=False,  # it would fold batch norm into the weights; ONNX Runtime does that on loading
            verbose=False,
        )
    assert program is not None
    _tidy(program.model)
    proto = program.model_proto
    store_in_half_precision(proto.graph)
    helper.set_model_props(proto, about)
    write_whole(file, proto.SerializeToString())


def _tidy(model: object) -> None:
    """Folds the exporter's scaffolding, and drops its notes, which name files on the machine that trained."""
    from onnx_ir.passes import common
    from onnxscript import optimizer

    optimizer.inline(model)  # type: ignore[arg-type]
    optimizer.fold_constants(model, onnx_shape_inference=True, input_size_limit=4)  # type: ignore[arg-type]
    for step in (common.RemoveUnusedNodesPass(), common.ClearMetadataAndDocStringPass()):
        step(model)  # type: ignore[arg-type]


def store_in_half_precision(graph: onnx.GraphProto) -> None:
    """Halves the file. The runtime widens the weights again when it loads them."""
    widenings = []
    for weight in graph.initializer:
        array = numpy_helper.to_array(weight)
        if array.dtype == np.float32 and array.size >= _SMALLEST_HALVED:
            half = f"{weight.name}.half"
            widenings.append(helper.make_node("Cast", [half], [weight.name], to=onnx.TensorProto.FLOAT))
            weight.CopyFrom(numpy_helper.from_array(array.astype(np.float16), half))
    nodes = [*widenings, *graph.node]
    del graph.node[:], graph.value_info[:]
    graph.node.extend(nodes)
    for each in (*graph.input, *graph.output, *graph.initializer):
        del each.metadata_props[:]
