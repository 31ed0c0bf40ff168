"""Turns grid cells into boxes: each column and row is as large as its largest node."""

import math
from collections import defaultdict

from ..models.graph import Graph, Node, walk
from .canvas import Canvas
from .geometry import Box
from .nodes import NodePainter


def _centres(extents: list[tuple[float, float]], gap: float) -> list[float]:
    """Positions on one axis for (cell, extent) pairs. A fractional cell lies between its two neighbours."""
    sizes: dict[int, float] = defaultdict(float)
    for cell, extent in extents:
        for track in (math.floor(cell), math.ceil(cell)):
            sizes[track] = max(sizes[track], extent)
    centres, edge = {}, 0.0
    for track in sorted(sizes):
        centres[track] = edge + sizes[track] / 2
        edge += sizes[track] + gap
    return [centres[math.floor(cell)] * (1 - cell % 1) + centres[math.ceil(cell)] * (cell % 1) for cell, _ in extents]


class Layout:
    def __init__(self, canvas: Canvas, painter: NodePainter, graph: Graph, insets: dict[Node, Canvas]) -> None:
        dice = canvas.dice
        self._canvas, self._painter, self._graph, self._insets = canvas, painter, graph, insets
        self._gap = (
            complex(dice.uniform(24, 50), dice.uniform(24, 50))
            if graph.aligned
            else complex(dice.uniform(28, 110), dice.uniform(34, 100))
        )
        self._jitter = 0 if graph.aligned else dice.pick(0, 0, 0.15, 0.3)
        self._margin = dice.uniform(14, 36)

    def arrange(self, nodes: list[Node]) -> dict[Node, Box]:
        """Boxes for these nodes and all that they hold, parents first."""
        dice, sideways = self._canvas.dice, self._graph.sideways
        inner = {node: self.arrange(node.children) for node in nodes if node.children}
        held = {
            node: Box.holding(corner for box in boxes.values() for corner in box.corners)
            for node, boxes in inner.items()
        }
        sizes = [self._size(node, held.get(node)) for node in nodes]
        cells = [node.cell[::-1] if sideways else node.cell for node in nodes]
        gap = self._gap_between(nodes) * self._graph.spacing
        rooms = [size + self._painter.overhang(node) for node, size in zip(nodes, sizes, strict=True)]
        xs = _centres([(cell[0], size.real) for cell, size in zip(cells, rooms, strict=True)], gap.real)
        ys = _centres([(cell[1], size.imag) for cell, size in zip(cells, rooms, strict=True)], gap.imag)
        boxes = {}
        for node, x, y, size in zip(nodes, xs, ys, sizes, strict=True):
            centre = complex(x, y) + self._jitter * complex(
                dice.uniform(-1, 1) * gap.real, dice.uniform(-1, 1) * gap.imag
            )
            boxes[node] = Box.around(centre, size)
            if node in held:
                offset = centre + 0.5j * self._painter.top_margin(node) - held[node].centre
                boxes |= {child: box.moved(offset) for child, box in inner[node].items()}
        return boxes

    def _size(self, node: Node, held: Box | None) -> complex:
        if node in self._insets:
            return self._painter.size(node, self._insets[node].bounds().grown(10).size)
        roomy = node.shape == "actor_boundary" or any(child.kind == "part" or child.stubs for child in node.children)
        size = self._painter.size(node, held.grown(self._margin + 24 * roomy).size if held else 0)
        return complex(size.imag, size.real) if node.shape == "bar" and self._graph.sideways else size

    def _gap_between(self, nodes: list[Node]) -> complex:
        """Wide enough for what is written and drawn on the edges that run between these nodes."""
        owners = {member: node for node in nodes for member in walk([node])}
        edges = [
            edge
            for edge in self._graph.edges
            if edge.source in owners and edge.target in owners and owners[edge.source] is not owners[edge.target]
        ]
        texts = [text for edge in edges for text in (edge.label, edge.head_label, *(text for text, _ in edge.messages))]
        widest = max(map(self._canvas.width, texts), default=0)
        messages = max((len(edge.messages) for edge in edges), default=0)
        adorned = any(edge.middle or edge.tail or edge.tail_label for edge in edges)
        gap = complex(max(self._gap.real, widest + 26), self._gap.imag + 12 * bool(widest))
        if any(node.kind == "use_case" for node in nodes):
            return complex(gap.real + 70, 0.4 * gap.imag)
        return gap + adorned * (26 + 16j) + bool(messages) * (30 + 30j) + messages * 20j
