"""From a network's logits to a label and a confidence. A model file carries its `Decision` as metadata."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from umlatlas.classifier.view import ViewKind
from umlatlas.labels import UML

METADATA_KEY = "umlatlas"

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Look:
    side: int
    temperature: float = 1.0
    enough: float = 0.0
    """A confidence this high is final; a lower one goes on to the next, larger look."""


@dataclass(frozen=True)
class Decision:
    labels: tuple[str, ...]
    view: ViewKind
    looks: tuple[Look, ...]
    uml_bias: float = 0.0
    """Added to the logits of UML types. Below zero it trades missed diagrams for fewer false keeps."""

    def probabilities(self, logits_so_far: list[Floats]) -> Floats:
        """Each look counts in proportion to its side. Takes one picture's logits, or a row for each of several."""
        looks = self.looks[: len(logits_so_far)]
        pooled = np.average(logits_so_far, axis=0, weights=[look.side for look in looks]) / looks[-1].temperature
        pooled += self.uml_bias * np.array([label in UML for label in self.labels])
        odds = np.exp(pooled - pooled.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Decision":
        fields = json.loads(text)
        looks = tuple(Look(**look) for look in fields["looks"])
        return cls(tuple(fields["labels"]), fields["view"], looks, fields["uml_bias"])
