"""From a network's logits to a label and a confidence. A model file carries its `Decision` as metadata."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from umlatlas.classifier.view import ViewKind
from umlatlas.labels import UML

METADATA_KEY = "umlatlas"
_EVIDENCE = 2.5
"""Log odds added to the labels that an embedded source suggests, which are right about 19 times in 20."""

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Look:
    side: int
    temperature: float = 1.0
    enough: float = 0.0
    """A certainty this high is final; a lower one goes on to the next, larger look."""


@dataclass(frozen=True)
class Decision:
    labels: tuple[str, ...]
    view: ViewKind
    looks: tuple[Look, ...]
    uml_bias: float = 0.0
    """Added to the logits of UML types. Below zero it trades missed diagrams for fewer false keeps."""

    def probabilities(self, logits_so_far: list[Floats], suggested: Collection[str] = ()) -> Floats:
        """Each look counts in proportion to its side. Takes one picture's logits, or a row for each of several."""
        looks = self.looks[: len(logits_so_far)]
        pooled = np.average(logits_so_far, axis=0, weights=[look.side for look in looks]) / looks[-1].temperature
        pooled += self.uml_bias * self.is_uml
        if suggested:
            pooled += _EVIDENCE * np.isin(self.labels, list(suggested))
        odds = np.exp(pooled - pooled.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def choice(self, probabilities: Floats) -> NDArray[np.intp]:
        """First UML or not, by the sum of each side; then the likeliest label of that side."""
        says_uml = probabilities @ self.is_uml > 0.5
        return np.asarray((probabilities * (self.is_uml == says_uml[..., None])).argmax(axis=-1))

    def certainty(self, probabilities: Floats) -> Floats:
        """Which kind of other picture something is does not merit a second look."""
        not_uml = probabilities @ ~self.is_uml if self.is_uml.any() else 0
        return np.asarray(np.maximum(probabilities.max(axis=-1), not_uml))

    @cached_property
    def is_uml(self) -> NDArray[np.bool_]:
        return np.array([label in UML for label in self.labels])

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Decision":
        fields = json.loads(text)
        looks = tuple(Look(**look) for look in fields["looks"])
        return cls(tuple(fields["labels"]), fields["view"], looks, fields["uml_bias"])
