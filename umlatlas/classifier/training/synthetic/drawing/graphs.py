"""Draws a graph model: lanes, nodes, then edges with their markers and labels."""

from dataclasses import replace

from ..models.graph import LANE_COLUMNS, Edge, Graph, Node, walk
from .canvas import Canvas
from .free_routes import hopping
from .geometry import Box, along, length, unit
from .layout import Layout
from .markers import draw_marker, draw_reading_arrow
from .nodes import NodePainter
from .routing import Router
from .sequence import draw_sequence


def draw_graph(canvas: Canvas, graph: Graph) -> None:
    painter, insets = NodePainter(canvas), {}
    for node in walk(graph.nodes):
        if node.inset:
            insets[node] = Canvas(canvas.dice, replace(canvas.look, smallest=50 + 24j))
            draw_sequence(insets[node], node.inset)
    boxes = Layout(canvas, painter, graph, insets).arrange(graph.nodes)
    boxes = {node: box for node, box in boxes.items() if node.shape != "group"}
    ids: dict[Node, int] = {}
    if graph.lanes:
        _draw_lanes(canvas, graph, boxes)
    for node, box in boxes.items():
        parent = next((ids[holder] for holder in ids if node in holder.children), None)
        ids[node] = len(canvas.nodes)
        with canvas.element(box, parent=parent, **painter.facts(node, box)):
            painter.draw(node, box)
        if node in insets:
            canvas.stamp(insets[node], box.centre + 10j - insets[node].bounds().centre)
    router = Router(canvas, graph, boxes)
    for edge in graph.edges:
        if edge.member:
            points = router.pointer(edge, painter.member_level(edge.source, boxes[edge.source], edge.member))
        else:
            points = router.route(edge)
        ends = {
            "source": ids[edge.source],
            "target": ids[edge.target],
            "source_marker": edge.tail,
            "target_marker": edge.head,
        }
        with canvas.element(points, kind=edge.kind, dashed=edge.dashed, **ends):
            _draw_edge(canvas, edge, points)


def _draw_lanes(canvas: Canvas, graph: Graph, boxes: dict[Node, Box]) -> None:
    def upright(point: complex) -> complex:
        return complex(point.imag, point.real) if graph.sideways else point

    whole = Box.holding(upright(corner) for box in boxes.values() for corner in box.corners).grown(30)
    left = whole.left
    for index, name in enumerate(graph.lanes):
        reach = [
            upright(box.at(1, 1)).real + 12 for node, box in boxes.items() if node.cell[0] // LANE_COLUMNS == index
        ]
        if reach:
            right = whole.right if max(reach) > whole.right - 20 else max(reach)
            lane, title = Box(left, whole.top, right, whole.bottom), Box(left, whole.top - 26, right, whole.top)
            canvas.shape([upright(corner) for corner in lane.corners])
            canvas.shape([upright(corner) for corner in title.corners], canvas.look.header)
            canvas.text(upright(title.centre), name, direction=-1j if graph.sideways else 1, on=canvas.look.header)
            left = right


def _draw_edge(canvas: Canvas, edge: Edge, points: list[complex]) -> None:
    look = canvas.look
    earlier = [each.place for each in canvas.edges[:-1] if look.hops and isinstance(each.place, list)]
    canvas.line(*hopping(points, earlier), dashed=edge.dashed, colour=look.wire)
    for marker, label, path in ((edge.tail, edge.tail_label, points), (edge.head, edge.head_label, points[::-1])):
        outwards = unit(along(path, 6)[0] - path[0])
        is_set_back = marker == "triangle" and look.depth < 6.6 and length(path) > 50  # as in older books
        draw_marker(canvas, marker, along(path, 16 * is_set_back)[0], -outwards)
        _write_beside(
            canvas,
            path[0] + outwards * (look.wrap / 13 + min(20, canvas.width(label) / 2) * abs(outwards.real)),
            outwards,
            label,
            look.depth / 2 - 3,
        )
    middle, direction = along(points, length(points) * (canvas.dice.uniform(0.35, 0.65) if edge.middle else 0.5))
    draw_marker(canvas, edge.middle, middle, direction)
    if edge.label and look.labels_on_lines and not edge.middle:
        canvas.shape(Box.around(middle, canvas.width(edge.label) + 4 + 13j).corners, look.paper, weight=0)
        canvas.text(middle, edge.label)
    else:
        _write_beside(canvas, middle, direction, edge.label, 12 if edge.middle else 4)
    if edge.label and edge.kind == "association" and look.reading_arrows:
        draw_reading_arrow(canvas, middle + direction * canvas.dice.pick(0, 10j, 14j), direction)
    _draw_messages(canvas, edge, middle, direction)


def _write_beside(canvas: Canvas, at: complex, direction: complex, text: str, distance: float) -> None:
    side = direction * -1j
    clearance = abs(side.real) * canvas.width(text) / 2 + abs(side.imag) * 6
    canvas.text(at + side * (distance + clearance), text)


def _draw_messages(canvas: Canvas, edge: Edge, middle: complex, direction: complex) -> None:
    """The numbered messages of a communication diagram: short arrows beside the link, one group a direction."""
    look = canvas.look
    for forward in (True, False):
        texts = [text for text, is_forward in edge.messages if is_forward == forward]
        heading = direction if forward else -direction
        side, reach = heading * -1j, look.wrap / 7
        is_steep, at = abs(side.real) > 0.8, middle + side * 11
        for index, text in enumerate(texts):
            if index == 0 or look.ruled_rows:
                canvas.line(at - heading * reach, at + heading * reach)
                draw_marker(canvas, "open" if look.slanted_tabs else "filled", at + heading * reach, heading)
            if look.turned_labels and not is_steep:
                canvas.text(at + side * 12, text, direction=heading if heading.real > 0 else -heading)
            else:
                _write_beside(canvas, at, heading, text, 6)
            at += (
                (2 * reach + 6 if look.ruled_rows else 15) * 1j if is_steep else side * (28 if look.ruled_rows else 16)
            )
