"""The web of lines between the nodes' buffer areas, with its gaps closed."""

from dataclasses import dataclass

import cv2
import numpy as np

from umlatlas.reader.structure import vocabulary as words
from umlatlas.reader.structure.detection import Maps, Points
from umlatlas.reader.structure.nodes import Node
from umlatlas.reader.structure.skeleton import Graph, Mask, Strand, skeleton_graph

_SURE, _POSSIBLE = 0.45, 0.2
_TOUCHING, _BUFFER, _LONGEST_REACH = 7, 13, 40
_LONGEST_GAP, _LONGEST_SIDESTEP = 70, 14
_END = words.COARSE.index("end")


@dataclass(frozen=True)
class Wires:
    graph: Graph
    terminals: dict[int, Node]
    """The vertices at which a line meets a node."""


def find_wires(maps: Maps, nodes: list[Node]) -> Wires:
    mask = _line_mask(maps)
    for node in nodes:
        cv2.fillPoly(mask, [_cells(node.outline)], 0)
    graph = skeleton_graph(mask)
    _close_gaps(mask, graph, _terminals(graph, nodes, maps, _BUFFER))
    graph = skeleton_graph(mask)
    return Wires(graph, _terminals(graph, nodes, maps, _LONGEST_REACH))


def heading(points: Points, skipped: int = 0, over: int = 7) -> Points:
    """The direction in which a line sets out."""
    first = min(skipped, (len(points) - 1) // 3)
    way = points[min(first + over, len(points) - 1)] - points[first]
    return np.asarray(way / max(np.hypot(*way), 1e-6))


def _line_mask(maps: Maps) -> Mask:
    """Faint stretches count where they join sure ones, but only along their ridge, so that lines stay apart."""
    chance = maps["line"]
    is_ridge = chance > 0.6 * cv2.dilate(chance, np.ones((3, 3), np.uint8))
    _, pieces = cv2.connectedComponents(((chance > _POSSIBLE) & is_ridge).astype(np.uint8))
    is_sure = np.bincount(pieces[chance > _SURE], minlength=pieces.max() + 1) >= 3
    is_sure[0] = False
    return np.asarray(is_sure[pieces], np.uint8)


def _cells(points: Points) -> np.ndarray:
    return (points / words.FINE_STRIDE - 0.5).round().astype(np.int32)


def _terminals(graph: Graph, nodes: list[Node], maps: Maps, reach: float) -> dict[int, Node]:
    centres, halves = (
        np.array(each) for each in ([n.centre for n in nodes], [np.ptp(n.outline, axis=0) / 2 for n in nodes])
    )
    terminals = {}
    for vertex, strands in graph.items():
        point = strands[0].points[0]
        near = [nodes[at] for at in np.flatnonzero((np.abs(point - centres) < halves + reach).all(1))]
        if len(strands) > 1:
            costs = {node: distance for node in near if (distance := node.distance(point)) < _TOUCHING}
        else:
            is_end = maps.at(point[None])[0, _END] > 0.3
            costs = {node: cost for node in near if (cost := _approach(strands[0], node, is_end)) < reach}
        if costs:
            terminals[vertex] = min(costs, key=costs.__getitem__)
    return terminals


def _approach(strand: Strand, node: Node, is_end: bool) -> float:
    """How far a tip is from a node, counting for more if it does not point there."""
    tip = strand.points[0]
    distance = max(node.distance(tip), 0)
    closing = (distance - node.distance(tip - 3 * heading(strand.points))) / 3
    return (distance + (1 - closing) * (2 + distance)) / (2 if is_end else 1)


def _close_gaps(mask: Mask, graph: Graph, terminals: dict[int, Node]) -> None:
    """Joins loose tips that face each other. One that is left over goes on to a line just ahead of it."""
    tips = [strands[0] for vertex, strands in graph.items() if len(strands) == 1 and vertex not in terminals]
    if not tips:
        return
    places, ways = np.array([tip.points[0] for tip in tips]), -np.array([heading(tip.points) for tip in tips])
    gaps = places[None] - places[:, None]
    lengths = np.hypot(*gaps.T) + 1e-6
    astray = 1 - (gaps * ways[:, None]).sum(2) / lengths
    costs = lengths * (1 + 9 * (astray + astray.T))
    unjoined = set(range(len(tips)))
    pairs = np.argwhere(np.triu(costs < _LONGEST_GAP, 1))
    for first, second in sorted(pairs.tolist(), key=lambda pair: costs[*pair]):
        if {first, second} <= unjoined and tips[first].number != tips[second].number:
            unjoined -= {first, second}
            cv2.polylines(mask, [_cells(places[[first, second]])], False, 1)
    for at in sorted(unjoined):
        ahead = _cells(places[at] + np.arange(5, _LONGEST_SIDESTEP)[:, None] * ways[at])
        ahead = ahead.clip(0, np.array(mask.shape[::-1]) - 1)
        if (hits := np.flatnonzero(mask[ahead[:, 1], ahead[:, 0]])).size:
            cv2.line(mask, _cells(places[at]).tolist(), ahead[hits[0]].tolist(), 1)
