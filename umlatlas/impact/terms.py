"""Text into words and hashed terms, with no dictionary, so that any language will do."""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from umlatlas.indexer.identifiers import cut, stem

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]

HIRAGANA, _KATAKANA, _KANJI = "\u3041-\u309f", "\u30a1-\u30fa\u30fc-\u30ff", "\u3005\u3400-\u9fff"
_UNSPACED = re.compile(f"[{HIRAGANA}{_KATAKANA}{_KANJI}]")
_WORD = re.compile(
    "|".join(f"[{script}]{{1,64}}" for script in (HIRAGANA, _KATAKANA, _KANJI, rf"^\W{HIRAGANA}{_KATAKANA}{_KANJI}"))
)
"""Japanese has no spaces, but changes script at most boundaries between words."""
_MOST_WORDS = 300
_WORDS_TO_HALF_WEIGHT = 10


def words_of(text: str) -> list[str]:
    return [match[0] for match in islice(_WORD.finditer(unicodedata.normalize("NFKC", text)), _MOST_WORDS)]


def terms_of(text: str) -> tuple[Integers, Floats]:
    """The distinct terms, sorted, and how much of each there is. The opening words, a title, count the most."""
    words = words_of(text)
    groups = [*map(_terms_of_word, words), hashed(map(_whole, pairwise(words)))]
    weights = 1 / (1 + np.arange(len(words)) / _WORDS_TO_HALF_WEIGHT)
    each = np.concatenate([np.repeat(weights, [len(group) for group in groups[:-1]]), weights[:-1]])
    terms, places = np.unique(np.concatenate(groups), return_inverse=True)
    return terms, np.sqrt(np.bincount(places, each))


def ngram_terms(text: str) -> Integers:
    return hashed({ngram for word in words_of(text) for ngram in _ngrams(word)})


def name_terms(names: Iterable[str]) -> Integers:
    """For each name the one term that `SpiderLoader`, `spider_loaders` and `spider loader` all have."""
    return hashed(_whole(words_of(name)) for name in names)


def hashed(terms: Iterable[str]) -> Integers:
    return np.fromiter((zlib.crc32(term.encode()) for term in terms), np.uint32)


def _whole(words: Iterable[str]) -> str:
    return "=" + stem("".join(cut(word).spelling for word in words))


@lru_cache(maxsize=50_000)
def _terms_of_word(word: str) -> Integers:
    identifier = cut(word)
    return hashed(_ngrams(word) | {f"={each}" for each in (*identifier.parts, *identifier.runs)})


def _ngrams(word: str) -> set[str]:
    if _UNSPACED.match(word):
        pieces, lengths = [word], (1, 2, 3)
    else:
        pieces, lengths = [f" {word[start:end].casefold()} " for start, end in [(0, None), *cut(word).spans]], (3, 4, 5)
    return {piece[at : at + length] for piece in pieces for length in lengths for at in range(len(piece) - length + 1)}
