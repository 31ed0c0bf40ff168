"""Binary relevance, label powerset and RAkEL over SVMs. They differ only in how they group the components.

Within a group, each combination of components that was ever changed together is a class.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from umlatlas.impact.terms import Floats, Integers

_SET_SIZE, _SETS_PER_COMPONENT = 3, 6
_COST = 0.5
_CALIBRATION_SHARE = 0.2


def each_alone(components: int) -> list[Integers]:
    return list(np.arange(components)[:, None])


def all_together(components: int) -> list[Integers]:
    return [np.arange(components)]


def random_sets(components: int) -> list[Integers]:
    """Twice as many sets as components, dealt so that none is left out."""
    random = np.random.default_rng(0)
    deals = (random.permutation(components) for _ in range(_SETS_PER_COMPONENT))
    return [group for deal in deals for group in np.array_split(deal, -(-components // _SET_SIZE))]


@dataclass(frozen=True)
class LabelsetMachines:
    """One linear SVM for each class, against the other classes of its group."""

    planes: Floats
    """A row for each class: the weights, then the intercept."""
    log_shares: Floats
    groups: Integers
    votes: Floats
    """For each class and component: whether it holds the component, over the number of groups that could."""
    calibration: Floats
    """What a margin and a class's share are worth in log-odds."""

    @classmethod
    def learn(cls, vectors: Floats, touched: Floats, groups: Sequence[Integers]) -> Self:
        """Margins become chances by a scale that is fitted on the newest changes, held out."""
        from scipy.optimize import minimize

        machines, classes = cls._fit(vectors, touched, groups, len(vectors))
        older = len(vectors) - int(_CALIBRATION_SHARE * len(vectors))
        if older == len(vectors):
            return machines
        trial, _ = cls._fit(vectors, touched, groups, older)
        margins = trial._margins(vectors[older:])

        def loss(calibration: Floats) -> float:
            chances = replace(trial, calibration=calibration)._chances(margins)
            return float(-np.log(np.take_along_axis(chances, classes[older:], axis=1) + 1e-9).mean())

        return replace(machines, calibration=minimize(loss, machines.calibration, bounds=[(0.5, 10), (0, 2)]).x)

    @classmethod
    def _fit(cls, vectors: Floats, touched: Floats, groups: Sequence[Integers], count: int) -> tuple[Self, Integers]:
        """To the first `count` changes. With the class of every change in every group."""
        planes, shares, votes, classes = [], [], [], []
        owners: list[int] = []
        for number, group in enumerate(groups):
            combinations, own = np.unique(touched[:, group], axis=0, return_inverse=True)
            classes.append(own.ravel() + len(owners))
            planes.append(_planes(vectors[:count], own.ravel()[:count], len(combinations)))
            shares.append((np.bincount(own.ravel()[:count], minlength=len(combinations)) + 0.5) / count)
            owners += [number] * len(combinations)
            votes.append(np.zeros((len(combinations), touched.shape[1]), np.float32))
            votes[-1][:, group] = combinations
        voters = np.bincount(np.concatenate(groups)).astype(np.float32)
        parts = np.vstack(planes), np.log(np.concatenate(shares)), np.array(owners), np.vstack(votes) / voters
        return cls(*parts, np.array([2.0, 0.5])), np.column_stack(classes)

    def scores(self, vector: Floats) -> Floats:
        return np.asarray(self._chances(self._margins(vector[None]))[0] @ self.votes)

    def _margins(self, vectors: Floats) -> Floats:
        return vectors @ self.planes[:, :-1].T + self.planes[:, -1]

    def _chances(self, margins: Floats) -> Floats:
        odds = np.exp(self.calibration[0] * margins + self.calibration[1] * self.log_shares)
        firsts = np.flatnonzero(np.diff(self.groups, prepend=-1))
        return np.asarray(odds / np.add.reduceat(odds, firsts, axis=1)[:, self.groups])


def _planes(vectors: Floats, classes: Integers, count: int) -> Floats:
    from sklearn.svm import LinearSVC

    planes = np.zeros((count, vectors.shape[1] + 1), np.float32)
    seen = np.unique(classes)
    planes[:, -1] = -1
    if len(seen) == 1:
        planes[seen, -1] = 1
        return planes
    # Many classes with one change each are what label powerset is, and no sign of a mistake.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        machine = LinearSVC(C=_COST, dual=True, tol=0.05, random_state=0).fit(vectors, classes)
    fitted = np.column_stack([machine.coef_, machine.intercept_])
    planes[seen] = np.vstack([-fitted, fitted]) if len(seen) == 2 else fitted
    return planes
