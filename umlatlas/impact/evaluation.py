"""The paper's three measures, on the newest fifth of a history after learning from the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from umlatlas.errors import UsageError
from umlatlas.impact.changes import Change
from umlatlas.impact.learning import ENCODINGS, METHODS, PAPER_METHODS, Learner, check_choices
from umlatlas.impact.model import ImpactModel, reviewed
from umlatlas.impact.terms import Floats
from umlatlas.impact.touches import components_of, touch_matrix

_FEWEST_CHANGES = 10
_NEVER_RANKED = -1.0


@dataclass(frozen=True)
class Measures:
    candidate_range: float
    """The share of all components that are candidates."""
    accuracy: float
    """The share of the candidates that were changed."""
    missing_rate: float
    """The share of the changed components that were not candidates."""


@dataclass(frozen=True)
class Evaluation:
    method: str
    encoding: str | None
    learned_from: int
    tested_on: int
    by_rank: Measures
    """With the same number of candidates for every request."""
    threshold: float
    by_threshold: Measures
    """With the one threshold that gives the range on average, as in the paper."""
    curve: list[Measures]
    """By rank, for every number of candidates from one."""

    @property
    def name(self) -> str:
        return f"{self.method}, {self.encoding}" if self.encoding else self.method


def evaluate(
    changes: Sequence[Change],
    methods: Sequence[str] = (),
    encodings: Sequence[str] = (),
    candidate_range: float | None = None,
) -> Iterator[Evaluation]:
    """Each method's result as it becomes known: every method and the paper's encoding, unless others are given."""
    check_choices(methods := methods or METHODS, encodings)
    if len(changes) < _FEWEST_CHANGES:
        raise UsageError(
            f"An evaluation needs at least {_FEWEST_CHANGES} changes, not {len(changes)}. Give a longer history."
        )
    count = reviewed(candidate_range, len(components_of(changes)))
    older = len(changes) * 4 // 5
    learner = Learner(changes[:older])
    for method in dict.fromkeys(methods):
        is_encoded = method in PAPER_METHODS
        for encoding in dict.fromkeys(encodings if encodings and is_encoded else ENCODINGS[:1]):
            scores, touched = _outcomes(learner.model(method, encoding), changes[older:])
            curve = _curve(scores, touched)
            threshold = _threshold(scores, count * len(scores))
            chosen = scores >= threshold
            by_threshold = _measures(chosen.sum(), touched[chosen].sum(), touched)
            shown = encoding if is_encoded else None
            yield Evaluation(method, shown, older, len(scores), curve[count - 1], threshold, by_threshold, curve)


def _outcomes(model: ImpactModel, changes: Sequence[Change]) -> tuple[Floats, Floats]:
    """Scores and truth. A component that only the tested changes touch is always missed."""
    unknown = sorted(set(components_of(changes)) - set(model.components))
    scores = np.array([model.ranker.scores(model.index.compare(change.text)) for change in changes], float)
    padded = np.pad(scores, [(0, 0), (0, len(unknown))], constant_values=_NEVER_RANKED)
    return padded, touch_matrix(changes, [*model.components, *unknown])


def _curve(scores: Floats, touched: Floats) -> list[Measures]:
    order = np.argsort(-scores, axis=1, kind="stable")
    found = np.take_along_axis(touched * (scores > _NEVER_RANKED), order, axis=1).sum(axis=0).cumsum()
    return [_measures(count * len(scores), hits, touched) for count, hits in enumerate(found, 1)]


def _threshold(scores: Floats, candidates: int) -> float:
    ranked = np.sort(scores[scores > _NEVER_RANKED])
    return float(ranked[max(0, len(ranked) - candidates)])


def _measures(candidates: int, found: float, touched: Floats) -> Measures:
    return Measures(
        int(candidates) / touched.size, float(found) / int(candidates), 1 - float(found) / int(touched.sum())
    )
