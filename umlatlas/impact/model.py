"""A learned model: its predictions, their reasons, and its file."""

import io
import json
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from umlatlas.errors import UsageError
from umlatlas.impact.archive import flattened, restored
from umlatlas.impact.changes import Change
from umlatlas.impact.rankers import Ranker
from umlatlas.impact.similarity import TextIndex
from umlatlas.impact.terms import Floats
from umlatlas.impact.touches import Touches
from umlatlas.model_files import ModelFiles

_CANDIDATE_RANGE = 0.3
_REASONS = 3
_VERSION = 1
"""Raise it when the terms, the signals or the saved arrays change."""
_MARK = "umlatlas_impact"
FILES = ModelFiles("impact learn", f"{_MARK}.npy")


@dataclass(frozen=True)
class Reason:
    """A past change that touched the candidate."""

    id: str
    date: str
    text: str
    similarity: float


@dataclass(frozen=True)
class Prediction:
    text: str
    ranking: list[str]
    """Every component, likeliest first."""
    candidates: list[str]
    """The start of the ranking: those to review."""
    scores: dict[str, float]
    """The estimated chance that each component is touched."""
    reasons: dict[str, list[Reason]]
    """For each candidate, its past changes that are most like the request."""


@dataclass(frozen=True, eq=False)
class ImpactModel:
    components: list[str]
    changes: list[Change] = field(repr=False)
    index: TextIndex = field(repr=False)
    touches: Touches = field(repr=False)
    ranker: Ranker = field(repr=False)

    def predict(self, text: str, candidate_range: float | None = None, threshold: float | None = None) -> Prediction:
        """Candidates are a share of all components (0.3 unless given), or those whose score reaches a threshold."""
        if not text.strip():
            raise UsageError("The request has no text. Say in a few words what is to change.")
        if threshold is not None and (candidate_range is not None or not 0 <= threshold <= 1):
            raise UsageError("--threshold must be from 0 to 1, and takes the place of --range.")
        request = self.index.compare(text)
        scores = self.ranker.scores(request)
        order = np.argsort(-scores, kind="stable").tolist()
        count = reviewed(candidate_range, len(order)) if threshold is None else int((scores >= threshold).sum())
        reasons = {self.components[each]: self._reasons(each, request.similarities) for each in order[:count]}
        ranked = {self.components[each]: float(f"{scores[each]:.4g}") for each in order}
        return Prediction(text, list(ranked), list(reasons), ranked, reasons)

    def _reasons(self, component: int, similarities: Floats) -> list[Reason]:
        return [
            Reason((change := self.changes[each]).id, change.date, change.text, round(float(similarities[each]), 3))
            for each in self.touches.most_similar(component, similarities, _REASONS)
            if similarities[each] > 0
        ]

    def save(self, file: Path | str) -> None:
        described = json.dumps({"components": self.components, "changes": [astuple(each) for each in self.changes]})
        arrays = {_MARK: np.array(_VERSION), "history": np.frombuffer(described.encode(), np.uint8)}
        for name in _PARTS:
            arrays |= flattened(getattr(self, name), name)
        np.savez(packed := io.BytesIO(), **arrays)  # type: ignore[arg-type]
        FILES.write(Path(file), packed.getvalue())

    @classmethod
    def load(cls, file: Path | str) -> Self:
        with FILES.opened(Path(file)) as arrays:
            if int(arrays[_MARK]) != _VERSION:
                raise UsageError(f"{file} is from another release of umlatlas. Run `umlatlas impact learn` again.")
            described = json.loads(arrays["history"].tobytes())
            parts = [restored(kind, name, arrays) for name, kind in _PARTS.items()]
            return cls(described["components"], [Change(*each) for each in described["changes"]], *parts)


_PARTS = {"index": TextIndex, "touches": Touches, "ranker": Ranker}


def reviewed(candidate_range: float | None, components: int) -> int:
    if candidate_range is None:
        candidate_range = _CANDIDATE_RANGE
    if not 0 < candidate_range <= 1:
        raise UsageError("--range is a share of the components: above 0 and at most 1, such as 0.3.")
    return max(1, int(candidate_range * components + 1e-9))
