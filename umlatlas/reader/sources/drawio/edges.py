"""Which lines are relations."""

import math
from dataclasses import dataclass, field
from itertools import pairwise

from umlatlas.notation.members import parse_end
from umlatlas.notation.model import Point, Relation
from umlatlas.reader.composing import End, Head, relation_between
from umlatlas.reader.sources.drawio.boxes import Boxes, ClassBox
from umlatlas.reader.sources.drawio.cells import Cell, centre, finite, nearest_in, need_few

_CROWS_FEET = {
    "ERone": "1",
    "ERmandOne": "1",
    "ERmany": "*",
    "ERoneToMany": "1..*",
    "ERzeroToOne": "0..1",
    "ERzeroToMany": "0..*",
}
_ON_A_LINE, _BESIDE_A_LINE, _NEAR_AN_END = 6, 30, 70
_END_OF_A_LINE = 0.7  # a label lies between -1, at the source, and 1


@dataclass(eq=False)
class _Edge:
    cell: Cell
    boxes: list[ClassBox | None]
    ends: list[End]
    points: list[Point]
    labels: list[str] = field(default_factory=list)

    @property
    def is_dashed(self) -> bool:
        return self.cell.style.get("dashed") == "1"

    def distance(self, point: Point) -> float:
        return min(_to_segment(point, *segment) for segment in pairwise(self.points))

    def write(self, text: str, point: Point, is_at_an_end: bool) -> None:
        if is_at_an_end:
            self.ends[math.dist(point, self.points[-1]) < math.dist(point, self.points[0])].note(text)
        elif text:
            self.labels.append(text)


class Edges:
    def __init__(self, cells: list[Cell], boxes: Boxes) -> None:
        self._cells, self._boxes = {cell.id: cell for cell in cells}, boxes
        self._loose_texts = [(" ".join(text.rows), text.text_middle) for text in boxes.texts]
        need_few(lines := [cell for cell in cells if cell.is_edge])
        self._edges = {cell: edge for cell in lines if (edge := self._edge(cell))}
        need_few(self._loose_texts)
        self.relations: list[Relation] = []
        self.joined: set[ClassBox] = set()
        self.loose = 0
        """How many lines do not join two classes, those of notes apart."""
        self.crows_feet = sum(bool({*cell.style.values()} & {*_CROWS_FEET}) for cell in self._edges)
        for words, middle in self._loose_texts:
            self._write_on_nearest(words, middle)
        whole = [edge for edge in self._edges.values() if all(edge.boxes)]
        branches = [edge for edge in self._edges.values() if not all(edge.boxes) and self._join(edge, whole)]
        for edge in whole + branches:
            self._relate(edge)

    def _edge(self, cell: Cell) -> _Edge | None:
        """None for the line of a note, or for a rule drawn across a class."""
        shapes = [self._cells.get(cell.element.get(end)) for end in ("source", "target")]
        if any(shape and shape.shape.startswith(("note", "callout")) for shape in shapes):
            return None
        bends = cell.page_points("Array[@as='points']/mxPoint")
        free = [_free_end(cell, end, shape) for end, shape in zip(("source", "target"), shapes, strict=True)]
        first = _attachment(cell, "exit", shapes[0], bends[0] if bends else free[1]) or free[0]
        last = _attachment(cell, "entry", shapes[1], bends[-1] if bends else first) or free[1]
        boxes = [
            (shape and self._boxes.holding(shape)) or (None if shape and shape.is_edge else self._boxes.at(point))
            for shape, point in zip(shapes, (first, last), strict=True)
        ]
        edge = _Edge(cell, boxes, [_end(cell, "start", "none"), _end(cell, "end", "classic")], [first, *bends, last])
        is_plain = not bends and all(end.head == "none" for end in edge.ends)
        if is_plain and boxes[0] and boxes[0] is boxes[1] and abs(first[1] - last[1]) < _ON_A_LINE:
            return None
        for label in (cell, *cell.children):
            along = max(-1, min(label.number("x"), 1))
            x, y = _along(edge.points, (along + 1) / 2)
            across, down = next(iter(label.points("mxPoint[@as='offset']")), (0, 0))
            text = " ".join(label.rows)
            is_at_an_end = _has_multiplicity(text) or (label is not cell and abs(along) > _END_OF_A_LINE)
            if _has_multiplicity(text) and math.hypot(across, down) > _BESIDE_A_LINE:
                self._loose_texts.append((text, (x + across, y + down)))  # perhaps dragged to another line
            else:
                edge.write(text, (x + across, y + down), is_at_an_end)
        return edge

    def _write_on_nearest(self, words: str, middle: Point) -> None:
        """People often type multiplicities and labels as loose text."""
        if is_at_an_end := _has_multiplicity(words):
            gaps = {edge: min(math.dist(middle, edge.points[end]) for end in (0, -1)) for edge in self._edges.values()}
        else:
            gaps = {edge: edge.distance(middle) for edge in self._edges.values()}
        nearest = min(gaps, key=gaps.__getitem__, default=None)
        if nearest and gaps[nearest] <= (_NEAR_AN_END if is_at_an_end else _BESIDE_A_LINE):
            nearest.write(words, middle, is_at_an_end)

    def _join(self, branch: _Edge, whole: list[_Edge]) -> bool:
        """A line that ends on another shares its head, or else ties an association class to it."""
        side = branch.boxes.index(None)
        attached = self._cells.get(branch.cell.element.get(("source", "target")[side]))
        point, other = branch.points[-side], branch.boxes[1 - side]
        trunk = next((each for each in whole if each.cell is attached or each.distance(point) <= _ON_A_LINE), None)
        if trunk and other and branch.ends[side].head == "none":
            headed = [place for place in (0, 1) if trunk.ends[place].head != "none"]
            if branch.is_dashed and not trunk.is_dashed:
                trunk.labels = trunk.labels or [other.found.name]
                self.joined.add(other)
                return False
            if headed:
                place = min(headed, key=lambda place: trunk.ends[place].head == "arrow")
                branch.boxes[side], branch.ends[side] = trunk.boxes[place], trunk.ends[place]
                return True
        self.loose += 1
        return False

    def _relate(self, edge: _Edge) -> None:
        for box, end in zip(edge.boxes, edge.ends, strict=True):
            end.name = box.found.name if box else ""
        if all(end.name for end in edge.ends):
            self.joined.update(filter(None, edge.boxes))
            first, second = edge.ends
            self.relations.append(relation_between(first, second, edge.is_dashed, " ".join(edge.labels), edge.points))
        elif not edge.is_dashed or any(end.head != "none" for end in edge.ends):
            self.loose += 1


