"""A page's cells, with their styles parsed and their places on the page."""

import math
from collections.abc import Sized
from dataclasses import dataclass, field
from functools import cached_property

from lxml import etree

from umlatlas.imaging.svg.css import leading_number
from umlatlas.notation.members.spelling import LONGEST_ROW
from umlatlas.notation.model import Box, Point
from umlatlas.notation.names import one_line
from umlatlas.reader.drawio import label_of, owner_of, shown_cells

_MOST_POINTS, _MOST_COMPARED = 50, 1500
_LETTER_WIDTH, _LINE_HEIGHT = 7, 14
_ALIGNMENTS = {"left": 0, "top": 0, "center": 0.5, "middle": 0.5, "right": 1, "bottom": 1}


class TooMany(Exception):
    """Of the shapes, lines or loose texts, each of which is compared with all the others."""


def need_few(compared: Sized) -> None:
    if len(compared) > _MOST_COMPARED:
        raise TooMany


@dataclass(eq=False)
class Cell:
    element: etree._Element
    id: str
    parent: "Cell | None"
    style: dict[str, str]
    rows: list[str]
    box: Box
    """For an edge, it is the origin of its points."""
    children: "list[Cell]" = field(default_factory=list)

    @property
    def is_edge(self) -> bool:
        return bool(self.element.get("edge") == "1")

    @property
    def is_on_edge(self) -> bool:
        return self.parent is not None and self.parent.is_edge

    @property
    def is_shape(self) -> bool:
        return self.element.get("vertex") == "1" and not self.is_on_edge

    @cached_property
    def shape(self) -> str:
        """A style starts with the name of a stock shape, or else it is a rectangle."""
        return self.style.get("shape") or next((key for key, value in self.style.items() if not value), "rect")

    @property
    def text_middle(self) -> Point:
        """Roughly: loose text often sits in the corner of a box far larger than itself."""
        width = min(self.box.width, _LETTER_WIDTH * (1 + max(map(len, self.rows), default=0)))
        height = min(self.box.height, _LINE_HEIGHT * (0.5 + len(self.rows)))
        usual = 0 if self.shape == "text" else 0.5
        across, down = (_ALIGNMENTS.get(self.style.get(key, ""), usual) for key in ("align", "verticalAlign"))
        left, top = self.box.x + across * (self.box.width - width), self.box.y + down * (self.box.height - height)
        return centre(Box(left, top, width, height))

    def number(self, key: str) -> float:
        geometry = self.element.find("mxGeometry")
        return 0 if geometry is None else finite(geometry.get(key))

    def points(self, path: str) -> list[Point]:
        found = self.element.findall(f"mxGeometry/{path}")[:_MOST_POINTS]
        return [(finite(each.get("x")), finite(each.get("y"))) for each in found]

    def page_points(self, path: str) -> list[Point]:
        return [(self.box.x + x, self.box.y + y) for x, y in self.points(path)]


def read_cells(root: etree._Element) -> list[Cell]:
    cells: dict[str, Cell] = {}
    for element in shown_cells(root):
        parent = cells.get(element.get("parent"))
        style = {key: value for key, _, value in (each.partition("=") for each in element.get("style", "").split(";"))}
        style.pop("", None)
        rows = [text for row in label_of(element, rule="--").splitlines() if (text := one_line(row[:LONGEST_ROW]))]
        origin = parent.box if parent else Box(0, 0, 0, 0)
        cell = Cell(element, owner_of(element).get("id", ""), parent, style, rows, Box(origin.x, origin.y, 0, 0))
        if cell.is_shape:
            x, y = cell.number("x"), cell.number("y")
            if cell.number("relative"):
                x, y = x * origin.width, y * origin.height
            cell.box = Box(origin.x + x, origin.y + y, cell.number("width"), cell.number("height"))
        if parent:
            parent.children.append(cell)
        cells[cell.id] = cell
    return list(cells.values())


def finite(text: str | None) -> float:
    return max(-1e7, min(leading_number(text), 1e7))


def centre(box: Box) -> Point:
    return box.x + box.width / 2, box.y + box.height / 2


def nearest_in(box: Box, point: Point) -> Point:
    return min(max(point[0], box.x), box.x + box.width), min(max(point[1], box.y), box.y + box.height)


def distance(box: Box, point: Point) -> float:
    return math.dist(nearest_in(box, point), point)


def around(points: list[Point]) -> Box:
    xs, ys = [x for x, _ in points], [y for _, y in points]
    return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


def corners(box: Box) -> list[Point]:
    return [(box.x, box.y), (box.x + box.width, box.y + box.height)]
