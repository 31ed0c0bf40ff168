"""Fits the `WEIGHTS` of umlatlas/impact/blend.py.

Usage: python -m benchmarks.impact_weights HISTORY.csv...

Each history is cut at several places, and the changes that follow are predicted. A logistic regression then learns to
put a component that was changed before one that was not. Each project's missing rate is with weights from the others.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from umlatlas import impact
from umlatlas.impact.blend import WEIGHTS
from umlatlas.impact.model import reviewed

CUTS = (0.12, 0.3, 0.47, 0.62, 0.8)
RIVALS = 4


def trials(changes):
    """For each cut, the signals (request, component, signal) and the truth (request, component)."""
    for cut in (int(share * len(changes)) for share in CUTS):
        model, later = impact.learn(changes[:cut]), changes[cut : cut * 5 // 4]
        signals = [model.ranker.signals(model.index.compare(change.text)).T for change in later]
        yield np.array(signals), np.array([[name in each.components for name in model.components] for each in later])


def differences(signals, truth):
    requests, changed = (np.repeat(each, RIVALS) for each in truth.nonzero())
    rivals = np.random.default_rng(0).integers(truth.shape[1], size=len(requests))
    return (signals[requests, changed] - signals[requests, rivals])[~truth[requests, rivals]]


def fitted(pairs):
    signs = np.resize([1, -1], len(pairs))
    return (
        LogisticRegression(C=0.3, fit_intercept=False, solver="newton-cholesky")
        .fit(pairs * signs[:, None], signs)
        .coef_[0]
    )


def missing_rate(signals, truth, weights):
    candidates = np.argsort(-signals @ weights)[:, : reviewed(None, truth.shape[1])]
    return 1 - np.take_along_axis(truth, candidates, 1).sum() / truth.sum()


def main(*files):
    projects = {file: list(trials(impact.read_history(file))) for file in files}
    pairs = {file: np.vstack([differences(*trial) for trial in each]) for file, each in projects.items()}
    for file, each in projects.items():
        weights = fitted(np.vstack([pairs[other] for other in files if other != file]))
        print(f"{Path(file).stem:14}", *(f"{missing_rate(*trial, weights):.3f}" for trial in each))
    for name, weight in zip(WEIGHTS, fitted(np.vstack(list(pairs.values()))), strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main(*sys.argv[1:])
