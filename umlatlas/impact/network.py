"""The paper's neural network. scikit-learn trains it, and NumPy runs it."""

import warnings
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from umlatlas.impact.terms import Floats, Integers

_HIDDEN = (1000, 500, 300, 100)
_EPOCHS, _BATCH, _RATE = 50, 50, 0.1


@dataclass(frozen=True)
class Network:
    widths: Integers
    parameters: Floats
    """Layer after layer: the weights, then the biases."""

    @classmethod
    def learn(cls, vectors: Floats, touched: Floats) -> Self:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        network = MLPClassifier(
            _HIDDEN,
            solver="sgd",
            learning_rate_init=_RATE,
            momentum=0,
            nesterovs_momentum=False,
            alpha=0,
            batch_size=min(_BATCH, len(vectors)),
            max_iter=_EPOCHS,
            n_iter_no_change=_EPOCHS,
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # scikit-learn takes Ctrl-C for the end of training, and only warns.
            warnings.filterwarnings("error", "Training interrupted")
            try:
                network.fit(vectors, touched.astype(int))
            except UserWarning as warning:
                raise KeyboardInterrupt from warning
        layers = [np.vstack(layer).ravel() for layer in zip(network.coefs_, network.intercepts_, strict=True)]
        return cls(np.array([vectors.shape[1], *_HIDDEN, touched.shape[1]]), np.concatenate(layers))

    def scores(self, vector: Floats) -> Floats:
        start = 0
        for inputs, outputs in pairwise(self.widths):
            layer = self.parameters[start : start + (inputs + 1) * outputs].reshape(-1, outputs)
            start += layer.size
            log_odds = vector @ layer[:-1] + layer[-1]
            vector = np.maximum(log_odds, 0)
        return np.asarray(np.exp(-np.logaddexp(0, -log_odds.astype(float))))
