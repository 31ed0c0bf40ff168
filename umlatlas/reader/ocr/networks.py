"""The models that install with RapidOCR, on one thread."""

from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from umlatlas.classifier.runtime import session
from umlatlas.imaging.picture import Grey

Network = Literal["det", "rec"]


def run(network: Network, grey: Grey) -> NDArray[np.float32]:
    pixels = np.repeat(grey[None, None] / np.float32(127.5) - 1, 3, axis=1)
    return np.asarray(_session(network).run(None, {"x": pixels})[0][0])


@cache
def alphabet() -> list[str]:
    """The character for each of the recogniser's outputs. The first is CTC's blank."""
    return ["", *_session("rec").get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


@cache
def _session(network: Network) -> onnxruntime.InferenceSession:
    return session(str(files("rapidocr") / "models" / f"PP-OCRv6_{network}_small.onnx"), shapes_recur=False)
