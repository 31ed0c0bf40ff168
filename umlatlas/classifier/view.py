"""What a network sees of a picture. Training and inference both come through `view`."""

from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from umlatlas.imaging.picture import Grey, resized

ViewKind = Literal["ink", "square"]
ASPECTS = np.array([0.45, 0.7, 1.0, 1.4, 2.0, 3.0])
WORKING_SIDE = 1024
GAMMA = 0.75
_MOST_OBLONG = 5


def page_of(grey: Grey) -> Grey:
    """At a workable size, dark on light, with its empty margins cut to a sliver."""
    grey = _halved_down_to(grey, *(side * WORKING_SIDE / max(grey.shape) for side in grey.shape[::-1]))
    paper = paper_shade(grey)
    if paper < 100:
        grey, paper = 255 - grey, 255 - paper
    is_paper = cv2.inRange(grey, np.array(paper - 12.0), np.array(paper + 12.0))
    left, top, width, height = cv2.boundingRect(cv2.bitwise_not(is_paper))
    if min(width, height) < 16:
        return grey
    rim = max(width, height) // 50
    return grey[max(top - rim, 0) : top + height + rim, max(left - rim, 0) : left + width + rim]


def paper_shade(grey: Grey) -> int:
    return _percentiles(np.ascontiguousarray(grey[::8, ::8]), 0.5)[0]


def nearest_aspect(page: Grey) -> float:
    return float(ASPECTS[np.abs(np.log(ASPECTS * page.shape[0] / page.shape[1])).argmin()])


def own_aspect(page: Grey) -> float:
    """For descriptors: the nearest of a few aspects would stretch a crop and its original differently."""
    return float(np.clip(page.shape[1] / page.shape[0], 1 / _MOST_OBLONG, _MOST_OBLONG))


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
    small = resized(_halved_down_to(page, 1.5 * width, 1.5 * height), width, height)
    darkest, lightest = _percentiles(small, 0.003, 0.997)
    ink = np.clip((lightest - np.arange(256)) / max(lightest - darkest, 30), 0, 1) ** gamma
    return np.asarray(cv2.LUT(small, (1 - 3 * ink).astype(np.float32)))


def _halved_down_to(grey: Grey, width: float, height: float) -> Grey:
    """OpenCV halves a picture many times faster than it shrinks one by any other factor."""
    while (rows := grey.shape[0] // 2) >= height and (columns := grey.shape[1] // 2) >= width:
        grey = resized(grey[: 2 * rows, : 2 * columns], columns, rows)
    return grey


def _percentiles(grey: Grey, *shares: float) -> list[int]:
    below = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel().cumsum() / grey.size
    return [int(level) for level in np.searchsorted(below, shares)]
