"""The precision and recall of a whole atlas, from a stratified sample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from umlatlas.records import Estimate

_Z = 1.96
_DRAWS = 20_000


@dataclass(frozen=True)
class Tally:
    """Of a stratum's `population`, `labelled` were looked at, and `hits` of those were what is sought."""

    population: int
    labelled: int
    hits: int


def share(strata: Sequence[Tally]) -> Estimate | None:
    """Wilson's interval at the sample's effective size, widened by the strata of which nothing was labelled."""
    if not (known := [each for each in strata if each.labelled]):
        return None
    value, size = _pooled(known)
    spread = _Z**2 / size
    margin = math.sqrt(spread * value * (1 - value) + spread**2 / 4)
    low, high = ((value + spread / 2 + each) / (1 + spread) for each in (-margin, margin))
    covered = _population(known) / _population(strata)
    return _rounded(value, low * covered, 1 - (1 - high) * covered)


def recall(kept: Sequence[Tally], rejected: Sequence[Tally]) -> Estimate | None:
    """A hit is a diagram. The interval comes from drawing each part's share of them from its Jeffreys posterior."""
    if not (known := [each for each in kept if each.labelled]):
        return None
    chance = np.random.default_rng(0)
    found = _population(kept) * _shares(known, chance)
    missed = sum(
        (each.population * _shares([each], chance) for each in rejected if each.labelled), np.zeros_like(found)
    )
    if not found[0] + missed[0]:
        return None
    unseen = _population([each for each in rejected if not each.labelled])
    lowest, highest = (found / np.maximum(found + missed + extra, 1e-9) for extra in (unseen, 0))
    return _rounded(highest[0], np.percentile(lowest[1:], 2.5), np.percentile(highest[1:], 97.5))


def _pooled(strata: Sequence[Tally]) -> tuple[float, float]:
    """The weighted share of hits, and the size of a simple random sample that would be as precise (after Kish)."""
    weights = [each.population / _population(strata) for each in strata]
    value = sum(weight * each.hits / each.labelled for weight, each in zip(weights, strata, strict=True))
    # A stratum that was labelled in full is known. For the others, a correction for small populations would leave
    # out shares that a few unseen pictures could well give.
    variance = sum(
        weight**2 / each.labelled
        for weight, each in zip(weights, strata, strict=True)
        if each.labelled < each.population
    )
    return min(value, 1), 1 / variance if variance > 0 else math.inf


def _shares(strata: Sequence[Tally], chance: np.random.Generator) -> NDArray[np.float64]:
    """The estimate, then draws around it."""
    value, size = _pooled(strata)
    if math.isinf(size):
        return np.full(_DRAWS + 1, value)
    return np.append(value, chance.beta(value * size + 0.5, (1 - value) * size + 0.5, _DRAWS))


def _population(strata: Sequence[Tally]) -> int:
    return sum(each.population for each in strata)


def _rounded(value: float, low: float, high: float) -> Estimate:
    return Estimate(*(round(float(each), 4) for each in (value, max(min(low, value), 0), min(max(high, value), 1))))
