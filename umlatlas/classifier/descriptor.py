"""What a picture looks like, as a short vector for search by example."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from umlatlas.classifier.view import page_of, view
from umlatlas.imaging.picture import Grey

WEIGHTS = Path(__file__).parent / "descriptor.onnx"
_SIDE = 256
_MOST_OBLONG = 5

onnxruntime.disable_telemetry_events()


class Describer:
    """Uses one core: the callers run one process for each."""

    def __init__(self, weights: bytes | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights or WEIGHTS.read_bytes(), options, ["CPUExecutionProvider"])

    def describe(self, grey: Grey) -> bytes:
        """`DIMENSIONS` signed bytes, never all zero, to be compared by cosine."""
        vector = self.vector(grey)
        return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8))

    def vector(self, grey: Grey) -> NDArray[np.float32]:
        page = page_of(grey)
        # Not the nearest of the classifier's few aspects, which would stretch a crop and its original differently.
        aspect = min(max(page.shape[1] / page.shape[0], 1 / _MOST_OBLONG), _MOST_OBLONG)
        return np.asarray(self._session.run(None, {"view": view(page, _SIDE, "ink", aspect)[None, None]})[0][0])
