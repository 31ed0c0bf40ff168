"""Whether two files with similar hashes are the same picture.

Rescaling and recompression leave small differences everywhere; an edit leaves a large one somewhere. So each test
blurs the difference just enough to forgive the first, and looks at the worst place.
"""

import zlib

import cv2
import numpy as np
from PIL import Image

from umlatlas.imaging.picture import Grey, fitted, resized

_MINIATURE_SIDE = 96
_MOST_DETAIL = 4096

# Grey levels, at full contrast. Each is just above what half-size, JPEG and GIF copies of real images reach.
_EDITED_STROKE, _EDITED_AREA, _EDITED_MINIATURE = 24, 12, 13
UNLIKE_MINIATURES = 72


def miniature(grey: Image.Image) -> bytes:
    """A blurred 96 x 96 copy, some 3 KB, which is all that stays of most rejected images."""
    small = grey.resize((_MINIATURE_SIDE, _MINIATURE_SIDE), Image.Resampling.BILINEAR, reducing_gap=3)
    return zlib.compress(small.tobytes(), 1)


def miniature_distance(first: bytes, second: bytes, shortest_side: int) -> float:
    one, other = (
        np.frombuffer(zlib.decompress(each), np.uint8).reshape(_MINIATURE_SIDE, -1) for each in (first, second)
    )
    blur = max(_MINIATURE_SIDE / shortest_side, 0.5)
    return float(np.abs(cv2.GaussianBlur(one.astype(np.float32) - other, (0, 0), blur)).max())


def same_by_miniature(distance: float) -> bool:
    return distance <= _EDITED_MINIATURE


def same_in_detail(first: Grey, second: Grey) -> bool:
    small, large = sorted((first, second), key=lambda grey: grey.size)
    size = small.shape[::-1]
    if _alike(fitted(small, _MOST_DETAIL), fitted(resized(large, *size), _MOST_DETAIL)):
        return True
    # Palette images are commonly shrunk by dropping pixels, which loses whole lines.
    dropped = np.asarray(cv2.resize(large, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
    return large.size > small.size and _alike(fitted(small, _MOST_DETAIL), fitted(dropped, _MOST_DETAIL))


def _alike(one: Grey, other: Grey) -> bool:
    difference = cv2.subtract(one, other, dtype=cv2.CV_32F)
    contrast = max(int(np.ptp(one)), int(np.ptp(other)), 128) / 255
    stroke = cv2.norm(cv2.GaussianBlur(difference, (7, 7), 1), cv2.NORM_INF)
    area = cv2.norm(cv2.blur(difference, (15, 15)), cv2.NORM_INF)
    return stroke <= _EDITED_STROKE * contrast and area <= _EDITED_AREA
