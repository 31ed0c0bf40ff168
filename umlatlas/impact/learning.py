"""From past changes to a model, by any of the methods."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from umlatlas.errors import UsageError
from umlatlas.impact.blend import Blend
from umlatlas.impact.changes import Change
from umlatlas.impact.encodings import NgramTopics, WordVectors
from umlatlas.impact.labelsets import LabelsetMachines, all_together, each_alone, random_sets
from umlatlas.impact.model import ImpactModel
from umlatlas.impact.network import Network
from umlatlas.impact.rankers import Frequency, PaperMethod, Ranker
from umlatlas.impact.similarity import TextIndex
from umlatlas.impact.terms import Floats
from umlatlas.impact.touches import Touches, components_of, touch_matrix

_GROUPINGS = {"br": each_alone, "lp": all_together, "rakel": random_sets}
PAPER_METHODS = ("nn", *_GROUPINGS)
METHODS = ("blend", *PAPER_METHODS, "frequency")
ENCODINGS = ("word2vec", "ngrams")

_MOST_COMPONENTS = 1000
_MOST_FOR_PAPER_METHODS = 3000
"""Label powerset gains classes as the history grows, so its time would grow with the square."""
_LONGEST_QUOTED = 400


def learn(changes: Sequence[Change], method: str = "blend", encoding: str | None = None) -> ImpactModel:
    """`changes` go oldest first. `encoding` is for the paper's methods, and is word2vec unless given."""
    check_choices([method], [encoding] if encoding else [])
    return Learner(changes).model(method, encoding or ENCODINGS[0])


def check_choices(methods: Sequence[str], encodings: Sequence[str]) -> None:
    for kind, given, known in ("method", methods, METHODS), ("encoding", encodings, ENCODINGS):
        if unknown := [name for name in given if name not in known]:
            raise UsageError(f"There is no {kind} {unknown[0]!r}. Choose from {', '.join(known)}.")
    if encodings and not set(methods) & set(PAPER_METHODS):
        raise UsageError(f"--encoding is only for the methods {', '.join(PAPER_METHODS)}.")


class Learner:
    """Does once what several methods need of one history."""

    def __init__(self, changes: Sequence[Change]) -> None:
        for number, change in enumerate(changes, 1):
            if isinstance(change.components, str) or not change.components:
                raise UsageError(f"Change {number} needs a list of the components that it touched.")
        self._changes, self._components = changes, components_of(changes)
        if not 2 <= len(self._components) <= _MOST_COMPONENTS:
            raise UsageError(
                f"Learning needs 2 to {_MOST_COMPONENTS:,} components, and these changes touch "
                f"{len(self._components):,}. For a repository, choose them with --under, --depth or --mapping."
            )
        self._index = TextIndex.of([change.text for change in changes])
        self._touched = touch_matrix(changes, self._components)

    def model(self, method: str, encoding: str) -> ImpactModel:
        past = [replace(change, text=change.text[:_LONGEST_QUOTED]) for change in self._changes]
        ranker = self._ranker(method, encoding)
        return ImpactModel(self._components, past, self._index, Touches.of(self._touched), ranker)

    def _ranker(self, method: str, encoding: str) -> Ranker:
        if method == "blend":
            return Blend.learn(self._components, self._index, self._touched)
        if method == "frequency":
            return Frequency(self._touched.mean(axis=0))
        encoder, vectors = self._word_vectors if encoding == "word2vec" else self._ngram_topics
        touched = self._touched[-len(vectors) :]
        if method == "nn":
            return PaperMethod(encoder, Network.learn(vectors, touched))
        return PaperMethod(encoder, LabelsetMachines.learn(vectors, touched, _GROUPINGS[method](touched.shape[1])))

    @cached_property
    def _word_vectors(self) -> tuple[WordVectors, Floats]:
        texts = [change.text for change in self._changes[-_MOST_FOR_PAPER_METHODS:]]
        encoder = WordVectors.learn(texts)
        return encoder, np.array([encoder.average(text) for text in texts])

    @cached_property
    def _ngram_topics(self) -> tuple[NgramTopics, Floats]:
        return NgramTopics.learn(self._index, _MOST_FOR_PAPER_METHODS)
