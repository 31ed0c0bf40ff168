"""Writing an output from the top down. Each next source must beat every other candidate in a duel.

A duel is won on the difference of two scores, plus a margin for coming first in some order. No step ever sees how long
a list is, which is why models larger than any in training come out right.
"""

import math
from collections.abc import Mapping

import numpy as np

from umlatlas.transform.pointer.codebook import Codebook
from umlatlas.transform.pointer.graph import Graph
from umlatlas.transform.pointer.network import Array, Network, NumPy, allowed_tokens, precedence, shapes
from umlatlas.transform.pointer.steps import Scene, Siblings, Written
from umlatlas.transform.pointer.tokens import written
from umlatlas.transform.trees import MOST_LEVELS, UNSPELLED, Guess, Tree
from umlatlas.transform.vocabulary import Vocabulary

_LEAST_CONFIDENCE = 0.001
_MOST_USES = 50
"""Of one source in one list. Any more, and the decoder is going round in circles."""


class Pointer:
    def __init__(self, vocabulary: Vocabulary, codebook: Codebook, weights: Mapping[str, Array]) -> None:
        """Raises ValueError if the weights are not for this codebook."""
        if {name: each.shape for name, each in weights.items()} != shapes(codebook):
            raise ValueError("the weights have the wrong shapes")
        self._vocabulary, self._codebook = vocabulary, codebook
        self._network, self._allowed = Network(weights, NumPy()), allowed_tokens(codebook)

    def guess(self, tree: Tree, most_nodes: int) -> Guess:
        scene = Scene(Graph(tree, self._vocabulary), self._codebook)
        writing = _Writing(Judge(self._network, scene), self._allowed, most_nodes)
        roots = writing.children(scene.top, 0)
        return Guess(roots[0], writing.confidence) if roots else Guess(Tree(UNSPELLED), 0)


class Judge:
    """The network, once it has read an input."""

    def __init__(self, network: Network, scene: Scene) -> None:
        self.network, self.scene, self._nodes = network, scene, network.encode(*scene.encoded())

    def choose(self, siblings: Siblings, among: list[int] | None = None) -> tuple[int, float, Array]:
        """The number of the winning candidate, its narrowest margin, and its state."""
        step = siblings.step()
        situation, orders = self.network.situate(self._nodes, step.circumstances, step.anchors)
        scores, states = self.network.judge(self._nodes, situation, siblings.candidates, step.facts)
        if among:
            scores = np.where(np.isin(np.arange(len(scores)), among), scores, -np.inf)
        chosen, margin = _champion(scores, siblings.ranks, orders)
        return chosen, margin, states[chosen]


class _Writing:
    def __init__(self, judge: Judge, allowed: Array, most_nodes: int) -> None:
        self._judge, self._scene, self._allowed, self._room = judge, judge.scene, allowed, most_nodes
        self.confidence = 1.0

    def children(self, parent: Written, depth: int) -> list[Tree]:
        if parent.token not in self._scene.codebook.children:
            return []
        siblings, children = Siblings(self._scene, parent), []
        while choice := self._choose(siblings, parent):
            child = siblings.add(*choice)
            self._room -= 1
            if self._room < 0 or depth >= MOST_LEVELS or child.standings[0].uses > _MOST_USES:
                self.confidence = 0
                break
            children.append(written(child.token, self._scene.graph, choice[0], self.children(child, depth + 1)))
            if not depth:
                break
        return children

    def _choose(self, siblings: Siblings, parent: Written) -> tuple[int, str] | None:
        chosen, margin, state = self._judge.choose(siblings)
        self._doubt(0.5 + 0.5 * math.tanh(margin / 2))
        if not chosen:
            return None
        logits = self._judge.network.tokens(state) + self._allowed[parent.standings[0].token]
        token = int(logits.argmax())
        self._doubt(float(1 / np.exp(logits - logits[token]).sum()))
        return siblings.candidates[chosen], self._scene.codebook.tokens[token]

    def _doubt(self, probability: float) -> None:
        self.confidence = min(self.confidence, max(probability, _LEAST_CONFIDENCE))


def _champion(scores: Array, ranks: Array, orders: Array) -> tuple[int, float]:
    """The candidate that wins all its duels, and its narrowest margin. If none does, the nearest of those tried."""
    margins: dict[int, float] = {}
    chosen = int(scores.argmax())
    while chosen not in margins:
        duels = scores[chosen] - scores + precedence(ranks, chosen) @ orders
        duels[chosen] = np.inf
        rival = int(duels.argmin())
        margins[chosen] = float(duels[rival])
        chosen = rival if duels[rival] < 0 else chosen
    return max(margins.items(), key=lambda each: each[1])