def _has_multiplicity(text: str) -> bool:
    return len(text.split()) <= 3 and parse_end(text)[0] is not None


def _end(edge: Cell, side: str, usual: str) -> End:
    arrow, is_filled = edge.style.get(f"{side}Arrow") or usual, edge.style.get(f"{side}Fill") != "0"
    head: Head = "arrow" if arrow.startswith(("classic", "open", "block", "async")) else "none"
    if arrow.startswith("diamond"):
        head = "filled diamond" if is_filled else "diamond"
    elif arrow.startswith(("block", "classic")) and not is_filled:
        head = "triangle"
    return End("", head, _CROWS_FEET.get(arrow))


def _free_end(edge: Cell, end: str, shape: Cell | None) -> Point:
    if shape and shape.is_shape:
        return centre(shape.box)
    return next(iter(edge.page_points(f"mxPoint[@as='{end}Point']")), (0, 0))


def _attachment(edge: Cell, side: str, shape: Cell | None, towards: Point) -> Point | None:
    if shape is None or not shape.is_shape:
        return None
    if f"{side}X" not in edge.style:
        return nearest_in(shape.box, towards)
    across, down = (finite(edge.style.get(f"{side}{axis}")) for axis in "XY")
    return shape.box.x + across * shape.box.width, shape.box.y + down * shape.box.height


def _along(points: list[Point], share: float) -> Point:
    left = share * sum(math.dist(*segment) for segment in pairwise(points))
    for start, end in pairwise(points):
        if 0 < (length := math.dist(start, end)) >= left:
            return _between(start, end, left / length)
        left -= length
    return points[-1]


def _to_segment(point: Point, start: Point, end: Point) -> float:
    ahead = (point[0] - start[0]) * (end[0] - start[0]) + (point[1] - start[1]) * (end[1] - start[1])
    return math.dist(point, _between(start, end, max(0, min(ahead / (math.dist(start, end) ** 2 or 1), 1))))


def _between(start: Point, end: Point, share: float) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
