"""How far raters agree beyond chance."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from umlatlas.records import Agreement, Estimate

_RESAMPLES = 1000


def agreement(ratings: Sequence[Mapping[str, str]]) -> Agreement | None:
    """Each rating is one picture's category by rater. Cohen's kappa for two raters, and Fleiss' for more."""
    if not (shared := [rating for rating in ratings if len(rating) > 1]):
        return None
    raters = sorted({rater for rating in shared for rater in rating})
    categories = sorted({category for rating in shared for category in rating.values()})
    # Pictures with the same ratings are resampled as one row, which keeps a large sample quick.
    patterns, frequencies = np.unique(
        [[categories.index(rating[rater]) if rater in rating else -1 for rater in raters] for rating in shared],
        axis=0,
        return_counts=True,
    )
    draws = np.random.default_rng(0).multinomial(len(shared), frequencies / len(shared), _RESAMPLES)
    weights = np.vstack([frequencies, draws]) / len(shared)  # the first row is the data as it is
    said = patterns[:, :, None] == np.arange(len(categories))
    counts = said.sum(axis=1)
    voices = counts.sum(axis=1)
    observed = weights @ ((counts * (counts - 1)).sum(axis=1) / (voices * (voices - 1)))
    if len(raters) == 2:
        expected = ((weights @ said[:, 0]) * (weights @ said[:, 1])).sum(axis=1)
    else:
        expected = ((weights @ (counts / voices[:, None])) ** 2).sum(axis=1)
    method = "Cohen" if len(raters) == 2 else "Fleiss"
    return Agreement(method, raters, len(shared), round(float(observed[0]), 4), _kappa(observed, expected))


def _kappa(observed: NDArray[np.float64], expected: NDArray[np.float64]) -> Estimate | None:
    """It is undefined where everybody always gave one and the same label."""
    if not (is_defined := expected < 1 - 1e-9)[0]:
        return None
    kappas = (observed - expected)[is_defined] / (1 - expected[is_defined])
    return Estimate(*(round(float(each), 4) for each in (kappas[0], *np.percentile(kappas, [2.5, 97.5]))))
