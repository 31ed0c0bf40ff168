"""The web of lines between the nodes' buffer areas, with its gaps closed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from umlatlas.reader.structure import vocabulary as words
from umlatlas.reader.structure.detection import Floats, Maps, Points
from umlatlas.reader.structure.nodes import Node
from umlatlas.reader.structure.skeleton import Graph, Mask, Strand, skeleton_graph

_SURE, _POSSIBLE, _FAINT = 0.45, 0.2, 0.02
_TOUCHING, _CLOSE, _BUFFER = 7, 13, 40
_LONGEST_SIDESTEP, _LONGEST_FRAY = 14, 9
_LEVEL, _LEVEL_COST, _LEVEL_DISCOUNT = 2 * words.FINE_STRIDE + 1, 1.5 * _BUFFER, 100
"""Tips that face each other along a row or a column are joined from much further apart."""
_END = words.COARSE.index("end")


@dataclass(frozen=True)
class Wires:
    graph: Graph
    terminals: dict[int, Node]
    """The vertices at which a line meets a node."""


def find_wires(maps: Maps, nodes: list[Node]) -> Wires:
    chance = maps["line"].copy()
    for node in nodes:
        cv2.fillPoly(chance, [_cells(node.outline)], 0)
    chance *= chance > 0.6 * cv2.dilate(chance, np.ones((3, 3), np.uint8))  # only ridges, so that lines stay apart
    mask = _touching(chance > _POSSIBLE, chance > _SURE, 3)
    _follow_faint_lines(mask, chance, _loose_tips(skeleton_graph(mask), nodes, maps))
    _close_gaps(mask, _loose_tips(skeleton_graph(mask), nodes, maps))
    graph = skeleton_graph(mask)
    return Wires(graph, {vertex: node for vertex, (node, _) in _nearest_nodes(graph, nodes, maps).items()})


def heading(points: Points, skipped: int = 0, over: int = 7) -> Points:
    """The direction in which a line sets out."""
    first = min(skipped, (len(points) - 1) // 3)
    way = points[min(first + over, len(points) - 1)] - points[first]
    return np.asarray(way / max(np.hypot(*way), 1e-6))


def _touching(candidates: NDArray[np.bool_], seeds: NDArray[np.bool_], fewest: int) -> Mask:
    """The connected pieces that hold so many seeds."""
    count, pieces = cv2.connectedComponents(candidates.astype(np.uint8))
    is_seeded = np.bincount(pieces[seeds], minlength=count) >= fewest
    is_seeded[0] = False
    return np.asarray(is_seeded.take(np.asarray(pieces, np.intp)), np.uint8)


def _cells(points: Points) -> NDArray[np.int32]:
    return (points / words.FINE_STRIDE - 0.5).round().astype(np.int32)


def _nearest_nodes(graph: Graph, nodes: list[Node], maps: Maps) -> dict[int, tuple[Node, float]]:
    """For each vertex in a node's buffer area: the node, and how far it has still to go."""
    centres = np.array([node.centre for node in nodes])
    buffers = np.array([np.ptp(node.outline, axis=0) / 2 + _BUFFER for node in nodes])
    nearest = {}
    for vertex, strands in graph.items():
        point = strands[0].points[0]
        near = [nodes[at] for at in np.flatnonzero((np.abs(point - centres) < buffers).all(1))]
        if len(strands) > 1:
            is_frayed = sum(len(each.points) > _LONGEST_FRAY or len(graph[each.end]) > 1 for each in strands) < 2
            reach = 2 * _LONGEST_FRAY if is_frayed else _TOUCHING
            costs = {node: distance for node in near if (distance := node.distance(point)) < reach}
        else:
            is_end = maps.at(point[None])[0, _END] > 0.3
            costs = {node: cost for node in near if (cost := _approach(strands[0], node, is_end)) < _BUFFER}
        if costs:
            nearest[vertex] = min(costs.items(), key=lambda pair: pair[1])
    return nearest


