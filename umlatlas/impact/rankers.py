"""Everything that can score the components for a request."""

from dataclasses import dataclass

from umlatlas.impact.blend import Blend
from umlatlas.impact.encodings import NgramTopics, WordVectors
from umlatlas.impact.labelsets import LabelsetMachines
from umlatlas.impact.network import Network
from umlatlas.impact.similarity import Request
from umlatlas.impact.terms import Floats


@dataclass(frozen=True)
class Frequency:
    """The baseline: the components that were changed most often, whatever the request says."""

    rates: Floats

    def scores(self, request: Request) -> Floats:
        return self.rates


@dataclass(frozen=True)
class PaperMethod:
    encoding: WordVectors | NgramTopics
    classifier: Network | LabelsetMachines

    def scores(self, request: Request) -> Floats:
        return self.classifier.scores(self.encoding.encode(request))


Ranker = Blend | PaperMethod | Frequency
