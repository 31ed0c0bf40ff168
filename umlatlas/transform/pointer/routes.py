"""Ways from one input node to others, such as "follow Extends to the end, then go down to each Attribute"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from umlatlas.transform.pointer.graph import ANCESTOR, ANY, BESIDE, DESCENDANT, DOWN, HOP, UP, Ends, Graph, Moves

Route = tuple[str, ...]
"""The role of the node that it starts from, then moves."""

LARGEST_TO_EXPLORE = 600
"""Nodes. Trying every route takes time with the square of an input's size."""

# Every route that is tried has the directions of one of these, or of its beginning.
_LONGEST = ("dddd", "uddd", "uuddd", "uuudd", "add", "Dd", "bdd", "hddd", "hud", "uhdd", "uuhdd", "hhdd", "hdhd")
_CROSSING = 3
_COSTS = {UP: 1.0, DOWN: 1.0, BESIDE: 2.0, ANCESTOR: 2.2, DESCENDANT: 2.2, HOP: 2.0}


def _next_directions() -> dict[str, list[str]]:
    after = defaultdict(set)
    for shape in _LONGEST:
        for length, direction in enumerate(shape):
            after[shape[:length]].add(direction)
    return {shape: sorted(directions) for shape, directions in after.items()}


_NEXT = _next_directions()


def cost(route: Route) -> float:
    return sum(_COSTS[move[0]] + 0.2 * move.endswith(("+", ANY)) + 0.3 * move.count(" ") for move in route[1:])


def detours(route: Route) -> int:
    """Going up and down into other elements counts extra: it reaches anything, whether it is related or not."""
    crossings = sum(
        first[0] in (UP, ANCESTOR) and second[0] == DOWN and not second[1:].isdigit()
        for first, second in pairwise(route[1:])
    )
    return sum(move[0] not in (DOWN, DESCENDANT) for move in route[1:]) + _CROSSING * crossings


def explore(graph: Graph, start: int) -> Iterator[tuple[Route, Ends]]:
    """Every route from a node."""
    waiting: list[tuple[Route, str, Ends]] = [((graph.roles[start],), "", {start: 0})]
    for route, shape, ends in waiting:
        yield route, ends
        for direction in _NEXT.get(shape, ()):
            onward: Moves = defaultdict(dict)
            for node, distance in ends.items():
                for move, reached in graph.moves(node, direction).items():
                    _extend(onward[move], reached, distance)
            waiting += [((*route, move), shape + direction, reached) for move, reached in onward.items()]


class Routes:
    """The few routes that have proved useful."""

    def __init__(self, routes: Iterable[Route]) -> None:
        self._routes = set(routes)
        self._moves_after = defaultdict(list)
        for beginning in sorted({route[:end] for route in self._routes for end in range(2, len(route) + 1)}):
            self._moves_after[beginning[:-1]].append(beginning[-1])

    def follow(self, graph: Graph, start: int) -> Iterator[tuple[Route, Ends]]:
        waiting: list[tuple[Route, Ends]] = [((graph.roles[start],), {start: 0})]
        for route, ends in waiting:
            if route in self._routes:
                yield route, ends
            for move in self._moves_after.get(route, ()):
                onward: Ends = {}
                for node, distance in ends.items():
                    _extend(onward, graph.moves(node, move[0]).get(move, {}), distance)
                if onward:
                    waiting.append(((*route, move), onward))


def _extend(ends: Ends, reached: Ends, distance: int) -> None:
    for node, further in reached.items():
        ends.setdefault(node, distance + further)
