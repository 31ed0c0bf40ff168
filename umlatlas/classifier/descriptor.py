"""What a picture looks like, as a short vector for search by example."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from umlatlas.classifier.runtime import session
from umlatlas.classifier.view import page_of, view
from umlatlas.imaging.picture import Grey

WEIGHTS = Path(__file__).parent / "descriptor.onnx"
_SIDE = 256
_MOST_OBLONG = 5


class Describer:
    def __init__(self, weights: bytes | None = None) -> None:
        self._session = session(weights or WEIGHTS.read_bytes())

    def describe(self, grey: Grey) -> bytes:
        """`DIMENSIONS` signed bytes, never all zero, to be compared by cosine."""
        vector = self.vector(grey)
        return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8))

    def vector(self, grey: Grey) -> NDArray[np.float32]:
        page = page_of(grey)
        # Not the nearest of the classifier's few aspects, which would stretch a crop and its original differently.
        aspect = min(max(page.shape[1] / page.shape[0], 1 / _MOST_OBLONG), _MOST_OBLONG)
        return np.asarray(self._session.run(None, {"view": view(page, _SIDE, "ink", aspect)[None, None]})[0][0])
