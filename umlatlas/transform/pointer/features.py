"""An input as the encoder sees it. Nothing here is a position or a name, so size and spelling do not matter."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from umlatlas.transform.pointer.graph import BESIDE, Graph
from umlatlas.transform.vocabulary import NAME

_MOST_COUNTED = 6
_SORTING_LEAVES = 3
ORDERS = 3 + 2 * _SORTING_LEAVES + 1
ITSELF = "itself"


def node_features(graph: Graph) -> list[list[str]]:
    found = [[f"kind {kind}", f"role {role}"] for kind, role in zip(graph.kinds, graph.roles, strict=True)]
    earlier = set()
    for node, (features, label, children) in enumerate(zip(found, graph.labels, graph.children, strict=True)):
        peers, ordinal = graph.peers[node]
        features += [f"after {count}" for count in range(min(ordinal, _MOST_COUNTED))]
        features += [f"holds {count}" for count in range(min(len(children), _MOST_COUNTED))]
        names = [graph.labels[each] for each in children if graph.kinds[each] == NAME]
        is_name, target = graph.kinds[node] == NAME, graph.targets.get(node)
        facts = {
            "last": ordinal == len(peers) - 1,
            "repeats a name": len(set(names)) < len(names),
            "met before": (graph.places[node], label) in earlier,
            "reference": target is not None,
            "refers to what holds it": target in graph.lineage(node),
            "capital": is_name and label[:1].isupper(),
            "no letter": is_name and not label[:1].isalpha(),
        }
        features += [fact for fact, is_so in facts.items() if is_so]
        earlier.add((graph.places[node], label))
        for index, child in enumerate(children[:_MOST_COUNTED]):
            found[child].append(f"child {index}")
    for node, moves in graph.hops.items():
        found[node] += [f"several {move}" for move, ends in moves.items() if len(ends) > 1]
    for node, features in enumerate(found):
        targets = Counter(graph.targets[each] for each in _near(graph, node) if each in graph.targets)
        features += ["refers twice"] * any(count > 1 for count in targets.values())
    return found


def _near(graph: Graph, node: int) -> list[int]:
    return [each for child in graph.children[node] for each in (child, *graph.children[child])]


def edges(graph: Graph) -> Iterator[tuple[int, int, str]]:
    """Each node in turn with those that it hears from. The first is always itself."""
    for node, parent in enumerate(graph.parents):
        yield node, node, ITSELF
        if node:
            yield node, parent, "parent"
        for child in graph.children[node]:
            yield node, child, "child"
        for moves in (graph.hops.get(node, {}), {} if graph.is_leaf(node) else graph.moves(node, BESIDE)):
            for move, ends in moves.items():
                for end in ends:
                    yield node, end, move


def orders(graph: Graph) -> NDArray[np.int32]:
    """Each node's rank in the orders that an output may be in.

    They are the document's, children before parents, the parents', the parents' names', and for each of a node's first
    leaves the alphabet and where the name is defined or first met.
    """
    alphabet = {label: rank for rank, label in enumerate(sorted(set(graph.labels), key=_natural))}
    first_met = {label: node for node, label in reversed(list(enumerate(graph.labels)))}
    leaves: list[list[int]] = [[] for _ in range(len(graph))]
    for node in reversed(range(len(graph))):
        own = [node] if graph.is_leaf(node) or graph.kinds[node] == NAME else []
        leaves[node] = (own + [leaf for child in graph.children[node] for leaf in leaves[child]])[:_SORTING_LEAVES]
    ranks = np.zeros((len(graph), ORDERS), np.int32)
    for node, parent in enumerate(graph.parents):
        closes = graph.descendants(node).stop - graph.depths[node]
        row = [node, closes, parent, alphabet[graph.labels[leaves[parent][0]]] if node and leaves[parent] else 0]
        for leaf in leaves[node]:
            row += [alphabet[graph.labels[leaf]], graph.targets.get(leaf, first_met[graph.labels[leaf]])]
        ranks[node, : len(row)] = row
    return ranks


def _natural(label: str) -> list[tuple[int, str]]:
    """Runs of digits compare as numbers."""
    parts = re.split(r"0*([0-9]+)", label)
    return [(len(part) * (at % 2), part) for at, part in enumerate(parts)]
