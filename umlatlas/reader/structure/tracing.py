"""Which node each line leads to, through crossings and shared trunks, and what is drawn at its ends."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise

import numpy as np

from umlatlas.reader.structure import vocabulary as words
from umlatlas.reader.structure.detection import Maps, Points
from umlatlas.reader.structure.nodes import Node, Row
from umlatlas.reader.structure.skeleton import Strand
from umlatlas.reader.structure.wires import Wires, find_wires, heading

_MARKER_CELLS = 12
_DOUBT_BY_HAND = 3
"""A handwritten 1 or * beside the end of a line looks much like a marker."""
_SHARPEST_TURN = math.radians(125)
_DEAREST = 4.5
_SHARED_END, _FRAYING, _LONGEST_STEM = 0.7, 28, 45
_LEAST_NEWS, _SHORTEST_LOOP = 12, 18
_HEADS = "triangle", "diamond", "filled_diamond"
_DASHED = words.COARSE.index("dashed")


@dataclass(eq=False)
class End:
    node: Node
    markers: dict[str, float]
    labels: list[Row] = field(default_factory=list)

    def marker(self, among: tuple[str, ...] = words.MARKERS[:-1]) -> str:
        return max(among, key=self.markers.__getitem__)


@dataclass(eq=False)
class Line:
    ends: tuple[End, End]
    points: Points
    dashed: float
    confidence: float
    labels: list[Row] = field(default_factory=list)

    def reversed(self) -> "Line":
        return Line(self.ends[::-1], self.points[::-1], self.dashed, self.confidence, self.labels)


@dataclass(frozen=True)
class _Route:
    strands: list[Strand]
    line: Line
    cost: float


def trace(maps: Maps, nodes: list[Node]) -> list[Line]:
    """The straightest routes are taken first; then others, for as long as they account for more of the ink."""
    wires = find_wires(maps, nodes)
    routes = [_route(strands, cost, wires, maps) for start in wires.terminals for strands, cost in _walks(wires, start)]
    queue = [(route.cost, at) for at, route in enumerate(routes)]
    heapq.heapify(queue)
    lines: list[Line] = []
    explained: set[int] = set()
    while queue:
        cost, at = heapq.heappop(queue)
        strands, line = routes[at].strands, routes[at].line
        shared = sum(end.number in explained for end in (strands[0], strands[-1]))
        news = sum(len(strand.points) for strand in strands if strand.number not in explained)
        if (dearer := routes[at].cost + _SHARED_END * shared**2) > cost:
            heapq.heappush(queue, (dearer, at))
        elif (
            cost < _DEAREST
            and (shared < 2 or news >= _LEAST_NEWS)
            and not (shared and _repeats(line, routes[at].cost, lines))
        ):
            explained.update(strand.number for strand in strands)
            lines.append(line)
    return lines


def _repeats(line: Line, cost: float, lines: list[Line]) -> bool:
    """A line may fray at a wide marker, or have a detour, and so seem to be two."""
    nodes = [end.node for end in line.ends]
    return any(
        [end.node for end in way.ends] == nodes
        and (cost > 1.5 or np.abs(way.points[[0, -1]] - line.points[[0, -1]]).max() < _FRAYING)
        for other in lines
        for way in (other, other.reversed())
    )


def _walks(wires: Wires, start: int) -> Iterator[tuple[list[Strand], float]]:
    """For each strand at this terminal, the straightest way to each strand at a later terminal."""
    for first in wires.graph[start]:
        order = count()
        queue, reached = [(0.0, next(order), [first])], set()
        while queue:
            cost, _, strands = heapq.heappop(queue)
            if (last := strands[-1]) in reached or cost > _DEAREST:
                continue
            reached.add(last)
            if last.end in wires.terminals:
                if last.end >= start and _is_a_line(strands, wires):
                    yield strands, cost
                continue
            arriving = -heading(last.points[::-1], 2)
            for onward in wires.graph[last.end]:
                turn = _angle(arriving, heading(onward.points, 2))
                if turn < _SHARPEST_TURN and all(onward.number != each.number for each in strands):
                    price = 0.02 + (turn / (math.pi / 2)) ** 1.5 * (len(wires.graph[last.end]) > 2)
                    heapq.heappush(queue, (cost + price, next(order), [*strands, onward]))


def _is_a_line(strands: list[Strand], wires: Wires) -> bool:
    """From a node back to itself, it must get well away: anything else is a part of its border or of a marker."""
    node = wires.terminals[strands[0].start]
    if node is not wires.terminals[strands[-1].end]:
        return True
    points = np.concatenate([strand.points for strand in strands])
    return len(points) >= _SHORTEST_LOOP and max(map(node.distance, points[::3])) > 10


def _angle(first: Points, second: Points) -> float:
    return math.acos(min(max(float(first @ second), -1), 1))


def _route(strands: list[Strand], cost: float, wires: Wires, maps: Maps) -> _Route:
    points = np.concatenate([strand.points for strand in strands])
    first, last = wires.terminals[strands[0].start], wires.terminals[strands[-1].end]
    points = _prolonged(_prolonged(points, first)[::-1], last)[::-1]
    start, end = End(first, _markers(points, maps)), End(last, _markers(points[::-1], maps))
    dashes = maps.at(points)[:, _DASHED]
    markers = start.marker(), end.marker()
    if len(strands) > 1:
        cost += _detours(strands) + 3 * min(dashes.mean(), 1 - dashes.mean()) * ("triangle" not in markers)
        cost += 1.5 * (start.node is end.node) + 3 * all(marker in _HEADS for marker in markers)
        cost += 2.2 * (markers[0] == markers[1] and _joins_siblings(strands, points, wires))
    tail, half = dashes, len(points) // 2
    if len(strands) > 1 and markers.count("plain") == 1:
        # A trunk may be solid while this branch of it is dashed, so the part away from the marker tells.
        tail = dashes[half:] if markers[1] == "plain" else dashes[: half + 1]
    sureness = math.exp(-cost / 8) * min(start.markers[markers[0]], end.markers[markers[1]])
    return _Route(strands, Line((start, end), points, float(tail.mean()), sureness), cost)


def _prolonged(points: Points, node: Node) -> Points:
    """From the node's border on: a line is often lost inside its own marker."""
    steps = np.arange(node.distance(points[0]) // words.FINE_STRIDE - 1, 0, -1)
    return np.concatenate([points[0] - steps[:, None] * words.FINE_STRIDE * heading(points), points])


def _detours(strands: list[Strand]) -> float:
    """Where two lines cross at a shallow angle they run together for a while. The true one leaves as it came."""
    return sum(
        0.5 * _angle(-heading(before.points[::-1], 2, 14), heading(after.points, 2, 14))
        for before, between, after in zip(strands, strands[1:], strands[2:], strict=False)
        if len(between.points) < 40
    )


def _joins_siblings(strands: list[Strand], points: Points, wires: Wires) -> bool:
    """Whether it passes a fork, or is shaped like the crossbar of a tree."""
    forks = [len(wires.graph[before.end]) % 2 for before, _ in pairwise(strands)]
    is_fork = any(forks) and not (sum(forks) == 2 and min(len(each.points) for each in strands[1:-1]) < 25)
    is_bent_back = float(heading(points, over=3) @ heading(points[::-1], over=3)) > 0.7
    return is_fork or (is_bent_back and _meets_a_stem(strands, points, wires))


def _meets_a_stem(strands: list[Strand], points: Points, wires: Wires) -> bool:
    """Whether a line leaves the crossbar straight for a node on its far side."""
    outwards = heading(points, over=3)

    def leads_to_a_node(vertex: int, room: int) -> bool:
        stems = (each for each in wires.graph[vertex] if heading(each.points) @ outwards > 0.6)
        return any(
            stem.end in wires.terminals
            or (len(stem.points) < room and leads_to_a_node(stem.end, room - len(stem.points)))
            for stem in stems
        )

    return any(leads_to_a_node(strand.end, _LONGEST_STEM) for strand in strands[:-1])


def _markers(points: Points, maps: Maps) -> dict[str, float]:
    """The chance of each at the start of a line. On a short line, the way a marker points tells whose it is."""
    seen = maps.at(points[: min(_MARKER_CELLS, len(points) * 2 // 3 + 1)])
    is_inward = seen[:, words.DIRECTION_CHANNELS] @ heading(points, over=_MARKER_CELLS) < 0.2
    chances = seen[:, words.MARKER_CHANNELS] * is_inward[:, None]
    chances[:, [0, -1]] = 0
    presence = float(np.sort(chances.sum(1))[-3:].mean()) ** (_DOUBT_BY_HAND if maps.is_by_hand else 1)
    shares = chances.sum(0) / max(chances.sum(), 1e-6)
    scores = shares / max(shares.max(), 1e-6) * presence * (1 + shares.max()) / 2
    return dict(zip(words.MARKERS, scores.tolist(), strict=True)) | {"plain": 1 - presence}
