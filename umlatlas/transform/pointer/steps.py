"""The decoder's view of one decision: where it stands in the output, and the input nodes that it can point at next.

Learning and applying both go through `Siblings`, so they see the same.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from umlatlas.transform.pointer import features
from umlatlas.transform.pointer.codebook import Codebook
from umlatlas.transform.pointer.graph import Ends, Graph
from umlatlas.transform.pointer.slots import HIGHEST_ANCHOR
from umlatlas.transform.pointer.tokens import START

ORDERS = features.ORDERS + 2
"""The two others are how many references lead to a candidate, and the order that its route finds it in."""
_NEAR, _MOST_COUNTED, _MOST_USES, _MOST_ROUTES = 3, 7, 3, 3
_RELATIONS = 1 + 2 * (_NEAR + 1) ** 2
_GENERATIONS = 3
_TOKEN_FIELDS, _COUNT_FIELDS = 2 * (_GENERATIONS + 1), 2 * (_GENERATIONS + 1) + 1

# Where each fact about a candidate starts among the numbers of facts. 0 is padding, and for a fact that does not hold.
_END, _PREVIOUS, _GRANDPARENT, _USES, _RUN, _NAMESAKE, _ELSEWHERE, _INSIDE, _ROUTES = accumulate(
    (1, 1, _RELATIONS, _RELATIONS, _MOST_USES, 1, 1, 1, 1)
)
_FACTS = 7 + _MOST_ROUTES

Ints = NDArray[np.int32]


def count_of_facts(codebook: Codebook) -> int:
    return _ROUTES + len(codebook.routes)


def count_of_circumstances(codebook: Codebook) -> int:
    return 1 + _TOKEN_FIELDS * len(codebook.tokens) + _COUNT_FIELDS * (_MOST_COUNTED + 1)


class Encoded(NamedTuple):
    """An input for the encoder. It has one more node: nowhere, at which the decoder points to end a list."""

    features: Ints
    hearers: Ints
    speakers: Ints
    edge_types: Ints


class Standing(NamedTuple):
    """Where an output node stands among its siblings. Tokens are numbers here."""

    token: int = 0
    after: int = 0
    number: int = 0
    uses: int = 0
    """How many before it have the same source."""


class Written(NamedTuple):
    """An output node, with what its children's decisions need to know of it."""

    token: str
    sources: tuple[int, ...]
    """Its own, then its ancestors'."""
    standings: tuple[Standing, ...]
    """Likewise."""


class Step(NamedTuple):
    circumstances: list[int]
    anchors: tuple[int, int, int]
    """The sources of the parent, the previous sibling and the grandparent."""
    facts: list[list[int]]
    """For each candidate."""


class Scene:
    """One input, while its output is being written."""

    def __init__(self, graph: Graph, codebook: Codebook) -> None:
        self.graph, self.codebook, self.nowhere = graph, codebook, len(graph)
        self.top = Written(START, (0, *[self.nowhere] * HIGHEST_ANCHOR), (Standing(),) * _GENERATIONS)
        self.used: set[tuple[str, int]] = set()
        self.ranks = np.pad(features.orders(graph), ((0, 1), (0, ORDERS - features.ORDERS)))
        self._lineages = [graph.lineage(node)[:_NEAR] for node in range(len(graph))]
        self.names = list(graph.labels)
        """The label of each node's first leaf."""
        for node in reversed(range(len(graph))):
            if graph.children[node] and graph.labels[node] in graph.vocabulary.keywords:
                self.names[node] = self.names[graph.children[node][0]]

    def encoded(self) -> Encoded:
        numbers, types = self.codebook.feature_numbers, self.codebook.edge_numbers
        known = [[numbers[each] for each in found if each in numbers] for found in features.node_features(self.graph)]
        width = max(map(len, known))
        heard = [
            (hearer, speaker, types[kind]) for hearer, speaker, kind in features.edges(self.graph) if kind in types
        ]
        return Encoded(
            np.array([each + [0] * (width - len(each)) for each in (*known, [])], np.int32),
            *np.array([*heard, (self.nowhere, self.nowhere, 0)], np.int32).T,
        )

    def reach(self, token: str, sources: tuple[int, ...]) -> Iterator[tuple[int, Ends]]:
        """The number of each route below a token, and where it leads from the token's source or its ancestors'."""
        for level, known in self.codebook.routes_below.get(token, {}).items():
            if (start := sources[level - 1]) != self.nowhere:
                for route, ends in known.follow(self.graph, start):
                    yield self.codebook.route_numbers[token, level, route], ends

    def relations(self, anchor: int, nodes: list[int]) -> list[int]:
        """How far up and down each node is from the anchor, if it is near, and whether it comes before."""
        if anchor == self.nowhere:
            return [0] * len(nodes)
        ups = {above: up for up, above in enumerate(self._lineages[anchor])}
        lineage, below = set(self.graph.lineage(anchor)), self.graph.descendants(anchor)
        found = []
        for node in nodes:
            for down, above in enumerate(self._lineages[node]):
                if above in ups:
                    way = ups[above] * (_NEAR + 1) + down
                    break
            else:
                way = (0 if node in below else _NEAR) * (_NEAR + 1) + (0 if node in lineage else _NEAR)
            found.append(1 + 2 * way + (node < anchor))
        return found


