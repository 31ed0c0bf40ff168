"""The same diagram as another tool, pen or camera would give it."""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from umlatlas.classifier.view import paper_shade
from umlatlas.imaging.picture import Grey, fitted

Pixels = NDArray[Any]


def restyled(page: Grey, rng: Generator) -> Grey:
    for chance, change in _CHANGES:
        if rng.random() < chance:
            page = change(page, rng)
    return page


def affine(page: Grey, rng: Generator) -> Grey:
    """Rotation, shift, shear and zoom, as in the published recipes."""
    height, width = page.shape
    matrix: Pixels = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-10, 10), rng.uniform(0.85, 1.15))
    matrix[0, 1] += rng.uniform(-0.1, 0.1)
    matrix[:, 2] += rng.uniform(-0.1, 0.1, 2) * (width, height)
    return np.asarray(cv2.warpAffine(page, matrix, (width, height), borderValue=(paper_shade(page),)))


def fragment(page: Grey, rng: Generator) -> Grey:
    """So small a part that the page's label may not hold for it."""
    return _cropped(page, rng, rng.uniform(0.35, 0.75) * rng.uniform(0.85, 1.15, 2))


def _trimmed(page: Pixels, rng: Generator) -> Pixels:
    """Mildly, since a tighter crop can lose the one mark that gives a diagram its type."""
    return _cropped(page, rng, rng.uniform(0.72, 1, 2))


def _cropped(page: Pixels, rng: Generator, shares: Pixels) -> Pixels:
    tall, wide = (shares * page.shape).astype(int).clip(min=1)
    top, left = rng.integers(page.shape[0] - tall + 1), rng.integers(page.shape[1] - wide + 1)
    return np.ascontiguousarray(page[top : top + tall, left : left + wide])


def _unfilled(page: Pixels, _: Generator) -> Pixels:
    return 255 - cv2.morphologyEx(page, cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8))


def _filled(page: Pixels, rng: Generator) -> Pixels:
    count, areas, stats, _ = cv2.connectedComponentsWithStats((page > 215).view(np.uint8), connectivity=4)
    shades = np.resize(rng.integers(150, 250, 1 if rng.random() < 0.6 else count), count).astype(np.uint8)
    size, box = stats[:, cv2.CC_STAT_AREA], stats[:, cv2.CC_STAT_WIDTH] * stats[:, cv2.CC_STAT_HEIGHT]
    is_shape = (size >= 150) & (size >= 0.6 * box) & (size <= 0.12 * page.size)
    shades[~is_shape] = shades[0] = 255
    return cv2.multiply(page, shades.take(np.asarray(areas, np.int32)), scale=1 / 255)


def _thickened(page: Pixels, _: Generator) -> Pixels:
    return cv2.erode(page, np.ones((2, 2), np.uint8))


def _on_a_grid(page: Pixels, rng: Generator) -> Pixels:
    page, step, shade = page.copy(), rng.integers(8, 31), int(rng.integers(205, 246))
    for lines in (page[::step], page[:, ::step]):
        np.minimum(lines, shade, out=lines)
    return page


def _photographed(page: Pixels, rng: Generator) -> Pixels:
    def waves(cells: int) -> Pixels:
        coarse = rng.uniform(-1, 1, (cells, cells)).astype(np.float32)
        return cv2.resize(coarse, page.shape[::-1], interpolation=cv2.INTER_CUBIC)

    height, width = page.shape
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    tilt, wobble = rng.uniform(-0.05, 0.05), rng.uniform(1, 4)
    from_x, from_y = wobble * waves(14) + x + tilt * (y - height / 2), wobble * waves(14) + y - tilt * (x - width / 2)
    unsteady = cv2.remap(page, from_x, from_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.convertScaleAbs(unsteady * (0.8 + 0.12 * waves(3)))


def _compressed(page: Pixels, rng: Generator) -> Pixels:
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 91))]
    jpeg = cv2.imencode(".jpg", fitted(page, int(rng.integers(450, 900))), quality)[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))


def _with_margins(page: Pixels, rng: Generator) -> Pixels:
    top, bottom, left, right = (int(rng.uniform(0, 0.15) * side) for side in page.shape for _ in range(2))
    return cv2.copyMakeBorder(page, top, bottom, left, right, cv2.BORDER_CONSTANT, value=(paper_shade(page),))


def _mirrored(page: Pixels, _: Generator) -> Pixels:
    return cv2.flip(page, 1)


_CHANGES = (
    (0.6, _trimmed),
    (0.15, _unfilled),
    (0.15, _filled),
    (0.1, _thickened),
    (0.08, _on_a_grid),
    (0.05, _photographed),
    (0.15, _compressed),
    (0.25, _with_margins),
    (0.1, _mirrored),
)
