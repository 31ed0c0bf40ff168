"""A request as a short vector, for the paper's methods."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from umlatlas.impact.similarity import Request, TextIndex
from umlatlas.impact.terms import HIRAGANA, Floats, Integers, hashed, words_of
from umlatlas.impact.word2vec import skip_gram
from umlatlas.indexer.identifiers import cut

_GRAMMAR_OR_NUMBER = re.compile(rf"[{HIRAGANA}\d]")
_TOPICS = 300


@dataclass(frozen=True)
class WordVectors:
    """The paper's encoding: the plain average of the words' word2vec vectors."""

    words: Integers
    vectors: Floats

    @classmethod
    def learn(cls, texts: Sequence[str]) -> Self:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        stop_words = set(_content_words(" ".join(sorted(ENGLISH_STOP_WORDS))))
        sentences = [[word for word in _content_words(text) if word not in stop_words] for text in texts]
        counts = Counter(word for sentence in sentences for word in sentence)
        words = np.array(sorted(word for word, count in counts.items() if count > 1), np.uint32)
        numbers = {word: number for number, word in enumerate(words.tolist())}
        vectors = skip_gram([[numbers[word] for word in each if word in numbers] for each in sentences], len(words))
        # Vectors from little text all lean one way, which would drown the differences between averages.
        frequencies = np.array([counts[word] for word in numbers], np.float32)
        return cls(words, vectors - frequencies @ vectors / max(frequencies.sum(), 1))

    def encode(self, request: Request) -> Floats:
        return self.average(request.text)

    def average(self, text: str) -> Floats:
        found = np.array(_content_words(text), np.uint32)
        return _unit(self.vectors[np.searchsorted(self.words, found[np.isin(found, self.words)])].sum(axis=0))


@dataclass(frozen=True)
class NgramTopics:
    """The default method's terms, reduced by latent semantic analysis of the newest changes."""

    projection: Floats

    @classmethod
    def learn(cls, index: TextIndex, count: int) -> tuple[Self, Floats]:
        """With the vectors of those `count` changes."""
        from sklearn.utils.extmath import randomized_svd

        rows = index.matrix()[-count:]
        axes, variances, _ = randomized_svd((rows @ rows.T).toarray(), _TOPICS, n_iter=2, random_state=0)
        spreads = np.sqrt(np.maximum(variances, 1e-3))
        return cls(axes / spreads), _unit(axes * spreads)

    def encode(self, request: Request) -> Floats:
        return _unit(request.similarities[-len(self.projection) :] @ self.projection)


def _content_words(text: str) -> list[int]:
    parts = (part for word in words_of(text) for part in cut(word).parts)
    return [int(word) for word in hashed(part for part in parts if not _GRAMMAR_OR_NUMBER.match(part))]


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
