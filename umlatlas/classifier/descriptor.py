"""What a picture looks like, as a short vector for search by example. The shipped network gives it with its labels."""

import numpy as np
from numpy.typing import NDArray

from umlatlas.classifier.runtime import SHIPPED_IN_8_BITS, session
from umlatlas.classifier.view import own_aspect, page_of, view
from umlatlas.imaging.picture import Grey

OUTPUT = "descriptor"
SIDE = 288
"""That of the shipped network's first look."""


class Describer:
    def __init__(self, weights: bytes | None = None) -> None:
        self._session = session(weights or SHIPPED_IN_8_BITS.read_bytes())

    def describe(self, grey: Grey) -> bytes:
        return as_bytes(self.vector(grey))

    def vector(self, grey: Grey) -> NDArray[np.float32]:
        pixels = view(page := page_of(grey), SIDE, "ink", own_aspect(page))
        return np.asarray(self._session.run([OUTPUT], {"view": pixels[None, None]})[0][0])


def as_bytes(vector: NDArray[np.float32]) -> bytes:
    """`DIMENSIONS` signed bytes, never all zero, to be compared by cosine."""
    return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8))
