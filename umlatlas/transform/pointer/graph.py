"""An input with its references resolved, and the moves that can be made from each of its nodes."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import permutations

from umlatlas.transform.trees import Nodes, Tree
from umlatlas.transform.vocabulary import NAME, Vocabulary

# A move is a string that starts with one of these, and goes on to say through which roles it passes.
UP, DOWN, ANCESTOR, DESCENDANT, BESIDE, HOP = "udaDbh"
ANY = "*"
_REACH = 3

Ends = dict[int, int]
"""Nodes in the order that they are reached, each with the number of references followed on the way."""
Moves = dict[str, Ends]


class Graph(Nodes):
    def __init__(self, tree: Tree, vocabulary: Vocabulary) -> None:
        super().__init__(tree)
        self.vocabulary = vocabulary
        self.kinds, self.places = vocabulary.kinds(self), vocabulary.places(self)
        self.roles = [role for _, role in self.places]
        self._moves: dict[tuple[int, str], Moves] = {}

    def moves(self, node: int, direction: str) -> Moves:
        if direction == HOP:
            return self.hops.get(node, {})
        if (node, direction) not in self._moves:
            found: Moves = defaultdict(dict)
            for detail, end in self._neighbours(node, direction):
                found[direction + detail][end] = 0
            self._moves[node, direction] = dict(found)
        return self._moves[node, direction]

    def _neighbours(self, node: int, direction: str) -> list[tuple[str, int]]:
        if direction == UP:
            return [("", self.parents[node])] if node else []
        if direction == DOWN:
            return [(self.roles[each], each) for each in self.children[node]] + self._containers(self.children[node])
        if direction == ANCESTOR:
            return [(self.roles[each], each) for each in self.lineage(node)[1:]]
        if direction == DESCENDANT:
            below = self.descendants(node)
            named = [(" ".join(self.places[each]) if self.is_leaf(each) else self.roles[each], each) for each in below]
            return named + self._containers([node, *below])
        peers, ordinal = self.peers[node]
        beside = (("previous", ordinal - 1), ("next", ordinal + 1))
        return [(side, peers[at]) for side, at in beside if 0 <= at < len(peers)]

    def _containers(self, nodes: Iterable[int]) -> list[tuple[str, int]]:
        return [(ANY, each) for each in nodes if not self.is_leaf(each)]

    def is_leaf(self, node: int) -> bool:
        """An empty container is not."""
        return self.roles[node].isdigit()

    def descendants(self, node: int) -> range:
        last = node
        while self.children[last]:
            last = self.children[last][-1]
        return range(node + 1, last + 1)

    @cached_property
    def peers(self) -> list[tuple[list[int], int]]:
        """For each node, the siblings that share its role, and which of them it is."""
        groups: dict[tuple[int, str], list[int]] = defaultdict(list)
        peers = []
        for node, key in enumerate(zip(self.parents, self.roles, strict=True)):
            peers.append((groups[key], len(groups[key])))
            groups[key].append(node)
        return peers

    @cached_property
    def targets(self) -> dict[int, int]:
        """The element that each reference means. Among namesakes, that is the nearest in the tree."""
        mentions = defaultdict(list)
        for node, kind in enumerate(self.kinds):
            if kind == NAME:
                mentions[self.labels[node]].append(node)
        references, targets = self.vocabulary.references, {}
        for nodes in mentions.values():
            # Names that are only shared, such as people's cities, all lead to their first mention.
            shared = [each for each in nodes if (self.places[each],) * 2 in references]
            defining = {
                place: [each for each in nodes if (place, self.places[each]) in references]
                for place in {self.places[each] for each in nodes}
            }
            for node in nodes:
                if (self.places[node],) * 2 in references:
                    targets[node] = self._element(shared[0])
                elif options := defining[self.places[node]]:
                    targets[node] = self._element(self._nearest(node, options))
        return targets

    def _nearest(self, node: int, others: list[int]) -> int:
        scopes = set(self.lineage(node))
        return max(others, key=lambda each: len(scopes.intersection(self.lineage(each))))

    def _element(self, name: int) -> int:
        element = self.parents[name] if self.is_leaf(name) else name
        return self.parents[element] if element and self.roles[element] in self.vocabulary.wrappers else element

    @cached_property
    def hops(self) -> dict[int, Moves]:
        """Along references and against them: once, across an element that has two, and to the end of a chain."""
        hops: dict[int, Moves] = defaultdict(lambda: defaultdict(dict))
        held = defaultdict(list)
        for reference, target in self.targets.items():
            path = ""
            for holder in self.lineage(reference)[: _REACH + 1]:
                if not holder and self.depths[reference] > 1:
                    break
                path = f"{self.roles[holder]} {path}"
                hops[holder][f"{HOP}>{path}"][target] = 1
                if holder != reference:
                    hops[target][f"{HOP}<{path}"][holder] = 1
                    if holder and self.depths[reference] - self.depths[holder] < _REACH:
                        held[holder].append((path, target))
        for ends in held.values():
            for (first, start), (second, end) in permutations(ends if len(ends) <= _REACH + 1 else (), 2):
                if first != second:
                    hops[start][f"{HOP}<{first}>{second}"][end] = 1
        chains = [
            (start, move, _chain(hops, start, move))
            for start, moves in hops.items()
            for move, ends in moves.items()
            if any(self.roles[end] == self.roles[start] for end in ends)
        ]
        for start, move, ends_of_chain in chains:
            hops[start][f"{move}+"] = ends_of_chain
        return hops


def _chain(hops: dict[int, Moves], start: int, move: str) -> Ends:
    reached = dict(hops[start][move])
    for node in (waiting := list(reached)):
        for end in hops.get(node, {}).get(move, ()):
            if end not in reached:
                reached[end] = reached[node] + 1
                waiting.append(end)
    return reached
