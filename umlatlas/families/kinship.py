"""Whether two pictures that look alike are revisions of one diagram.

Looks alone are weak evidence, since one tool draws all its diagrams alike. Words decide where both have some.
"""

import re

LEAST_COSINE = 0.7
FEWEST_PIECES = 8

_NEAR_BITS = 8
_SHARED_WORDS, _SHARED_WORDS_OF_NEAR_ONES = 0.5, 0.35
_COSINE_WITHOUT_WORDS = 0.95
_SAME_DRAWING_BITS, _SAME_DRAWING_COSINE = 4, 0.97
_WORD = re.compile(r"[^\W\d_]+")


def pieces_of(text: str | None) -> frozenset[str]:
    """Runs of four letters, so that a misread letter or a renaming spoils only part of a word."""
    words = set(_WORD.findall((text or "").casefold()))
    return frozenset(word[at : at + 4] for word in words for at in range(max(len(word) - 3, 1)))


def likeness(cosine: float, bits_apart: int, own: frozenset[str], other: frozenset[str]) -> float | None:
    """From 0 to 1 for revisions, and None for different diagrams."""
    if cosine < LEAST_COSINE:
        return None
    is_near = bits_apart <= _NEAR_BITS
    if min(len(own), len(other)) < FEWEST_PIECES:
        return cosine / 2 if is_near or cosine >= _COSINE_WITHOUT_WORDS else None
    shared = (common := len(own & other)) / (len(own) + len(other) - common)
    is_reworded = bits_apart <= _SAME_DRAWING_BITS and cosine >= _SAME_DRAWING_COSINE  # as by a translation
    is_kin = is_reworded or shared >= (_SHARED_WORDS_OF_NEAR_ONES if is_near else _SHARED_WORDS)
    return (cosine + shared) / 2 if is_kin else None
