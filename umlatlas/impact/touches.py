"""Which past change touched which component."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from umlatlas.impact.changes import Change
from umlatlas.impact.terms import Floats, Integers


@dataclass(frozen=True)
class Touches:
    """Component `i` was touched by `changes[starts[i]:starts[i + 1]]`, newest first, and by at least one."""

    starts: Integers
    changes: Integers

    @classmethod
    def of(cls, touched: Floats) -> Self:
        components, ages = np.nonzero(touched[::-1].T)
        return cls(np.searchsorted(components, np.arange(touched.shape[1] + 1)), len(touched) - 1 - ages)

    def greatest(self, similarities: Floats) -> Floats:
        """For each component, among its changes."""
        return np.maximum.reduceat(similarities[self.changes], self.starts[:-1])

    def most_similar(self, component: int, similarities: Floats, count: int) -> Integers:
        own = self.changes[self.starts[component] : self.starts[component + 1]]
        return own[np.argsort(-similarities[own], kind="stable")[:count]]


def touch_matrix(changes: Sequence[Change], components: Sequence[str]) -> Floats:
    """Ones and zeros: a row for each change, and a column for each component."""
    column = {name: number for number, name in enumerate(components)}
    touched = np.zeros((len(changes), len(components)), np.float32)
    for row, change in zip(touched, changes, strict=True):
        row[[column[name] for name in change.components]] = 1
    return touched


def components_of(changes: Sequence[Change]) -> list[str]:
    return sorted({name for change in changes for name in change.components})
