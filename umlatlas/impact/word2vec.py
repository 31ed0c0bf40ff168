"""word2vec's skip-gram with negative sampling (Mikolov et al.), in batches."""

from collections.abc import Sequence

import numpy as np

from umlatlas.impact.terms import Floats, Integers

_DIMENSIONS = 100
_WINDOW = 5
_NEGATIVES, _SHARED_NEGATIVES = 5, 32
_BATCH = 256
_EPOCHS, _MOST_STEPS = 20, 8000
_RATE = 0.05


def skip_gram(sentences: Sequence[Sequence[int]], words: int) -> Floats:
    """A vector for each word, from sentences of words' numbers."""
    from scipy.special import expit

    random = np.random.default_rng(0)
    vectors = (random.random((words, _DIMENSIONS), np.float32) - 0.5) / _DIMENSIONS
    contexts = np.zeros_like(vectors)
    pairs = _neighbours(sentences)
    if not len(pairs):
        return vectors
    steps = min(_MOST_STEPS, _EPOCHS * len(pairs) // _BATCH)
    noise = np.bincount(pairs[:, 0], minlength=words) ** 0.75
    for step, negatives in enumerate(random.choice(words, (steps, _SHARED_NEGATIVES), p=noise / noise.sum())):
        rate = _RATE * (1 - step / steps)
        centres, neighbours = pairs[random.integers(len(pairs), size=_BATCH)].T
        centre, near, far = vectors[centres], contexts[neighbours], contexts[negatives]
        pull = rate * expit(-(centre * near).sum(axis=1, keepdims=True))
        push = -rate * _NEGATIVES / _SHARED_NEGATIVES * expit(centre @ far.T)
        _move(vectors, centres, pull * near + push @ far)
        _move(contexts, np.r_[neighbours, negatives], np.vstack([pull * centre, push.T @ centre]))
    return vectors


def _neighbours(sentences: Sequence[Sequence[int]]) -> Integers:
    words = np.array([word for sentence in sentences for word in sentence], int)
    owners = np.repeat(np.arange(len(sentences)), [len(sentence) for sentence in sentences])
    pairs = np.vstack(
        [np.column_stack([words[:-gap], words[gap:]])[owners[:-gap] == owners[gap:]] for gap in range(1, _WINDOW + 1)]
    )
    return np.vstack([pairs, pairs[:, ::-1]])


def _move(vectors: Floats, rows: Integers, steps: Floats) -> None:
    """A word that fills much of a batch would overshoot by the plain sum of its steps."""
    from scipy.sparse import csc_array

    distinct, places, counts = np.unique(rows, return_inverse=True, return_counts=True)
    damping = (counts**-0.5).astype(np.float32)[places]
    vectors[distinct] += csc_array((damping, places, np.arange(len(rows) + 1))) @ steps
