"""The path of each edge, from the border of one node to the border of another."""

from collections import Counter
from itertools import pairwise

from ..models.goals import ACTORS
from ..models.graph import Edge, Graph, Node
from .canvas import Canvas
from .free_routes import loose, ported, smoothed
from .geometry import Box, arc, curve, eased, leaving, length, unit
from .outlines import outline

_FLAT_SIDED = {"box", "folder", "cube", "component", "artifact", "bar", "cells"}


class Router:
    def __init__(self, canvas: Canvas, graph: Graph, boxes: dict[Node, Box]) -> None:
        self._dice, self._look, self._graph, self._boxes = canvas.dice, canvas.look, graph, boxes
        self._style = canvas.dice.choice(graph.routings)
        self._bend = canvas.dice.uniform(0.12, 0.3)
        self._used: Counter[tuple[Node, complex]] = Counter()

    def route(self, edge: Edge) -> list[complex]:
        source, target = self._boxes[edge.source], self._boxes[edge.target]
        if edge.source is edge.target:
            points = self._loop(source)
        elif edge.source in edge.target.children:
            points = self._to_wall(source, target)
        elif self._style == "orthogonal" and edge.kind != "anchor":
            points = eased(self._orthogonal(edge, source, target), self._look.bend)
        elif self._style in ("ported", "loose", "spline"):
            points = self._free(edge, source, target)
        else:
            points = self._direct(edge, source, target)
        points = leaving(points, self._edge_of(edge.source))
        return leaving(points[::-1], self._edge_of(edge.target))[::-1]

    def _edge_of(self, node: Node) -> list[complex]:
        """Where lines stop. Some tools stop them at the rectangle around a round shape."""
        look = self._look
        box = self._boxes[node].grown(self._dice.uniform(-2, 3.5) if look.wobble else look.standoff)
        return outline("box" if node.kind in ACTORS and look.hops else node.shape, box, look)

    def _free(self, edge: Edge, source: Box, target: Box) -> list[complex]:
        ends = edge.source, edge.target
        obstacles = [box for node, box in self._boxes.items() if not node.children and node not in ends]
        if self._style == "ported" and edge.kind != "anchor" and self._dice.chance(0.9):
            return eased(ported(self._dice, source, target, obstacles), self._look.bend)
        points = loose(self._dice, source, target, obstacles, 0.35 * (edge.source.shape == "box"))
        return smoothed(points) if self._style == "spline" else points

    def pointer(self, edge: Edge, level: float) -> list[complex]:
        """From the side of the source at that height, to the side of the target's first line."""
        source, target = self._boxes[edge.source], self._boxes[edge.target]
        leaves_right, enters_right = target.right > source.left - 20, target.left < source.right + 20
        start = complex(source.right - 4 if leaves_right else source.left + 4, level)
        end = target.at(enters_right, 0) + 14j
        bend = max(start.real, end.real) + 30 if leaves_right and enters_right else (start.real + end.real) / 2
        first, second = complex(bend, start.imag), complex(bend, end.imag)
        if self._style == "orthogonal":
            return [start, first, second, end]
        middle = (first + second) / 2
        return curve(start, first, middle) + curve(middle, second, end)[1:]

    def _loop(self, box: Box) -> list[complex]:
        if self._style != "curved" and self._dice.chance(0.5):
            beyond = box.at(1, 1) + complex(self._dice.uniform(24, 50), 24)
            corners = complex(box.centre.real, beyond.imag), beyond, complex(beyond.real, box.centre.imag)
            return [box.centre, *corners, box.centre]
        start, end = box.centre - min(box.width / 4, 18), box.centre + min(box.width / 4, 18)
        if self._style == "curved":
            return [start, *arc(Box(start.real, box.top - 28, end.real, box.top + 4), 180, 360), end]
        return [start, complex(start.real, box.top - 26), complex(end.real, box.top - 26), end]

    def _to_wall(self, part: Box, whole: Box) -> list[complex]:
        x, y, outside = part.centre.real, part.centre.imag, whole.grown(1)
        walls = complex(outside.left, y), complex(outside.right, y), complex(x, outside.bottom)
        return [part.centre, min(walls, key=lambda wall: abs(wall - part.centre))]

    def _direct(self, edge: Edge, source: Box, target: Box) -> list[complex]:
        start, end = source.centre, target.centre
        has_twin = any(other.source is edge.target and other.target is edge.source for other in self._graph.edges)
        if self._style == "curved" and (has_twin or self._dice.chance(0.7)):
            return curve(start, (start + end) / 2 + (end - start) * -1j * self._bend, end)
        if has_twin and self._graph.aligned:
            return self._orthogonal(edge, source, target)
        aside = unit(end - start) * -10j * has_twin
        if edge.source.kind == "actor" and edge.target.kind == "use_case":
            return [start, target.at(0.03 if start.real < end.real else 0.97, 0.5)]
        return [start + aside, end + aside]

    def _orthogonal(self, edge: Edge, source: Box, target: Box) -> list[complex]:
        start, end = source.centre, target.centre
        both = Box.holding(source.corners + target.corners).grown(self._dice.uniform(16, 26))
        between_x = (max(source.left, target.left) + min(source.right, target.right)) / 2
        between_y = (max(source.top, target.top) + min(source.bottom, target.bottom)) / 2
        routes = [[start, complex(start.real, end.imag), end], [start, complex(end.real, start.imag), end]]
        routes += [
            [start, complex(x, start.imag), complex(x, end.imag), end] for x in (between_x, both.right, both.left)
        ]
        routes += [
            [start, complex(start.real, y), complex(end.real, y), end] for y in (between_y, both.top, both.bottom)
        ]
        routes = [
            route
            for route in routes
            if not any(box.grown(12).holds(bend) for bend in route[1:-1] for box in (source, target))
        ]
        for shift in (0,) if self._graph.aligned else (0, -12, 12):
            routes.append([complex(between_x + shift, start.imag), complex(between_x + shift, end.imag)])
            routes.append([complex(start.real, between_y + shift), complex(end.real, between_y + shift)])
        routes = [route for route in routes if source.grown(-2).holds(route[0]) and target.grown(-2).holds(route[-1])]
        best = min(routes, key=lambda route: self._cost(edge, route), default=[start, end])
        return self._claim(edge, best)

    def _cost(self, edge: Edge, route: list[complex]) -> float:
        spans = [Box.holding(segment).grown(3) for segment in pairwise(route)]
        others = (
            box
            for node, box in self._boxes.items()
            if not (box.holds(route[0]) or box.holds(route[-1]) or node.shape == "group")
        )
        crossings = sum(box.meets(span) for box in others for span in spans)
        crowding = sum(bool(self._used[key]) for key in self._attachments(edge, route))
        if edge.kind in ("generalization", "realization", "extension", "branch"):
            follows_hierarchy = len(route) != 3 and (abs((route[1] - route[0]).real) < 1) != self._graph.sideways
            crowding = -follows_hierarchy
        ends = (edge.source, route[1] - route[0]), (edge.target, route[-1] - route[-2])
        crowding += 2 * sum(node.shape == "bar" and (abs(way.real) > 1) != self._graph.sideways for node, way in ends)
        return 10 * crossings + 2.5 * crowding + len(route) + length(route) / 2000

    def _attachments(self, edge: Edge, route: list[complex]) -> list[tuple[Node, complex]]:
        """A key for the place where the route leaves each node."""
        ends = (
            (edge.source, route[0] + 100 * unit(route[1] - route[0])),
            (edge.target, route[-1] + 100 * unit(route[-2] - route[-1])),
        )
        return [(node, complex(round(point.real), round(point.imag))) for node, point in ends]

    def _claim(self, edge: Edge, route: list[complex]) -> list[complex]:
        """Mark the route's ends as used, and slide an end along its side if another edge is there already."""
        for (node, place), (tip, bend) in zip(self._attachments(edge, route), ((0, 1), (-1, -2)), strict=True):
            earlier = self._used[node, place]
            self._used[node, place] += 1
            if earlier and len(route) > 2 and node.shape in _FLAT_SIDED and edge.kind != "generalization":
                slide = unit(route[bend] - route[tip]) * 17j * (-1) ** earlier * ((earlier + 1) // 2)
                if self._boxes[node].grown(-2).holds(route[tip] + slide):
                    route[tip] += slide
                    route[bend] += slide
        return route
