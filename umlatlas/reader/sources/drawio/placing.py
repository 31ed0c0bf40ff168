"""Where the page lies in the picture."""

from dataclasses import dataclass
from itertools import product

from lxml import etree

from umlatlas.notation.model import Box, Point
from umlatlas.reader.sources.drawio.cells import Cell, around, corners, finite

_SLACK, _USUAL_SCALES = 4, (1, 2, 3, 4, 1.5)


@dataclass(frozen=True)
class Placement:
    scale: float
    origin: Point

    def point(self, point: Point) -> Point:
        return round((point[0] - self.origin[0]) * self.scale, 1), round((point[1] - self.origin[1]) * self.scale, 1)

    def box(self, box: Box) -> Box:
        return Box(*self.point((box.x, box.y)), round(box.width * self.scale, 1), round(box.height * self.scale, 1))


def placement(root: etree._Element, cells: list[Cell], picture_size: tuple[float, float]) -> Placement | None:
    """An export is the drawing's bounds, with a border, at some scale. None if the picture's size does not fit that."""
    points = [point for cell in cells if cell.is_shape and cell.shape != "group" for point in corners(cell.box)]
    bends = []
    for edge in (cell for cell in cells if cell.is_edge):
        bends += edge.page_points("Array[@as='points']/mxPoint")
        for end in ("source", "target"):
            points += [] if edge.element.get(end) else edge.page_points(f"mxPoint[@as='{end}Point']")
    width, height = picture_size
    stated = finite(root.get("scale"))
    # A routed line does not always pass through its stored bends.
    for drawing, scale in product([around(points + bends), around(points)], [stated] if stated > 0 else _USUAL_SCALES):
        across, down = width / scale - drawing.width, height / scale - drawing.height
        if abs(across - down) <= _SLACK and -_SLACK <= across <= 2 * max(finite(root.get("border")), 20) + _SLACK:
            border = min(across, down) / 2 if root.get("border") is None else finite(root.get("border"))
            return Placement(scale, (drawing.x - border, drawing.y - border))
    return None
