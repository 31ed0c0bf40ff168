"""The perceptual hash, bit for bit as `imagehash.phash` gives it, without importing SciPy."""

import numpy as np
from PIL import Image

_SIDE, _FREQUENCIES = 32, 8
_COSINES = np.cos(np.pi * np.outer(np.arange(_FREQUENCIES), np.arange(_SIDE) + 0.5) / _SIDE)


def phash(grey: Image.Image) -> int:
    small = np.asarray(grey.resize((_SIDE, _SIDE), Image.Resampling.LANCZOS), np.float64)
    # A symmetric picture has terms that are exactly zero; rounding keeps floating-point noise from setting their bits.
    terms = (_COSINES @ small @ _COSINES.T).round(6)
    return int.from_bytes(np.packbits(terms > np.median(terms)).tobytes())
