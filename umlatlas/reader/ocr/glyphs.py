"""The size of a picture's text, found without a network."""

import cv2
import numpy as np

from umlatlas.imaging.picture import Grey, fitted

_MOST_PIXELS = 32_000_000
_SMALL_HEIGHT = 4.5
_FEWEST_GLYPHS, _ENOUGH_GLYPHS = 6, 24


def glyph_height(grey: Grey) -> float:
    """In pixels, for the smaller letters: about the height of an x."""
    page = fitted(grey, int(max(grey.shape) * (_MOST_PIXELS / grey.size) ** 0.5))
    heights = max(_heights(page, cv2.THRESH_BINARY_INV, 20), _heights(page, cv2.THRESH_BINARY, -20), key=len)
    # Tiny letters run together and go uncounted. Text that is taken for larger than it is gets shrunk, and lost.
    cautious = max(_SMALL_HEIGHT, max(grey.shape) / 100)
    if len(heights) < _FEWEST_GLYPHS:
        return cautious
    measured = float(np.percentile(heights, 40) * max(grey.shape) / max(page.shape))
    return measured if len(heights) >= _ENOUGH_GLYPHS else min(measured, cautious)


def _heights(grey: Grey, polarity: int, contrast: int) -> list[int]:
    """Of the marks that are shaped like letters and have a neighbour on their line."""
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, polarity, 25, contrast)
    left, top, width, height, area = cv2.connectedComponentsWithStats(ink)[2][1:].T
    is_letter = (height >= 4) & (width >= height / 2) & (width <= 5 * height) & (area > 0.2 * width * height)
    is_letter &= area < 0.85 * width * height
    left, bottom, width, height = (each[is_letter] for each in (left, top + height, width, height))
    order = np.lexsort((left, bottom // 3))
    left, bottom, width, height = (each[order] for each in (left, bottom, width, height))
    is_followed = (abs(np.diff(bottom)) < 3) & (abs(np.diff(left) - width[:-1]) < height[:-1])
    return list(height[:-1][is_followed])
