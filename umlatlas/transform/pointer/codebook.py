"""The numbering that a network was trained with."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from umlatlas.transform.pointer.alignment import Aligned
from umlatlas.transform.pointer.features import ITSELF, edges, node_features
from umlatlas.transform.pointer.routes import Route, Routes
from umlatlas.transform.pointer.selection import select_routes
from umlatlas.transform.pointer.tokens import START

_MOST_EDGE_TYPES = 96
_SAMPLED = 300


@dataclass(frozen=True)
class Codebook:
    tokens: tuple[str, ...]
    """The first is above the root."""
    children: dict[str, tuple[str, ...]]
    """The tokens that can be below each."""
    routes: tuple[tuple[str, int, Route], ...]
    """With the parent's token, and the level that each starts from."""
    node_features: tuple[str, ...]
    edge_types: tuple[str, ...]

    @cached_property
    def token_numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    @cached_property
    def route_numbers(self) -> dict[tuple[str, int, Route], int]:
        return {route: number for number, route in enumerate(self.routes)}

    @cached_property
    def feature_numbers(self) -> dict[str, int]:
        """0 is padding."""
        return {feature: number for number, feature in enumerate(self.node_features, 1)}

    @cached_property
    def edge_numbers(self) -> dict[str, int]:
        return {kind: number for number, kind in enumerate(self.edge_types)}

    @cached_property
    def routes_below(self) -> dict[str, dict[int, Routes]]:
        grouped: dict[str, dict[int, list[Route]]] = defaultdict(lambda: defaultdict(list))
        for token, level, route in self.routes:
            grouped[token][level].append(route)
        return {token: {level: Routes(each) for level, each in levels.items()} for token, levels in grouped.items()}


def learn_codebook(examples: Sequence[Aligned]) -> Codebook:
    children = defaultdict(set)
    for example in examples:
        for seat in example.seats[1:]:
            children[example.seats[seat.parent].target.token].add(seat.target.token)
    sample = [each.graph for each in examples[:_SAMPLED]]
    features = {feature for graph in sample for found in node_features(graph) for feature in found}
    features |= {f"kind {kind}" for each in examples for kind in each.graph.kinds}
    kinds = Counter(kind for graph in sample for _, _, kind in edges(graph) if kind != ITSELF)
    return Codebook(
        tokens=(START, *sorted(set().union(*children.values()))),
        children={token: tuple(sorted(below)) for token, below in children.items()},
        routes=tuple(sorted((*below, route) for below, routes in select_routes(examples).items() for route in routes)),
        node_features=tuple(sorted(features)),
        edge_types=(ITSELF, *sorted(kind for kind, _ in kinds.most_common(_MOST_EDGE_TYPES))),
    )