class Siblings:
    """The children of one output node, as far as they are written."""

    def __init__(self, scene: Scene, parent: Written) -> None:
        self._scene, self._parent = scene, parent
        routes: dict[int, list[int]] = {}
        distances = []
        for number, ends in scene.reach(parent.token, parent.sources):
            for node, distance in ends.items():
                if node not in routes:
                    distances.append(distance)
                routes.setdefault(node, []).append(_ROUTES + number)
        self._nodes = list(routes)
        self.candidates = [scene.nowhere, *routes]
        self.ranks = scene.ranks[self.candidates]
        self.ranks[1:, -2], self.ranks[1:, -1] = distances, range(len(routes))
        self._fixed = [
            [_GRANDPARENT + relation, *(numbers + [0] * _MOST_ROUTES)[:_MOST_ROUTES]]
            for relation, numbers in zip(scene.relations(parent.sources[1], self._nodes), routes.values(), strict=True)
        ]
        self._uses: Counter[int] = Counter()
        self._names: set[str] = set()
        self._inside: set[int] = set()
        self._run: set[int] = set()
        self._previous, self._previous_source = Standing(), scene.nowhere
        self._streak = 0

    def step(self) -> Step:
        scene, parent, uses = self._scene, self._parent, self._uses
        facts = [[_END] + [0] * (_FACTS - 1)]
        relations = scene.relations(self._previous_source, self._nodes)
        for node, relation, fixed in zip(self._nodes, relations, self._fixed, strict=True):
            facts.append(
                [
                    _PREVIOUS + relation,
                    _USES + min(uses[node], _MOST_USES) - 1 if node in uses else 0,
                    _RUN if node in self._run else 0,
                    _NAMESAKE if scene.names[node] in self._names else 0,
                    _ELSEWHERE if (parent.token, node) in scene.used and node not in uses else 0,
                    _INSIDE if node in self._inside else 0,
                    *fixed,
                ]
            )
        standings = (self._previous, *parent.standings)
        tokens = [token for each in standings for token in (each.token, each.after)]
        counts = [self._streak] + [count for each in standings for count in (each.number, each.uses)]
        width = len(scene.codebook.tokens)
        circumstances = [1 + field * width + token for field, token in enumerate(tokens)] + [
            1 + _TOKEN_FIELDS * width + field * (_MOST_COUNTED + 1) + min(count, _MOST_COUNTED)
            for field, count in enumerate(counts)
        ]
        return Step(circumstances, (parent.sources[0], self._previous_source, parent.sources[1]), facts)

    def add(self, source: int, token: str) -> Written:
        scene, parent, previous = self._scene, self._parent, self._previous
        self._streak = self._streak + 1 if source == self._previous_source else 0
        standing = Standing(
            scene.codebook.token_numbers[token], previous.token, previous.number + 1, self._uses[source]
        )
        self._previous, self._previous_source = standing, source
        self._uses[source] += 1
        self._run = self._run if standing.token == previous.token else set()
        self._run.add(source)
        self._names.add(scene.names[source])
        self._inside.update(scene.graph.lineage(source)[1:])
        scene.used.add((parent.token, source))
        return Written(token, (source, *parent.sources[:-1]), (standing, *parent.standings[:-1]))