def _loose_tips(graph: Graph, nodes: list[Node], maps: Maps) -> dict[Strand, float]:
    """Those that do not touch a node, each with how far it is from one."""
    costs = {vertex: cost for vertex, (_, cost) in _nearest_nodes(graph, nodes, maps).items()}
    tips = {strands[0]: costs.get(vertex, _BUFFER) for vertex, strands in graph.items() if len(strands) == 1}
    return {tip: cost for tip, cost in tips.items() if cost > _TOUCHING / 2}


def _approach(strand: Strand, node: Node, is_end: bool) -> float:
    """How far a tip is from a node, counting for more if it does not point there."""
    tip = strand.points[0]
    distance = max(node.distance(tip), 0)
    closing = (distance - node.distance(tip - 3 * heading(strand.points))) / 3
    return (distance + (1 - closing) * (2 + distance)) / (2 if is_end else 1)


def _follow_faint_lines(mask: Mask, chance: Floats, tips: dict[Strand, float]) -> None:
    """Far from any node, the detector cannot tell a line from a frame. One that goes on from a loose tip is a line."""
    around = np.zeros_like(mask)
    for tip in (tip for tip, cost in tips.items() if cost > _CLOSE):
        cv2.circle(around, _cells(tip.points[0]).tolist(), 2, 1, cv2.FILLED)
    mask |= _touching((chance > _FAINT) & (mask == 0), around > 0, 1)


def _close_gaps(mask: Mask, loose: dict[Strand, float]) -> None:
    """Joins loose tips that face each other. One that is left over goes on to a line just ahead of it."""
    if not loose:
        return
    tips, from_nodes = list(loose), np.array(list(loose.values()))
    places, ways = np.array([tip.points[0] for tip in tips]), -np.array([heading(tip.points) for tip in tips])
    unjoined = set(range(len(tips)))
    for first, second in _facing_pairs(places, ways, from_nodes):
        if {first, second} <= unjoined and tips[first].number != tips[second].number:
            unjoined -= {first, second}
            cv2.polylines(mask, [_cells(places[[first, second]])], False, 1)
    for at in (at for at in sorted(unjoined) if from_nodes[at] > _CLOSE):
        ahead = _cells(places[at] + np.arange(5, _LONGEST_SIDESTEP)[:, None] * ways[at])
        ahead = ahead.clip(0, np.array(mask.shape[::-1]) - 1)
        if (hits := np.flatnonzero(mask[ahead[:, 1], ahead[:, 0]])).size:
            cv2.line(mask, _cells(places[at]).tolist(), ahead[hits[0]].tolist(), 1)


def _facing_pairs(places: Points, ways: Points, from_nodes: Points) -> list[list[int]]:
    """The tips that are nearer to each other than to their nodes, the cheapest first."""
    near, far = 2 * _BUFFER, (2 * _BUFFER - _LEVEL_COST) * _LEVEL_DISCOUNT
    found = {pair for cell in ((near, near), (_LEVEL, far), (far, _LEVEL)) for pair in _neighbours(places, cell)}
    pairs = np.array(sorted(found), np.intp).reshape(-1, 2)
    first, second = pairs.T
    gaps = places[second] - places[first]
    lengths = np.hypot(*gaps.T) + 1e-6
    astray = (1 - (gaps * ways[first]).sum(1) / lengths) + (1 + (gaps * ways[second]).sum(1) / lengths)
    costs = lengths * (1 + 9 * astray)
    is_level = (np.abs(gaps).min(1) < _LEVEL) & (astray < 0.1)
    costs = np.where(is_level, np.minimum(costs, _LEVEL_COST + lengths / _LEVEL_DISCOUNT), costs)
    is_cheap = costs < from_nodes[first] + from_nodes[second]
    return list(pairs[is_cheap][costs[is_cheap].argsort(kind="stable")].tolist())


def _neighbours(places: Points, cell: tuple[float, float]) -> Iterator[tuple[int, int]]:
    """Each pair that lies in one cell of a grid, or in two that touch."""
    grid = defaultdict[tuple[int, int], list[int]](list)
    for at, (column, row) in enumerate((places // cell).astype(int).tolist()):
        for around in product(range(column - 1, column + 2), range(row - 1, row + 2)):
            yield from ((earlier, at) for earlier in grid.get(around, ()))
        grid[column, row].append(at)
