"""How likely a character is after those before it, in the text of diagrams."""

import math
import zlib
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SHIPPED_LETTERS = Path(__file__).parent / "letters.npz"
CONTEXT = 5
EDGE = "\n"
UNSEEN = math.log(1e-4)


@lru_cache(2**16)
def log_chance(context: str, character: str) -> float:
    if (known := _look_up(context + character)) is not None:
        return known[0]
    if not context:
        return UNSEEN
    return (_look_up(context) or (0, 0))[1] + log_chance(context[1:], character)


def _look_up(gram: str) -> tuple[float, float] | None:
    """The logarithms of its chance, and of the share that it leaves for what has not been seen after it."""
    keys, values = _table()
    at = int(keys.searchsorted(key := np.uint32(key_of(gram))))
    return values[at].tolist() if at < len(keys) and keys[at] == key else None


def key_of(gram: str) -> int:
    return zlib.crc32(gram.encode())


@cache
def _table() -> tuple[NDArray[np.uint32], NDArray[np.float16]]:
    with np.load(SHIPPED_LETTERS) as stored:
        return stored["keys"], stored["values"]
