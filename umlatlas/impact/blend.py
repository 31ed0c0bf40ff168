"""The default method: a weighted sum of signals from the text, the components' names, recency and co-change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from umlatlas.impact.ridge import dual_ridge
from umlatlas.impact.similarity import Request, TextIndex
from umlatlas.impact.terms import Floats, Integers, name_terms, ngram_terms
from umlatlas.impact.touches import Touches

WEIGHTS = {
    "rate": 0.15,
    "recent_rate": 0.19,
    "rate_in_wide_changes": -0.46,
    "steadiness": 0.39,
    "age": -0.76,
    "recent_regression": 3.13,
    "lasting_regression": 1.88,
    "surprise": 0.40,
    "surprise_by_length": 0.27,
    "surprise_by_width": -0.88,
    "rate_by_certainty": 0.53,
    "nearest_change": 1.75,
    "part_of_name": 0.96,
    "whole_name": 0.38,
    "co_change": 0.77,
}
"""In log-odds, the same for every project. benchmarks/impact_weights.py fits them."""

_HALF_LIFE, _RECENT_HALF_LIFE = 0.4, 0.03
"""As shares of the history."""
_RECENT_PENALTY, _LASTING_PENALTY = 2.0, 3.0
_USUAL_TERMS = 200
_PERIODS = 20


@dataclass(frozen=True)
class Names:
    """What it says about a component that a request holds its name."""

    ngrams: Integers
    owners: Integers
    shares: Floats
    wholes: Integers
    lifts: Floats

    @classmethod
    def learn(cls, components: Sequence[str], index: TextIndex, touched: Floats, rates: Floats) -> Self:
        names = [component.rpartition("/")[2] for component in components]
        ngrams, wholes = [np.sort(ngram_terms(name)) for name in names], name_terms(names)
        shares = [rarity / rarity.sum() for rarity in map(index.rarity, ngrams)]
        # A component called `core` or `test` is often named by changes that leave it alone.
        when_named = [
            (touched[rows, at].sum() + 1) / (len(rows) + 2) for at, rows in enumerate(index.changes_with(wholes))
        ]
        owners = np.repeat(np.arange(len(names)), [len(each) for each in ngrams])
        return cls(np.concatenate(ngrams), owners, np.concatenate(shares), wholes, np.log(when_named / rates))

    def part(self, terms: Integers) -> Floats:
        return np.bincount(self.owners, self.shares * np.isin(self.ngrams, terms), len(self.wholes)).astype(float)

    def whole(self, terms: Integers) -> Floats:
        return self.lifts * np.isin(self.wholes, terms)


@dataclass(frozen=True)
class Blend:
    names: Names
    touches: Touches
    rates: Floats
    standing: Floats
    """The first five signals, which no request changes."""
    recent: Floats
    """A regression that favours new changes: a column for each component, and a last for how many are touched."""
    lasting: Floats
    """A regression that forgets nothing, which serves the components that seldom change."""
    co_change: Floats

    @classmethod
    def learn(cls, components: Sequence[str], index: TextIndex, touched: Floats) -> Self:
        recency, widths = _recency(len(touched), _HALF_LIFE), touched.sum(axis=1)
        rates, vectors = _rates(touched, recency), index.matrix()
        targets = np.column_stack([touched, widths])
        targets -= recency @ targets / recency.sum()
        together = (touched.T * recency) @ touched
        alone = together.diagonal().copy()
        np.fill_diagonal(together, 0)
        return cls(
            Names.learn(components, index, touched, rates),
            Touches.of(touched),
            rates,
            _standing(touched, recency),
            dual_ridge(vectors, targets, _RECENT_PENALTY / recency),
            _lasting(vectors, touched),
            (together + rates) / (alone[:, None] + 3),
        )

    def signals(self, request: Request) -> Floats:
        """A row for each of `WEIGHTS`, and a column for each component."""
        shift, width = (request.similarities @ self.recent)[:-1], self._width(request)
        expected, surprise = self.rates + shift, np.arcsinh(5 * shift / np.sqrt(self.rates))
        leading = np.maximum(expected, 1e-6) ** 2
        return np.vstack(
            [
                self.standing,
                expected,
                request.similarities @ self.lasting,
                surprise,
                surprise * np.log(len(request.terms) / _USUAL_TERMS + 0.1),
                surprise * np.log(width / self.rates.sum()),
                self.standing[0] * expected.max(),
                np.sqrt(self.touches.greatest(request.similarities)),
                self.names.part(request.terms),
                self.names.whole(request.terms),
                np.log(leading @ self.co_change / leading.sum() + 0.003),
            ]
        )

    def scores(self, request: Request) -> Floats:
        return _chances(np.fromiter(WEIGHTS.values(), float) @ self.signals(request), self._width(request))

    def _width(self, request: Request) -> float:
        """How many components the request is likely to touch."""
        return float(np.clip(self.rates.sum() + request.similarities @ self.recent[:, -1], 1, len(self.rates) - 0.5))


def _lasting(vectors: Any, touched: Floats) -> Floats:
    """A change that touched many components says less about each."""
    shares = touched / touched.sum(axis=1, keepdims=True)
    penalties = np.full(len(touched), _LASTING_PENALTY)
    coefficients = dual_ridge(vectors, shares - shares.mean(axis=0), penalties)
    return np.asarray(coefficients / np.sqrt(touched.mean(axis=0)))


def _recency(count: int, half_life: float) -> Floats:
    return np.asarray(0.5 ** (np.arange(count)[::-1] / (half_life * count)), np.float32)


def _rates(touched: Floats, weights: Floats) -> Floats:
    return np.asarray((weights @ touched + 0.1) / (weights.sum() + 1))


def _standing(touched: Floats, recency: Floats) -> Floats:
    periods = np.array([rows.max(axis=0) for rows in np.array_split(touched, min(_PERIODS, len(touched)))])
    return np.log(
        [
            _rates(touched, recency),
            _rates(touched, _recency(len(touched), _RECENT_HALF_LIFE)),
            _rates(touched, recency * (touched.sum(axis=1) - 0.9)),
            np.average(periods, axis=0, weights=_recency(len(periods), _HALF_LIFE)) + 0.02,
            1.02 - touched.argmax(axis=0) / len(touched),
        ]
    )


def _chances(log_odds: Floats, total: float) -> Floats:
    """The weights fix only the differences between log-odds. This shifts them until the chances add up to `total`."""
    shift, step = -float(log_odds.max()), 32.0
    for _ in range(24):
        chances = 1 / (1 + np.exp(-log_odds - shift))
        shift += step if chances.sum() < total else -step
        step /= 2
    return np.asarray(chances)
