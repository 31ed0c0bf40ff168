"""A picture as dark ink on even, upright, white paper."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from umlatlas.imaging.picture import Grey, fitted, resized

_LONGEST_PHOTOGRAPH = 2000
_FLAT_SHARE = 0.3
_DARK = 110
_SKEWS = np.arange(-12, 12.1, 0.5)
_LEAST_SKEW = 1
_FAINTEST_RULING, _FEWEST_RULES, _SLABS = 6, 10, 8


@dataclass(frozen=True)
class Page:
    grey: Grey
    to_picture: NDArray[np.float64]
    """The affine map from these pixels back to the picture's."""
    is_photograph: bool


def clean(grey: Grey) -> Page:
    if not is_photograph(grey):
        return Page(~grey if np.median(grey[::4, ::4]) < _DARK else grey, np.eye(2, 3), False)
    small = fitted(grey, _LONGEST_PHOTOGRAPH)
    ink = _ink(np.asarray(cv2.bilateralFilter(small, 5, 12, 2)))
    ink, to_small = _deskewed(ink)
    return Page(~_stretched(_unruled(ink)), to_small * len(grey) / len(small), True)


def is_photograph(grey: Grey) -> bool:
    """A program fills areas with exactly one grey; a camera or a scanner never does, short of pure white."""
    counts = np.bincount(grey[::3, ::3].ravel(), minlength=256)
    paper = int(counts.argmax())
    is_mottled = _DARK < paper < 250 and counts[paper] < 0.6 * counts[paper - 6 : paper + 7].sum()
    return bool(is_mottled or np.sort(counts)[-3:].sum() < _FLAT_SHARE * counts.sum())


def _ink(grey: Grey) -> Grey:
    """How much darker each pixel is than the paper around it, which flattens the lighting. Chalk counts as ink."""
    small = fitted(grey, 500)
    relief = small.astype(np.float32) - cv2.medianBlur(small, 15)
    if np.median(small) < _DARK and np.percentile(relief, 99) > -np.percentile(relief, 1):
        grey, small = ~grey, ~small
    paper = cv2.medianBlur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), 11)
    return ~np.asarray(cv2.divide(grey, resized(np.asarray(paper), *grey.shape[::-1]), scale=255), np.uint8)


def _deskewed(ink: Grey) -> tuple[Grey, NDArray[np.float64]]:
    """Turned so that the ink gathers most sharply in rows. Also returns the way back."""
    small = fitted(ink, 700)
    rows, columns = np.nonzero(small > np.percentile(small, 94))

    def sharpness(degrees: float) -> float:
        levels = rows - columns * np.tan(np.radians(degrees))
        return float(np.square(np.diff(np.bincount((levels - levels.min()).astype(int)))).sum())

    skew = max(_SKEWS, key=sharpness) if len(rows) else 0
    if abs(skew) < _LEAST_SKEW:
        return ink, np.eye(2, 3)
    height, width = ink.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), skew, 1)
    size = np.abs(turn[:, :2]) @ (width, height)
    turn[:, 2] += (size - (width, height)) / 2
    turned = cv2.warpAffine(ink, turn, size.astype(int).tolist(), flags=cv2.INTER_CUBIC)
    return np.asarray(turned), np.asarray(cv2.invertAffineTransform(turn))


def _unruled(ink: Grey) -> Grey:
    """Without the straight lines that are no darker than the paper's ruling."""
    run, pen = max(ink.shape) // 45 + 1, np.percentile(ink[::2, ::2], 99.5)
    for _ in range(2):
        ruling = _ruling(ink)
        if _FAINTEST_RULING < ruling < pen / 2:
            straight = cv2.dilate(ink, np.ones((3, 1), np.uint8))
            straight = cv2.morphologyEx(straight, cv2.MORPH_OPEN, np.ones((1, run), np.uint8))
            ink = np.asarray(cv2.subtract(ink, straight * (straight < 1.6 * ruling)))
        ink = np.ascontiguousarray(ink.T)
    return ink


def _ruling(ink: Grey) -> float:
    """How dark the level lines are that run through nearly every slab of the sheet, or 0 if there are few."""
    levels = []
    for slab in np.array_split(ink[:, ::3], _SLABS, axis=1):
        profile = np.percentile(slab, 40, axis=1).astype(np.float32)[:, None]
        peaks = profile[
            (profile == cv2.dilate(profile, np.ones((9, 1), np.uint8))) & (profile > np.median(profile) + 3)
        ]
        levels.append(np.median(peaks) if len(peaks) >= _FEWEST_RULES else 0)
    return float(np.median(levels))


def _stretched(ink: Grey) -> Grey:
    """A soft binarisation: the pen becomes black, and grain and faint ruling become white."""
    floor, pen = np.percentile(ink[::2, ::2], (60, 99.3))
    levels = (np.arange(256) - floor) * 215 / max(pen - floor, 20)
    return np.asarray(cv2.LUT(ink, levels.clip(0, 255).astype(np.uint8)))
