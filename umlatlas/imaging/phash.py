"""The perceptual hash, bit for bit as `imagehash.phash` gives it, but faster."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from umlatlas.imaging.picture import Grey

_SIDE, _FREQUENCIES = 32, 8
_COSINES = np.cos(np.pi * np.outer(np.arange(_FREQUENCIES), np.arange(_SIDE) + 0.5) / _SIDE)
_LOBES, _WHOLE = 3, 2**22
"""Pillow's Lanczos filter, whose weights are whole numbers that add up to about this."""
_STRIP = 128


def phash(grey: Grey) -> int:
    is_narrow = grey.shape[1] < max(_STRIP, grey.shape[0] / 1.5)  # Pillow may shrink those by rows first
    narrow = Image.fromarray(grey if is_narrow else _narrowed(grey))
    small = np.asarray(narrow.resize((_SIDE, _SIDE), Image.Resampling.LANCZOS), np.float64)
    # A symmetric picture has terms that are exactly zero; rounding keeps floating-point noise from setting their bits.
    terms = (_COSINES @ small @ _COSINES.T).round(6)
    return int.from_bytes(np.packbits(terms > np.median(terms)).tobytes())


def _narrowed(grey: Grey) -> Grey:
    """The first pass of Pillow's resize, which is nearly all of its time, as exact products of matrices."""
    is_new = np.append(True, (grey[1:] != grey[:-1]).any(1))  # a diagram repeats half its rows
    rows, weights = grey[is_new], _weights(width := grey.shape[1])
    sums = np.full((len(rows), _SIDE), _WHOLE / 2)
    for left in range(0, width, _STRIP):
        strip = slice(left, left + _STRIP)
        reached = slice(max(left * _SIDE // width - _LOBES, 0), strip.stop * _SIDE // width + _LOBES + 1)
        sums[:, reached] += rows[:, strip].astype(np.float64) @ weights[strip, reached]
    return np.asarray((sums / _WHOLE).clip(0, 255)[is_new.cumsum() - 1], np.uint8)


def _weights(width: int) -> NDArray[np.float64]:
    scale = width / _SIDE
    offsets = (np.arange(width)[:, None] + 0.5 - (np.arange(_SIDE) + 0.5) * scale) / scale
    weights, is_near = np.zeros_like(offsets), np.abs(offsets) < _LOBES
    weights[is_near] = np.sinc(offsets[is_near]) * np.sinc(offsets[is_near] / _LOBES)
    return np.asarray(np.rint(weights * (_WHOLE / weights.sum(0))))
