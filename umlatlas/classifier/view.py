"""What a network sees of a picture. Training and inference both come through `view`."""

from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from umlatlas.imaging.picture import Grey, fitted, resized

ViewKind = Literal["ink", "square"]
ASPECTS = np.array([0.45, 0.7, 1.0, 1.4, 2.0, 3.0])
WORKING_SIDE = 1024
GAMMA = 0.75


def page_of(grey: Grey) -> Grey:
    """At a workable size, dark on light, with its empty margins cut to a sliver."""
    if (step := max(grey.shape) // WORKING_SIDE) > 1 and min(grey.shape) >= step:
        # OpenCV shrinks by a whole factor several times faster than by any other.
        height, width = (side // step for side in grey.shape)
        grey = resized(grey[: height * step, : width * step], width, height)
    grey = fitted(grey, 2 * WORKING_SIDE)
    paper = paper_shade(grey)
    if paper < 100:
        grey, paper = 255 - grey, 255 - paper
    left, top, width, height = cv2.boundingRect(~cv2.inRange(grey, np.array(paper - 12.0), np.array(paper + 12.0)))
    if min(width, height) < 16:
        return grey
    rim = max(width, height) // 50
    return grey[max(top - rim, 0) : top + height + rim, max(left - rim, 0) : left + width + rim]


def paper_shade(grey: Grey) -> int:
    return _percentiles(np.ascontiguousarray(grey[::8, ::8]), 0.5)[0]


def nearest_aspect(page: Grey) -> float:
    return float(ASPECTS[np.abs(np.log(ASPECTS * page.shape[0] / page.shape[1])).argmin()])


def view(
    page: Grey, side: int, kind: ViewKind, aspect: float | None = None, gamma: float = GAMMA
) -> NDArray[np.float32]:
    """One channel of about `side` squared pixels.

    `ink` keeps the page's shape and stretches its contrast, so that thin pale lines survive; `square` is the plain
    resize of the published recipes. Training sets `aspect` to fill a batch, and varies `gamma`.
    """
    if kind == "square":
        return resized(page, side, side).astype(np.float32) / np.float32(127.5) - np.float32(1)
    width, height = (
        max(32 * round(side * (aspect or nearest_aspect(page)) ** power / 32), 32) for power in (0.5, -0.5)
    )
    small = resized(page, width, height)
    darkest, lightest = _percentiles(small, 0.003, 0.997)
    ink = np.clip((lightest - np.arange(256)) / max(lightest - darkest, 30), 0, 1) ** gamma
    return np.asarray(cv2.LUT(small, (1 - 3 * ink).astype(np.float32)))


def _percentiles(grey: Grey, *shares: float) -> list[int]:
    below = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel().cumsum() / grey.size
    return [int(level) for level in np.searchsorted(below, shares)]
