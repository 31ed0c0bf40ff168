"""Ridge regression in its dual form, in time and memory that grow linearly with the history."""

from typing import Any

import numpy as np

from umlatlas.impact.terms import Floats

BLOCK = 3000
_COLUMNS_AT_ONCE = 64
_COMMON_TERM = 80


def dual_ridge(vectors: Any, targets: Floats, penalties: Floats) -> Floats:
    """Coefficients that turn a request's similarities to the rows of `vectors` into its targets.

    Exact up to `BLOCK` rows. Beyond that each block, oldest first, is fitted to what the earlier ones leave
    unexplained, so that newer changes have the last word.
    """
    from scipy.linalg import cho_factor, cho_solve

    blocks = []
    for end in reversed(range(len(targets), 0, -BLOCK)):
        rows = slice(max(0, end - BLOCK), end)
        products = _inner_products(block := vectors[rows])
        products[np.diag_indices_from(products)] += penalties[rows]
        blocks.append((rows, block, cho_factor(products.T, overwrite_a=True, check_finite=False)))
    coefficients = np.zeros(targets.shape, np.float32)
    for first in range(0, targets.shape[1], _COLUMNS_AT_ONCE):
        columns = slice(first, first + _COLUMNS_AT_ONCE)
        term_weights = np.zeros((vectors.shape[1], targets[:, columns].shape[1]), np.float32)
        for rows, block, factor in blocks:
            unexplained = (targets[rows, columns] - block @ term_weights).astype(np.float32)
            coefficients[rows, columns] = cho_solve(factor, unexplained, check_finite=False)
            term_weights += block.T @ coefficients[rows, columns]
    return coefficients


def _inner_products(vectors: Any) -> Floats:
    """The few common terms make most of the work, which goes many times faster as a dense product."""
    columns = vectors.tocsc()
    is_common = np.diff(columns.indptr) > _COMMON_TERM
    common, rare = columns[:, is_common].toarray(), columns[:, ~is_common].tocsr()
    products: Floats = (rare @ rare.T).toarray()
    products += common @ common.T
    return products
