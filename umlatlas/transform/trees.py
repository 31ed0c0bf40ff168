"""Models as ordered trees of labels."""

import re
from typing import Any, NamedTuple

MOST_NODES = 20_000
MOST_LEVELS = 100
UNSPELLED = "?"
"""Stands in an output for a label that the learner cannot make."""
_SURROGATE = re.compile("[\ud800-\udfff]")


class Tree(NamedTuple):
    label: str
    children: tuple["Tree", ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {"label": self.label, "children": [child.to_json() for child in self.children]}


Pair = tuple[Tree, Tree]


class Guess(NamedTuple):
    tree: Tree
    confidence: float
    """The probability of the least certain decision, and 0 if the tree had to be cut off."""


def parse_tree(value: object) -> Tree:
    """Raises ValueError, which says where in the tree the fault is."""
    room = MOST_NODES

    def parsed(node: object, above: tuple[str, ...]) -> Tree:
        nonlocal room
        if (room := room - 1) < 0 or len(above) >= MOST_LEVELS:
            raise ValueError(f"a tree may have at most {MOST_NODES:,} nodes and {MOST_LEVELS} levels")
        if not isinstance(node, dict) or not isinstance(label := node.get("label"), str):
            raise ValueError(f'{_place(above)} must be an object whose "label" is a string')
        if _SURROGATE.search(label):
            raise ValueError(f"the label of {_place(above)} has half of a surrogate pair")
        children = node.get("children")
        if children is None and (others := [key for key, each in node.items() if isinstance(each, list)]):
            raise ValueError(f'{_place(above)} has "{others[0]}" where "children" is expected')
        if not isinstance(children, list | None):
            raise ValueError(f'"children" of {_place(above)} must be a list')
        return Tree(label, tuple(parsed(child, (*above, label)) for child in children or ()))

    return parsed(value, ())


def _place(above: tuple[str, ...]) -> str:
    return f"a child of {' > '.join(above[-4:])}" if above else "the root"


class Nodes:
    """A tree's nodes, numbered in document order. The root's parent is -1."""

    def __init__(self, tree: Tree) -> None:
        self.labels: list[str] = []
        self.parents: list[int] = []
        self.depths: list[int] = []
        self.children: list[list[int]] = []
        waiting = [(tree, -1)]
        while waiting:
            (label, children), parent = waiting.pop()
            node = len(self.labels)
            self.labels.append(label)
            self.parents.append(parent)
            self.depths.append(self.depths[parent] + 1 if node else 0)
            self.children.append([])
            if node:
                self.children[parent].append(node)
            waiting += [(child, node) for child in reversed(children)]

    def __len__(self) -> int:
        return len(self.labels)

    def lineage(self, node: int) -> list[int]:
        """The node, its parent, and so on up to the root."""
        line = []
        while node >= 0:
            line.append(node)
            node = self.parents[node]
        return line
