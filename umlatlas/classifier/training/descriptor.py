"""Makes uml-8bit.onnx: the shipped network in 8 bits, with the descriptor as a second output.

That is the means of its middle layers, projected so that a crop changes little.

Usage: python -m umlatlas.classifier.training.descriptor OUTPUT.onnx LABELS.csv...
"""

import random
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from umlatlas.atomic import write_whole
from umlatlas.classifier.descriptor import OUTPUT, SIDE, Describer
from umlatlas.classifier.descriptor_format import DIMENSIONS
from umlatlas.classifier.runtime import SHIPPED_MODEL
from umlatlas.classifier.training.examples import TEST, VALIDATION, load_examples
from umlatlas.classifier.training.pages import prepare_pages, read_page
from umlatlas.classifier.training.quantizing import quantized
from umlatlas.classifier.view import view
from umlatlas.imaging.picture import Grey, resized
from umlatlas.records import unwatched
from umlatlas.settings import load_settings

Matrix = NDArray[np.float64]

_POOLED = re.compile(r"blocks\.([234]\.\d\.conv_dw|5\.0\.conv_pw)\.weight")
_NO_DIAGRAMS = ("", "chart", "screenshot", "photo", "graphic")
_CALIBRATION_PICTURES, _COPIES = 128, 2
_KEPT_OF_A_SIDE = 0.7
_RIDGE = 0.1
_TYPE_WEIGHT = 0.5
"""More puts more diagrams of the query's type in the list, and finds fewer crops."""


def main(output: Path, tables: Sequence[Path]) -> None:
    examples = load_examples(tables, load_settings())
    examples = [each for each in examples if each.split not in (VALIDATION, TEST)]
    pages, _ = prepare_pages(examples, 1, unwatched)
    examples = [each for each in examples if each.path in pages]
    network, widths = _pooling_network()
    sample = random.Random(0).sample(examples, min(_CALIBRATION_PICTURES, len(examples)))
    network = quantized(network, np.stack([view(read_page(pages[each.path]), SIDE, "ink", 1)[None] for each in sample]))
    examples = [each for each in examples if each.label not in _NO_DIAGRAMS]
    describer, rng = Describer(network.SerializeToString()), np.random.default_rng(0)
    features = np.empty((len(examples), 1 + _COPIES, sum(widths)))
    for row, example in zip(features, examples, strict=True):
        page = read_page(pages[example.path])
        row[:] = [describer.vector(grey) for grey in (page, *(_copy_of(page, rng) for _ in range(_COPIES)))]
    centre = features.mean((0, 1))
    features -= centre
    spread = np.repeat([layer.std() for layer in np.split(features, np.cumsum(widths)[:-1], axis=2)], widths)
    features /= spread
    _append_projection(network.graph, centre, _projection(features, [each.label for each in examples]).T / spread)
    write_whole(output, network.SerializeToString())


def _pooling_network() -> tuple[onnx.ModelProto, list[int]]:
    """It also gives the mean of every channel of the pooled layers. With the number of channels in each."""
    whole = onnx.shape_inference.infer_shapes(onnx.load(SHIPPED_MODEL))
    following = {node.input[0]: node.output[0] for node in whole.graph.node}
    convolutions = [node for node in whole.graph.node if node.op_type == "Conv" and _POOLED.fullmatch(node.input[1])]
    activations = [following[following[node.output[0]]] for node in convolutions]  # batch norm lies between
    channels = {each.name: each.type.tensor_type.shape.dim for each in whole.graph.value_info}
    graph, means = whole.graph, [f"{name}.mean" for name in activations]
    widths = [channels[name][1].dim_value for name in activations]
    graph.node.extend(helper.make_node("GlobalAveragePool", [name], [f"{name}.mean"]) for name in activations)
    graph.node.append(helper.make_node("Concat", means, ["means"], axis=1))
    graph.node.append(helper.make_node("Flatten", ["means"], [OUTPUT]))
    del graph.value_info[:]
    graph.output.append(helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, [1, sum(widths)]))
    return whole, widths


def _copy_of(page: Grey, rng: np.random.Generator) -> Grey:
    height, width = (max(int(side * _KEPT_OF_A_SIDE), 1) for side in page.shape)
    top, left = rng.integers(page.shape[0] - height + 1), rng.integers(page.shape[1] - width + 1)
    crop, scale = page[top : top + height, left : left + width], rng.uniform(0.5, 1.5)
    size = max(int(width * scale), 1), max(int(height * scale), 1)
    # Copies come from many programs, and the projection must not tell their filters or compression apart.
    copy = resized(crop, *size) if rng.random() < 0.5 else cv2.resize(crop, size, interpolation=cv2.INTER_CUBIC)
    if rng.random() < 0.25:
        jpeg = cv2.imencode(".jpg", copy, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))))[1]
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return np.asarray(copy)


def _projection(features: Matrix, labels: Sequence[str]) -> Matrix:
    """From centred features by picture and copy. A column for each label scores it; the rest tell pictures apart."""
    pictures = features.mean(1)
    within = _covariance((features - pictures[:, None]).reshape(-1, features.shape[2]))
    between = _covariance(pictures)
    ridge = np.eye(len(within)) * _RIDGE * within.diagonal().mean()

    targets = np.equal.outer(labels, np.unique(labels))
    shares = targets.mean(0)
    targets = (targets - shares) / shares**0.25  # rare types count for more
    types = np.linalg.solve(between + within + 3 * ridge, pictures.T @ targets / len(pictures))

    whitening = np.linalg.inv(np.linalg.cholesky(within + ridge)).T
    directions = np.linalg.eigh(whitening.T @ between @ whitening).eigenvectors
    looks = whitening @ directions[:, len(shares) - DIMENSIONS :]

    looks, types = (part / np.sqrt(np.trace(part.T @ (between + within) @ part)) for part in (looks, types))
    # A rotation keeps every cosine, and evens out the dimensions so that each makes full use of its byte.
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS))).Q
    return np.asarray(np.hstack([looks, _TYPE_WEIGHT * types]) @ rotation)


def _covariance(centred: Matrix) -> Matrix:
    return centred.T @ centred / len(centred)


def _append_projection(graph: onnx.GraphProto, centre: Matrix, rows: Matrix) -> None:
    next(node for node in graph.node if OUTPUT in node.output).output[0] = "features"
    graph.initializer.append(numpy_helper.from_array(centre.astype(np.float32), "centre"))
    graph.initializer.append(numpy_helper.from_array((rows / np.abs(rows).max()).astype(np.float16), "rows.half"))
    graph.node.append(helper.make_node("Cast", ["rows.half"], ["rows"], to=TensorProto.FLOAT))
    graph.node.append(helper.make_node("Sub", ["features", "centre"], ["centred"]))
    graph.node.append(helper.make_node("Gemm", ["centred", "rows"], [OUTPUT], transB=1))
    graph.output[-1].CopyFrom(helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, [1, DIMENSIONS]))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), [Path(each) for each in sys.argv[2:]])
