"""How like each past change a request is: the cosine of TF-IDF vectors. Asking needs only NumPy, which loads fast."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from umlatlas.impact.terms import Floats, Integers, terms_of

_RARITY_POWER = 1.25


class Request(NamedTuple):
    text: str
    terms: Integers
    similarities: Floats
    """To each past change, oldest first."""


@dataclass(frozen=True)
class TextIndex:
    """Term `terms[i]` is in `changes[starts[i]:starts[i + 1]]`, with the `weights` in the same places."""

    size: Integers
    terms: Integers
    starts: Integers
    changes: Integers
    weights: Floats

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        each = [(terms, amounts.astype(np.float32)) for terms, amounts in map(terms_of, texts)]
        numbers = np.arange(len(texts), dtype=np.min_scalar_type(len(texts)))
        changes = np.repeat(numbers, [len(terms) for terms, _ in each])
        found, amounts = (np.concatenate(column) for column in zip(*each, strict=True))
        order = np.argsort(found, kind="stable")
        terms, counts = np.unique(found, return_counts=True)
        changes, weights = changes[order], amounts[order] * np.repeat(_rarity(counts, len(texts)), counts)
        weights /= np.sqrt(np.bincount(changes, weights**2), dtype=np.float32)[changes]
        return cls(np.array(len(texts)), terms, np.r_[0, counts.cumsum()], changes, weights.astype(np.float16))

    def compare(self, text: str) -> Request:
        terms, amounts = terms_of(text)
        starts, counts = self._spans(terms)
        weights = amounts * _rarity(counts, int(self.size))
        weights /= np.linalg.norm(weights) or 1
        places = np.repeat(starts - (counts.cumsum() - counts), counts) + np.arange(counts.sum())
        products = self.weights[places] * np.repeat(weights, counts)
        return Request(text, terms, np.bincount(self.changes[places], products, int(self.size)).astype(np.float32))

    def rarity(self, terms: Integers) -> Floats:
        return _rarity(self._spans(terms)[1], int(self.size))

    def changes_with(self, terms: Integers) -> list[Integers]:
        return [self.changes[start : start + count] for start, count in zip(*self._spans(terms), strict=True)]

    def matrix(self) -> Any:
        """A SciPy matrix, with a row for each change."""
        from scipy.sparse import csc_array

        columns = self.weights.astype(np.float32), self.changes.astype(np.int32), self.starts.astype(np.int32)
        return csc_array(columns, (int(self.size), len(self.terms))).tocsr()

    def _spans(self, terms: Integers) -> tuple[Integers, Integers]:
        starts, ends = (self.starts[np.searchsorted(self.terms, terms, side)] for side in ("left", "right"))
        return starts, ends - starts


def _rarity(counts: Integers, size: int) -> Floats:
    return np.asarray((1 + np.log((1 + size) / (1 + counts))) ** _RARITY_POWER, np.float32)
