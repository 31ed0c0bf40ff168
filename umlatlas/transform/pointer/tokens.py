"""What the decoder can write at an input node: a constant, the node's label in some case, or a number about it."""

import re
from collections.abc import Callable
from functools import lru_cache

from umlatlas.transform.pointer.graph import Graph
from umlatlas.transform.trees import UNSPELLED, Tree
from umlatlas.transform.vocabulary import keyword

START = "start"
JOIN = "join"
"""Its children are the pieces of one label."""
LABELLED = "labelled"
"""Its first child is its label."""
UNKNOWN = "unknown"


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower()) or [name]


def _pascal(name: str) -> str:
    return "".join(word.capitalize() for word in _words(name))


def _lower_first(name: str) -> str:
    return name[:1].lower() + name[1:]


CASES: dict[str, Callable[[str], str]] = {
    "same": str,
    "upper": str.upper,
    "lower": str.lower,
    "upper first": lambda name: name[:1].upper() + name[1:],
    "lower first": _lower_first,
    "capitalized": str.capitalize,
    "snake": lambda name: "_".join(_words(name)),
    "upper snake": lambda name: "_".join(_words(name)).upper(),
    "kebab": lambda name: "-".join(_words(name)),
    "pascal": _pascal,
    "camel": lambda name: _lower_first(_pascal(name)),
}
"""Where several fit the examples equally well, the earlier is taken."""


@lru_cache(maxsize=4096)
def spellings(label: str) -> tuple[tuple[str, str], ...]:
    return tuple((token, case(label)) for token, case in CASES.items())


def numbers(graph: Graph, node: int) -> dict[str, int]:
    roles = [graph.roles[child] for child in graph.children[node]]
    in_parent, in_model = graph.peers[node][1], graph.roles[:node].count(graph.roles[node])
    return {
        "children": len(roles),
        "children but one": len(roles) - 1,
        "containers": sum(not role.isdigit() for role in roles),
        **{f"count {role}": roles.count(role) for role in map(keyword, sorted(graph.vocabulary.containers))},
        "from 0 in parent": in_parent,
        "from 1 in parent": in_parent + 1,
        "from 0 in model": in_model,
        "from 1 in model": in_model + 1,
        "depth": graph.depths[node],
        "depth but one": graph.depths[node] - 1,
    }


def written(token: str, graph: Graph, source: int, children: list[Tree]) -> Tree:
    if token == JOIN:
        return Tree("".join(piece.label for piece in children))
    if token == LABELLED and children:
        return Tree(children[0].label, tuple(children[1:]))
    if token.startswith(keyword("")):
        return Tree(token[1:], tuple(children))
    if token in CASES:
        return Tree(CASES[token](graph.labels[source]), tuple(children))
    return Tree(str(numbers(graph, source).get(token, UNSPELLED)), tuple(children))
