"""The network, written once for torch, which trains it, and for NumPy, which is all that applying it needs."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from umlatlas.transform.pointer import steps
from umlatlas.transform.pointer.codebook import Codebook

_ROUNDS, _NODE_WIDTH, _STEP_WIDTH = 4, 48, 80
_USES_OF_A_NODE = ("parent", "previous", "grandparent", "candidate")

Array = Any
"""An ndarray or a tensor."""


class Operations(Protocol):
    def relu(self, values: Array) -> Array: ...

    def take(self, rows: Array, numbers: Array) -> Array: ...

    def bag(self, table: Array, numbers: Array) -> Array:
        """For each row of distinct numbers, the sum of those rows of the table. Row 0 is left out."""

    def pool(self, rows: Array, groups: Array) -> Array:
        """The greatest in each group. The groups are in order, and none is empty."""


class NumPy:
    def relu(self, values: Array) -> Array:
        return np.maximum(values, 0)

    def take(self, rows: Array, numbers: Array) -> Array:
        return rows[numbers]

    def bag(self, table: Array, numbers: Array) -> Array:
        return table[numbers].sum(-2)  # row 0 stays zero in training

    def pool(self, rows: Array, groups: Array) -> Array:
        return np.maximum.reduceat(rows, np.flatnonzero(np.diff(groups, prepend=-1)))


def shapes(codebook: Codebook) -> dict[str, tuple[int, ...]]:
    """A table has a row for each feature, a gate for each type of edge."""
    node, step = _NODE_WIDTH, _STEP_WIDTH
    found: dict[str, tuple[int, ...]] = {"table_nodes": (1 + len(codebook.node_features), node)}
    for turn in range(_ROUNDS):
        found |= {f"{name}_{turn}": (node, node) for name in ("say", "own", "heard", "update")}
        found |= {f"gate_{turn}": (len(codebook.edge_types), 2 * node), f"bias_{turn}": (node,)}
    return found | {
        **{f"as_{use}": (node, step) for use in _USES_OF_A_NODE},
        "table_circumstances": (steps.count_of_circumstances(codebook), step),
        "table_facts": (steps.count_of_facts(codebook), step),
        "bias_situation": (step,),
        "situation": (step, step),
        "orders": (step, steps.ORDERS),
        "hidden": (step, step),
        "bias_hidden": (step,),
        "score": (step, 1),
        "tokens": (step, len(codebook.tokens)),
    }


class Network:
    def __init__(self, weights: Mapping[str, Array], operations: Operations) -> None:
        self._weights, self._do = weights, operations

    def encode(self, features: Array, hearers: Array, speakers: Array, edge_types: Array) -> list[Array]:
        """Each node in each of its uses. A node keeps the loudest of what it hears, so a list may be longer."""
        weights, do = self._weights, self._do
        nodes = do.bag(weights["table_nodes"], features)
        for turn in range(_ROUNDS):
            gates = do.take(weights[f"gate_{turn}"], edge_types)
            said = do.take(nodes @ weights[f"say_{turn}"], speakers) * gates[:, :_NODE_WIDTH] + gates[:, _NODE_WIDTH:]
            heard = do.relu(do.pool(said, hearers))
            mixed = nodes @ weights[f"own_{turn}"] + heard @ weights[f"heard_{turn}"] + weights[f"bias_{turn}"]
            nodes = nodes + do.relu(mixed) @ weights[f"update_{turn}"]
        return [nodes @ weights[f"as_{use}"] for use in _USES_OF_A_NODE]

    def situate(self, nodes: list[Array], circumstances: Array, anchors: Array) -> tuple[Array, Array]:
        """For each step: what its candidates are judged against, and how much each order counts between two of them."""
        weights, do = self._weights, self._do
        total = do.bag(weights["table_circumstances"], circumstances) + weights["bias_situation"]
        for use, anchor in zip(nodes, anchors, strict=False):
            total = total + do.take(use, anchor)
        situations = do.relu(total)
        return situations @ weights["situation"], situations @ weights["orders"]

    def judge(self, nodes: list[Array], situations: Array, candidates: Array, facts: Array) -> tuple[Array, Array]:
        """For each candidate: its score, and the state from which its token is chosen."""
        weights, do = self._weights, self._do
        states = do.relu(situations + do.take(nodes[-1], candidates) + do.bag(weights["table_facts"], facts))
        states = states + do.relu(states @ weights["hidden"] + weights["bias_hidden"])
        return (states @ weights["score"])[:, 0], states

    def tokens(self, states: Array) -> Array:
        return states @ self._weights["tokens"]


def precedence(ranks: Array, chosen: int) -> Array:
    """In each order, 1 for the candidates after the chosen one and -1 for those before. Ending is in no order."""
    signs = np.sign(ranks - ranks[chosen]).astype(np.int8)
    signs[slice(1) if chosen else slice(None)] = 0
    return signs


def allowed_tokens(codebook: Codebook) -> Array:
    """To add to the logits of the tokens, below each token."""
    allowed = [[each in codebook.children.get(token, ()) for each in codebook.tokens] for token in codebook.tokens]
    return np.where(allowed, 0, -1e4).astype(np.float32)
