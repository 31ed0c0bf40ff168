"""ONNX Runtime on one core: the callers run one process for each."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnxruntime

CPU = "CPUExecutionProvider"
SHIPPED_MODEL = Path(__file__).parent / "uml.onnx"
SHIPPED_IN_8_BITS = SHIPPED_MODEL.with_stem("uml-8bit")

onnxruntime.disable_telemetry_events()


def session(
    network: bytes | str, providers: Sequence[Any] = (CPU,), *, shapes_recur: bool = True
) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = shapes_recur  # it plans memory for each shape of input
    return onnxruntime.InferenceSession(network, options, providers)
